/** What is in the page, and does not show as it should. */
import { winningRule } from "../../css/mod.ts";
import { fileOf, who, type WordsByKind } from "./wording.ts";

const OBSTACLE_FIXES = {
  "covered": "remove the cover when it is not in use, or give it pointer-events: none",
  "clipped": "teleport the popup out of that box, or let the box overflow",
  "off screen": "bring it into the viewport, or let its container scroll",
  "trapped": "teleport it to the body, or take that property off its ancestor",
  "pointer-events": "narrow or scope the rule, or restore the style when its overlay closes",
  "error overlay": "call vue_check_edit for the error and its line",
};

export const VISUAL = {
  transitions: ({ subject, component, why, culprit }) =>
    why === "out-in"
      ? {
        seen: `<Transition mode="out-in"> in ${who(component)} has been given ` +
          `${
            subject || "a view"
          }, and does not render it: it still waits for the last view to leave`,
        evidence: [culprit && `${culprit} has no single root element, so its leave never ended`],
        fix: "give every view under a Transition one root element, with no comment beside it",
      }
      : {
        seen: `The transition of ${subject} in ${who(component)} never ends: ` +
          (why === "endless"
            ? "its animation does not end"
            : "nothing animates, and its done() has not been called"),
        fix: "call done() in its hook, or give its classes an animation that ends",
      },

  async obstacles({ subject, handle, kind, obstacle, style }, { page, workspace }) {
    const rule = style && winningRule(page, workspace, style.selector, style.property);
    return {
      seen: kind === "error overlay"
        ? "The dev server's error overlay covers the page"
        : `${subject} ${handle} is ${obstacle}`,
      evidence: [await rule?.catch(() => undefined)],
      fix: OBSTACLE_FIXES[kind],
    };
  },

  async scopedMisses({ subject, component, element, className, passed, rule }, context) {
    // A class that the file uses itself is what the rule is for, even while that part is not rendered.
    const markup = fileOf(component, context)?.text.replace(/<style[^]*?<\/style>/g, "");
    if (!passed && markup?.split(/[^\w-]+/).includes(className) !== false) return;
    const { CssSources } = await import("../../css/sources.ts");
    return {
      seen: `The scoped rule ${subject} of ${who(component)} is not applied to ${element}, ` +
        "which lacks that file's scope attribute",
      location: (await new CssSources(context.page, context.workspace).locate(rule)).place,
      evidence: [
        passed
          ? "The class was passed to a child, and only a child's single root gets the attribute."
          : "The element is inside a child component, or in v-html.",
      ],
      fix: "use :deep() under an element of this file, or give the child one root",
    };
  },
} satisfies Partial<WordsByKind>;
