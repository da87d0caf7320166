/** Small edits to a text that leave its layout and its comments as they are. */

/** A stretch of a text. */
export type Range = readonly [start: number, end: number];

/** A list as a parser found it. */
export interface List {
  range: Range;
  items: { value: unknown; range: Range }[];
  comments: Range[];
}

/** The line ending that a text uses. */
export function lineEnding(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** The ending of the line that holds an offset, for a text may mix them. */
export function endingAt(text: string, offset: number): string {
  return /\r?\n/.exec(text.slice(offset))?.[0] ?? lineEnding(text);
}

/** The indentation of the line that holds an offset. */
export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))![0];
}

/**
 * Gives a list new items, one a line. A comment stays with its item, and moves to the top when the
 * item has gone.
 */
export function relisted(text: string, list: List, values: readonly unknown[]): string {
  const rows = values.map((value, index) => ({
    value,
    above: [] as string[],
    line: JSON.stringify(value) + (index < values.length - 1 ? "," : ""),
  }));
  const orphans: string[] = [];
  for (const [start, end] of list.comments) {
    const previous = list.items.findLast(({ range }) => range[1] <= start);
    const trails = previous && !text.slice(previous.range[1], start).includes("\n");
    const item = trails ? previous : list.items.find(({ range }) => range[0] >= end);
    const row = item && rows.find(({ value }) => value === item.value);
    const comment = text.slice(start, end).trimEnd();
    if (!row) orphans.push(comment);
    else if (trails) row.line += ` ${comment}`;
    else row.above.push(comment);
  }
  const [start, end] = list.range;
  const outer = lineEnding(text) + indentAt(text, start);
  const inner = outer + (outer.endsWith("\t") ? "\t" : "  ");
  const lines = [...orphans, ...rows.flatMap(({ above, line }) => [...above, line])];
  return `${text.slice(0, start)}[${inner}${lines.join(inner)}${outer}]${text.slice(end)}`;
}

/**
 * Removes a member of an object with its comma, and its line if nothing else is on it.
 * @param previousEnd Where the member before it ends, if commas part them.
 */
export function without(text: string, [start, end]: Range, previousEnd?: number): string {
  const comma = /^\s*,/.exec(text.slice(end))?.[0] ?? "";
  let before = text.slice(0, start);
  const after = text.slice(end + comma.length);
  if (!comma && previousEnd !== undefined) {
    before = before.slice(0, previousEnd) + before.slice(previousEnd).replace(/^(\s*),/, "$1");
  }
  const alone = /^[ \t]*\r?\n/.test(after);
  return (alone ? before.replace(/\r?\n[ \t]*$/, "") : before) + after;
}
