import type { TemplateElement } from "../../source/template.ts";
import { isNamed, word } from "../lines.ts";
import { type Rule, who } from "../rule.ts";

/** Why Vue hears nothing of a change to each kind of holder. */
const CAUSES = {
  shallow: {
    why: "which is shallow: a write inside it is not heard",
    fix: "assign a new value, call triggerRef, or use ref",
  },
  replaced: {
    why: "a reactive that was replaced: the render still listens to the old one",
    fix: "change it in place with Object.assign, or use a ref",
  },
  variable: { why: "a plain variable, which is not reactive", fix: "make it a ref" },
  plain: {
    why: "which holds an object that is not reactive",
    fix: "keep the object in a ref or reactive, and change it through that",
  },
  prop: {
    why: "a prop whose object is not reactive",
    fix: "have the parent pass a reactive object, or a new one at each change",
  },
  default: {
    why: "the default value of a prop, which is not reactive",
    fix: "assign a new value in place of changing it, or pass the prop",
  },
};

/** The screen differs from what its render would now give. */
export const staleScreen: Rule = ({ stale, overwrittenRefs }, lines) =>
  stale.flatMap((from) => {
    const { component, subject, shown, fresh, untracked } = from;
    const label = subject.split(" ").at(-1)!;
    const code = lines.tags(component, isNamed(label)).flatMap(expressionsOf).join(" ");
    const near = untracked.filter(({ name }) => word(name).test(code));
    // That finding names the cause, and this one only its symptom.
    const isOverwritten = overwrittenRefs.some((ref) =>
      ref.component?.uid === component?.uid && untracked.some(({ name }) => name === ref.subject)
    );
    if (isOverwritten) return [];
    const suspects = (near.length ? near : untracked).slice(0, 2).map(({ name, holder }) => {
      const place = lines.declaration(component, name);
      const replaced = holder === "variable" && /=\s*(shallowR|r)eactive\b/.test(place?.code ?? "");
      return { name, place, ...CAUSES[replaced ? "replaced" : holder] };
    });
    return {
      from,
      seen: `${who(from)} is stale: ${subject} is ${shown}, and would now be ${fresh}`,
      at: lines.named(component, label),
      evidence: suspects.map(({ name, place, why }) => ({
        text: `inferred: it reads ${name}, ${why}`,
        place,
      })),
      fix: suspects[0]?.fix ??
        "keep what it reads in a ref or reactive; vue_explain follows the value",
    };
  });

/** What a tag and its children bind. A list or a branch is told by the element around it. */
function expressionsOf(tag: TemplateElement): string[] {
  return [tag, ...tag.children].flatMap((
    { attributes, runs },
  ) => [...attributes, ...runs.flatMap((run) => run.interpolations)])
    .filter(({ directive }) => directive && directive !== "on").map(({ value }) => value);
}
