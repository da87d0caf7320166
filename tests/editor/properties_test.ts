/** Seeded mixes of encodings, line endings and edits, checked against plain string operations. */
import assert from "node:assert/strict";
import iconv from "iconv-lite";
import { editorOn, project, seeded } from "../support/editor.ts";
import { WIDE } from "../support/wide.ts";

const ENCODINGS = [
  { name: "utf-8", mark: "", letters: ["한", "😀", "\u2028", "é"] },
  { name: "utf-8", mark: "\ufeff", letters: ["한", "\f"] },
  { name: "utf-16le", mark: "\ufeff", letters: ["\u0a0d", "\u0d0a", "\u0a00", "😀"] },
  { name: "utf-16be", mark: "\ufeff", letters: ["\u0a0d", "\u0d00", "\u6100", "😀"] },
  { name: "cp949", mark: "", letters: ["한", "똠", "갂"] },
  { name: "shift_jis", mark: "", letters: ["表", "ｱ", "ソ", "ヂ"] },
  { name: "gbk", mark: "", letters: ["中", "乗", "乤"] },
  { name: "windows-1252", mark: "", letters: ["é", "€"] },
];
const NEWLINE = /\r\n|\r|\n/g;

/** Each line with its ending. */
const split = (text) => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
const bare = (text) => split(text).map((line) => line.replace(NEWLINE, ""));
const withLf = (text) => text.replace(NEWLINE, "\n");

/** The lines that a diff makes of `before`. Its context and its line numbers must be true. */
function patch(before, rows) {
  const lines = before.filter((_, i) => !rows.some(([n]) => n === `-${i + 1}`));
  for (const [n, text] of rows) {
    if (String(n).startsWith("+")) lines.splice(n - 1, 0, text);
    else assert.equal(before[Math.abs(n) - 1], text);
  }
  return lines;
}

Deno.test("bytes outside an edit never change, and undo gives back each version", async () => {
  using files = project();
  for (let seed = 1; seed <= (WIDE ? 160 : 48); seed++) {
    const { int, pick, list } = seeded(seed);
    const { name, mark, letters } = ENCODINGS[seed % ENCODINGS.length];
    const endings = pick([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]]);
    const word = () => list(0, 4, () => pick([...letters, "a", "b", " ", "\\", "$&"])).join("");
    const encode = (text) => iconv.encode(mark + text, name);
    let text = list(0, pick([8, 8, 200]), () => word() + pick(endings)).join("") + pick(["", "z"]);
    const path = files.write(`${seed}.txt`, encode(text));
    const editor = editorOn(files);
    await editor.open(path, name);

    const versions = [];
    for (let step = 0; step < 4; step++) {
      const about = `seed ${seed}, step ${step}: ${JSON.stringify(text)}`;
      const lines = split(text);
      assert.deepEqual((await editor.skim()).rows.map(([, line]) => line), bare(text), about);
      versions.push(files.bytes(path));
      let preview, head, middle, tail;
      if (step % 2 === 0 || text === "") {
        const start = int(1, Math.max(1, lines.length));
        const end = Math.min(lines.length, start + int(0, 3));
        const fresh = list(0, 3, () => word() + (end === lines.length ? "z" : ""));
        await editor.select(start, end);
        preview = await editor.overwrite(fresh);
        [head, tail] = [lines.slice(0, start - 1).join(""), lines.slice(end).join("")];
        middle = fresh.map((line) => `${line}\n`).join("");
        if (text !== "" && tail === "" && !/[\r\n]$/.test(text)) middle = middle.slice(0, -1);
        middle = withLf(head) + middle + withLf(tail);
      } else {
        const characters = [...withLf(text)];
        const from = int(0, characters.length - 1);
        const oldText = characters.slice(from, from + int(1, 6)).join("");
        const newText = list(1, 3, word).join("\n");
        preview = await editor.replaceText({ oldText, newText, all: true });
        head = lines.slice(0, preview.start - 1).join("");
        tail = lines.slice(preview.end).join("");
        middle = withLf(text).replaceAll(oldText, () => newText);
      }
      await editor.confirm();

      const after = iconv.decode(files.bytes(path), name);
      assert.deepEqual(files.bytes(path), encode(after), about);
      assert(after.startsWith(head) && after.endsWith(tail), about);
      assert.equal(withLf(after), middle, about);
      if (endings.length === 1 && /[\r\n]/.test(text)) {
        const [ending] = text.match(NEWLINE);
        assert(after.match(NEWLINE)?.every((each) => each === ending) ?? true, about);
      }
      if (!preview.diff.truncated) {
        assert.deepEqual(patch(bare(text), preview.diff.rows), bare(after), about);
      }
      text = after;
    }
    for (const version of versions.reverse()) {
      await editor.undo();
      assert.deepEqual(files.bytes(path), version, `seed ${seed}`);
    }
  }
});

Deno.test("lines and matches that straddle the search's windows are found once", async () => {
  using files = project();
  const editor = editorOn(files);
  const sizes = [["utf-8", 65_536], ["utf-16le", 32_768], ["utf-8", 69_636], ["utf-16be", 36_868]];
  for (const [name, size] of sizes) {
    for (let shift = 0; shift < 12; shift++) {
      const text = `\ufeff${"x".repeat(size - shift)}\r\nneedle\r\nend`;
      const path = files.write("a.txt", iconv.encode(text, name));
      const { rows, totalLines } = await editor.findLine("needle", { path });
      assert.deepEqual([rows, totalLines], [[[2, "needle\n"]], 3]);
      const preview = await editor.replaceText({ path, oldText: "x\nneedle\ne", newText: "" });
      assert.deepEqual([preview.start, preview.end], [1, 3]);
    }
  }
});

Deno.test("a file that others change is read as a new editor would read it", async () => {
  using files = project();
  const editor = editorOn(files);
  const random = seeded(5);
  const piece = (most) =>
    random.list(0, most, () => random.pick(["\r", "\n", "\r\n", "line"])).join("");
  let text = piece(40).padEnd(40, "\r").repeat(8000);
  for (let round = 0; round < 80; round++) {
    // Versions are compared in pieces of 64 KB from either end, so most changes fall on their edges.
    const edge = random.int(0, 4) * 65_536 + random.int(-2, 2);
    const at = random.pick([edge, text.length - edge, random.int(0, text.length)]);
    const start = Math.max(0, Math.min(at, text.length));
    text = text.slice(0, start) + piece(random.pick([1, 300])) +
      text.slice(start + random.int(0, 3));
    const path = files.write("a.txt", text);
    const lines = text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/);
    const first = random.int(1, lines.length);
    const { rows, totalLines } = await editor.read(first, first + 300, { path });
    assert.equal(totalLines, lines.length);
    assert.deepEqual(rows.map(([, line]) => line), lines.slice(first - 1, first + 300));
  }
  files.write("a.txt", `${text.slice(0, 200_000)}\0${text.slice(200_001)}`);
  await assert.rejects(editor.read(1, 1, { path: "a.txt" }), /NUL/);
});
