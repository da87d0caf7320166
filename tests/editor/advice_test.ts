/** What a refusal or a preview tells a model of its own mistake, and input that could be slow. */
import assert from "node:assert/strict";
import iconv from "iconv-lite";
import { project, seeded, serverOn } from "../support/editor.ts";

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i + 1));

Deno.test("advice", async (t) => {
  using files = project();
  await using server = await serverOn(files);
  const { ok, refuses } = server;
  const miss = (content, old_text) => {
    const args = { filepath: files.write("a.txt", content), old_text, new_text: "" };
    return refuses("replace_text", args, /not found/);
  };

  await t.step("among like lines, the nearest text is the one that was meant", async () => {
    const random = seeded(3);
    const routes = lines(300, (n) => `  { path: "/page${n}", component: Page${n} },`);
    for (let round = 0; round < 100; round++) {
      const [first, count] = [random.int(0, 290), random.pick([1, 1, 2, 4, 9])];
      const meant = routes.slice(first, first + count).join("\n");
      const at = random.pick([...meant.matchAll(/[a-z]/g)]).index;
      const typed = meant.slice(0, at) + random.pick(["", "Q", `Q${meant[at]}`]) +
        meant.slice(at + 1);
      const { nearest } = await miss(routes.join("\r\n"), typed);
      assert.deepEqual(nearest.map(([n]) => n), lines(count, (n) => first + n), typed);
    }
  });

  await t.step("the first character that differs is named", async () => {
    const cases = [
      ["x\nPay\u00a0now\n", "Pay now", "2, column 4", "a no-break space (U+00A0)", "a space"],
      ["one\ntwo\n", "one\\ntwo", "1, column 4", "a line break", "a backslash and 'n'"],
      ["a cafe\u0301 b", "café b", "1, column 6", "'e\u0301' (U+0065 U+0301)", "'é' (U+00E9)"],
      ["if (a) {\n\tgo();\n}", "  go();\n}", "2, column 1", "a tab", "a space"],
      ["let a = 1; \nlet b;", "a = 1;\nlet b", "1, column 11", "a space", "a line break"],
      ["say('hel\u200blo')", "'hello'", "1, column 9", "a zero-width space (U+200B)", "'l'"],
      ["the end", "the end\n", "1, column 8", "ended", "a line break"],
    ];
    for (const [content, typed, place, theirs, ours] of cases) {
      const { error } = await miss(content, typed);
      const sentence = `At line ${place}, the file has ${theirs} where old_text has ${ours}.`;
      assert(error.includes(sentence), error);
    }
  });

  await t.step("a tie is told, and text that resembles nothing has no nearest", async () => {
    const twice = await miss("return total;\n// and again\nreturn total;\n", "return totl;");
    assert.match(twice.error, /line 3 is just as near/);
    assert.equal((await miss("return total;\n", "import Vue from 'vue'")).nearest, undefined);
  });

  await t.step("UTF-16 without a byte order mark is suggested, and then opens", async () => {
    for (const encoding of ["utf-16le", "utf-16be"]) {
      const filepath = files.write(`${encoding}.txt`, iconv.encode("a = '한글'\n", encoding));
      await refuses("set_file", { filepath }, new RegExp(`with encoding ${encoding}`));
      await ok("set_file", { filepath, encoding });
      assert.deepEqual((await ok("skim")).lines, [[1, "a = '한글'"]]);
    }
  });

  await t.step(
    "new text that repeats its neighbours, or has curly quotes, is warned of",
    async () => {
      const filepath = files.write("b.html", "<ul>\n<li>a</li>\n<li>b</li>\n}\n</ul>\n");
      const cases = [
        [2, ["<ul>", "<li>c</li>", "<li>b</li>"], /repeats line 1 above and line 3 below/],
        [3, ["<ul>", "<li>a</li>", "new"], /repeats lines 1 to 2 above the/],
        [2, ["<li class=”note”>"], /curly quotes.*class=”note”/],
        [3, ["if (a) {", "}"], /^$/],
        [2, ["<li>“Quoted”</li>"], /^$/],
      ];
      for (const [line, fresh, warning] of cases) {
        assert.match((await server.preview(filepath, line, line, fresh)).warning ?? "", warning);
      }
      const quoted = { old_text: "<ul>", new_text: "<ul id=“a”>", apply: true };
      assert.match((await ok("replace_text", quoted)).warning, /curly quotes/);
    },
  );

  await t.step("a selection that has moved is refused, with where it is now", async () => {
    await ok("select", { filepath: files.write("b.html", "a\nb\nc\nd\ne\n"), start: 4, end: 5 });
    files.write("b.html", "cd\ne\nb\nc\nd\r\ne");
    await refuses(
      "overwrite",
      { new_lines: [] },
      /verification failed.*now at line 5: select 5 to 6/,
    );
  });

  await t.step("long text among like lines is found, or missed, in one pass", async () => {
    const like = (count) => "the same line\n".repeat(count);
    const filepath = files.write("like.txt", `${like(400_000)}last\n`);
    const edit = { filepath, old_text: `${like(50_000)}last`, new_text: "" };
    assert.equal((await ok("replace_text", edit)).start, 350_001);
    await refuses("replace_text", { ...edit, old_text: `${like(50_000)}none` }, /not found/);
    files.write(filepath, "a".repeat(4e6));
    const search_text = `${"a".repeat(1e6)}b${"a".repeat(1e6)}`;
    assert.equal((await ok("find_line", { filepath, search_text })).total_matches, 0);
  });

  await t.step("a parse that would not end is stopped, and a huge one refused", async () => {
    const content = `${"<T>(a = ".repeat(40)}1${")".repeat(40)}`;
    const { message } = await ok("new_file", { filepath: "deep.ts", content });
    assert.match(message, /syntax was not checked.*took over/);
    await refuses("find_function", { function_name: "a" }, /parser was stopped/);
    const filepath = files.write("huge.py", "def f(): pass\n".repeat(540_000));
    await refuses("find_function", { filepath, function_name: "f" }, /over 2 MB/);
  });
});
