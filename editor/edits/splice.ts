/**
 * An edit is a list of splices on a file's bytes. What lies outside them is never decoded or
 * encoded again, which is why it cannot change.
 */
import { Buffer } from "node:buffer";
import type { Line, TextFile } from "../files/text_file.ts";

/** A stretch of a file, in bytes. */
export interface Range {
  start: number;
  end: number;
}

/** Puts `bytes` in place of a range. The splices of an edit are in order and do not overlap. */
export interface Splice extends Range {
  bytes: Uint8Array;
}

/** What ends a line in text that we are given. */
export const NEWLINE = /\r\n|\r|\n/;

const NOTHING = new Uint8Array();
const BATCH_BYTES = 65_536;

/** The edited content, in pieces. Long stretches are views of `bytes`, never copies. */
export function* spliced(
  bytes: Uint8Array,
  splices: readonly Splice[],
  { start, end }: Range = { start: 0, end: bytes.length },
): Generator<Uint8Array> {
  let batch: Uint8Array[] = [];
  let size = 0;
  for (let i = 0; i <= splices.length; i++) {
    const kept = bytes.subarray(splices[i - 1]?.end ?? start, splices[i]?.start ?? end);
    for (const piece of [kept, splices[i]?.bytes ?? NOTHING]) {
      if (size > 0 && size + piece.length > BATCH_BYTES) {
        yield batch.length === 1 ? batch[0] : Buffer.concat(batch);
        [batch, size] = [[], 0];
      }
      if (piece.length > 0) batch.push(piece);
      size += piece.length;
    }
  }
  if (size > 0) yield batch.length === 1 ? batch[0] : Buffer.concat(batch);
}

/** How many bytes longer the splices make a file. */
export function growth(splices: readonly Splice[]): number {
  return splices.reduce((sum, { start, end, bytes }) => sum + bytes.length - (end - start), 0);
}

/** The splices that take the edited content back to `bytes`. They hold no reference to it. */
export function inverse(bytes: Uint8Array, splices: readonly Splice[]): Splice[] {
  let shift = 0;
  let removed: Uint8Array = NOTHING;
  return splices.map((splice) => {
    const old = bytes.subarray(splice.start, splice.end);
    if (Buffer.compare(old, removed) !== 0) removed = new Uint8Array(old);
    const start = splice.start + shift;
    shift += splice.bytes.length - old.length;
    return { start, end: start + splice.bytes.length, bytes: removed };
  });
}

/** The one edit that does `first` and then `second`, whose offsets are in `between`. */
export function compose(
  first: readonly Splice[],
  second: readonly Splice[],
  between: Uint8Array,
): Splice[] {
  // Where each splice lies in `between`, and how much longer `first` made the file there.
  let shift = 0;
  const parts: (Range & { grown: number; splice?: Splice })[] = [
    ...first.map((splice) => {
      const [start, grown] = [splice.start + shift, growth([splice])];
      shift += grown;
      return { start, end: start + splice.bytes.length, grown };
    }),
    ...second.map((splice) => ({ start: splice.start, end: splice.end, grown: 0, splice })),
  ].sort((a, b) => a.start - b.start);

  const composed: Splice[] = [];
  shift = 0;
  for (let i = 0; i < parts.length;) {
    const range = { start: parts[i].start, end: parts[i].end };
    const start = range.start - shift;
    const inside = [];
    for (; i < parts.length && parts[i].start <= range.end; i++) {
      const { end, grown, splice } = parts[i];
      range.end = Math.max(range.end, end);
      shift += grown;
      if (splice) inside.push(splice);
    }
    const bytes = new Uint8Array(Buffer.concat([...spliced(between, inside, range)]));
    composed.push({ start, end: range.end - shift, bytes });
  }
  return composed;
}

/**
 * Replaces lines `first` to `last`. Each new line takes the ending of the one that it replaces, and
 * the last takes that of the last, so a file without a final newline still has none.
 */
export async function replaceLines(
  file: TextFile,
  first: number,
  last: number,
  lines: readonly string[],
): Promise<Splice> {
  const old = [...file.lines(first, last)];
  const range = { start: old[0]?.start ?? file.origin, end: old.at(-1)?.next ?? file.origin };
  const endings = old.map((line) => file.text(line.end, line.next));
  const usual = endingNear(file, old.at(-1) ?? file.line(1));
  const texts = await encodeLines(file, lines);
  const ending = (i: number) =>
    i === lines.length - 1 ? endings.at(-1) ?? usual : endings[i] || usual;
  return assemble(file, range, texts, ending);
}

/** Replaces each range with `text`, whose line breaks take the form of those that they replace. */
export async function replaceRanges(
  file: TextFile,
  ranges: readonly Range[],
  text: string,
): Promise<Splice[]> {
  const texts = await encodeLines(file, text.split(NEWLINE));
  let line: Line | undefined;
  let usual = "";
  const splices: Splice[] = [];
  for (const range of ranges) {
    let endings: string[] = [];
    if (texts.length > 1) {
      endings = file.text(range.start, range.end).match(new RegExp(NEWLINE, "g")) ?? [];
      const holder = file.lineAt(range.start, line);
      if (holder !== line) usual = endingNear(file, line = holder);
    }
    const ending = (i: number) =>
      i === texts.length - 1 ? "" : endings[i] ?? endings.at(-1) ?? usual;
    const splice = assemble(file, range, texts, ending);
    // A million equal replacements share one copy.
    const previous = splices.at(-1)?.bytes;
    if (previous && Buffer.compare(previous, splice.bytes) === 0) splice.bytes = previous;
    splices.push(splice);
  }
  return splices;
}

async function encodeLines(file: TextFile, lines: readonly string[]): Promise<Uint8Array[]> {
  const texts = [];
  for (const line of lines) texts.push(await file.encoding.encode(line));
  return texts;
}

/** The ending of `line`, or of the line before it if it has none. */
function endingNear(file: TextFile, line: Line): string {
  const ended = line.next > line.end || line.number === 1 ? line : file.line(line.number - 1);
  return file.text(ended.end, ended.next) || "\n";
}

/**
 * Joins texts and their endings. Where a lone CR would come to stand before an LF, the two would
 * read as one CRLF and a line would vanish, so that LF is made a CRLF of its own.
 */
function assemble(
  file: TextFile,
  range: Range,
  texts: readonly Uint8Array[],
  ending: (index: number) => string,
): Splice {
  const { encoding } = file;
  const pieces: Uint8Array[] = [];
  let afterCr = file.unitAt(range.start - encoding.width) === 13;
  texts.forEach((text, i) => {
    let end = ending(i);
    if (text.length > 0) {
      pieces.push(text);
      afterCr = false;
    }
    if (end === "") return;
    if (afterCr && end === "\n") end = "\r\n";
    pieces.push(encoding.ascii(end));
    afterCr = end === "\r";
  });
  if (afterCr && file.unitAt(range.end) === 10) pieces.push(encoding.ascii("\r"));
  const bytes = pieces.length === 1 ? pieces[0] : new Uint8Array(Buffer.concat(pieces));
  return { start: range.start, end: range.end, bytes };
}
