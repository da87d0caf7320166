/** Vapor components, on Vue 3.6. They have no vnodes: an instance holds its DOM, and effects update it. */
import { isElement, parentOf } from "../dom/elements.ts";
import { effectsIn } from "./effects.ts";
import { vaporInstances } from "./roots.ts";
import { nodesOfBlock } from "./tree.ts";
import type { Instance, VueNode } from "./types.ts";

/**
 * Makes a function that finds the Vapor component whose DOM holds an element, unless a component
 * with vnodes lies nearer. Use it for one request only.
 */
export function vaporOwners(): (element: Element) => Instance | undefined {
  // A parent is made before its children, so a root that they share ends up with the innermost.
  const owners = new Map(
    vaporInstances().flatMap((instance) =>
      nodesOfBlock(instance.block).filter(isElement).map((root) => [root as Node, instance])
    ),
  );
  return (element) => {
    for (let node: VueNode | null = element; node && !node.__vnode; node = parentOf(node)) {
      if (owners.has(node)) return owners.get(node);
    }
  };
}

/** Vapor's compiler calls these helpers by name. An effect without them makes or removes nodes. */
const SETS_VALUES = /set(\w*Text|Class\w*|(DOM)?Prop|Attr|Style|\w*Html)\W/;

/** The functions that keep a Vapor component's bindings up to date, those of its rows and slots too. */
export function updatersOf({ scope }: Instance): (() => void)[] {
  return effectsIn(scope).flatMap(({ render }) =>
    render && SETS_VALUES.test(String(render)) ? render : []
  );
}

/** The keys under which Vapor keeps the last values that it gave a node. It reads one before each write. */
export function boundKeys(node: Node): string[] {
  return Object.keys(node).filter((key) =>
    /^\$(?!evt|root$|transition|key$|idx$|llc$|[a-z]*anchor)/i.test(key)
  );
}

/** The attribute that such a key stands for, or `text`. */
export function nameOfKey(key: string): string {
  const short = { $txt: "text", $htm: "text", $cls: "class", $sty: "style" }[key.slice(0, 4)];
  return short ?? key.replace(/^\$(p\$)?/, "");
}

/** The object through which a Vapor template reads its component's bindings. */
export function templateScopeOf({ setupState }: Instance): object {
  return setupState ?? {};
}
