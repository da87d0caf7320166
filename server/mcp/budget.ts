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

/** The most bytes in a Vue tool's reply. */
export const PAGE_REPLY_LIMIT = 4000;

/**
 * As many lines of a list as fit, and how to get the rest.
 * @param reserved The bytes that the other lines of the reply may need.
 */
export function paged(lines: string[], total: number, offset = 0, reserved = 500): string[] {
  if (offset && offset >= total) return [`offset ${offset} is past the end: there are ${total}.`];
  const count = Math.max(1, countFitting(lines, PAGE_REPLY_LIMIT - reserved));
  const shown = lines.slice(0, count);
  const next = offset + shown.length;
  return next < total
    ? [...shown, `… ${total - next} more: call again with offset=${next}`]
    : shown;
}
