/** `search_files` beside the real `git grep`, with the permissions of `init`: it may not run git. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { permissionsOfInit, project, seeded, serverOn } from "../support/editor.ts";

const SETTINGS = ["user.name=t", "user.email=t@a.test", "protocol.file.allow=always"];

function git(cwd, ...words) {
  const args = [...SETTINGS.flatMap((setting) => ["-c", setting]), ...words];
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", XDG_CONFIG_HOME: cwd };
  const { code, stdout, stderr } = new Deno.Command("git", { args, cwd, env }).outputSync();
  assert(code === 0 || (code === 1 && words[0] === "grep"), new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

/** What git finds from `root` in each of these repositories: tracked, or else not ignored. */
function grepped(root, repositories = ["."]) {
  const places = repositories.flatMap((folder) =>
    [[], ["--untracked"]]
      .flatMap((flags) => git(join(root, folder), "grep", "-nzI", ...flags, "needle").split("\n"))
      .filter(Boolean).map((line) => join(folder, line.split("\0", 2).join(":")))
  );
  return [...new Set(places)].sort();
}

async function searched(server, args = {}) {
  const { matches, hint } = await server.ok("search_files", { text: "needle", ...args });
  assert.doesNotMatch(hint ?? "", /index|cut/);
  return matches.map(({ filepath, line }) => `${filepath}:${line}`).sort();
}

const serve = async (root) =>
  await serverOn({ root }, { permissions: await permissionsOfInit({ root }, ["--tools=editor"]) });

Deno.test("search_files finds what git grep finds", async (t) => {
  using files = project();
  await using server = await serve(files.root);

  await t.step("in random repositories, in each form of the index", async () => {
    const { pick, list, int } = seeded(18);
    const folder = () => list(0, 3, () => pick(["src", "dist", "lib", "한 글", "x".repeat(150)]));
    const name = () => pick(["a.js", "b.log", "keep.log", "c.gen.ts", "[id].vue"]);
    const rule = () =>
      pick(["", "", "", "!"]) +
      pick(["dist", "/dist", "lib/", "*.log", "keep.log", "src/*", "**/lib/*.js", "*.gen.*", "*"]);
    const forms = [[], ["--index-version=4"], ["--split-index"], []];
    for (let round = 0; round < 24; round++) {
      const dirpath = `random/${round}`;
      const root = files.path(dirpath);
      const write = (path, text) => (files.write(join(dirpath, path), text), path);
      const paths = list(15, 25, () => write(join(...folder(), name()), "hay\nneedle\n"));
      git(root, "init", "-q", `--object-format=${round % 3 ? "sha1" : "sha256"}`);
      for (const path of [".gitignore", join(...folder(), ".gitignore"), ".git/info/exclude"]) {
        write(path, list(0, 4, rule).join(pick(["\n", "\r\n"])));
      }
      const add = (...flags) => git(root, "--literal-pathspecs", "add", "-f", ...flags);
      add(...paths.slice(0, int(1, 10)));
      git(root, "update-index", ...forms[round % forms.length]);
      // An intent to add takes version 3.
      add(...round % 2 ? ["-N"] : [], paths.at(-1));
      assert.deepEqual(await searched(server, { dirpath }), grepped(files.root, [dirpath]));
    }
    Deno.removeSync(files.path("random"), { recursive: true });
  });

  await t.step("in nested repositories, which the outer one's rules do not reach", async () => {
    files.write(".gitignore", "*.js\nclone\nvendor\nnode_modules\ndist\n");
    for (const top of ["inner", "clone", "vendor/module"]) {
      for (const name of ["tracked.js", "new.js", "out/a.txt"]) {
        files.write(`${top}/${name}`, "needle");
      }
      files.write(`${top}/.gitignore`, "out");
      git(files.path(top), "init", "-q");
      git(files.path(top), "add", "tracked.js");
      git(files.path(top), "commit", "-qm", "First");
    }
    const tracked = ["node_modules/patched/a.js", "app/dist/kept.js", "app/late.txt"];
    for (const name of [...tracked, "node_modules/b/a.js", "app/dist/built.js", "vendor/a.txt"]) {
      files.write(name, "needle");
    }
    files.write("app/late.txt", `needle\n${"hay\n".repeat(3000)}\0`);
    files.write("app/.gitignore", "dist");
    git(files.root, "init", "-q");
    git(files.root, "add", "-f", ".gitignore", "app/.gitignore", ...tracked);
    git(files.root, "submodule", "add", "-f", "./vendor/module", "vendor/module");
    git(files.root, "submodule", "absorbgitdirs");
    git(files.root, "commit", "-qm", "First");
    const expected = grepped(files.root, [".", "inner", "clone", "vendor/module"]);
    assert.equal(expected.length, 9);
    assert.deepEqual(await searched(server), expected);
    assert.deepEqual(await searched(server, { dirpath: "inner" }), grepped(files.root, ["inner"]));
  });

  await t.step("from one folder of a repository, and from a worktree", async () => {
    using other = project();
    git(files.root, "worktree", "add", "-q", other.path("tree"));
    for (const root of [files.path("app"), other.path("tree"), other.path("tree/app")]) {
      await using inside = await serve(root);
      const found = await searched(inside);
      assert.deepEqual(found, grepped(root));
      assert(found.some((place) => place.endsWith("dist/kept.js:1")));
    }
  });

  await t.step("or says that it could not read the index", async () => {
    files.write(".git/index", "DIRC");
    const { hint } = await server.ok("search_files", { text: "needle" });
    assert.match(hint, /index could not be read/);
  });
});
