import { isNamed } from "../lines.ts";
import { type Rule, who } from "../rule.ts";

/** A `v-model` that is of another type than its options. */
export const mistypedModel: Rule = ({ models }, lines) =>
  models.map((from) => ({
    from,
    seen: `The v-model of <${from.subject}> in ${who(from)} is ${from.value}, ` +
      "and matches no option because of its type",
    at: lines.tag(from.component, (tag) =>
      isNamed(from.subject)(tag) && tag.attributes.some(({ directive, name }) =>
        directive === "model" || name === "modelValue"
      )),
    evidence: [`the options are ${from.options}`],
    fix:
      'convert the value where it arrives, or bind the options in its type: :value="1" for value="1"',
  }));
