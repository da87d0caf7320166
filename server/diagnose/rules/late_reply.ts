import type { Rule } from "../rule.ts";

/** A reply that arrived late, and wrote over something newer. */
export const lateReply: Rule = ({ races }) =>
  races.map((from) => ({
    from,
    seen: `A late reply overwrote a newer value of ${from.subject}`,
    evidence: [`${from.late}, overwrote ${from.lost}`],
    fix: "abort the earlier request, or ignore a reply that is not to the latest one",
  }));
