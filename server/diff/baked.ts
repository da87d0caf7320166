/** What a config works out as its dev server starts, such as the time. Two servers never agree on it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Changes } from "./changes.ts";
import { get } from "./http.ts";

/** The script in which Vite serves `define`. */
export const DEFINES = /\/client\/env\.mjs/;

const LITERAL = /"(?:[^"\\\n]|\\.)*"|\b\d{9,}\b/g;

/** The working tree's side may be slow to load the script, or fail to. */
const WAIT_MS = 20_000;

/** Gives the base the working tree's values, wherever no changed line spells either. */
export class Defines {
  #current = Promise.withResolvers<string>();

  constructor(private readonly changes: Changes) {}

  /** Takes the working tree's script. */
  learn(script: Promise<string>): void {
    script.then(this.#current.resolve, () => {});
  }

  /** The script to serve in place of the base's own. */
  async ofBase(url: string, signal: AbortSignal): Promise<string> {
    const { body } = await get(url, signal, "*/*");
    const current = await Promise.race([this.#current.promise, sleep(WAIT_MS, "", { ref: false })]);
    return aligned(body, current, this.changes);
  }
}

function aligned(base: string, current: string, { files }: Changes): string {
  const code = (script: string) => script.split("\n//# sourceMappingURL")[0];
  const [own, others] = [base, current].map((script) => code(script).match(LITERAL) ?? []);
  if (own.length !== others.length) return base;
  const patch = files.flatMap(({ patch }) => patch).join("\n");
  const isWritten = (literal: string) => patch.includes(literal.replace(/^"|"$/g, ""));
  let index = 0;
  return code(base).replace(LITERAL, (literal) => {
    const other = others[index++];
    return isWritten(literal) || isWritten(other) ? literal : other;
  });
}

/** Whether two texts differ only in their digits, and the first tells a time between two others. */
export function isTimeOf(before: string, after: string, [from, to]: [number, number]): boolean {
  if (before.replace(/\d+/g, "") !== after.replace(/\d+/g, "")) return false;
  for (let second = Math.floor(from / 1000); second <= to / 1000; second++) {
    // The hour depends on the zone.
    const [, minutes, seconds] = new Date(second * 1000).toISOString().split(/[:.]/);
    if (new RegExp(`\\d:${minutes}:${seconds}|\\b${second}`).test(before)) return true;
  }
  return false;
}
