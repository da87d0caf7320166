import { type Rule, who } from "../rule.ts";

/** A render or a computed that changes something. */
export const sideEffect: Rule = ({ sideEffects }) =>
  sideEffects.map((from) => {
    const code = from.subject ? `computed ${who(from)}.${from.subject}` : `render of ${who(from)}`;
    return {
      from,
      seen: `The ${code} ${from.effect} as it runs`,
      evidence: ["It was run again on the side, and this was held back."],
      fix: "work on a copy, as toSorted does, or move the change to a watcher or a handler",
    };
  });
