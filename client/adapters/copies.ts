/** How many copies of Vue and of Pinia this document runs. A frame's own do no harm. */
import { sharedCopies } from "../source/remotes.ts";
import { announcedCopies } from "../patches/devtools_hook.ts";
import { overlayRoots, type Root } from "../vue/roots.ts";

export function countCopies(all: Root[]): { vue: number; pinia: number } {
  const roots = all.filter(({ container }) => (container?.ownerDocument ?? document) === document);
  const runtimes = runtimesOf(roots);
  // A copy that only the DevTools overlay runs on is announced like any other.
  const harmless = [...runtimesOf(overlayRoots())].filter((runtime) => !runtimes.has(runtime));
  // Each copy of Pinia provides itself under a symbol of its own.
  const symbols = roots.flatMap(({ app, instance: { appContext: { provides } } }) =>
    Object.getOwnPropertySymbols(provides).find((key) =>
      provides[key] && provides[key] === app?.config.globalProperties.$pinia
    ) ?? []
  );
  return {
    vue: Math.max(announcedCopies() - harmless.length, runtimes.size),
    pinia: Math.max(sharedCopies("pinia"), new Set(symbols).size),
  };
}

/** Each copy of Vue has an effect class of its own. */
function runtimesOf(roots: Root[]): Set<unknown> {
  return new Set(roots.flatMap(({ instance }) => instance.effect?.constructor ?? []));
}
