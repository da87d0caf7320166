import { scopes } from "../dom/elements.ts";
import type { App, Instance, VNode, VueNode } from "./types.ts";

/** The top of one tree: an app's, a custom element's, or one made by `render()`. */
export interface Root {
  instance: Instance;
  app?: App;
  container?: Node;
}

/** Instances that no scan can find: roots in closed or detached containers, Vapor ones, and their children. */
let noted: WeakRef<Instance>[] = [];
let pruneAt = 64;
const known = new WeakSet<Instance>();

/** Keeps an instance that no scan would find. Returns whether it is a new root. */
export function noteInstance(instance: Instance): boolean {
  const { parent, vapor, type } = instance;
  if ((parent && !vapor && !parent.vapor) || known.has(instance)) return false;
  known.add(instance);
  // Vapor makes an instance without code to hold the props of a child that has vnodes.
  if (vapor && typeof type === "object" && !type.setup && !type.render) return false;
  if (noted.push(new WeakRef(instance)) > pruneAt) pruneAt = 2 * living().length + 64;
  return !parent;
}

function living(): Instance[] {
  noted = noted.filter((ref) => ref.deref()?.isUnmounted === false);
  return noted.map((ref) => ref.deref()!);
}

/** Every Vapor component, in the order of their making. */
export function vaporInstances(): Instance[] {
  return living().filter(({ vapor }) => vapor);
}

/** Vapor has no tree to walk down, so the children on either side of it are those that name their parent. */
export function vaporChildren(parent: Instance): Instance[] {
  if (!byParent) {
    byParent = Map.groupBy(living(), (instance) => instance.parent);
    Promise.resolve().then(() => byParent = undefined);
  }
  return byParent.get(parent) ?? [];
}
let byParent: Map<Instance | null, Instance[]> | undefined;

/** The roots that were seen being created. It costs no scan of the document. */
function notedRoots(): Instance[] {
  return living().filter((instance) => !instance.parent);
}

/** Where Vue DevTools, which create-vue turns on, mounts apps of its own. */
const OVERLAYS = ["__vue-devtools-container__", "vue-inspector-container"];

function isOverlay({ container }: Root): boolean {
  return OVERLAYS.includes((container as Element | undefined)?.id ?? "");
}

/** The page's own roots: in document order, then the ones outside any open container. */
export function findRoots(): Root[] {
  return everyRoot().filter((root) => !isOverlay(root));
}

/** The roots that {@linkcode findRoots} leaves out. */
export function overlayRoots(): Root[] {
  return everyRoot().filter(isOverlay);
}

function everyRoot(): Root[] {
  const roots = new Map<Instance, Root>();
  const add = (instance: Instance | null | undefined, container?: Node) => {
    if (!instance || instance.isUnmounted || roots.has(instance)) return;
    const app = appOf(instance);
    roots.set(instance, { instance, app, container: container ?? app?._container ?? undefined });
  };
  // `app._instance` is null in production and stale after a hot reload: only Vapor needs it.
  const inspect = (node: VueNode) => {
    if (node._vnode) topInstances(node._vnode).forEach((instance) => add(instance, node));
    else if (node.__vue_app__) add(node.__vue_app__._instance, node);
  };
  scopes(inspect).forEach(inspect);
  notedRoots().forEach((instance) => add(instance));
  return [...roots.values()];
}

/** `render()` takes any vnode, so its components can lie below plain elements. */
function topInstances(vnode: VNode | null): Instance[] {
  if (vnode?.component) return [vnode.component];
  return Array.isArray(vnode?.children) ? vnode.children.flatMap(topInstances) : [];
}

/** The app that an instance belongs to. A tree made by `render()` has none. */
export function appOf(instance: Instance): App | undefined {
  return instance.appContext.app ?? undefined;
}

/** The distinct apps in the page. */
export function findApps(): App[] {
  return [...new Set(findRoots().flatMap(({ app }) => app ?? []))];
}

/** Whether an instance runs on a development build of Vue, which alone gives `ctx` accessors. */
export function onDevRuntime(instance: Instance): boolean {
  if (instance.vapor) return instance.setupState !== undefined;
  return Object.getOwnPropertyDescriptor(instance.ctx ?? {}, "_")?.get !== undefined;
}
