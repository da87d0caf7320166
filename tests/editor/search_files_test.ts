import assert from "node:assert/strict";
import iconv from "iconv-lite";
import { project, serverOn } from "../support/editor.ts";

Deno.test("search_files", async (t) => {
  using outside = project({ "far.txt": "needle" });
  using files = project({
    ".gitignore": "\ufeff# built\r\n/dist\r\n*.log\r\n\r\ngenerated/\r\n",
    ".env": "needle",
    "denied/a.txt": "needle",
    "dist/a.js": "needle",
    "node_modules/a/a.js": "needle",
    "src/.gitignore": "!keep.log\n!generated/\n/local.ts\n",
    "src/App.vue": "\ufeffneedle\r\nhay\ra needle, a needle\n",
    "src/a.log": "needle",
    "src/dist/b.ts": "hay\nneedle",
    "src/generated/c.ts": "needle",
    "src/keep.log": "needle",
    "src/local.ts": "needle",
    "src/logo.png": "needle\0",
  });
  Deno.symlinkSync(outside.root, files.path("src/out"));
  Deno.symlinkSync(files.path(".env"), files.path("src/env.txt"));
  const { root } = files;
  const permissions = [
    `--allow-read=${root}`,
    `--allow-write=${root}`,
    `--deny-read=${root}/denied`,
  ];
  await using server = await serverOn(files, { permissions });
  const { ok, refuses } = server;
  const places = async (args) =>
    (await ok("search_files", { text: "needle", ...args })).matches
      .map(({ filepath, line }) => `${filepath}:${line}`).join(" ");

  await t.step("gives each line once, and keeps to .gitignore and the gate", async () => {
    assert.deepEqual(await ok("search_files", { text: "needle" }), {
      status: "success",
      matches: [
        { filepath: "src/App.vue", line: 1, text: "needle" },
        { filepath: "src/App.vue", line: 3, text: "a needle, a needle" },
        { filepath: "src/keep.log", line: 1, text: "needle" },
        { filepath: "src/dist/b.ts", line: 2, text: "needle" },
        { filepath: "src/generated/c.ts", line: 1, text: "needle" },
      ],
      total_matches: 5,
      files_searched: 6,
    });
    await refuses("search_files", { text: "a", dirpath: "src/out" }, /outside/);
    await refuses("search_files", { text: "a", dirpath: "denied" }, /denied/);
    await refuses("search_files", { text: "a", dirpath: "src/App.vue" }, /not a directory/);
  });

  await t.step("narrows by folder, glob and regex", async () => {
    const cases = [
      [{ dirpath: "src", glob: "*.log" }, "src/keep.log:1"],
      [{ dirpath: "dist" }, "dist/a.js:1"],
      [{ glob: "*.{log,ts}" }, "src/keep.log:1 src/dist/b.ts:2 src/generated/c.ts:1"],
      [{ glob: "./src/**/b.ts" }, "src/dist/b.ts:2"],
      [{ glob: "dist/*", dirpath: "src" }, "src/dist/b.ts:2"],
      [{ glob: "!*.{vue,ts}" }, "src/keep.log:1"],
      [{ text: "n..dle" }, ""],
      [{ text: "NEEDLE" }, ""],
      [{ text: "^hay$", regex: true }, "src/App.vue:2 src/dist/b.ts:1"],
      [{ text: "(?i)^A\\ \\w+,", regex: true }, "src/App.vue:3"],
    ];
    for (const [args, expected] of cases) assert.equal(await places(args), expected);
    assert.match((await ok("search_files", { text: "a", glob: "*.py" })).hint, /No file was/);
    await refuses("search_files", { text: "(", regex: true }, /Invalid regular expression/);
    await refuses("search_files", { text: "a\nb" }, /one line/);
    await refuses("search_files", { text: "" }, /empty/);
  });

  await t.step("reads each file in its own encoding", async () => {
    const text = "안녕하세요. 한글 주석입니다\n";
    files.write("ko/a.txt", iconv.encode(text, "cp949"));
    files.write("ko/b.txt", iconv.encode(`\ufeff${text}`, "utf-16be"));
    assert.equal(await places({ text: "한글" }), "ko/a.txt:1 ko/b.txt:1");
  });

  await t.step("pages, cuts long lines, and names a file that is too large", async () => {
    files.write("many/a.txt", "a hit\n".repeat(1000));
    const first = await ok("search_files", { text: "hit" });
    const offset = Number(first.hint.match(/offset=(\d+)/)[1]);
    assert.deepEqual([first.total_matches, first.matches.length], [1000, offset]);
    assert.equal((await ok("search_files", { text: "hit", offset })).matches[0].line, offset + 1);
    files.write("many/a.txt", `${"😀".repeat(9999)}hit${"😀".repeat(9999)}`);
    files.write("many/b.txt", "hit\n".repeat(2_200_000));
    const { matches, hint } = await ok("search_files", { text: "hit" });
    assert.match(matches[0].text, /^…(😀){30,}hit(😀){30,}…$/u);
    assert.match(hint, /over 8 MB.*many\/b.txt/);
  });

  await t.step("a pattern that would never end is stopped", async () => {
    const dirpath = "slow";
    files.write(`slow/${"a".repeat(200)}`, `${"a".repeat(60)}!`);
    await refuses("search_files", { text: "(a+)+$", regex: true, dirpath }, /regex was stopped/);
    await server.call("search_files", { text: "a", glob: `${"*a".repeat(30)}b`, dirpath });
    assert.match(await places({ text: "a+!", regex: true, dirpath }), /:1$/);
  });

  await t.step("does not wait for the editor", async () => {
    using locked = Deno.openSync(files.path("src/keep.log"));
    locked.lockSync(true);
    const edit = { filepath: "src/keep.log", old_text: "needle", new_text: "pin", apply: true };
    const blocked = ok("replace_text", edit);
    assert.equal(await places({ glob: "*.log" }), "src/keep.log:1");
    locked.unlockSync();
    await blocked;
  });
});
