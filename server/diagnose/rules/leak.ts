import type { Rule } from "../rule.ts";

/** A listener, a timer or a watcher that has outlived its component. */
export const leak: Rule = ({ leaks }) =>
  leaks.map((from) => {
    const { owner, subject, runs, effect } = from;
    const ran = runs ? `, which has run ${runs === 1 ? "once" : `${runs} times`} since` : "";
    return {
      from,
      seen: `${owner} was unmounted, and left ${subject}${ran}`,
      evidence: [effect],
      fix: subject === "a watcher"
        ? "make it in setup before any await, or stop it in onUnmounted"
        : "remove or clear it in onUnmounted, with the very function or id that it was set up with",
    };
  });
