import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { project, serverOn } from "../support/editor.ts";
import { REPO } from "../support/mcp.ts";

const PACKAGES = `${REPO}tests/fixtures/types/node_modules`;
const OPTIONS = {
  strict: true,
  skipLibCheck: true,
  module: "esnext",
  moduleResolution: "bundler",
  lib: ["es2020"],
  types: [],
};

function install(files, ...names) {
  assert(existsSync(PACKAGES), `Run npm ci beside ${PACKAGES}, or deno task test.`);
  Deno.mkdirSync(files.path("node_modules"), { recursive: true });
  for (const name of names) {
    Deno.symlinkSync(`${PACKAGES}/${name}`, files.path(`node_modules/${name}`));
  }
}

const brief = ({ errors }) =>
  errors.map((error) => `${error.filepath}:${error.line} ${error.code}${error.new ? " new" : ""}`);

Deno.test("check_types finds a typo in a template, and lists it first", async () => {
  using files = project({
    "tsconfig.json":
      '// As create-vue has it.\n{ "files": [], "references": [{ "path": "./app.json" }], }',
    "app.json": JSON.stringify({ compilerOptions: OPTIONS, include: ["src"] }),
    "src/a.ts": 'export const a: number = "one";\n',
    "src/Form.vue": '<script setup lang="ts">\nconst form = { phone: "" };\n</script>\n' +
      '<template><input v-model="form.phone" /></template>\n',
  });
  install(files, "vue", "vue-tsc", "typescript");
  await using server = await serverOn(files, { env: {}, args: ["--allow-tests"] });
  const first = await server.ok("check_types", { filepath: "src/Form.vue" });
  assert.deepEqual(
    [first.status, first.errors, first.errors_elsewhere, first.checker, first.configs, first.note],
    ["success", [], 1, "vue-tsc", ["app.json"], undefined],
  );
  const [record] = files.names("node_modules/.cache/vuesonde");
  assert.match(files.text(`node_modules/.cache/vuesonde/${record}`), /Form\.vue/);

  const edits = [
    { filepath: "src/Form.vue", old_text: "form.phone", new_text: "form.phon" },
    { filepath: "src/a.ts", old_text: "export", new_text: "\nexport" },
  ];
  const [, second] = await Promise.all([
    server.ok("replace_in_files", { edits, apply: true }),
    server.ok("check_types"),
  ]);
  assert.deepEqual(brief(second), ["src/Form.vue:4 TS2551 new", "src/a.ts:2 TS2322"]);
  assert.match(second.errors[0].message, /Did you mean 'phone'/);
  assert.deepEqual([second.status, second.new_errors, second.fixed_errors], ["failure", 1, 0]);
  assert.deepEqual(files.names("src"), ["Form.vue", "a.ts"]);
});

Deno.test("check_types never passes what it has not checked", async () => {
  using files = project({ "app/src/a.ts": "export {};\n", "app/src/A.vue": "" });
  const root = files.path("app");
  await using off = await serverOn({ root });
  await off.refuses("check_types", {}, /is off.*--allow-tests/);

  await using server = await serverOn({ root }, { env: {}, args: ["--allow-tests"] });
  const refuses = (args, pattern) => server.refuses("check_types", args, pattern);
  await refuses({}, /no tsconfig.json/);
  files.write("app/tsconfig.json", JSON.stringify({ compilerOptions: OPTIONS }));
  await refuses({}, /vue-tsc or typescript is not installed/);
  install(files, "typescript");
  await refuses({ filepath: "src/b.ts" }, /no file/);
  await refuses({ filepath: "../other.ts" }, /outside/);
  await refuses({ filepath: "src/A.vue" }, /not checked: tsc cannot read .vue/);
  await refuses({ timeout: 0.01 }, /timed out/);
  files.write("node_modules/vue-tsc/bin/vue-tsc.js", 'throw new Error("Unsupported TypeScript");');
  await refuses({}, /vue-tsc failed, so nothing is known[^]*Unsupported TypeScript/);
});
