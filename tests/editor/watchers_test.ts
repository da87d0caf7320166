/** A watcher hears of the files that were edited, and of no other. */
import assert from "node:assert/strict";
import { relative } from "node:path";
import { permissionsOfInit, project, serverOn } from "../support/editor.ts";

const PAGE = "<template>old</template>\n";
const edit = (filepath) => ({ filepath, old_text: "old", new_text: "new" });

/** What each project has besides its pages. */
const LAYOUTS = {
  "a repository": { ".git/HEAD": "" },
  "a package": { "node_modules/vue/index.js": "" },
  "a worktree whose node_modules is a link": { ".git": "gitdir: elsewhere" },
};

for (const [layout, contents] of Object.entries(LAYOUTS)) {
  Deno.test(`no temporary file shows in ${layout}`, async () => {
    const pages = ["a", "b", "linked"].map((name) => `src/pages/${name}.vue`);
    using home = project();
    using files = project({ ...contents, ...Object.fromEntries(pages.map((it) => [it, PAGE])) });
    if (".git" in contents) Deno.symlinkSync(home.root, files.path("node_modules"));
    Deno.linkSync(files.path(pages[2]), home.path("twin"));
    const env = { HOME: home.root };
    const permissions = await permissionsOfInit(files, [], env);
    await using server = await serverOn(files, { permissions, env });
    using watcher = Deno.watchFs(files.root);

    const made = "src/pages/made.vue";
    await server.ok("replace_text", { ...edit(pages[0]), apply: true });
    await server.ok("undo");
    await server.ok("replace_in_files", { edits: pages.map(edit), apply: true });
    await server.ok("new_file", { filepath: made, content: PAGE });
    await server.ok("delete_file", { filepath: made });
    await server.ok("undo");
    files.write("end", "");

    const heard = new Set();
    for await (const { kind, paths } of watcher) {
      if (kind !== "access") { for (const path of paths) heard.add(relative(files.root, path)); }
      if (heard.delete("end")) break;
    }
    // Vite's watcher leaves these out, as others do.
    const watched = [...heard].filter((path) => !/^(\.git|node_modules)\//.test(path));
    assert.deepEqual(watched.sort(), [...pages, made]);
    assert.equal(home.text("twin"), PAGE.replace("old", "new"));
  });
}
