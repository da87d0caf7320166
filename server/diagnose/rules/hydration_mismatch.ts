import { type Rule, who } from "../rule.ts";

/** Markup on which the server and the client disagree. */
export const hydrationMismatch: Rule = ({ mismatches }, lines) =>
  mismatches.map((from) => ({
    from,
    seen: `Hydration mismatch at ${from.subject} in ${who(from)}`,
    at: lines.named(from.component, from.subject),
    evidence: [
      from.server && `the server rendered ${from.server}, and the client expected ${from.client}`,
    ],
    fix: "read what only the browser knows in onMounted, or render that part on the client alone",
  }));
