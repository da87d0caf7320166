import type { Rule } from "../rule.ts";

/** An error that the app did not catch. The other rules may name its cause. */
export const uncaughtError: Rule = ({ problems, loops }) =>
  problems.filter(({ error, subject }) =>
    // A browser reports this whenever layout takes a second pass, and nothing is lost by it.
    error && !subject.includes("ResizeObserver loop") &&
    !(loops.length && /Maximum recursive|Infinite redirect/i.test(subject))
  ).map((from) => ({
    from,
    seen: `Uncaught ${from.subject}`,
    fix: /Permissions check failed|user (gesture|activation)/i.test(from.subject)
      ? "none, if a step led to it: the browser allows this only after a person's own click"
      : 'start at that line; vue_timeline with kind="error" says what led to it',
  }));
