import { type Rule, who } from "../rule.ts";

/** Code in `setup` that took a value where it needed the ref. */
export const frozenValue: Rule = ({ frozen }, lines) =>
  frozen.map((from) => {
    const { how, name, subject, value, now, component } = from;
    const once = `${subject} once${value === "undefined" ? "" : `, as ${value}`}`;
    const call = lines.text(component, new RegExp(`${RegExp.escape(name)}[(<]`));
    const declaration = lines.declaration(component, name);
    const idle = `it is now ${now}, and nothing was loaded again`;
    const unwrapped = "pass the ref itself, without .value, or a getter";
    return {
      loader: {
        from,
        seen: `${name} in ${who(from)} was given ${once}, so that is not among its inputs: ${idle}`,
        at: call,
        fix: unwrapped,
      },
      key: {
        from,
        seen: `${name} in ${who(from)} loads with ${subject}, which is not in its key: ${idle}`,
        at: call,
        fix: "add the ref to queryKey",
      },
      composable: {
        from,
        seen: `${who(from)}.${name} is from a composable that was given ${once}: it is now ${now}`,
        at: declaration,
        fix: unwrapped,
      },
      expression: {
        from,
        seen: `${who(from)}.${name} was worked out from ${once}: that is now ${now}`,
        at: declaration,
        fix: "make it a computed",
      },
    }[how];
  });
