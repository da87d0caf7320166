import { type Rule, who } from "../rule.ts";

/** A watcher that cannot hear the change that it is there for. */
export const deafWatcher: Rule = ({ deafWatchers, problems }, lines) => [
  ...deafWatchers.map((from) => {
    const path = RegExp.escape(from.subject);
    const call = String.raw`\bwatch\(\s*(\(\)\s*=>\s*)?${path}\s*,`;
    return {
      from,
      seen: `The watcher of ${from.subject} in ${who(from)} is not deep: ` +
        `it hears ${from.subject} being replaced, and only its contents have changed`,
      at: lines.text(
        from.component,
        new RegExp(String.raw`${call}|${path}["']?\s*[(:]`),
        /\bwatch[(:]/,
      ),
      evidence: [from.write],
      fix: "pass { deep: true }, or watch a getter of what changes",
    };
  }),
  ...problems.filter(({ subject }) => subject.startsWith("Invalid watch source")).map((from) => ({
    from,
    seen: `A watcher in ${who(from)} was given a plain value, and will never run`,
    fix: "watch a getter, as in () => props.id, or the ref without .value",
  })),
];
