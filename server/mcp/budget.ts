import { Buffer } from "node:buffer";

/** The size of a text as it is sent. */
export function bytes(text: string): number {
  return Buffer.byteLength(text);
}

/** How many of `lines`, from the first, fit in `limit` bytes. */
export function countFitting(lines: readonly string[], limit: number): number {
  let used = 0;
  const over = lines.findIndex((line) => (used += bytes(line) + 1) > limit);
  return over < 0 ? lines.length : over;
}

/**
 * The last resort for a reply over its limit: cuts it, and says how much is missing. The last line
 * stays, since it says what to do next: a change's id, a cursor. Half of a surrogate pair, which a
 * cut anywhere can leave, is replaced: some model APIs refuse the whole request for one.
 */
export function cap(text: string, limit: number): string {
  const size = bytes(text);
  if (size <= limit) return text.toWellFormed();
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  const tail = bytes(lastLine) < limit / 8 ? `\n${lastLine.toWellFormed()}` : "";
  const room = limit - 100 - bytes(tail);
  const head = new TextDecoder().decode(Buffer.from(text).subarray(0, room), { stream: true });
  const lineEnd = head.lastIndexOf("\n");
  const kept = lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head;
  const cut = size - bytes(kept) - bytes(tail);
  return `${kept}\n… ${cut} more bytes cut. Narrow the request to see them.${tail}`;
}
