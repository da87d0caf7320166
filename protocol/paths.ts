/** The one spelling of a path into a value. What any tool prints, every other tool reads. */

/** One step into a value. */
export type Key = string | number;

const STEP = /\.?([^\s.[\]"'=!<>]+)|\[(?:(\d{1,15})|("(?:[^"\\]|\\.)*")|'([^']*)')\]/y;

/** Reads the path at the start of a text, and returns its keys and what follows it. */
export function readPath(text: string): [keys: Key[], rest: string] {
  const keys: Key[] = [];
  let end = STEP.lastIndex = 0;
  for (let match; (match = STEP.exec(text)); end = STEP.lastIndex) {
    const [all, name, index, quoted, single] = match;
    // A dot goes before every name but the first.
    if (name && all.startsWith(".") === (end === 0)) break;
    try {
      keys.push(name ?? single ?? (index ? Number(index) : JSON.parse(quoted)));
    } catch {
      break;
    }
  }
  return [keys, text.slice(end)];
}

/** The keys of a path such as `user.tags[0]`. */
export function parsePath(path: string): Key[] {
  const [keys, rest] = readPath(path.trim());
  if (keys.length && !rest) return keys;
  throw new Error(
    `${
      JSON.stringify(path.slice(0, 100))
    } is not a path. Write it like user.tags[0] or prices["a.b"].`,
  );
}

/** Writes keys as a path that `parsePath` reads back. */
export function formatPath(keys: readonly unknown[]): string {
  return keys.map((key, index) => {
    const name = typeof key === "object" && key ? "(object)" : String(key);
    // A proxy gets `errors[42]` as a string, and the two must be spelt alike.
    if (/^(0|[1-9]\d{0,14})$/.test(name)) return `[${name}]`;
    if (!/^[\p{L}_$][\p{L}\d_$#@-]*$/u.test(name)) return `[${JSON.stringify(name)}]`;
    return index ? `.${name}` : name;
  }).join("");
}
