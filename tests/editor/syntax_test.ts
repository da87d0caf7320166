import assert from "node:assert/strict";
import { project, serverOn } from "../support/editor.ts";

const vue = (template, script, lang = "") =>
  `<template>\n${template}\n</template>\n\n<script setup${lang}>\n${script}\n</script>`;

const VALID = [
  ["a.py", "match x:\n    case [1, *rest]: pass\ntype A[T] = list[T]\nprint(f'{x['k']}')"],
  ["a.py", "async def f():\n    with (a as b, c as d):\n        await b\n\fimport os"],
  ["a.js", "export const A = () => <p {...props}>a</p>;"],
  ["a.js", "@tag export class A { @field accessor a = 1 }\nexport @tag class B {}"],
  ["a.js", "with (a) { b = 010; }\nvar let_ = function (x, x) {};"],
  ["a.js", "#!/usr/bin/env node\nimport a from './a.json' with { type: 'json' };\nawait a;"],
  ["a.js", "// @flow\nfunction f(a: ?string): void {}"],
  ["a.cjs", "if (done) return;\nmodule.exports = 1;"],
  ["a.ts", "class A { constructor(@Inject(B) private b: B) {} }\nconst n = <number> x;"],
  ["a.cts", "import fs = require('fs');\nexport = fs;"],
  ["a.d.ts", "export const a: number;\nexport function f(): void;"],
  ["a.tsx", "const f = <T,>(a: T) => <p>{a satisfies T}</p>;"],
  [
    "a.vue",
    vue('<p v-for="(a, i) in b" @click="n++; go()">{{ a! }}</p>', "let b: A[];", ' lang="ts"'),
  ],
  ["a.vue", '<template lang="pug">\np(:a="b") <\n</template>\n<style>a {</style>'],
  ["a.ts", "import a from './a.json' assert { type: 'json' };\nmodule Foo { export let b; }"],
  ["a.vue", "<script>\nexport const a = 1;\n</script>\n<script vapor>\nlet b;\n</script>"],
  ["a.vue", vue('<p v-if="a"/>\n<!-- b -->\n<p v-else/>', "export type A = 1;", ' lang="ts"')],
  ["tsconfig.app.json", '// comment\n{ "a": 1, }'],
  [".vscode/settings.json", "{ /* comment */ }"],
  ["a.txt", "def f(:"],
];

/** The file, its text, and the line that is wrong. */
const BROKEN = [
  ["a.py", "x = 1\nf() = 1", 2],
  ["a.py", "return 1  # noqa", 1],
  ["a.py", "if a:\n    b\n  c", 3],
  ["a.py", "def f(a, a): pass", 1],
  ["a.py", "# ruff: noqa\nfor a in b: pass\nbreak", 3],
  ["a.py", "def f():\n    await g()", 2],
  ["A.PY", "s = '\u2028\f'\nprint 'a'", 2],
  ["a.js", "const s = '\u2028';\nconst a: number = 1;", 2],
  ["a.js", "let a;\nlet a;", 2],
  ["a.js", "import a from 'a';\nreturn;", 2],
  ["a.mjs", "with (a) {}", 1],
  ["a.jsx", "<p>\n</b>;", 2],
  ["a.ts", "interface A {\n  a: ;\n}", 2],
  ["a.tsx", "const a = (", 1],
  ["a.vue", vue("<p>", "let a;"), 2],
  ["a.vue", vue("<p>{{ a + }}</p>", "let a;"), 2],
  ["a.vue", vue("<p/>", "let a;\nlet b = ;"), 7],
  ["a.vue", vue("<p/>", "let a: number;"), 6],
  ["a.vue", vue("<p/>\n<p v-else/>", "let a;"), 3],
  ["a.vue", vue('<p v-for="x"/>', "let a;"), 2],
  ["a.vue", `\n${vue('<p v-for="x"/>', "let a;")}`, 3],
  ["a.vue", vue('<input v-model="a + b"/>', "let a;"), 2],
  ["a.vue", vue("<p/>", "export const a = 1;"), 6],
  ["package.json", '{\n  "a": 1,\n}', 3],
  ["package.json", "// comment\n{}", 1],
  ["a.jsonc", '{\n  "a" 1\n}', 2],
];

const TITLES = { py: "Python", ts: "TypeScript", tsx: "TypeScript", vue: "Vue" };
const titleOf = (name) =>
  name.includes(".json") ? "JSON" : TITLES[name.split(".").at(-1).toLowerCase()] ?? "JavaScript";

Deno.test("syntax checks, with no permission but the project's files", async (t) => {
  using files = project();
  await using server = await serverOn(files);
  const into = (name, text) => server.preview(files.write(name, ""), 1, 1, [text]);

  await t.step("valid code of every dialect passes", async () => {
    for (const [name, text] of VALID) {
      const { error, message } = await into(name, text);
      assert.equal(error, undefined, text);
      assert.doesNotMatch(message, /syntax/, text);
    }
  });

  await t.step("an error names its language, line, column and text", async () => {
    for (const [name, text, line] of BROKEN) {
      const { error = "none", status } = await into(name, text);
      assert(error.startsWith(`${titleOf(name)} syntax error: `), `${text} gave ${error}`);
      assert.match(error, new RegExp(`at line ${line}, column \\d+: `), text);
      assert(error.endsWith(text.split("\n")[line - 1].trim()), error);
      assert.equal(status, titleOf(name) === "Python" ? "auto_cancelled" : "preview");
    }
    const crlf = files.write("crlf.py", "\ufeffa = 1\r\nb = 2\r\n");
    assert.match((await server.preview(crlf, 2, 2, ["b = '😀' ?"])).error, /line 2, column 10/);
  });

  await t.step("Python cancels, with an earlier valid edit, and keeps the selection", async () => {
    await server.preview(files.write("b.py", "a = 1\n"), 1, 1, ["a = 2"]);
    const { message: _, error: __, ...rest } = await server.fails("overwrite", {
      new_lines: ["a ="],
    });
    assert.deepEqual(rest, {
      status: "auto_cancelled",
      diff_lines: [["-1", "a = 1"], ["+1", "a ="]],
      start: 1,
      end: 1,
      auto_cancel: true,
    });
    await server.refuses("confirm", {}, /No pending changes/);
    await server.refuses("replace_text", { old_text: "1", new_text: "(", apply: true }, /^Python/);
    await server.refuses("new_file", { filepath: "c.py", content: "a =" }, /not created/);
    await server.ok("overwrite", { new_lines: ["a = 3"] });
    assert.equal(files.text("b.py"), "a = 1\n");
    assert(!files.names().includes("c.py"));
  });

  await t.step("JavaScript warns: apply stops there, and confirm goes on", async () => {
    const filepath = files.write("b.js", "f(1);\n");
    await server.ok("set_file", { filepath });
    const reply = await server.ok("replace_text", { old_text: ")", new_text: "", apply: true });
    assert.deepEqual([reply.status, reply.auto_cancel], ["preview", false]);
    assert.equal(files.text(filepath), "f(1);\n");
    await server.ok("confirm");
    assert.equal(files.text(filepath), "f(1;\n");
    const created = await server.ok("new_file", { filepath: "c.js", content: "f(" });
    assert.match(created.warning, /^JavaScript syntax error/);
  });

  await t.step("only errors that the edit brings count", async () => {
    const python = "a = = 1\nb = 2\nc = = 3\nd = 4\n";
    const script = "let a = ;\nlet b = 2;\nlet c = ;\n";
    const cases = [
      ["two.py", python, 1, ["a = 1"], undefined],
      ["two.py", python, 3, ["c = 3"], undefined],
      ["two.py", python, 2, ["b = 5", "e = 6"], undefined],
      ["two.py", python, 2, [], undefined],
      ["two.py", python, 1, ["renamed = = 1"], undefined],
      ["two.py", python, 2, ["b = = 2"], 2],
      ["two.py", python, 4, ["d = = 4"], 4],
      ["hidden.py", "return 0\nb = = 2\n", 2, ["b = 2"], undefined],
      ["two.js", script, 1, ["let a = 1;"], undefined],
      ["two.js", script, 2, ["let b = 5;", "let e;"], undefined],
      ["late.js", "f(1);\nlet b = 2;\nlet c = ;\n", 1, ["f(1,"], 2],
      ["two.vue", `${vue("<p>", "let a = ;")}\n`, 6, ["let a;"], undefined],
      ["two.vue", `${vue("<p>\n</p>", "let a = ;")}\n`, 3, [], 2],
    ];
    for (const [name, text, line, lines, blamed] of cases) {
      const { error, message } = await server.preview(files.write(name, text), line, line, lines);
      const about = `${name}, line ${line} to ${JSON.stringify(lines)}: ${error}`;
      if (blamed) assert.match(error ?? "", new RegExp(`at line ${blamed},`), about);
      else assert(!error && /from before this edit remains/.test(message), about);
    }
  });

  await t.step("a JSON file that has comments may have more", async () => {
    const name = files.write("any.json", '{\n  // one\n  "a": 1\n}\n');
    const { error, message } = await server.preview(name, 2, 2, ["  // one", "  /* two */"]);
    assert.deepEqual([error, /syntax/.test(message)], [undefined, false]);
    assert.match((await server.preview(name, 3, 3, ['  "a" 1'])).error, /^JSON syntax error/);
  });

  await t.step("a parser that gives up says so, and still works afterwards", async () => {
    for (const name of ["deep.py", "deep.js"]) {
      const { message } = await into(name, `a = ${"(".repeat(50_000)}1${")".repeat(50_000)}`);
      assert.match(message, /not checked/);
      assert.match((await into(name, "a = = 1")).error, /syntax error/);
    }
  });
});

Deno.test("the three switches", async () => {
  using files = project({ "a.py": "a\n", "a.js": "a\n", "a.vue": "", "a.json": "1\n" });
  const outcomes = async (env) => {
    await using server = await serverOn(files, { env });
    const seen = [];
    for (const name of ["a.py", "a.js", "a.vue", "a.json"]) {
      const { status, error } = await server.preview(name, 1, 1, ["<template>("]);
      seen.push(status === "auto_cancelled" ? "cancels" : error ? "warns" : "passes");
    }
    return seen.join(" ");
  };
  const swapped = { FAIL_ON_PYTHON_SYNTAX_ERROR: "0", FAIL_ON_JS_SYNTAX_ERROR: "TRUE" };
  assert.equal(await outcomes(swapped), "warns cancels cancels cancels");
  assert.equal(await outcomes({ ENABLE_JS_SYNTAX_CHECK: "no" }), "cancels passes passes passes");
});
