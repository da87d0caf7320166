import { type Rule, who } from "../rule.ts";

/** A render or a computed that changes something. */
export const sideEffect: Rule = ({ sideEffects }) =>
  sideEffects.map((from) => {
    const code = from.by === "computed" ? "A computed" : `The render of ${who(from)}`;
    return {
      from,
      seen: `${code} ${from.effect} as it runs`,
      fix: "work on a copy, as toSorted does, or move the change to a watcher or a handler",
    };
  });
