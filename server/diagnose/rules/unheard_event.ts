import { type Rule, who } from "../rule.ts";

/** An emit that reaches no listener. */
export const unheardEvent: Rule = ({ unheard, problems }, lines) => [
  ...unheard.map((from) => {
    const { component, parent, subject, listeners } = from;
    const others = listeners.length
      ? `listens for ${listeners.join(", ")}`
      : "listens for nothing on it";
    return {
      from,
      seen: `Nobody listens for "${subject}", which ${who(from)} emitted`,
      evidence: [
        parent &&
        {
          text: `${who({ component: parent })} ${others}`,
          place: lines.named(parent, component?.name),
        },
      ],
      fix: listeners.includes("update:modelValue")
        ? "v-model passes modelValue and waits for update:modelValue: use defineModel"
        : "listen for it in the parent, by the same name; an event does not bubble through components",
    };
  }),
  ...problems.flatMap((from) => {
    const [, events] = /^Extraneous non-emits event listeners \((.*?)\)/.exec(from.subject) ?? [];
    return !events ? [] : {
      from,
      seen: `The listener for ${events} on ${
        who(from)
      } is on no element: that has no single root, and declares no such event`,
      fix: 'declare and emit the event, or put v-bind="$attrs" on one element',
    };
  }),
];
