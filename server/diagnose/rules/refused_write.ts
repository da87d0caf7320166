import type { Rule } from "../rule.ts";

/** A write to a prop, a computed or other read-only state, which Vue has dropped. */
export const refusedWrite: Rule = ({ problems }) =>
  problems.filter(({ error, subject }) => !error && /readonly/.test(subject)).map((from) => ({
    from,
    seen: `Vue dropped a write: ${from.subject}`,
    fix: "emit the new value to the prop's owner, or write what the computed reads",
  }));
