import { type Rule, who } from "../rule.ts";

/** A query that was given a value where it needed the ref. */
export const frozenArgument: Rule = ({ frozenArguments }, lines) =>
  frozenArguments.map((from) => ({
    from,
    seen:
      `${from.call} in ${who(from)} was given ${from.subject} once, as ${from.value}, so that ` +
      `is not among its inputs: it is now ${from.now}, and nothing was loaded again`,
    at: lines.text(from.component, new RegExp(`${RegExp.escape(from.call)}[(<]`)),
    fix: "pass the ref itself, without .value, or a getter",
  }));
