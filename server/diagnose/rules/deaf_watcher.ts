import { type Rule, who } from "../rule.ts";

/** A watcher that cannot hear the change that it is there for. */
export const deafWatcher: Rule = ({ deafWatchers, problems }) => [
  ...deafWatchers.map((from) => {
    const { subject, why, write } = from;
    const [seen, fix] = {
      "not deep": [
        `The watcher of ${subject} is not deep: it hears that being replaced, and only its contents have changed`,
        "pass { deep: true }, or watch a getter of what changes",
      ],
      "replaced": [
        `A watcher was given the object that ${subject} held, and has not heard it being replaced`,
        "watch the ref without .value, or a getter",
      ],
      "late": [
        `A watchEffect has not run since ${subject} changed: it reads that only after an await, where Vue no longer listens`,
        "read it before the first await, or use watch",
      ],
    }[why];
    return { from, seen, evidence: [write], fix };
  }),
  ...problems.filter(({ subject }) => subject.startsWith("Invalid watch source")).map((from) => ({
    from,
    seen: `A watcher in ${who(from)} was given a plain value, and will never run`,
    fix: "watch a getter, as in () => props.id, or the ref without .value",
  })),
];
