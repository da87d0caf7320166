/**
 * Runs a component's render on the side. Nothing is patched into the DOM, and no hook is called.
 *
 * Slots, `resolveComponent` and directives work only while Vue holds the component to be the one
 * that is rendering. Vue exports no way to say so that a script can reach, so we call the
 * component's own update, with stand-ins for all that an update would change.
 */
import { ShapeFlags } from "@vue/shared";
import { typeName } from "../vue/component.ts";
import { isHoisted } from "../vue/lineage.ts";
import { isVNode } from "../vue/tree.ts";
import type { Bag, Instance, VNode } from "../vue/types.ts";
import { withPatches } from "../patches/temporary.ts";

const { ELEMENT, STATEFUL_COMPONENT } = ShapeFlags;

/** These keep state in their render, and only pass on their slot. */
function passesSlotOn({ type }: Instance): boolean {
  return Boolean(type.__isKeepAlive) ||
    /^(BaseTransition|TransitionGroup)$/.test(typeName(type) ?? "");
}

/** Whether a component's render can be run now. */
export function canRender({ isMounted, isUnmounted, effect, subTree }: Instance): boolean {
  return isMounted && !isUnmounted && Boolean(effect && subTree);
}

/**
 * What a component would render now. Throws what its render throws. Call it within `replay`.
 * @param writers The components whose slots it may call.
 * @param part What to run in place of the whole render, such as one of its slots.
 */
export function renderAside(
  instance: Instance,
  writers: readonly Instance[],
  part = () => callRender(instance),
): unknown {
  return withPatches((patches) => {
    // As in any render, what `v-once` and `v-memo` have cached is not run again. Nothing that this
    // one adds may stay. A slot holds on to the very array, so that is restored in place.
    for (const { renderCache } of [instance, ...writers]) {
      const kept = renderCache?.slice();
      if (kept) patches.defer(() => (renderCache!.length = 0, Object.assign(renderCache!, kept)));
    }
    return whileRendering(instance, part);
  });
}

/** The vnodes that a component keeps for `v-once` and `v-memo`. */
export function cachedVNodes({ renderCache }: Instance): VNode[] {
  return (renderCache ?? []).flat().filter(isVNode).filter((vnode) => !isHoisted(vnode));
}

function callRender(instance: Instance): unknown {
  const { type, proxy, withProxy, props, attrs, slots, emit } = instance;
  if (passesSlotOn(instance)) return inPlaceOf(instance.subTree!, slots?.default?.());
  if (typeof type === "function" && !proxy) {
    return (type as (props: Bag, context: Bag) => unknown)(props, { attrs, slots, emit });
  }
  const self = withProxy ?? proxy;
  const { renderCache, setupState, data, ctx } = instance;
  return instance.render!.call(self, self, renderCache, props, setupState, data, ctx);
}

/** A slot's vnodes, in the shape in which a built-in component renders them. */
function inPlaceOf(live: VNode, content: unknown): unknown {
  const isFragment = ({ type, children }: VNode) =>
    typeof type === "symbol" && Array.isArray(children);
  const flatten = (vnodes: VNode[]): VNode[] =>
    vnodes.flatMap((vnode) => isFragment(vnode) ? flatten(vnode.children as VNode[]) : vnode);
  const given = (content ?? []) as VNode[];
  const same = given.find(({ type }) => type === live.type);
  if (same && !Array.isArray(live.children)) return same;
  if (same && same.ctx === live.ctx) return same;
  const children = flatten(given).filter(({ type }) => typeof type !== "symbol");
  return children.find(({ type, ctx }) => type === live.type && ctx === live.ctx) ??
    { ...live, props: null, children };
}

function whileRendering(instance: Instance, work: () => unknown): unknown {
  const { render, vnode, subTree, parent, appContext, inheritAttrs } = instance;
  let outcome: { value: unknown } | { error: unknown } = { error: new Error("Vue did not render") };
  const blank = { props: null, children: null, key: null, ref: null, dirs: null, transition: null };
  const el = document.createDocumentFragment().appendChild(document.createElement("i"));
  const standIns = {
    vnode: { ...vnode, ...blank, shapeFlag: STATEFUL_COMPONENT, ibu: null, iu: null },
    subTree: { ...blank, type: "i", el, shapeFlag: ELEMENT, patchFlag: 0, dynamicChildren: null },
    // An error must pass through Vue, which then closes the blocks that the render left open.
    parent: null,
    appContext: { ...appContext, config: { errorHandler() {} } },
    inheritAttrs: false,
    render() {
      // A component that is unmounted emits nothing.
      const real = { render, vnode, subTree, parent, appContext, inheritAttrs, isUnmounted: true };
      try {
        outcome = { value: withPatches((patches) => (patches.assign(instance, real), work())) };
      } catch (error) {
        outcome = { error };
        throw error;
      }
      return null;
    },
  };
  withPatches((patches) => {
    // With `next` undefined and not null, Vue leaves the `el` of the components above alone.
    patches.assign(instance, { ...standIns, next: undefined, bu: null, u: null });
    (instance.effect as { fn(): void }).fn();
  });
  if ("error" in outcome) throw outcome.error;
  return (outcome as { value: unknown }).value;
}

/**
 * Gives a tree that was rendered on the side the elements and instances of the live one. A
 * component that keeps the vnodes of its last render then finds them as usable as before.
 */
export function adoptElements(fresh: unknown, live: unknown): void {
  const [mine, theirs] = [fresh, live] as (VNode | null | undefined)[];
  if (!mine?.__v_isVNode || mine === theirs || mine.type !== theirs?.type || mine.el) return;
  // Vue shares a hoisted vnode among instances, and takes one with an `el` for mounted.
  if (isHoisted(mine)) return;
  Object.assign(mine, { el: theirs.el, anchor: theirs.anchor, component: theirs.component });
  const { children } = theirs;
  if (!Array.isArray(mine.children) || !Array.isArray(children)) return;
  mine.children.forEach((child, index) => adoptElements(child, children[index]));
}
