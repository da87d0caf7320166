/** What a person cannot see or reach, though the app means them to. */
import type { Sightings } from "../../../protocol/mod.ts";
import { delay } from "../../dom/tasks.ts";
import { readRules } from "../../dom/css_rules.ts";
import { elementLabel, isElement } from "../../dom/elements.ts";
import { handleOf } from "../../dom/handles.ts";
import { describeObstacle, hiddenBy, type Obstacle, obstacleTo } from "../../dom/reach.ts";
import { CONTROLS } from "../../dom/text.ts";
import { problemsSince } from "../../record/problems.ts";
import { navigations } from "../../record/routes.ts";
import { renderAside } from "../../replay/render.ts";
import { outlastingOf, refusalOf, replay } from "../../replay/replay.ts";
import { codeOf, scopeIdOf, wordFor } from "../../vue/compiled.ts";
import { isLibrary, nameOf, typeName } from "../../vue/component.ts";
import { kindOfVNode, rootSpot } from "../../vue/lineage.ts";
import { renderings } from "../../vue/owners.ts";
import { transitionOf } from "../../vue/pending.ts";
import { descendants, eachVNode } from "../../vue/tree.ts";
import type { ComponentType, Instance, VNode } from "../../vue/types.ts";
import { lineOf, type Scope } from "./scope.ts";

/** Each costs a hit test, and a cause that matters shows among the first. */
const MAX_CONTROLS = 300;
/** What is meant to keep the pointer from the rest of the page while it is open. */
const MODAL =
  "dialog[open], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";
const ERROR_OVERLAY = "vite-error-overlay, rsbuild-error-overlay, [id$=dev-server-client-overlay]";
/** The words by which markup says that an element is out of use on purpose. */
const ON_PURPOSE =
  /disabled|loading|busy|pending|active|selected|current|read-?only|pointer-events|pe-none|preview|collaps|clos/i;
/** How long a transition that animates nothing gets to end. */
const STALLED_MS = 1000;

export function* obstacles(scope: Scope): Generator<Sightings["obstacles"]> {
  if (scope.params.explained) return;
  const renderingOf = renderings();
  const isModal = [...document.querySelectorAll(MODAL)].some((each) =>
    !hiddenBy(each) && !obstacleTo(each)
  );
  const causes = new Map<Element, Sightings["obstacles"]>();
  for (const element of scope.element ? [scope.element] : operable(scope)) {
    const obstacle = obstacleTo(element);
    if (!obstacle || obstacle.kind === "hidden" || obstacle.kind === "inert") continue;
    if (!scope.element && !isUnmeant(element, obstacle, isModal)) continue;
    const { kind, by, property } = obstacle;
    const { vnode, instance } = renderingOf(element) ?? {};
    // A step can put a cover over what it never touched.
    if (!scope.covers(instance, Infinity)) continue;
    const first = causes.get(by);
    if (first) first.count = (first.count ?? 1) + 1;
    else {
      causes.set(by, {
        ...scope.sighting(`${elementLabel(element)} ${handleOf(element)}`, vnode?.ctx ?? instance),
        place: scope.placeOf(element),
        kind: by.matches(ERROR_OVERLAY) ? "error overlay" : obstacle.trapped ? "trapped" : kind,
        obstacle: scope.view.text(describeObstacle(obstacle, element), 300),
        style: property ? { selector: handleOf(by), property } : undefined,
      });
    }
  }
  yield* causes.values();
}

/** The enabled controls, and what the app has given a click listener. */
function operable(scope: Scope): Element[] {
  const found = [...document.querySelectorAll(CONTROLS)].slice(0, MAX_CONTROLS);
  for (const instance of scope.own) {
    if (found.length >= 2 * MAX_CONTROLS) break;
    eachVNode(rootSpot(instance)?.vnode, ({ type, el, props }) => {
      if (typeof type === "string" && props?.onClick && isElement(el)) found.push(el);
    });
  }
  const unused =
    ":disabled, [aria-disabled=true], [aria-hidden=true], [aria-busy=true], [tabindex='-1']:is(input, a, button)";
  return [...new Set(found.slice(0, 2 * MAX_CONTROLS))].filter((element) =>
    !element.closest(unused)
  );
}

/** Pages cover, clip and park things all the time. These are the ways that no design asks for. */
export function isUnmeant(
  element: Element,
  { kind, by, property, trapped }: Obstacle,
  isModal: boolean,
): boolean {
  if (trapped) return element.closest(MODAL) !== null;
  if (kind === "pointer-events") {
    if (by === document.body || by === document.documentElement) return !isModal;
    const marked = [by, by.parentElement!].some((each) =>
      each.getAttributeNames().concat(each.getAttribute("class") ?? "").some((word) =>
        ON_PURPOSE.test(word)
      )
    );
    const { opacity } = getComputedStyle(by);
    return !isModal && !marked && opacity === "1" && !(by as HTMLElement).style.pointerEvents &&
      element.matches("button, a, [role=button]") &&
      element.getBoundingClientRect().width > 4;
  }
  if (kind === "covered") return by.matches(ERROR_OVERLAY) || (!isModal && isUnseen(by));
  // A popup that shows in part has been opened, and is meant to show whole.
  let popup: Element | null = element;
  while (popup && popup !== by && !/absolute|fixed/.test(getComputedStyle(popup).position)) {
    popup = popup.parentElement;
  }
  if (kind === "off screen") {
    const dialog = element.closest("dialog, [role=dialog]");
    return property !== "transform" && by === element && dialog !== null && !obstacleTo(dialog);
  }
  if (!popup || popup === by || popup === element || property !== "overflow-y") return false;
  const { transform, top } = getComputedStyle(popup);
  const [inner, outer] = [popup, by].map((each) => each.getBoundingClientRect());
  return transform === "none" && parseFloat(top) > 0 && inner.top > outer.top &&
    inner.top <= outer.bottom + 8 &&
    outer.height > 8 && by.scrollTop === 0;
}

/** Whether a cover draws nothing and does nothing, so that nobody can tell that it is there. */
function isUnseen(cover: Element): boolean {
  const props = renderings()(cover)?.vnode.props ?? {};
  const listens = Object.keys(props).some((name) =>
    /^on(Click|Mouse|Pointer|Touch|Drag|Drop)/.test(name)
  );
  if (cover.closest(`${CONTROLS}, label`) || cover.querySelector(CONTROLS)) return false;
  if (getComputedStyle(cover).opacity === "0") return true;
  const draws = (each: Element) => {
    const { backgroundColor, backgroundImage, backdropFilter } = getComputedStyle(each);
    return !/^rgba\(.*, 0\)$/.test(backgroundColor) || backgroundImage !== "none" ||
      backdropFilter !== "none" ||
      each.matches("img, svg, canvas, video, iframe") ||
      getComputedStyle(each, "::before").content !== "none";
  };
  return !listens && !cover.textContent.trim() &&
    ![cover, ...cover.querySelectorAll("*")].some(draws);
}

export async function* scopedMisses(scope: Scope): AsyncGenerator<Sightings["scopedMisses"]> {
  const styled = Map.groupBy(
    scope.own.filter((each) => scopeIdOf(each) && scope.covers(each)),
    scopeIdOf,
  );
  if (!styled.size) return;
  const renderingOf = renderings();
  for (const { selectors, active } of (await readRules([document])).blocks) {
    for (const selector of active ? selectors : []) {
      const [, name, id] = /\.([\w-]+)\[(data-v-\w+)\]$/.exec(selector) ?? [];
      const owners = styled.get(id);
      if (!owners || matching(selector).length) continue;
      const plain = selector.replaceAll(`[${id}]`, "");
      const element = matching(plain).slice(0, 50).find((each) =>
        (scope.element ?? each) === each &&
        lineOf(renderingOf(each)?.instance).some((above) => above.type === owners[0].type)
      );
      if (!element) continue;
      const line = lineOf(renderingOf(element)!.instance);
      const owner = line.find(({ type }) => type === owners[0].type)!;
      const named = new RegExp(`(?<!-)${wordFor(name)}(?!-)`);
      const passed = line.some(({ vnode }) =>
        vnode?.ctx === owner && named.test(String(vnode.props?.class ?? ""))
      );
      // A class that the file uses itself is what the rule is for, even while that part is not rendered.
      const { render, script } = codeOf(owner);
      const writer = renderingOf(element)!.vnode.ctx;
      if (
        !passed &&
        (named.test(render + script) || (writer && writer !== owner && !isLibrary(writer)))
      ) continue;
      yield {
        ...scope.sighting(plain, owner),
        element: scope.view.text(elementLabel(element)),
        passed,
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

export async function* transitions(scope: Scope): AsyncGenerator<Sightings["transitions"]> {
  if (document.hidden || !scope.instances.some((each) => nameOf(each).includes("Transition"))) {
    return;
  }
  const stalled = () =>
    pendingTransitions().filter(([element]) =>
      !element.getAnimations().some(({ effect }) =>
        Number(effect?.getComputedTiming().endTime) < 10_000
      )
    );
  const before = new Map(stalled().map(([element, done]) => [done, element.getAttribute("style")]));
  const blank = scope.instances.filter((each) => awaitsView(each, scope));
  if (!before.size && !blank.length) return;
  await delay(STALLED_MS);
  const renderingOf = renderings();
  for (const [element, done] of stalled()) {
    const { vnode, instance } = renderingOf(element) ?? {};
    if (before.get(done) !== element.getAttribute("style") || !scope.covers(instance, Infinity)) {
      continue;
    }
    const endless = element.getAnimations().length > 0;
    const reason = endless
      ? "its animation does not end"
      : "nothing animates, and its done() has not been called";
    yield { ...scope.sighting(elementLabel(element), vnode?.ctx ?? instance), reason };
  }
  const warning = problemsSince(0).findLast(({ key }) => key.includes("non-element root node"));
  for (const transition of pendingTransitions().length ? [] : blank) {
    const view = !transition.isUnmounted && awaitsView(transition, scope);
    if (!view || !scope.covers(transition, [...navigations.entries].at(-1)?.seq)) continue;
    const name = typeof view.type === "string" ? view.type : typeName(view.type as ComponentType);
    yield {
      ...scope.sighting(name ?? "its next child", transition),
      waiting: scope.describe(transition),
      reason: warning?.component &&
        `${warning.component} has no single root element, so its leave never ended`,
    };
  }
}

function pendingTransitions(): [Element, done: object][] {
  return [...document.querySelectorAll("*")].flatMap((element) => {
    const done = transitionOf(element);
    return done ? [[element, done]] : [];
  });
}

/** The child that an out-in Transition has been given, if it renders nothing in its place. */
function awaitsView(instance: Instance, scope: Scope): VNode | undefined {
  if (instance.props.mode !== "out-in" || nameOf(instance) !== "BaseTransition") return undefined;
  const shown = rootSpot(instance)?.vnode;
  if (!shown || kindOfVNode(shown) !== "comment" || descendants([instance]).length > 1) {
    return undefined;
  }
  if (refusalOf(instance, scope.params.replay) || outlastingOf(instance)) return undefined;
  const slot = () => renderAside(instance, [], () => instance.slots?.default?.());
  const how = { deadline: performance.now() + STALLED_MS, authors: [instance] };
  return (replay(instance, slot, how).result as VNode[] | undefined)
    ?.find((child) => /element|component/.test(kindOfVNode(child)));
}
