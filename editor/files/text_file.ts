/** A file's bytes seen as numbered lines. Only the lines that are asked for are ever decoded. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { detectEncoding, type Encoding, unmarkedUtf16 } from "./encoding.ts";
import { UnreadableError } from "../error.ts";
import { lastMark, type LineIndex, reindex, type Scan } from "./line_index.ts";

/** Where a line lies, in bytes: its text is `start` to `end`, and its terminator `end` to `next`. */
export interface Line {
  number: number;
  start: number;
  end: number;
  next: number;
}

const LF = 10;
const CR = 13;
/** Bytes searched at a time. Even, so that no UTF-16 unit is split. */
const WINDOW = 65_536;
/** How many lines apart the marks of the index are. */
const STRIDE = 128;
/** Code units that are quicker to step through than to search. */
const SHORT_LINE = 4096;

/** The SHA-256 of content that comes in pieces. */
export function hashOf(pieces: Iterable<Uint8Array | string>): string {
  const hash = createHash("sha256");
  for (const piece of pieces) hash.update(piece);
  return hash.digest("hex");
}

/** One version of a text file. LF, CRLF and a lone CR each end a line; nothing else does. */
export class TextFile {
  readonly bytes: Uint8Array;
  readonly encoding: Encoding;
  /** Where the text starts: after the byte order mark, if there is one. */
  readonly origin: number;
  readonly lineCount: number;
  readonly #index: LineIndex;
  /** LF and CR, as `#units` shows them. */
  readonly #breaks: string[];
  #hash: string | undefined;

  /**
   * `earlier`, another version of the file, saves work.
   *
   * @throws {UnreadableError} if the bytes are not text. `name` is for that message.
   */
  static async of(
    name: string,
    bytes: Uint8Array,
    named?: Encoding,
    earlier?: TextFile,
  ): Promise<TextFile> {
    const { encoding, markLength } = await detectEncoding(bytes, named);
    const isAlike = earlier?.encoding.name === encoding.name && earlier.origin === markLength;
    return new TextFile(name, bytes, encoding, markLength, isAlike ? earlier : undefined);
  }

  private constructor(
    name: string,
    bytes: Uint8Array,
    encoding: Encoding,
    origin: number,
    earlier?: TextFile,
  ) {
    this.bytes = bytes;
    this.encoding = encoding;
    this.origin = origin;
    this.#breaks = ["\n", "\r"].map((text) => this.#units(encoding.ascii(text)));
    if (bytes.length % encoding.width !== 0) {
      throw this.#binary(name, "its length is odd for UTF-16");
    }
    if (!encoding.certain && controlShare(bytes) > 0.05) {
      throw this.#binary(name, "it is full of control bytes");
    }
    const scan: Scan = (index, end) => this.#scan(name, index, end);
    if (earlier) {
      this.#index = reindex(bytes, { bytes: earlier.bytes, index: earlier.#index }, scan);
    } else scan(this.#index = [{ number: 1, start: origin }], bytes.length);
    const last = this.#index.at(-1)!;
    this.lineCount = last.start < bytes.length ? last.number : last.number - 1;
  }

  /** A version of this file with other content, in the same encoding. */
  with(bytes: Uint8Array): TextFile {
    return new TextFile("", bytes, this.encoding, this.origin, this);
  }

  /** Identifies the whole content. */
  get hash(): string {
    return this.#hash ??= hashOf([this.bytes]);
  }

  /** The text between two offsets; by default, all of it. */
  text(start: number = this.origin, end: number = this.bytes.length): string {
    return this.encoding.decode(this.bytes.subarray(start, end));
  }

  /** Line `number`. The line after a final terminator is empty and lies at the end of the file. */
  line(number: number): Line {
    const mark = lastMark(this.#index, (mark) => mark.number <= number);
    let line = this.#lineFrom(mark.number, mark.start);
    while (line.number < number) line = this.#lineFrom(line.number + 1, line.next);
    return line;
  }

  /** Those of lines `first` to `last` that exist. */
  *lines(first: number, last: number): Generator<Line> {
    let line: Line | undefined;
    for (let number = Math.max(first, 1); number <= Math.min(last, this.lineCount); number++) {
      yield line = line ? this.#lineFrom(number, line.next) : this.line(number);
    }
  }

  /** The line that holds the byte at `offset`. `hint`, a line at or before it, can save a scan. */
  lineAt(offset: number, hint?: Line): Line {
    const mark = lastMark(this.#index, ({ start }) => start <= offset);
    let line = hint && hint.start >= mark.start ? hint : this.#lineFrom(mark.number, mark.start);
    while (line.next <= offset && line.next > line.end) {
      line = this.#lineFrom(line.number + 1, line.next);
    }
    return line;
  }

  /** The code unit at `offset`, or NaN outside the file. */
  unitAt(offset: number): number {
    const { bytes, encoding } = this;
    if (encoding.width === 1) return bytes[offset] ?? NaN;
    const [high, low] = encoding.name === "utf-16be" ? [0, 1] : [1, 0];
    return bytes[offset + high] * 256 + bytes[offset + low];
  }

  /** The length in bytes of the line terminator that starts at `offset`, or 0. */
  terminatorAt(offset: number): number {
    const { width } = this.encoding;
    const unit = this.unitAt(offset);
    if (unit === CR) return this.unitAt(offset + width) === LF ? 2 * width : width;
    return unit === LF ? width : 0;
  }

  /** Every offset where the bytes of `needle` start a character, in order. They may overlap. */
  *offsetsOf(needle: Uint8Array): Generator<number> {
    const { bytes, encoding } = this;
    const wanted = this.#units(needle);
    const step = Math.max(WINDOW, needle.length);
    let boundary = this.origin;
    for (let from = this.origin; from < bytes.length; from += step) {
      const units = this.#units(bytes.subarray(from, from + step + needle.length - encoding.width));
      for (let at = units.indexOf(wanted); at >= 0; at = units.indexOf(wanted, at + 1)) {
        const offset = from + at * encoding.width;
        // In Shift JIS the second byte of 表 is a backslash.
        while (encoding.overlaps && boundary < offset) boundary += encoding.stride(bytes[boundary]);
        if (!encoding.overlaps || boundary === offset) yield offset;
      }
    }
  }

  #scan(name: string, index: LineIndex, end: number): void {
    const { width } = this.encoding;
    const [lf, cr] = this.#breaks;
    let { number, start } = index.at(-1)!;
    for (let from = start; from < end; from += WINDOW) {
      const units = this.#units(this.bytes.subarray(from, Math.min(end, from + WINDOW)));
      if (units.includes("\0")) throw this.#binary(name, "it holds NUL bytes");
      let nextLf = units.indexOf(lf);
      let nextCr = units.indexOf(cr);
      while (nextLf >= 0 || nextCr >= 0) {
        const isCr = nextCr >= 0 && (nextLf < 0 || nextCr < nextLf);
        const after = from + ((isCr ? nextCr : nextLf) + 1) * width;
        if (isCr) nextCr = units.indexOf(cr, nextCr + 1);
        else nextLf = units.indexOf(lf, nextLf + 1);
        if (isCr && this.unitAt(after) === LF) continue;
        start = after;
        if (++number % STRIDE === 0) index.push({ number, start });
      }
    }
    if (number > index.at(-1)!.number) index.push({ number, start });
  }

  #binary(name: string, why: string): Error {
    const advice = this.encoding.width === 1 ? unmarkedUtf16(this.bytes) : "";
    return new UnreadableError(`'${name}' is a binary file: ${why}.${advice}`);
  }

  #lineFrom(number: number, start: number): Line {
    const { bytes, encoding: { width } } = this;
    const isEnd = (unit: number) => unit === LF || unit === CR;
    let end = start;
    for (let left = SHORT_LINE; end < bytes.length && !isEnd(this.unitAt(end)); end += width) {
      if (--left > 0) continue;
      // A long line: skip the windows that it fills.
      for (; end + WINDOW < bytes.length; end += WINDOW) {
        const units = this.#units(bytes.subarray(end + width, end + width + WINDOW));
        if (this.#breaks.some((unit) => units.includes(unit))) break;
      }
      left = Infinity;
    }
    return { number, start, end, next: end + this.terminatorAt(end) };
  }

  /** One character for each code unit, undecoded: V8 searches strings far faster than arrays. */
  #units(bytes: Uint8Array): string {
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
      .toString(this.encoding.width === 1 ? "latin1" : "utf16le");
  }
}

/** How much of the first bytes are control characters that text has no use for. */
function controlShare(bytes: Uint8Array): number {
  const head = bytes.subarray(0, 8192);
  const controls = head.filter((byte) => byte < 9 || (byte > 13 && byte < 32 && byte !== 27));
  return controls.length / head.length;
}
