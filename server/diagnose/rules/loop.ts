import type { Rule } from "../rule.ts";

/** Watchers that keep setting each other off. */
export const loop: Rule = ({ loops }) =>
  loops.filter(({ redirects }) => !redirects).map((from) => ({
    from,
    seen: `A watcher keeps setting itself off: ${from.turns} turns of this loop`,
    evidence: from.steps,
    fix: "write only when the value really differs, or replace the copy with a writable computed",
  }));
