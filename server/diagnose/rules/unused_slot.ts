import { isNamed } from "../lines.ts";
import { type Rule, who } from "../rule.ts";

/** Content for a slot that the component does not have. */
export const unusedSlot: Rule = ({ unusedSlots }, lines) =>
  unusedSlots.flatMap((from) => {
    const { component, parent, subject, outlets } = from;
    const tags = lines.tags(parent, isNamed(component?.name ?? ""));
    // A comment between the tags makes a default slot too.
    const isEmpty = tags.length > 0 &&
      tags.every(({ children, runs }) => !children.length && !runs.length);
    if (isEmpty) return [];
    const named = new RegExp(`(#|v-slot:)${RegExp.escape(subject)}(?![\\w-])`);
    const giver = who({ component: parent });
    return {
      from,
      seen: `Nothing renders the slot "${subject}" that ${giver} gives to ${who(from)}`,
      at: subject === "default" ? lines.named(parent, component?.name) : lines.text(parent, named),
      evidence: [{
        text: outlets.length ? `its slots are ${outlets.join(", ")}` : "it has no <slot>",
        place: component?.file ? { file: component.file } : undefined,
      }],
      fix: "use one of its slots by name, or add the <slot> to it",
    };
  });
