import { parse } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Workspace } from "../../editor/mod.ts";
import { messageOf } from "../log.ts";
import { at, type Format, formatOf, type Key, Malformed } from "./formats.ts";

const LINE_END = /\r\n?|\n/;

/** One value of a config file, and the keys that lead to it. `undefined` removes it. */
export type Setting = readonly [path: Key, value: unknown];

/** What became of a file. */
export interface Rewrite {
  outcome: "created" | "updated" | "unchanged";
  /** Its text now, without a byte order mark. */
  text: string;
}

/** What a merge did. */
export interface Merge extends Rewrite {
  /** The values that were there before, and are gone. */
  replaced: Setting[];
}

/** A file of this name with nothing but these settings. */
export function freshConfig(file: string, settings: readonly Setting[]): string {
  return merged(formatOf(file), "", settings).text;
}

/** What a config file holds. `undefined` if it is missing, or cannot be read or parsed. */
export function readConfigFile(file: string): unknown {
  try {
    return formatOf(file).read(new TextDecoder().decode(Deno.readFileSync(file)));
  } catch {
    return undefined;
  }
}

/** Edits or creates a UTF-8 file, whole or not at all. `edit` gets "" for a missing one. */
export async function rewrite(file: string, edit: (text: string) => string): Promise<Rewrite> {
  // The person named this file, and it may well be a link into their dotfiles.
  const workspace = new Workspace({
    roots: [parse(file).root],
    protectedPaths: [],
    defaultProtection: false,
    sealed: [],
  });
  const encoder = new TextEncoder();
  if (!workspace.exists(file)) {
    const text = edit("");
    await workspace.create(file, { bytes: encoder.encode(text) });
    return { outcome: "created", text };
  }
  const bytes = await workspace.readBytes(file);
  const whole = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  if (whole.includes("\0") || !isDeepStrictEqual(encoder.encode(whole), new Uint8Array(bytes))) {
    throw refusal(file, "it is not UTF-8.");
  }
  const mark = whole.startsWith("\ufeff") ? "\ufeff" : "";
  const before = whole.slice(mark.length);
  const text = edit(before);
  if (text === before) return { outcome: "unchanged", text };
  await workspace.replace(file, bytes, () => [encoder.encode(mark + text)]);
  return { outcome: "updated", text };
}

/** Puts settings into a config file. If anything is in doubt, it throws and writes nothing. */
export async function mergeInto(file: string, settings: readonly Setting[]): Promise<Merge> {
  let replaced: Setting[] = [];
  const result = await rewrite(file, (before) => {
    try {
      const after = merged(formatOf(file), before, settings);
      replaced = after.replaced;
      return after.text;
    } catch (error) {
      if (!(error instanceof Malformed)) throw refusal(file, messageOf(error));
      const line = before.slice(0, error.offset).split(LINE_END).length;
      const source = before.split(LINE_END)[line - 1].slice(0, 200);
      const reason = error.message + unseenAt(before, error.offset);
      throw refusal(`${file}:${line}`, `${reason}\n  ${line} | ${source}`);
    }
  });
  return { ...result, replaced };
}

/** Names a character that its line would not show, such as a no-break space from a web page. */
function unseenAt(text: string, offset: number): string {
  const [unseen] = /^(?![ \t\r\n])[\p{Z}\p{Cc}\p{Cf}]/u.exec(text.slice(offset)) ?? [];
  if (!unseen) return "";
  const code = unseen.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0");
  const column = offset - text.lastIndexOf("\n", offset);
  return `: U+${code}, which is invisible, at column ${column}`;
}

function refusal(place: string, reason: string): Error {
  return new Error(
    `${place}: ${reason}\nThe file is unchanged. Mend it, or run init without --write.`,
  );
}

function merged(format: Format, text: string, settings: readonly Setting[]) {
  const replaced: Setting[] = [];
  const document = format.read(text);
  for (const [path, value] of settings) {
    for (let depth = 0; depth < path.length; depth++) {
      const holder = at(document, path.slice(0, depth));
      const fits = typeof holder === "object" && holder !== null &&
        Array.isArray(holder) === (typeof path[depth] === "number");
      if (holder === undefined || fits) continue;
      throw new Error(`${path.slice(0, depth).join(".") || "its content"} is not an object.`);
    }
    const old = at(document, path);
    if (isDeepStrictEqual(old, value)) continue;
    if (old !== undefined) replaced.push([path, old]);
    text = value === undefined ? format.remove(text, path) : format.set(text, path, value);
    if (!holds(format, text, [path, value])) {
      throw new Error(`${path.slice(0, 2).join(".")} is written twice, or with dotted keys.`);
    }
  }
  return { text, replaced };
}

function holds(format: Format, text: string, [path, value]: Setting): boolean {
  try {
    return isDeepStrictEqual(at(format.read(text), path), value);
  } catch {
    return false;
  }
}
