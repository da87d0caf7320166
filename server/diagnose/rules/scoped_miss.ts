import { type Rule, who } from "../rule.ts";

/** A scoped rule that matches nothing, and would match an element without its scope. */
export const scopedMiss: Rule = ({ scopedMisses }, lines) =>
  scopedMisses.map((from) => {
    const lastClass = RegExp.escape(from.subject.slice(from.subject.lastIndexOf(".")));
    return {
      from,
      seen: `The scoped rule ${from.subject} of ${who(from)} is not applied to ${from.element}, ` +
        "which lacks that file's scope attribute",
      at: lines.text(from.component, new RegExp(`${lastClass}(?![\\w-])`), /<style/),
      evidence: [
        from.passed
          ? "The class was passed to a child, and only a child's single root gets the attribute."
          : "The element is inside a child component, or in v-html.",
      ],
      fix: "use :deep() under an element of this file, or give the child one root",
    };
  });
