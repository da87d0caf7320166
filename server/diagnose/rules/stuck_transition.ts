import { type Rule, who } from "../rule.ts";

/** A transition that never ends. */
export const stuckTransition: Rule = ({ transitions }, lines) =>
  transitions.map((from) =>
    from.waiting
      ? {
        from,
        seen: `<Transition mode="out-in"> in ${who(from)} has been given ${from.subject}, and ` +
          "does not render it: it still waits for the last view to leave",
        at: lines.named(from.waiting, "Transition"),
        evidence: [from.reason],
        fix: "give every view under a Transition one root element, with no comment beside it",
      }
      : {
        from,
        seen: `The transition of ${from.subject} in ${who(from)} never ends: ${from.reason}`,
        at: lines.named(from.component, from.subject),
        fix: "call done() in its hook, or give its classes an animation that ends",
      }
  );
