import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { project, serverOn } from "../support/editor.ts";
import { REPO } from "../support/mcp.ts";

const PACKAGES = `${REPO}tests/fixtures/types/node_modules`;
const NEWEST = `${REPO}tests/fixtures/newest/node_modules`;
const OPTIONS = {
  strict: true,
  skipLibCheck: true,
  module: "esnext",
  moduleResolution: "bundler",
  lib: ["es2015"],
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
  assert.deepEqual(files.names("node_modules"), ["typescript", "vue", "vue-tsc"]);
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

const BAD = 'export const a: number = "one";\n';
const GOOD = "export const a = 1;\n";
const config = (rest = {}, options = {}) =>
  JSON.stringify({ compilerOptions: { ...OPTIONS, ...options }, ...rest });
const component = (script, tag = "<template>", lang = ' lang="ts"') =>
  `<script setup${lang}>\n${script}\n</script>\n${tag}<p /></template>\n`;
const missed = ({ not_checked = [] }) =>
  Object.fromEntries(not_checked.flatMap(({ files, reason }) => files.map((f) => [f, reason])));
const tree = (folder) =>
  [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) => {
    const path = `${folder}/${name}`;
    return isDirectory ? [path, ...tree(path)] : `${path} ${Deno.lstatSync(path).mtime.getTime()}`;
  }).sort();

/** A server on these files. No call of `check` may write among them. */
async function checking(contents, packages) {
  const files = project(contents);
  install(files, ...packages);
  const server = await serverOn(files, { env: {}, args: ["--allow-tests"] });
  return {
    files,
    refuses: (args, pattern) => server.refuses("check_types", args, pattern),
    async check(args) {
      const before = tree(files.root);
      const reply = await server.ok("check_types", args);
      assert.deepEqual(tree(files.root), before);
      return reply;
    },
    async [Symbol.asyncDispose]() {
      await server.close();
      files[Symbol.dispose]();
    },
  };
}

/** TypeScript 7 alone, which is quick enough for many cases. */
async function native(contents) {
  assert(existsSync(NEWEST), `Run npm ci beside ${NEWEST}, or deno task test.`);
  const app = await checking(contents, []);
  Deno.symlinkSync(`${NEWEST}/typescript`, app.files.path("node_modules/typescript"));
  return app;
}

Deno.test("check_types names each file that vue-tsc left out or passed over", async () => {
  const expected = {
    "views/Out.vue": /not among the files of tsconfig.json/,
    "src/Js.vue": /JavaScript, and checkJs is off/,
    "src/plain.js": /JavaScript, and checkJs is off/,
    "src/off.ts": /@ts-nocheck/,
    "src/Pug.vue": /template in pug/,
    "src/Src.vue": /has src/,
    "src/Open.vue": /cannot parse/,
    "src/env.d.ts": /skipLibCheck/,
    "admin/a.ts": /Pass admin as filepath/,
  };
  await using app = await checking({
    "tsconfig.json": config({ include: ["src"] }, { allowJs: true }),
    ".gitignore": "dist\n",
    "dist/built.js": "",
    "views/Out.vue": component("const a: string = 1;"),
    "src/Js.vue": component("const a = 1; a.b;", "<template>", ""),
    "src/Asks.vue": component("// @ts-check\nconst a = 1;", "<template>", ""),
    "src/Fine.vue": component("const a = 1;"),
    "src/Pug.vue": component("", '<template lang="pug">'),
    "src/Src.vue": '<script lang="ts" src="./fine.ts"></script><template>{{ nope }}</template>',
    "src/Open.vue": "<template><p />\n" + component("const a: string = 1;"),
    "src/plain.js": "/* @ts-check */\nexport const a = 1; a.b;\n// @ts-check\n",
    "src/off.ts": `\uFEFF/** Old. */\r\n// @ts-nocheck\r\n${BAD}`,
    "src/fine.ts": "export default {};\n",
    "src/env.d.ts": "declare const b: Nope;\n",
    "admin/tsconfig.json": config(),
    "admin/a.ts": BAD,
  }, ["vue", "vue-tsc", "typescript"]);
  const reply = await app.check();
  assert.deepEqual(
    [reply.status, reply.errors, reply.total_errors, reply.files_checked],
    ["incomplete", [], undefined, 3],
  );
  assert.deepEqual(Object.keys(missed(reply)).sort(), Object.keys(expected).sort());
  for (const [file, why] of Object.entries(expected)) assert.match(missed(reply)[file], why);
});

Deno.test("check_types passes a project only when the compiler checked it", async (t) => {
  await t.step("a jsconfig.json", async () => {
    await using app = await native({ "jsconfig.json": config(), "a.js": `${GOOD}a.b;` });
    await app.refuses({}, /not checked: a.js: it is JavaScript, and checkJs is off/);
    app.files.write("jsconfig.json", config({}, { checkJs: true }));
    assert.deepEqual(brief(await app.check()), ["a.js:2 TS2339"]);
  });

  await using app = await native({
    "tsconfig.json": config({ include: ["src"] }),
    "src/a.ts": GOOD,
    "eslint.config.js": "",
  });
  await t.step("a tool's config is named, and does not stand in the way", async () => {
    const reply = await app.check();
    assert.deepEqual(
      [reply.status, reply.total_errors, Object.keys(missed(reply))],
      ["success", 0, ["eslint.config.js"]],
    );
    await app.refuses({ filepath: "eslint.config.js" }, /not checked: it is not among/);
  });

  await t.step("components under tsc", async () => {
    app.files.write("src/A.vue", component(""));
    const reply = await app.check();
    assert.equal(reply.status, "incomplete");
    assert.match(missed(reply)["src/A.vue"], /Install vue-tsc/);
  });

  await t.step("a syntax error elsewhere hides errors, and fixes none", async () => {
    app.files.write("src/a.ts", BAD);
    assert.deepEqual(brief(await app.check()), ["src/a.ts:1 TS2322 new"]);
    app.files.write("src/b.ts", "const = ;");
    await app.check();
    const reply = await app.check({ filepath: "src/a.ts" });
    assert.deepEqual(
      [reply.status, reply.errors[0].filepath, reply.fixed_errors, reply.files_checked],
      ["failure", "src/b.ts", 0, 0],
    );
    assert.match(missed(reply)["src/a.ts"], /error in syntax/);
    app.files.write("src/b.ts", "");
    assert.deepEqual(brief(await app.check()), ["src/a.ts:1 TS2322"]);
  });

  await t.step("a config that is wrong, or turns the check off", async () => {
    app.files.write("src/a.ts", GOOD);
    for (const wrong of [{ extends: "./.nuxt/none.json" }, { references: [{ path: "none" }] }]) {
      app.files.write("tsconfig.json", config({ include: ["src"], ...wrong }));
      assert.equal((await app.check({ filepath: "src/a.ts" })).status, "failure");
    }
    app.files.write("tsconfig.json", config({}, { noCheck: true }));
    await app.refuses({}, /noCheck is on/);
  });
});

Deno.test("check_types names what is no part of the program, and passes the rest", async () => {
  const manifest = JSON.stringify({ scripts: { "type-check": "tsc --build" } });
  await using app = await native({
    "package.json": manifest,
    "tsconfig.json": config({ include: ["src"] }),
    "src/a.ts": GOOD,
    "e2e/tsconfig.json": config(),
    "e2e/a.spec.ts": BAD,
    "public/worker.js": "",
  });
  const reply = await app.check();
  assert.deepEqual([reply.status, reply.total_errors], ["success", 0]);
  assert.deepEqual(missed(reply), {
    "e2e/a.spec.ts": "it has a config of its own, which the script type-check does not check " +
      "either. Pass e2e as filepath",
    "public/worker.js": "it is in the public folder, whose files are served as they are",
  });
  assert.deepEqual(brief(await app.check({ filepath: "e2e" })), ["e2e/a.spec.ts:1 TS2322"]);
  await app.refuses({ filepath: "public/worker.js" }, /not checked: it is in the public folder/);

  for (const file of ["e2e/package.json", "e2e/A.vue", "src/public/b.js", "public/b.ts"]) {
    app.files.write(file, "{}");
    assert.equal((await app.check()).status, "incomplete", file);
    Deno.removeSync(app.files.path(file));
  }
  app.files.write("package.json", "{}");
  assert.equal((await app.check()).status, "incomplete");
});

Deno.test("check_types follows references, and trusts no old declarations", async (t) => {
  const layouts = [
    ["in a folder", { outDir: "dist" }, ["src"]],
    ["beside the source, which is included too", {}, ["src", "lib"]],
  ];
  for (const [name, output, include] of layouts) {
    await t.step(name, async () => {
      await using app = await native({
        "tsconfig.json": config({ include, references: [{ path: "lib" }] }),
        "src/main.ts": 'import { a } from "../lib/a";\nexport const b: number = a;\n',
        "lib/tsconfig.json": config({}, { composite: true, ...output }),
        "lib/a.ts": GOOD,
      });
      const doubted = async () => {
        const reply = await app.check();
        assert.equal(reply.status, "incomplete");
        assert.match(missed(reply)["src/main.ts"], /missing or out of date. Run tsc --build/);
      };
      await doubted();
      const args = [app.files.path("node_modules/typescript/bin/tsc"), "--build", "lib"];
      assert(new Deno.Command("node", { args, cwd: app.files.root }).outputSync().success);
      assert.equal((await app.check()).status, "success");
      app.files.write("lib/a.ts", 'export const a = "one";\n');
      await doubted();
      await app.refuses({ filepath: "src/main.ts" }, /not checked: .* from lib\/tsconfig.json/);
      app.files.write("lib/a.ts", BAD);
      assert.deepEqual(brief(await app.check()), ["lib/a.ts:1 TS2322 new"]);
    });
  }
});

Deno.test("check_types takes its config and flags from the project's script", async () => {
  await using app = await native({
    "tsconfig.json": config({}, { skipLibCheck: false }),
    "app config.json": config({ include: ["src"] }, { skipLibCheck: false }),
    "src/a.ts": 'import "old";\nexport function f() { const unused = 1; }\n',
    "node_modules/old/index.d.ts": "export const a: Nope;\n",
    "tools/b.ts": GOOD,
  });
  const library = "node_modules/old/index.d.ts:1 TS2304";
  const cases = [
    [{}, "failure", [library]],
    [{ build: "tsc --noEmit --skipLibCheck && vite build" }, "success", []],
    [{ build: "tsc --skipLibCheck", "type-check": "tsc -b --force" }, "failure", [library]],
    [{ check: "tsc -w --skipLibCheck true --generateTrace trace --pretty > log" }, "success", []],
    [{ check: "cross-env A=1 tsc -p 'app config.json' --skipLibCheck" }, "incomplete", []],
    [{ lint: "eslint . && tsc --skipLibCheck --noUnusedLocals" }, "failure", ["src/a.ts:2 TS6133"]],
  ];
  for (const [scripts, status, errors] of cases) {
    app.files.write("package.json", JSON.stringify({ scripts }));
    const reply = await app.check();
    const found = brief(reply).map((error) => error.replace(" new", ""));
    assert.deepEqual([reply.status, found], [status, errors], JSON.stringify(scripts));
  }
  const scripts = { check: "tsc -p 'app config.json' --skipLibCheck" };
  app.files.write("package.json", JSON.stringify({ scripts }));
  const named = await app.check({ filepath: "tools/b.ts" });
  assert.deepEqual([named.status, named.configs], ["success", ["tsconfig.json"]]);
});

Deno.test("check_types says why vue-tsc cannot run on TypeScript 7", async () => {
  await using app = await native({ "tsconfig.json": config(), "a.ts": GOOD });
  Deno.symlinkSync(`${NEWEST}/vue-tsc`, app.files.path("node_modules/vue-tsc"));
  const { error } = await app.refuses({}, /TypeScript 7\.\S+ no longer has. Install typescript@6/);
  assert.doesNotMatch(error, /\n\s+at /);
});
