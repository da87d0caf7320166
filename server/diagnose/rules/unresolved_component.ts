import { isNamed } from "../lines.ts";
import { type Rule, who } from "../rule.ts";

/** A component's name that was rendered as an unknown element. */
export const unresolvedComponent: Rule = ({ unresolved }, lines) =>
  unresolved.map((from) => {
    const { component, subject, imported } = from;
    const written = lines.tags(component, isNamed(subject)).length > 0;
    return {
      from,
      seen: `"${subject}" resolved to no component in ${who(from)}, ` +
        "and was rendered as an unknown element",
      at: lines.named(component, written ? subject : "component"),
      evidence: [
        imported && "It is imported, not registered, and a name finds only what is registered.",
      ],
      fix: imported
        ? "give :is the component itself, not its name"
        : "import or register it, and check its spelling",
    };
  });
