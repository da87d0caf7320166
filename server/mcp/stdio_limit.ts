/** Keeps a message on stdio from taking all memory, without ending the connection. */
import { Buffer } from "node:buffer";
import { Transform } from "node:stream";

export const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** How much of either end of a message is searched for its id. */
const EDGE_BYTES = 1024;
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
const OTHER_KEY = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${OTHER_KEY}\s*,\s*)*${ID}`);
const ID_LAST = new RegExp(String.raw`${ID}(?:\s*,\s*${OTHER_KEY})*\s*\}\s*$`);

/**
 * Passes on whole lines. One over the limit is dropped as it comes, and `onDropped` is given its
 * JSON-RPC id, which stands before or after the parameters.
 */
export function limitedLines(onDropped: (id: string | number | undefined) => void): Transform {
  let pieces: Buffer[] = [];
  let size = 0;
  let head = "";
  let tail = "";
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let from = 0; from < chunk.length;) {
        const end = chunk.indexOf(10, from) + 1;
        const piece = chunk.subarray(from, end || chunk.length);
        from += piece.length;
        if (size < EDGE_BYTES) head += piece.toString("utf8", 0, EDGE_BYTES);
        tail = (tail + piece.subarray(-EDGE_BYTES).toString()).slice(-EDGE_BYTES);
        if ((size += piece.length) > MAX_MESSAGE_BYTES) pieces = [];
        else pieces.push(piece);
        if (!end) continue;
        if (size <= MAX_MESSAGE_BYTES) this.push(Buffer.concat(pieces));
        else onDropped(idOf(head, tail));
        [pieces, size, head, tail] = [[], 0, "", ""];
      }
      done();
    },
  });
}

function idOf(head: string, tail: string): string | number | undefined {
  const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
  return id?.startsWith('"') ? id.slice(1, -1) : id && Number(id);
}
