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

/** The last resort for a reply over its limit: cuts it, and says how much is missing. */
export function cap(text: string, limit: number): string {
  const size = bytes(text);
  if (size <= limit) return text;
  const head = new TextDecoder().decode(Buffer.from(text).subarray(0, limit - 100), {
    stream: true,
  });
  const lineEnd = head.lastIndexOf("\n");
  const kept = lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head;
  return `${kept}\n… ${size - bytes(kept)} more bytes cut. Narrow the request to see them.`;
}
