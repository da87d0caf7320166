/** `replace_in_files`: all of the edits or none. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import iconv from "iconv-lite";
import { editorOn, project, seeded, serverOn } from "../support/editor.ts";

const BEFORE = {
  "money.ts": "export const total = 1;\n",
  "cart.ts": '\ufeffimport { total } from "./money";\r\nconsole.log(total);\r\n',
};
const AFTER = Object.values(BEFORE).map((text) => text.replaceAll("total", "sum"));
const RENAME = [
  { filepath: "money.ts", old_text: "total", new_text: "sum" },
  { filepath: "cart.ts", old_text: "{ total }", new_text: "{ sum }" },
  { filepath: "./cart.ts", old_text: "(total)", new_text: "(sum)" },
];

Deno.test("replace_in_files", async (t) => {
  using files = project();
  await using server = await serverOn(files);
  const { ok, refuses } = server;
  const texts = () => Object.keys(BEFORE).map(files.text);
  const assertUntouched = () => assert.deepEqual(texts(), Object.values(BEFORE));
  const step = (name, run) =>
    t.step(name, () => {
      for (const [name, text] of Object.entries(BEFORE)) files.write(name, text);
      return run();
    });

  await step("has one preview, one confirm and one undo", async () => {
    const preview = await ok("replace_in_files", { edits: RENAME });
    assert.deepEqual(preview.files[0], {
      filepath: "money.ts",
      replacements: 1,
      diff_lines: [["-1", "export const total = 1;"], ["+1", "export const sum = 1;"]],
    });
    assert.deepEqual([preview.files.length, preview.files[1].replacements], [2, 2]);
    assertUntouched();
    await ok("confirm", { edit_id: preview.edit_id });
    assert.deepEqual(texts(), AFTER);
    assert.match((await ok("undo", { filepath: "cart.ts" })).message, /all 2 files/);
    assertUntouched();
  });

  await step("takes its edits as JSON text, and names the one that is malformed", async () => {
    await ok("replace_in_files", { edits: JSON.stringify(RENAME), apply: "true" });
    assert.deepEqual(texts(), AFTER);
    const { new_text: _, ...partial } = RENAME[0];
    const malformed = (edit, pattern) =>
      refuses("replace_in_files", { edits: [RENAME[0], edit] }, pattern);
    await malformed(partial, /Missing argument "edits.1.new_text" \(string\)/);
    await malformed({ ...partial, newText: "" }, /Unknown argument "edits.1.newText"/);
    await refuses("replace_in_files", { edits: [] }, /edits is empty/);
  });

  await step("writes nothing if any edit is refused, and says which", async () => {
    Deno.chmodSync(files.path(files.write("locked.txt", "a")), 0o444);
    Deno.linkSync(files.path("money.ts"), files.path("twin.ts"));
    const refusals = [
      ["cart.ts", "console.lg", /^edits\[3\]: old_text was not found.*No file was written/],
      ["cart.ts", "sum", /^edits\[3\]: old_text occurs 2 times/],
      ["none.ts", "a", /^edits\[3\]: .*does not exist/],
      ["../out.ts", "a", /^edits\[3\]: .*outside/],
      [files.write(".env", "a"), "a", /^edits\[3\]: .*denied/],
      ["locked.txt", "a", /'locked.txt' is read-only/],
      [files.write("a.py", "a = 1\n"), "= 1", /^'a.py': Python syntax error/],
      ["twin.ts", "total", /'money.ts' and 'twin.ts' are one file/],
    ];
    for (const [filepath, old_text, pattern] of refusals) {
      const edits = [...RENAME, { filepath, old_text, new_text: "b" }];
      await refuses("replace_in_files", { edits, apply: true }, pattern);
      assertUntouched();
    }
    Deno.removeSync(files.path("twin.ts"));
  });

  await step("checks the syntax of each file as all of its edits leave it", async () => {
    const open = { filepath: "money.ts", old_text: "= 1", new_text: "= (1" };
    const warned = await ok("replace_in_files", { edits: [RENAME[1], open], apply: true });
    assert.equal(warned.status, "preview");
    assert.match(warned.error, /^'money.ts': TypeScript syntax error/);
    assertUntouched();
    const close = { filepath: "money.ts", old_text: "(1;", new_text: "(1);" };
    await ok("replace_in_files", { edits: [open, close], apply: true });
    assert.equal(files.text("money.ts"), "export const total = (1);\n");
  });

  await step("confirm and undo write nothing if one file has changed", async () => {
    await ok("replace_in_files", { edits: RENAME });
    files.write("cart.ts", "theirs");
    await refuses("confirm", {}, /'cart.ts' has changed since the preview/);
    assert.deepEqual(texts(), [BEFORE["money.ts"], "theirs"]);
    files.write("cart.ts", BEFORE["cart.ts"]);
    await ok("confirm");
    files.write("cart.ts", "theirs");
    await refuses("undo", {}, /'cart.ts' has changed since/);
    assert.deepEqual(texts(), [AFTER[0], "theirs"]);
  });

  await step("two servers that name the files in opposite orders both finish", async () => {
    await using other = await serverOn(files);
    const names = ["p", "q"].map((name) => files.write(name, "end"));
    const append = (side, order, word) => {
      const edits = order.map((filepath) => ({
        filepath,
        old_text: "end",
        new_text: `${word}end`,
      }));
      return side.ok("replace_in_files", { edits, apply: true });
    };
    for (let i = 0; i < 10; i++) {
      await Promise.all([append(server, names, "a"), append(other, names.toReversed(), "b")]);
    }
    assert.deepEqual([files.text("p").length, files.text("p")], [23, files.text("q")]);
  });
});

Deno.test("edits to one file give what they give one after another, and undo as one", async () => {
  using files = project();
  const editor = editorOn(files);
  const random = seeded(7);
  const word = (low, high) => random.list(low, high, () => random.pick([..."ab한\n"])).join("");
  for (let round = 0; round < 60; round++) {
    const encoding = random.pick(["utf-8", "utf-16le"]);
    const encode = (text) => Buffer.from(iconv.encode(`\ufeff${text}`, encoding));
    const original = word(20, 60);
    const path = files.write("a.txt", encode(original));
    let text = original;
    const edits = random.list(1, 5, () => {
      const start = random.int(0, text.length - 1);
      const edit = { oldText: text.slice(start, start + random.int(1, 6)), newText: word(1, 6) };
      text = text.replaceAll(edit.oldText, edit.newText);
      return { path, ...edit, all: true };
    });
    await editor.replaceInFiles(edits, { apply: true });
    assert.deepEqual(files.bytes(path), encode(text), JSON.stringify({ original, edits }));
    await editor.undo();
    assert.deepEqual(files.bytes(path), encode(original));
  }
});
