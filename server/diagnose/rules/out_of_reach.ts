import type { Rule } from "../rule.ts";

const FIXES: Record<string, string> = {
  "covered": "remove the cover when it is not in use, or give it pointer-events: none",
  "clipped": "teleport the popup out of that box, or let the box overflow",
  "off screen": "bring it into the viewport, or let its container scroll",
  "trapped": "teleport it to the body, or take that property off its ancestor",
  "pointer-events": "narrow or scope the rule, or restore the style when its overlay closes",
};

/** An element that is covered, clipped, off screen or deaf to the pointer. */
export const outOfReach: Rule = ({ obstacles }, lines) =>
  obstacles.map((from) =>
    from.kind === "error overlay"
      ? {
        from: { subject: from.subject },
        seen: "The dev server's error overlay covers the page",
        fix: "call vue_check_edit for the error and its line",
      }
      : {
        from,
        seen: `${from.subject} is ${from.obstacle}`,
        at: lines.named(from.component, from.subject),
        evidence: [from.rule],
        fix: FIXES[from.kind] ?? "change that style",
      }
  );
