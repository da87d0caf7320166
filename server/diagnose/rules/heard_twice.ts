import { type Rule, who } from "../rule.ts";

/** A listener that gets one event both as an emit and from the root element. */
export const heardTwice: Rule = ({ heardTwice }, lines) =>
  heardTwice.map((from) => {
    const { component, parent, subject, root } = from;
    return {
      from,
      seen: `The listener for "${subject}" runs twice: ${who(from)} emits it without declaring ` +
        `it, so the listener also falls through to its root, ${root}`,
      evidence: [
        parent &&
        {
          text: `the listener is in ${who({ component: parent })}`,
          place: lines.named(parent, component?.name),
        },
      ],
      fix: `declare it, as in defineEmits(["${subject}"])`,
    };
  });
