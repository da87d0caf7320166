import { type Rule, who } from "../rule.ts";

/** A component that loaded something for one id, and was kept for another. */
export const keptComponent: Rule = ({ kept }) =>
  kept.map((from) => ({
    from,
    seen: `${who(from)} was kept, not mounted anew, when its ${from.subject} went from ` +
      `${from.before} to ${from.now}, and it has loaded nothing since`,
    at: from.loaded.place,
    evidence: [`before that: ${from.loaded.text}`],
    fix: "watch it with { immediate: true } in place of loading once, or give the component a :key",
  }));
