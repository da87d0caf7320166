/** Files that other editors damage. Every assertion is on the bytes. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import iconv from "iconv-lite";
import { editorOn, project, serverOn } from "../support/editor.ts";

Deno.test("awkward files", async (t) => {
  using files = project();
  await using server = await serverOn(files);
  const { ok, refuses } = server;
  const stat = (name) => Deno.statSync(files.path(name));

  const edits = [
    ["CRLF", "a\r\nb\r\nc\r\n", 2, 2, ["x", "y"], "a\r\nx\r\ny\r\nc\r\n"],
    ["mixed endings", "a\nb\r\nc\rd\n", 2, 3, ["x", "y"], "a\nx\r\ny\rd\n"],
    ["lone CR", "a\rb\rc\r", 2, 2, ["x\r\ny"], "a\rx\ry\rc\r"],
    ["a blank line after a CR", "a\rb\nc\n", 2, 2, [""], "a\r\r\nc\n"],
    ["a deletion between CR and LF", "a\rb\n\nc\n", 2, 2, [], "a\r\r\nc\n"],
    ["a BOM", "\ufeffa\nb\n", 1, 1, ["x"], "\ufeffx\nb\n"],
    ["no final newline", "a\r\nb", 2, 2, ["x", "y"], "a\r\nx\r\ny"],
    ["trailing spaces", "a \t\nb\n", 2, 2, ["x  "], "a \t\nx  \n"],
    ["form feed and U+2028", "a\fb\u2028c\u0085\nd\n", 2, 2, ["x"], "a\fb\u2028c\u0085\nx\n"],
    ["an empty file", "", 1, 1, ["x"], "x\n"],
    ["a BOM alone", "\ufeff", 1, 1, ["x"], "\ufeffx\n"],
  ];
  for (const [name, before, start, end, lines, after] of edits) {
    await t.step(name, async () => {
      const preview = await server.edit(files.write("a.txt", before), start, end, lines);
      assert.equal(files.text("a.txt"), after);
      assert(!JSON.stringify(preview).includes("\ufeff"));
      await ok("undo");
      assert.equal(files.text("a.txt"), before);
    });
  }

  await t.step("replace_text matches across any ending, and keeps it", async () => {
    const filepath = files.write("a.txt", "a\r\nb\r\nc\n");
    await ok("replace_text", { filepath, old_text: "a\nb", new_text: "x\ny\nz", apply: true });
    assert.equal(files.text(filepath), "x\r\ny\r\nz\r\nc\n");
  });

  const texts = {
    "utf-16le": ["\ufeff", "첫째 줄 😀", "둘째 𝒳 \u0a0d"],
    "utf-16be": ["\ufeff", "첫째 줄 😀", "둘째 𝒳 \u0a0d"],
    "cp949": ["", "안녕하세요. 한글 주석입니다", "똠방각하"],
    "shift_jis": ["", "これは日本語のコメントです", "表示を変更"],
    "gbk": ["", "这是一个中文的注释文件", "你好世界"],
    "big5": ["", "這是一個中文的註釋文件", "許功蓋"],
    "euc-jp": ["", "これは日本語のコメントです", "表示を変更"],
  };
  for (const [encoding, [mark, first, fresh]] of Object.entries(texts)) {
    await t.step(`${encoding} is named, read and edited as itself`, async () => {
      const content = (second) => iconv.encode(`${mark}${first}\r\n${second}\r\n`, encoding);
      const filepath = files.write(`${encoding}.txt`, content("old"));
      assert.match(await ok("set_file", { filepath }), new RegExp(`encoding is ${encoding}\\.`));
      assert.deepEqual((await ok("skim")).lines, [[1, first], [2, "old"]]);
      assert.equal((await server.edit(filepath, 2, 2, [fresh])).encoding, encoding);
      assert.deepEqual(files.bytes(filepath), content(fresh));
      assert.deepEqual((await ok("find_line", { search_text: fresh })).matches, [[
        2,
        `${fresh}\n`,
      ]]);
    });
  }

  await t.step("half of a Shift JIS character is not a backslash", async () => {
    const found = await ok("find_line", { filepath: "shift_jis.txt", search_text: "\\" });
    assert(files.bytes("shift_jis.txt").includes("\\"));
    assert.equal(found.total_matches, 0);
  });

  await t.step("a character that the encoding cannot hold is refused", async () => {
    const { error } = await server.preview("cp949.txt", 2, 2, ["좋아 😀"]);
    assert.match(error, /cp949, which cannot hold '😀' \(U\+1F600\)/);
  });

  await t.step("in doubt, ASCII goes ahead and the rest needs the encoding", async () => {
    const latin = (text) => iconv.encode(text, "windows-1252");
    const filepath = files.write("latin.txt", latin("café – 5 €\nold\n"));
    assert.match(await ok("set_file", { filepath }), /in doubt; windows-1252/);
    assert.match((await server.edit(filepath, 2, 2, ["plain"])).encoding_note, /in doubt/);
    assert.deepEqual(files.bytes(filepath), latin("café – 5 €\nplain\n"));
    const accented = { old_text: "plain", new_text: "crème", apply: true };
    await refuses("replace_text", accented, /in doubt.*set_file with encoding/);
    await refuses("set_file", { filepath, encoding: "klingon" }, /not supported/);
    await refuses("set_file", { filepath: "utf-16le.txt", encoding: "gbk" }, /byte order mark/);
    await ok("set_file", { filepath, encoding: "latin1" });
    await ok("replace_text", accented);
    assert.deepEqual(files.bytes(filepath), latin("café – 5 €\ncrème\n"));

    files.write(filepath, "café, converted\nplain\n");
    await ok("replace_text", accented);
    assert.equal(files.text(filepath), "café, converted\ncrème\n");
  });

  await t.step("too few or foreign bytes are never taken for certain", async () => {
    const samples = [
      iconv.encode("# 값\n", "cp949"),
      iconv.encode("Это комментарий на русском языке\n", "windows-1251"),
      iconv.encode("Zażółć gęślą jaźń, proszę państwa\n", "windows-1250"),
      iconv.encode("Αυτό είναι ένα σχόλιο στα ελληνικά\n", "windows-1253"),
      Buffer.concat([Buffer.from("한글 주석과 깨진 바이트 "), Buffer.of(0xff, 10)]),
    ];
    for (const bytes of samples) {
      assert.match(await ok("set_file", { filepath: files.write("doubt.txt", bytes) }), /in doubt/);
    }
  });

  await t.step("a coding comment settles it", async () => {
    const filepath = files.write("old.py", "# -*- coding: euc-kr -*-\nx = 1\n");
    await server.edit(filepath, 2, 2, ["x = '값'"]);
    assert.deepEqual(
      files.bytes(filepath),
      iconv.encode("# -*- coding: euc-kr -*-\nx = '값'\n", "cp949"),
    );
  });

  await t.step("an encoding is not written as its Windows superset", async () => {
    const subsets = [
      ["latin-1", "iso-8859-1", "é", "€"],
      ["iso8859_9", "iso-8859-9", "ğ", "“"],
      ["tis-620", "iso-8859-11", "ก", "…"],
      ["euc_kr", "euc-kr", "값", "똠"],
      ["gb2312", "gb2312", "国", "國"],
    ];
    for (const [label, name, own, foreign] of subsets) {
      const source = (text) => `# coding: ${label}\nx = '${text}'\n`;
      const filepath = files.write("subset.py", source("old"));
      const edit = { filepath, old_text: "old", apply: true };
      const refusal = new RegExp(`in ${name}, which cannot hold '${foreign}'`);
      await refuses("replace_text", { ...edit, new_text: own + foreign }, refusal);
      assert.equal((await ok("replace_text", { ...edit, new_text: own })).encoding, name);
      assert.deepEqual(files.bytes(filepath), iconv.encode(source(own), name));
    }
    await ok("set_file", { filepath: files.write("ascii.txt", "a\n"), encoding: "ascii" });
    await refuses("replace_text", { old_text: "a", new_text: "é" }, /in ascii, which cannot hold/);
  });

  await t.step("what is not a text file is refused, by what it is", async () => {
    new Deno.Command("mkfifo", { args: [files.path("pipe")] }).outputSync();
    Deno.truncateSync(files.path(files.write("huge", "")), 257 * 2 ** 20);
    using _socket = Deno.listen({ transport: "unix", path: files.path("socket") });
    const kinds = {
      [files.write("a.png", Buffer.from("89504e470d0a1a0a0000000d", "hex"))]: /binary/,
      [files.write("u32.txt", Buffer.from("fffe000061000000", "hex"))]: /file is in utf-32/,
      "pipe": /FIFO/,
      "socket": /a socket/,
      ".": /folder/,
      "huge": /too large: 257 MB/,
    };
    for (const [filepath, kind] of Object.entries(kinds)) {
      await refuses("set_file", { filepath }, kind);
      await refuses("replace_text", { filepath, old_text: "a", new_text: "b", apply: true }, kind);
    }
    await refuses("new_file", { filepath: "pipe" }, /Cannot create new file/);
  });

  await t.step("the mode, a link and a long name are kept", async () => {
    const name = files.write(`kept/${"n".repeat(240)}`, "a\n");
    Deno.chmodSync(files.path(name), 0o2776);
    Deno.symlinkSync(files.path(name), files.path("link"));
    await server.edit("link", 1, 1, ["b"]);
    assert.equal(files.text(name), "b\n");
    assert.equal(stat(name).mode & 0o7777, 0o2776);
    assert(Deno.lstatSync(files.path("link")).isSymlink);
    await ok("delete_file");
    assert(!files.names().includes("link"));
    assert.deepEqual(files.names("kept"), ["n".repeat(240)]);
  });

  await t.step("both names of a hard link show the edit", async () => {
    Deno.linkSync(files.path(files.write("hard/a", "one\ntwo\n")), files.path("hard/b"));
    await server.edit("hard/a", 1, 1, []);
    assert.deepEqual([files.text("hard/b"), files.names("hard")], ["two\n", ["a", "b"]]);
  });

  await t.step("a read-only file is refused at the preview", async () => {
    Deno.chmodSync(files.path(files.write("locked.txt", "a\n")), 0o444);
    assert.match((await server.preview("locked.txt", 1, 1, ["b"])).error, /read-only/);
    await refuses("replace_text", { old_text: "a", new_text: "b", apply: true }, /read-only/);
    assert.equal(files.text("locked.txt"), "a\n");
  });

  await t.step("a very long line is cut, and can be read on and edited", async () => {
    const line = `${"é".repeat(2_500_000)}NEEDLE${'"'.repeat(5_000_000)}`;
    const filepath = files.write("wide.txt", `${line}\nlast\n`);
    await ok("set_file", { filepath });
    const skimmed = await ok("skim");
    assert.deepEqual(skimmed.lines[1], [2, "last"]);
    assert.match(skimmed.lines[0][1], /é…\[cut: the line has 10000006 bytes\]$/);
    const column = Number(skimmed.hint.match(/column=(\d+)/)[1]);
    assert.equal(skimmed.lines[0][1].indexOf("…"), column - 1);
    assert.match(
      (await ok("read", { start: 1, end: 1, column: 2_500_000 })).lines[0][1],
      /^éNEEDLE"/,
    );
    assert.match(
      (await ok("find_line", { search_text: "NEEDLE" })).matches[0][1],
      /^…é+NEEDLE"+…\n$/,
    );
    assert((await ok("select", { start: 1, end: 2 })).truncated);
    const { diff_lines } = await ok("replace_text", {
      old_text: "NEEDLE",
      new_text: "x",
      apply: true,
    });
    assert.match(diff_lines[1][1], /^…é+x"+…$/);
    assert(files.text(filepath) === `${line.replace("NEEDLE", "x")}\nlast\n`);
  });

  await t.step("60,000 hits give bounded replies that say how to go on", async () => {
    const filepath = files.write("many.txt", "a hit\n".repeat(60_000));
    const found = await ok("find_line", { filepath, search_text: "hit" });
    const start = found.matches.length + 1;
    assert.equal(found.total_matches, 60_000);
    assert(found.hint.includes(`start=${start}`));
    assert.equal(
      (await ok("find_line", { filepath, search_text: "hit", start })).matches[0][0],
      start,
    );
    const read = await ok("read", { filepath, start: 1, end: 60_000 });
    assert(read.hint.includes(`start=${read.end_line + 1}`) && read.lines.length === read.end_line);
    const request = { filepath, old_text: "hit", new_text: "miss", apply: true };
    await refuses("replace_text", request, /60000 times.*59970 more/);
    assert((await ok("replace_text", { ...request, all: true })).truncated);
    assert(files.text(filepath) === "a miss\n".repeat(60_000));
    await ok("undo");
    assert(files.text(filepath) === "a hit\n".repeat(60_000));
    assert((await server.preview(filepath, 1, 1, Array(5000).fill("new line"))).truncated);
  });

  await t.step("a big folder is listed in pages", async () => {
    for (let i = 0; i < 150; i++) files.write(`crowd/${String(i).padStart(200, "0")}`, "");
    const first = await ok("listdir", { dirpath: "crowd" });
    const offset = Number(first.hint.match(/offset=(\d+)/)[1]);
    const second = await ok("listdir", { dirpath: "crowd", offset });
    assert.deepEqual([...first.filenames, ...second.filenames], files.names("crowd"));
  });

  await t.step("a 100 MB file is edited", async () => {
    const bytes = Buffer.alloc(100e6, `${"x".repeat(49)}\n`);
    const { message } = await server.edit(files.write("big.js", bytes), 1e6, 1e6, ["y".repeat(49)]);
    assert.match(message, /syntax was not checked/);
    assert(files.bytes("big.js").equals(bytes.fill("y", 50e6 - 50, 50e6 - 1)));
  });

  await t.step("large deletions are all undone, and leave nothing in the folder", async () => {
    const contents = { "large/a": Buffer.alloc(40e6, "a"), "large/b": Buffer.alloc(70e6, "b") };
    for (const [name, bytes] of Object.entries(contents)) {
      await ok("delete_file", { filepath: files.write(name, bytes) });
    }
    assert.deepEqual(files.names("large"), []);
    await ok("undo");
    await ok("undo");
    for (const [name, bytes] of Object.entries(contents)) assert(files.bytes(name).equals(bytes));
  });

  await t.step("a deletion says which older one the next would put past undoing", async () => {
    const messages = [];
    for (let i = 0; i < 251; i++) {
      messages.push((await ok("delete_file", { filepath: files.write(`gone/${i}`, "") })).message);
    }
    assert(messages.some((message) => /one more deletion.*'gone\/0'/.test(message)));
    await refuses("undo", { filepath: "gone/0" }, /older changes no longer fit/);
    await ok("undo", { filepath: "gone/1" });
  });
});

/** Runs `action` while `object[key]` is replaced by what `wrap` makes of it. */
async function replacing(object, key, wrap, action) {
  const original = object[key];
  object[key] = wrap(original);
  try {
    await action();
  } finally {
    object[key] = original;
  }
}

Deno.test("another user's file is given back to them, or else written in place", async () => {
  using files = project({ "a.txt": "a\n" });
  const { ino } = Deno.statSync(files.path("a.txt"));
  // Only root can make such a file, so this one is made to look like one.
  const disguised = (statSync) =>
    function () {
      const info = statSync.call(this);
      return info.ino === ino ? { ...info, uid: 1234, gid: 5678 } : info;
    };
  const edit = { path: "a.txt", oldText: "a", newText: "b", apply: true };
  await replacing(
    Deno.FsFile.prototype,
    "statSync",
    disguised,
    () => editorOn(files).replaceText(edit),
  );
  const after = Deno.statSync(files.path("a.txt"));
  assert.deepEqual([files.text("a.txt"), files.names()], ["b\n", ["a.txt"]]);
  if (Deno.uid() === 0) assert.deepEqual([after.uid, after.gid], [1234, 5678]);
  else assert.equal(after.ino, ino);
});

Deno.test("on a read-only file system, an edit fails as a write", async () => {
  using files = project({ "a.txt": "a\n" });
  const readOnly = (openSync) => (path, options) => {
    if (options?.write) throw new Error("Read-only file system (os error 30)");
    return openSync(path, options);
  };
  const edit = () => editorOn(files).replaceText({ path: "a.txt", oldText: "a", newText: "b" });
  const message = /^Error writing to file: Read-only file system/;
  await replacing(Deno, "openSync", readOnly, () => assert.rejects(edit, { message }));
});
