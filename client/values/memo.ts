import { findRoots, type Root } from "../vue/roots.ts";

/**
 * Remembers what a function gives for each argument, until the running code ends. The app cannot
 * change anything before then, so a costly search may be asked for once for each value of a trail.
 */
export function forOneTask<Args extends [] | [object], T>(
  compute: (...args: Args) => T,
): (...args: Args) => T {
  const results = new Map<object | undefined, T>();
  return (...args) => {
    // `queueMicrotask` is held back while the app's code runs on the side.
    if (!results.size) Promise.resolve().then(() => results.clear());
    if (!results.has(args[0])) results.set(args[0], compute(...args));
    return results.get(args[0])!;
  };
}

/** The roots of the page. Finding them takes a pass over the document. */
export const currentRoots: () => Root[] = forOneTask(findRoots);
