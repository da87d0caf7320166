import { word } from "../lines.ts";
import { type Rule, who } from "../rule.ts";

/** A value that was copied or destructured once, and whose source has moved on. */
export const staleCopy: Rule = ({ copies }, lines) =>
  copies.map((from) => ({
    from,
    seen: `${who(from)}.${from.subject} is a copy of ${from.source}, taken once: ` +
      `it is still ${from.value}, and its source is now ${from.now}`,
    at: from.subject.startsWith("provide(")
      ? lines.text(from.component, word(from.source), /\bprovide\(/)
      : lines.declaration(from.component, from.subject.split(".")[0]),
    evidence: [
      from.byPosition &&
      "Its v-for is keyed by position, so the component may have been kept for another row.",
    ],
    fix: "read the source where it is used, or through computed, toRefs or storeToRefs" +
      (from.byPosition ? "; key the rows by id" : ""),
  }));
