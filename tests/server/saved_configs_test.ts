/** `init --write` on configs as people save them. */
import assert from "node:assert/strict";
import { usesPlugin, withPlugin } from "../../server/setup/bundler_config.ts";
import { mergeInto } from "../../server/setup/config_file.ts";
import { vuesonde } from "../support/cli.ts";
import { project } from "../support/editor.ts";

const IMPORT = 'import { vuesonde } from "vuesonde/vite";';
const TOP = `«${IMPORT}\n\n»`;
const EMPTY = "export default { plugins: [«vuesonde()»] };\n";

/** Each config as it is to end up, with what is added in «». */
const CONFIGS = {
  "the plugin in a block comment": `/*\n  vuesonde(), later\n*/\n${TOP}${EMPTY}`,
  "the plugin in a comment after code": `${TOP}const a = 1; // TODO: vuesonde\n${EMPTY}`,
  "our name in a path": `${TOP}const root = "/srv/vuesonde-demo";\n${EMPTY}`,
  "an import whose call is commented out":
    `${IMPORT}\nexport default { plugins: [\n  vue(),\n  // vuesonde(),«\n  vuesonde(),»\n] };\n`,
  "a comment that runs up to the bracket":
    `${TOP}export default { plugins: [\n  vue()«, vuesonde()», /* a(),\n  b(), */ ] };\n`,
  "a comment after the last import": `import "a"; /* first */«\n${IMPORT}»\n${EMPTY}`,
  "an apostrophe in a comment": `// Don't touch.\n${TOP}${EMPTY}`,
  "a reference below a licence": `/** MIT */\n/// <reference types="vitest" />\n${TOP}${EMPTY}`,
  "an import assertion": `import a from "./a.json" assert { type: "json" };«\n${IMPORT}»\n${EMPTY}`,
  "mixed line endings":
    `import "a";«\n${IMPORT}»\nexport default {\r\n plugins: [\r\n  a(),«\n  vuesonde(),»\n] };\r\n`,
};

const before = (marked) => marked.replace(/«[^»]*»/g, "");
const after = (marked) => marked.replace(/[«»]/g, "");
const add = (source) => withPlugin({ file: "vite.config.ts", plugin: "vite", source }, "");

Deno.test("the plugin is added to a config that does not use it", async (t) => {
  for (const [title, marked] of Object.entries(CONFIGS)) {
    await t.step(title, () => {
      assert(!usesPlugin(before(marked)));
      assert.equal(add(before(marked)), after(marked));
      assert(usesPlugin(after(marked)));
    });
  }
});

Deno.test("the plugin is known however it is named", () => {
  for (
    const source of [
      'import sonde from "vuesonde/vite"; export default { plugins: [sonde()] };',
      'import { vuesonde } from "../clone/plugins/vite.ts"; export default [vuesonde()];',
      'const { vuesonde: sonde } = require("vuesonde/webpack"); module.exports = [sonde()];',
      'export default [(await import("vuesonde/vite")).default()];',
      'export default { modules: ["@vuesonde/vuesonde/nuxt"] };',
      'export default { modules: [["/srv/vuesonde/plugins/nuxt.ts", {}]] };',
      "export default { plugins: [vuesonde(), <broken };",
    ]
  ) assert(usesPlugin(source), source);
});

Deno.test("init adds the plugin once to a config from Windows that mentions it", async () => {
  const marked = `\ufeff${CONFIGS["the plugin in a block comment"].replaceAll("\n", "\r\n")}`;
  using files = project({
    "vite.config.ts": before(marked),
    "node_modules/vuesonde/package.json": '{ "version": "0.1.0" }',
  });
  for (const said of [/Updated vite.config.ts/, /already names the plugin/]) {
    const { stderr } = await vuesonde(["init", "claude-code", "--write"], { cwd: files.root });
    assert.match(stderr, said);
    assert.equal(files.text("vite.config.ts"), after(marked));
  }
});

Deno.test("a refusal names a cause that its line does not show", async () => {
  assert.throws(() => add("export default {\r};\r"), /ends in CR without LF/);
  for (
    const [name, content, cause] of [
      [
        "a.json",
        '{\n  "a":\u00a0{}\n}',
        /a\.json:2: invalid symbol: U\+00A0, which is invisible, at column 7/,
      ],
      ["a.toml", "a =\u00a01\n", /a\.toml:1: .*U\+00A0/],
      ["a.toml", "a = 1\rb = 2\r", /a\.toml:1: it ends in CR without LF/],
      ["a.json", '{\r  "a" 1\r}', /a\.json:2: colon expected\n {2}2 \| {3}"a" 1\n/],
    ]
  ) {
    using files = project({ [name]: content });
    await assert.rejects(mergeInto(files.path(name), [[["s", "command"], "npx"]]), cause);
    assert.equal(files.text(name), content);
  }
});
