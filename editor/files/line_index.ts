/** Where the lines of a file start. Only every so many are kept, so the index stays small. */
import { Buffer } from "node:buffer";

/** A line's number, and the offset at which it starts. */
export interface Mark {
  number: number;
  start: number;
}

/** A file's marks in order, from line 1 to the line after its last terminator. */
export type LineIndex = Mark[];

/** Adds to `index` the marks from its last one up to `end`, which starts a line or ends the file. */
export type Scan = (index: LineIndex, end: number) => void;

const CHUNK_BYTES = 65_536;

/** The last mark for which `isAtOrBefore` holds, or else the first. */
export function lastMark(index: LineIndex, isAtOrBefore: (mark: Mark) => boolean): Mark {
  let low = 0;
  for (let high = index.length - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if (isAtOrBefore(index[middle])) low = middle;
    else high = middle - 1;
  }
  return index[low];
}

/**
 * The index of `bytes`, given that of an earlier version in the same encoding. Comparing bytes is far
 * quicker than finding lines, so only what lies between their common start and end is scanned.
 */
export function reindex(
  bytes: Uint8Array,
  earlier: { bytes: Uint8Array; index: LineIndex },
  scan: Scan,
): LineIndex {
  const old = earlier.bytes;
  const shorter = Math.min(old.length, bytes.length);
  const shift = bytes.length - old.length;
  const isSame = (at: number, by: number) =>
    Buffer.compare(
      old.subarray(at, at + CHUNK_BYTES),
      bytes.subarray(at + by, at + by + CHUNK_BYTES),
    ) === 0;
  let head = 0;
  while (head + CHUNK_BYTES <= shorter && isSame(head, 0)) head += CHUNK_BYTES;
  let tail = 0;
  while (head + tail + CHUNK_BYTES <= shorter && isSame(old.length - tail - CHUNK_BYTES, shift)) {
    tail += CHUNK_BYTES;
  }

  // A mark holds only if the bytes on both sides of it are the same, for a CR may have gained an LF.
  const index = earlier.index.filter(({ start }, i) => i === 0 || start < head);
  const kept = earlier.index.filter(({ start }, i) => i > 0 && start > old.length - tail);
  scan(index, kept.length > 0 ? kept[0].start + shift : bytes.length);
  const added = index.at(-1)!.number - kept[0]?.number;
  return index.concat(
    kept.slice(1).map(({ number, start }) => ({ number: number + added, start: start + shift })),
  );
}
