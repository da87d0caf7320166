/** What may be touched: roots, protected paths and Deno's scopes. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Workspace } from "../../editor/mod.ts";
import { Protection } from "../../editor/files/protection.ts";
import { absolute, below, isNetworkPath, spellingFault } from "../../editor/files/spelling.ts";
import { project, refusesEverywhere, serverOn } from "../support/editor.ts";

Deno.test("roots and protected paths", async (t) => {
  const secrets = ["work/.env", "work/deep/.env.local", "work/vault/a/b.txt", "work/x.secret"];
  using files = project({
    ...Object.fromEntries(
      [...secrets, "work-x/f", "work/caf\u00e9"].map((name) => [name, "DUMMY"]),
    ),
    "work/.env.example": "A=\n",
    "work/open.txt": "DUMMY",
  });
  const link = (target, name) => Deno.symlinkSync(target, files.path(`work/${name}`));
  link(".env", "to-env");
  link("vault/a", "to-vault");
  link("../work-x", "to-outside");
  link("../work-x/unborn", "dangling");
  link("loop", "loop");
  const root = files.path("work");
  const env = { PROTECTED_PATHS: " vault , ,*.secret,caf\u00e9,work" };
  await using server = await serverOn({ root }, { env });

  await t.step("a protected file is refused under every spelling", async () => {
    const spellings = {
      "built-in": [".env", `${root}//.env`, "deep/../.env", ".ENV", "deep/.env.local", "to-env"],
      "due to PROTECTED_PATHS configuration(?! \\()": [
        "vault",
        "Vault/a/b.txt",
        "to-vault/new",
        "cafe\u0301",
      ],
      "matches pattern '\\*\\.secret'": ["x.secret", "X.SECRET", "deep/unborn.secret"],
      "it is '.git'": [".git/hooks/pre-commit", ".g\u200cit/config"],
    };
    for (const [reason, paths] of Object.entries(spellings)) {
      for (const path of paths) {
        await refusesEverywhere(server, path, new RegExp(`Access to '.*' is denied .*${reason}`));
      }
    }
    await server.ok("skim", { filepath: ".env.example" });
  });

  await t.step("what is outside the root is refused, whether it exists or not", async () => {
    for (
      const path of ["../work-x/f", files.path("work-x/f"), "to-outside/f", "dangling", "../no"]
    ) {
      await refusesEverywhere(server, path, /outside .*--root/);
    }
    await refusesEverywhere(server, "a\0b", /NUL/);
    await refusesEverywhere(server, "file:///a", /URL/);
    await refusesEverywhere(server, "loop", /Cannot use the path/);
  });

  await t.step("listings leave protected names out", async () => {
    const { filenames } = await server.ok("listdir", { dirpath: "." });
    assert.deepEqual(filenames, [
      ".env.example",
      "dangling",
      "deep",
      "loop",
      "open.txt",
      "to-outside",
    ]);
  });

  await t.step("a link that is swapped in later is caught", async () => {
    await server.preview("open.txt", 1, 1, ["x"]);
    Deno.removeSync(files.path("work/open.txt"));
    link(".env", "open.txt");
    for (const name of ["confirm", "skim", "delete_file"]) await server.refuses(name, {}, /denied/);
  });

  for (const name of [...secrets, "work-x/f"]) assert.equal(files.text(name), "DUMMY");
  assert.deepEqual(files.names("work-x"), ["f"]);
});

Deno.test("--no-default-protection leaves the secret's folder sealed", async () => {
  using files = project({ ".env": "A=1\n", ".vuesonde/token": "DUMMY", "mine/a": "DUMMY" });
  const env = { HOME: files.root, PROTECTED_PATHS: "~/mine" };
  await using server = await serverOn(files, { env, args: ["--no-default-protection"] });
  await server.ok("skim", { filepath: ".env" });
  await refusesEverywhere(server, ".vuesonde/token", /secret/);
  await refusesEverywhere(server, "mine/a", /PROTECTED_PATHS/);
});

Deno.test("with no root, Deno's scopes bound the files, links resolved", async () => {
  const names = ["in/a", "in/private/a", "readable/a", "out/a"];
  using files = project(Object.fromEntries(names.map((name) => [name, "DUMMY"])));
  Deno.symlinkSync("../out/a", files.path("in/to-out"));
  Deno.symlinkSync("private/a", files.path("in/to-private"));
  Deno.symlinkSync("../readable/a", files.path("in/to-readable"));
  const [inside, readable] = ["in", "readable"].map(files.path);
  await using server = await serverOn({}, {
    cwd: inside,
    permissions: [
      `--allow-read=${inside},${readable}`,
      `--allow-write=${inside}`,
      `--deny-read=${inside}/private`,
    ],
  });
  await server.edit("a", 1, 1, ["changed"]);
  for (const path of ["../out/a", "to-out", "private/a", "to-private"]) {
    await refusesEverywhere(server, path, /--allow-read/);
  }
  assert(!(await server.ok("listdir", { dirpath: "." })).filenames.includes("private"));
  assert.match((await server.preview("to-readable", 1, 1, ["x"])).error, /--allow-write/);
  await server.refuses("new_file", { filepath: "../readable/b" }, /--allow-write/);
  assert.deepEqual(names.map(files.text), ["changed", "DUMMY", "DUMMY", "DUMMY"]);
  assert(!existsSync(files.path("readable/b")));
});

Deno.test("with no root, the project bounds the files, and with neither there are none", async () => {
  using files = project({ "app/a": "a", "b": "b" });
  const gate = { roots: [], protectedPaths: [], defaultProtection: true, sealed: [] };
  const implied = new Workspace({ ...gate, project: files.path("app"), readOnly: true });
  assert.equal(await implied.readText("a"), "a");
  assert.deepEqual(["a", "none", "../b"].map((path) => implied.exists(path)), [true, false, false]);
  assert.throws(() => implied.resolve("a", "write"), /--read-only/);
  assert.throws(() => new Workspace(gate).resolve(files.path("b"), "read"), /--root/);
});

Deno.test("Windows spellings", () => {
  const root = "C:\\Work\\app";
  const inside = (path) => below(root, absolute(root, path, "windows"), "windows");
  for (
    const path of ["src/a", "c:/work/APP/src\\a", "\\\\?\\C:\\Work\\app\\src\\a", "/Work/app/src/a"]
  ) {
    assert.equal(spellingFault(path, "windows"), undefined);
    assert.equal(inside(path), "src\\a");
  }
  assert.equal(inside("..a"), "..a");
  for (const path of ["..\\app-x\\f", "D:\\Work\\app\\a", "\\Windows", "\\\\host\\share\\a"]) {
    assert.equal(inside(path), undefined);
  }
  for (const path of ["//host/share/a", "\\\\?\\UNC\\host\\share\\a"]) {
    assert(isNetworkPath(absolute(root, path, "windows"), "windows"));
  }
  const faults = {
    "stream": [".env::$DATA", "C:\\a.txt:hidden"],
    "device": ["NUL", "src\\con.txt", "COM1", "\\\\.\\pipe\\x", "\\\\?\\GLOBALROOT\\x"],
    "dot or space": [".env.", ".env ", ".git.\\config"],
    "no folder": ["C:a.txt"],
  };
  for (const [fault, paths] of Object.entries(faults)) {
    for (const path of paths) {
      assert(spellingFault(path, "windows").includes(fault), path);
      assert.equal(spellingFault(path, "posix"), undefined);
    }
  }
});

Deno.test("patterns, on Windows and macOS", () => {
  const protects = (platform, root, entry, path) =>
    new Protection({
      entries: [{ entry, spellings: [entry] }],
      builtIn: true,
      sealed: ["C:\\Users\\Me\\.vuesonde"],
      roots: [root],
      platform,
    }).reason(path) !== undefined;

  const windows = (entry, path) => protects("windows", "C:\\app", entry, path);
  assert(windows("c:/APP/keys", "C:\\app\\Keys\\a.txt"));
  assert(windows("conf\\*.json", "C:\\app\\conf\\deep\\a.JSON"));
  assert(windows("x", "C:\\app\\.VSCode\\mcp.json"));
  assert(windows("x", "c:\\users\\me\\.VUESONDE\\token"));
  assert(!windows("C:\\app\\keys", "C:\\app\\keys-public\\a.txt"));

  const mac = (entry, path) =>
    protects("posix", "/private/tmp/app", entry, `/private/tmp/app/${path}`);
  assert(mac("비밀", "비밀/a".normalize("NFD")));
  assert(mac("straße", "STRASSE"));
  assert(mac("x", ".\u017f\u017fh/config"));
  assert(mac("private*", "src/private.txt") && !mac("private*", "src/public.txt"));
  assert(mac("secrets/**", "secrets/.token") && mac("src/**/k", "src/k"));
  assert(mac("key?[0-9]*", "keyA7.txt") && !mac("key[!0-9]*", "key7"));
  assert(mac("[id].vue", "pages/[id].vue") && !mac("[id].vue", "pages/i.vue"));
  assert(mac("[user-id]/*", "[user-id]/a") && !mac("a.b", "axb"));
  assert(!mac("x", ".github/ci.yml") && !mac("x", "src/env.ts") && !mac("x", "id_rsa.pub"));
});
