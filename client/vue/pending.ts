/** What Vue has begun on screen and not finished. */
import { nameOf } from "./component.ts";
import { findRoots } from "./roots.ts";
import { descendants, eachVNode } from "./tree.ts";
import type { Bag, ComponentType } from "./types.ts";

/** Each unfinished transition, Suspense and async component, under an object that stands for it. */
export function pendingWork(): Map<object, string> {
  const pending = new Map<object, string>();
  for (const instance of descendants(findRoots().map((root) => root.instance))) {
    const { type, subTree, isDeactivated } = instance;
    if (isDeactivated) continue;
    if (type.__asyncLoader && !type.__asyncResolved) pending.set(instance, "an async component");
    eachVNode(subTree, ({ type, suspense }) => {
      const branch = (type as ComponentType).__isSuspense && suspense?.pendingBranch;
      if (branch) pending.set(suspense, `a Suspense in ${nameOf(instance)}`);
    });
  }
  // A hidden tab gets no frames, so its transitions stand still.
  for (const element of document.hidden ? [] : document.querySelectorAll("*")) {
    const done = transitionOf(element);
    if (done) pending.set(done, "a transition");
  }
  return pending;
}

/** An element holds the callback that ends its transition: under a symbol, or before 3.3.5 a name. */
export function transitionOf(element: Element): object | undefined {
  const symbols = Object.getOwnPropertySymbols(element).filter((key) =>
    /^_(enter|leave)Cb$/.test(key.description ?? "")
  );
  return [...symbols, "_enterCb", "_leaveCb"].map((key) => (element as unknown as Bag)[key])
    .find((done) => typeof done === "function") as object | undefined;
}
