/** Reads the paths in git's index, in versions 2 to 4 of its format. Pure. */
import { Buffer } from "node:buffer";

/** What an index lists. */
export interface GitIndex {
  /** From the top of the repository, with `/`. A submodule is one path. */
  paths: string[];
  /** The name of the file beside it that lists the rest, if the index is split. */
  shared?: string;
}

const HEADER_BYTES = 12;
/** An entry's times, device, inode, mode, owner and size. */
const STAT_BYTES = 40;
const EXTENDED = 0x4000;
const NAME_LENGTH = 0xfff;

/** @throws if `bytes` are no index. */
export function parseIndex(bytes: Uint8Array): GitIndex {
  const index = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  // The index does not say whether its hashes are SHA-1 or SHA-256, but it reads under only one.
  try {
    return parse(index, 20);
  } catch {
    return parse(index, 32);
  }
}

function parse(index: Buffer, hashBytes: number): GitIndex {
  const version = index.readUInt32BE(4);
  check(index.toString("latin1", 0, 4) === "DIRC" && version >= 2 && version <= 4);
  const paths = [];
  let at = HEADER_BYTES;
  let name: Buffer = Buffer.alloc(0);
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const start = at;
    const flags = index.readUInt16BE(at += STAT_BYTES + hashBytes);
    at += flags & EXTENDED ? 4 : 2;
    // Version 4 says how much to drop from the end of the previous name, and what to add.
    let dropped = name.length;
    if (version === 4) {
      dropped = index[at] & 0x7f;
      while (index[at++] & 0x80) dropped = (dropped + 1) * 0x80 + (index[at] & 0x7f);
    }
    const end = index.indexOf(0, at);
    const added = index.subarray(at, end);
    name = dropped === name.length
      ? added
      : Buffer.concat([name.subarray(0, name.length - dropped), added]);
    check(end >= 0 && Math.min(name.length, NAME_LENGTH) === (flags & NAME_LENGTH));
    paths.push(name.toString());
    at = version === 4 ? end + 1 : start + (end - start + 8 & ~7);
  }
  let shared;
  for (; at < index.length - hashBytes; at += 8 + index.readUInt32BE(at + 4)) {
    if (index.toString("latin1", at, at + 4) !== "link") continue;
    shared = `sharedindex.${index.toString("hex", at + 8, at + 8 + hashBytes)}`;
  }
  check(at === index.length - hashBytes);
  return { paths, shared };
}

function check(holds: boolean): void {
  if (!holds) throw new Error("It is not an index of git's.");
}
