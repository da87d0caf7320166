import { type Rule, who } from "../rule.ts";

/** A `ref=` that has the name of some state. */
export const overwrittenRef: Rule = ({ overwrittenRefs }, lines) =>
  overwrittenRefs.map((from) => ({
    from,
    seen: `ref="${from.subject}" has replaced ${who(from)}.${from.subject} with ${from.holds}`,
    at: lines.tag(from.component, ({ attributes }) =>
      attributes.some(({ name, value }) =>
        name === "ref" && value === from.subject
      )),
    evidence: [{
      text: "it was declared as state",
      place: lines.declaration(from.component, from.subject),
    }],
    fix: "give the template ref a name of its own",
  }));
