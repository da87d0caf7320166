/** Files as people save them give what a clean one gives, or a message that names the cause. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { project, serverOn } from "../support/editor.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const FORMS = {
  clean: (text) => text,
  windows: (text) => `\ufeff${crlf(text)}`,
  utf16: (text) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le"),
  cr: (text) => text.replaceAll("\n", "\r"),
  mixed: (text) => text.replace(/\n(.*\n)/g, "\r\n$1"),
  unended: (text) => text.trimEnd(),
  padded: (text) => `${text}\n  \n\n`,
  decomposed: (text) => text.normalize("NFD"),
};
const SCRIPT = "function total() {\n  return 19;\n}\n";
const SOURCES = {
  "a.ts": `// café\n\n${SCRIPT}`,
  "a.vue": `<script setup>\n// café\n${SCRIPT}</script>\n`,
  "a.py": "# café\n\n@cache\ndef total():\n  return 19;\n",
};

Deno.test("files as people save them", async (t) => {
  using files = project();
  await using server = await serverOn(files);
  const { ok } = server;
  const text = async (tool, args) => (await server.call(tool, args)).text;

  for (const [form, saved] of Object.entries(FORMS)) {
    await t.step(form, async () => {
      for (const [name, source] of Object.entries(SOURCES)) {
        const filepath = files.write(`${form}/${name}`, saved(source));
        const found = await ok("find_function", { filepath, function_name: "total" });
        assert.deepEqual([found.start_line, found.end_line], [3, 5]);
        assert.equal((await ok("find_line", { filepath, search_text: "café" })).total_matches, 1);
        const edit = { filepath, old_text: "\n  return 19", new_text: "\n  return )" };
        assert.match(await text("replace_text", edit), /syntax error.* at line [45], column 10/);
        await ok("replace_in_files", {
          edits: [{ filepath, old_text: "19", new_text: "7" }],
          apply: true,
        });
        assert.deepEqual(files.bytes(filepath), Buffer.from(saved(source.replace("19", "7"))));
      }
      assert.equal((await ok("search_files", { text: "café", dirpath: form })).total_matches, 3);
    });
  }

  await t.step("composed and decomposed text are found together, in order", async () => {
    const [composed, decomposed] = ["NFC", "NFD"].map((form) => "결제".normalize(form));
    const lines = [decomposed, composed, "hay", `${decomposed} ${composed}`, decomposed];
    const filepath = files.write(`${decomposed}.txt`, lines.join("\n"));
    for (const word of [composed, decomposed]) {
      const inFile = await ok("find_line", { filepath, search_text: word });
      assert.deepEqual(inFile.matches.map(([line]) => line), [1, 2, 4, 5]);
      const inProject = await ok("search_files", { text: word, glob: `${word}.*` });
      assert.deepEqual(inProject.matches.map(({ line }) => line), [1, 2, 4, 5]);
    }
  });

  await t.step("a search names the source that it takes for binary", async () => {
    files.write("nul/a.ts", 'const needle = "\0";');
    files.write("nul/b.vue", Buffer.from("<template>needle</template>", "utf16le"));
    files.write("nul/c.png", "needle\0");
    const { hint } = await ok("search_files", { text: "needle", dirpath: "nul" });
    assert.match(hint, /binary.*: nul\/a.ts, nul\/b.vue \(2 in all\)/);
  });

  await t.step("a syntax error names a cause that its line does not show", async () => {
    for (
      const [filepath, source, cause] of [
        ["b.py", "x\u00a0= 1\n", /a no-break space \(U\+00A0\) at line 1, column 2/],
        ["b.js", "let x = 1;\u200b\n", /a zero-width space \(U\+200B\) at line 1, column 11/],
        ["b.json", '{ "x":\u00a01 }', /Invalid symbol: a no-break space/],
        ["c.json", "\ufeff\ufeff[1]", /a byte order mark/],
        ["d.json", '{\n  "x": 1,\n  "y": 2,\n}\n', /Trailing comma before the bracket at line 4/],
      ]
    ) {
      files.write(filepath, source);
      assert.match(await text("replace_text", { filepath, old_text: "1", new_text: "3" }), cause);
    }
  });
});
