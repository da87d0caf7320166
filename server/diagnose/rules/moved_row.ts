import { isNamed } from "../lines.ts";
import { type Rule, who } from "../rule.ts";

/** A row whose own state stayed in its place while the items moved. */
export const movedRow: Rule = ({ movedRows }, lines) =>
  movedRows.map((from) => ({
    from,
    seen: `${who(from)} was kept for another row: its prop ${from.prop} changed as the list ` +
      `moved, and its own ${from.subject} is still ${from.value}`,
    at: lines.tag(from.parent, (tag) =>
      [tag, ...tag.children].some(isNamed(from.component?.name ?? "")) &&
      tag.attributes.some(({ directive }) =>
        directive === "for"
      )),
    evidence: ["The v-for has no key, or the index for one."],
    fix: "key each row by its item's id",
  }));
