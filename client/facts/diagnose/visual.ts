/** What a person cannot see or reach, beyond what `client/layout` measures in the viewport. */
import type { Fault } from "../../../protocol/mod.ts";
import { readRules } from "../../dom/css_rules.ts";
import { elementLabel } from "../../dom/elements.ts";
import { handleOf } from "../../dom/handles.ts";
import { describeObstacle, hiddenBy, obstacleTo } from "../../dom/reach.ts";
import { delay } from "../../dom/tasks.ts";
import { CONTROLS } from "../../dom/text.ts";
import { problemsSince } from "../../record/problems.ts";
import { renderAside } from "../../replay/render.ts";
import { outlastingOf, refusalOf, replay } from "../../replay/replay.ts";
import { isLibrary, nameOf, scopeIdOf, typeName } from "../../vue/component.ts";
import { kindOfVNode, rootVNode } from "../../vue/lineage.ts";
import { renderings } from "../../vue/owners.ts";
import { transitionOf } from "../../vue/pending.ts";
import { ancestry } from "../../vue/tree.ts";
import type { ComponentType, Instance, VNode } from "../../vue/types.ts";
import type { Scope } from "./scope.ts";

/** Each costs a hit test, and a cause that matters shows among the first. */
const MAX_CONTROLS = 100;
const POPUP = "dialog[open], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu]";
const ERROR_OVERLAY = "vite-error-overlay, rsbuild-error-overlay, [id$=dev-server-client-overlay]";
/** How long a transition that animates nothing gets to end. */
const STALLED_MS = 1000;

/** Whatever is in the way of the element that was asked about, and dialogs that are off the screen. */
export function* obstacles(scope: Scope): Generator<Fault<"obstacles">> {
  if (scope.params.explained) return;
  if (document.querySelector(ERROR_OVERLAY)) {
    return yield { subject: "", handle: "", kind: "error overlay", obstacle: "" };
  }
  const controls = scope.element ? [scope.element] : matching(`:is(${POPUP}) :is(${CONTROLS})`);
  const causes = new Set<Element>();
  for (const element of controls.slice(0, MAX_CONTROLS)) {
    const obstacle = obstacleTo(element);
    if (!obstacle || causes.has(obstacle.by)) continue;
    const { kind, by, property, trapped } = obstacle;
    const isLost = trapped || (kind === "off screen" && property !== "transform" &&
      by === element && !obstacleTo(element.closest(POPUP) ?? element));
    if (kind === "hidden" || kind === "inert" || !(scope.element || isLost)) continue;
    const { vnode, instance } = renderings()(element) ?? {};
    if (!scope.covers(instance) && !scope.covers(vnode?.ctx)) continue;
    causes.add(by);
    yield {
      ...scope.about(elementLabel(element), vnode?.ctx ?? instance),
      place: scope.tagOf(element),
      handle: handleOf(element),
      kind: trapped ? "trapped" : kind,
      obstacle: scope.view.text(describeObstacle(obstacle, element), 300),
      style: property ? { selector: handleOf(by), property } : undefined,
    };
  }
}

export async function* scopedMisses(scope: Scope): AsyncGenerator<Fault<"scopedMisses">> {
  const scopeIds = new Set(
    scope.own.filter((each) => scope.covers(each)).flatMap((each) => scopeIdOf(each) ?? []),
  );
  if (!scopeIds.size) return;
  const renderingOf = renderings();
  for (const { selectors, active, style, source, within } of (await readRules([document])).blocks) {
    for (const selector of active && style.length ? selectors : []) {
      const [, className, id] = /\.([\w-]+)\[(data-v-\w+)\]$/.exec(selector) ?? [];
      if (!scopeIds.has(id) || matching(selector).length) continue;
      const unscoped = selector.replaceAll(`[${id}]`, "");
      const above = (element: Element) => ancestry(renderingOf(element)?.instance);
      const isOwner = (instance: Instance) => scopeIdOf(instance) === id;
      const element = matching(unscoped).slice(0, 50).find((each) =>
        (scope.element ? scope.element === each : !hiddenBy(each)) && above(each).some(isOwner)
      );
      if (!element) continue;
      const owner = above(element).find(isOwner)!;
      const passed = above(element).some(({ vnode }) =>
        vnode?.ctx === owner && String(vnode.props?.class).split(/\s+/).includes(className)
      );
      // Two of the app's files may well each have a class of one name.
      const writer = renderingOf(element)!.vnode.ctx;
      if (!passed && writer && writer !== owner && !isLibrary(writer)) continue;
      const [name, value] = [style[0], ""];
      const important = Boolean(style.getPropertyPriority(name));
      yield {
        ...scope.about(unscoped, owner),
        element: scope.view.text(elementLabel(element)),
        className,
        passed,
        rule: { name, written: name, value, important, within, source, layer: "", matches: [] },
      };
    }
  }
}

function matching(selector: string): Element[] {
  try {
    return [...document.querySelectorAll(selector)];
  } catch {
    return [];
  }
}

export async function* transitions(scope: Scope): AsyncGenerator<Fault<"transitions">> {
  const all = scope.instances.filter((each) => nameOf(each).includes("Transition"));
  if (document.hidden || !all.some((each) => scope.covers(each))) return;
  const stalled = () =>
    matching("*").filter((element) =>
      transitionOf(element) &&
      element.getAnimations().every(({ effect }) =>
        !(Number(effect?.getComputedTiming().endTime) < 10_000)
      )
    );
  const before = new Map(stalled().map((it) => [transitionOf(it), it.getAttribute("style")]));
  const blank = all.filter((each) => scope.covers(each) && awaitedView(each, scope));
  if (!before.size && !blank.length) return;
  await delay(STALLED_MS);
  for (const element of stalled()) {
    if (before.get(transitionOf(element)) !== element.getAttribute("style")) continue;
    const { vnode, instance } = renderings()(element) ?? {};
    yield {
      ...scope.about(elementLabel(element), vnode?.ctx ?? instance),
      // An element that is leaving has no vnode in the tree any more.
      place: scope.tagOf(element) ?? scope.tagOf(instance),
      why: element.getAnimations().length ? "endless" : "not done",
    };
  }
  const warning = problemsSince(0).findLast(({ key }) => key.includes("non-element root node"));
  for (const transition of matching("*").some(transitionOf) ? [] : blank) {
    const { type } = awaitedView(transition, scope) ?? {};
    if (!type) continue;
    const name = typeof type === "string" ? type : typeName(type as ComponentType);
    const about = { ...scope.about(name ?? "", transition), place: scope.tagOf(transition) };
    yield { ...about, why: "out-in", culprit: warning?.component };
  }
}

/** The child that an out-in Transition has been given, if it renders nothing in its place. */
function awaitedView(instance: Instance, scope: Scope): VNode | undefined {
  if (instance.props.mode !== "out-in" || nameOf(instance) !== "BaseTransition") return;
  const shown = !instance.isUnmounted && rootVNode(instance)?.vnode;
  if (!shown || kindOfVNode(shown) !== "comment") return;
  if (refusalOf(instance, scope.params.replay) || outlastingOf(instance)) return;
  const slot = () => renderAside(instance, [], () => instance.slots?.default?.());
  const how = { deadline: performance.now() + STALLED_MS, authors: [instance] };
  return (replay(instance, slot, how).result as VNode[] | undefined)
    ?.find((child) => /element|component/.test(kindOfVNode(child)));
}
