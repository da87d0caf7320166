import { parse } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Workspace } from "../../editor/mod.ts";
import { messageOf } from "../log.ts";
import { at, type Format, formatOf, Malformed } from "./formats.ts";

/** One value of a config file, and the keys that lead to it. */
export type Setting = readonly [path: readonly string[], value: unknown];

/** What a merge did. */
export interface Merge {
  outcome: "created" | "updated" | "unchanged";
  /** The values that were there before, and are gone. */
  replaced: Setting[];
}

/** A file of this name with nothing but these settings. */
export function freshConfig(file: string, settings: readonly Setting[]): string {
  return merged(formatOf(file), "", settings).text;
}

/** Puts settings into a config file. If anything is in doubt, it throws and writes nothing. */
export async function mergeInto(file: string, settings: readonly Setting[]): Promise<Merge> {
  // The person named this file, and it may well be a link into their dotfiles.
  const workspace = new Workspace({
    roots: [parse(file).root],
    protectedPaths: [],
    defaultProtection: false,
    sealed: [],
  });
  const encoder = new TextEncoder();
  if (!workspace.exists(file)) {
    await workspace.create(file, { bytes: encoder.encode(freshConfig(file, settings)) });
    return { outcome: "created", replaced: [] };
  }
  const bytes = await workspace.readBytes(file);
  const refusal = (place: string, reason: string) =>
    new Error(`${place}: ${reason}\nThe file is unchanged. Mend it, or run init without --write.`);
  const whole = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  if (whole.includes("\0") || !isDeepStrictEqual(encoder.encode(whole), new Uint8Array(bytes))) {
    throw refusal(file, "it is not UTF-8.");
  }
  const mark = whole.startsWith("\ufeff") ? "\ufeff" : "";
  const before = whole.slice(mark.length);
  let after: ReturnType<typeof merged>;
  try {
    after = merged(formatOf(file), before, settings);
  } catch (error) {
    if (!(error instanceof Malformed)) throw refusal(file, messageOf(error));
    const line = before.slice(0, error.offset).split("\n").length;
    const source = before.split(/\r?\n/)[line - 1].slice(0, 200);
    throw refusal(`${file}:${line}`, `${error.message}\n  ${line} | ${source}`);
  }
  if (after.text === before) return { outcome: "unchanged", replaced: [] };
  await workspace.replace(file, bytes, () => [encoder.encode(mark + after.text)]);
  return { outcome: "updated", replaced: after.replaced };
}

function merged(format: Format, text: string, settings: readonly Setting[]) {
  const replaced: Setting[] = [];
  const document = format.read(text);
  for (const [path, value] of settings) {
    for (let depth = 0; depth < path.length; depth++) {
      const holder = at(document, path.slice(0, depth));
      if (
        holder === undefined || (holder && typeof holder === "object" && !Array.isArray(holder))
      ) {
        continue;
      }
      throw new Error(`${path.slice(0, depth).join(".") || "its content"} is not an object.`);
    }
    const old = at(document, path);
    if (isDeepStrictEqual(old, value)) continue;
    if (old !== undefined) replaced.push([path, old]);
    text = format.set(text, path, value);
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
