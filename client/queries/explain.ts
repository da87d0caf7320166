/** The captures behind `vue_explain`. */
import type { Address, Fact, Params, Rendered, Result } from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { keysOfText } from "../adapters/mod.ts";
import { elementLabel, isElement } from "../dom/elements.ts";
import { selectOne } from "../dom/select.ts";
import { shownOf } from "../facts/shown.ts";
import { allInstances, describe, findInstance, labelOf, uidOf } from "../source/components.ts";
import { explainDroppedRow } from "../facts/explain/dropped_row.ts";
import { namesOfPage } from "../facts/explain/names.ts";
import { Question } from "../facts/explain/question.ts";
import { nearestVNode, Subject } from "../facts/explain/subjects.ts";
import { isPlaceholder, stepOf } from "../facts/explain/tags.ts";
import { Trace } from "../facts/explain/trace.ts";
import { explainVapor } from "../facts/explain/vapor.ts";
import { Origins } from "../facts/origin/origins.ts";
import type { View } from "../facts/view.ts";
import { guarded } from "../guard/guard.ts";
import { isLibrary, nameOf } from "../vue/component.ts";
import {
  isAwaited,
  isOutlet,
  isTeleportWithoutTarget,
  kindOfVNode,
  lineageOf,
  placedAt,
  type PlacedVNode,
  rootVNode,
  routeOf,
  vnodesBelow,
  writerOf,
} from "../vue/lineage.ts";
import { elementsOf } from "../vue/tree.ts";
import type { Instance, VNode } from "../vue/types.ts";
import { vaporOwners } from "../vue/vapor.ts";
import { whyHidden } from "./inspect.ts";
import { problemsSince } from "../record/problems.ts";

export { loadedFiles } from "../source/source_maps.ts";

const VAPOR_COMPONENT =
  "A Vapor component has no vnode, so its tag cannot be explained. Pass the " +
  "selector of an element that shows the value.";
const MAX_RENDERED = 700,
  MAX_WALKED = 50_000,
  MAX_OUTLET_SEARCH = 200,
  MAX_KEYS = 20,
  MAX_VARIANTS = 30;

/** Why an element, a component or one binding of a vnode has its value. */
export async function explain(params: Params<"explain">, view: View): Promise<Result<"explain">> {
  const { selector, at, what, texts } = params;
  const uid = at?.uid ?? params.uid;
  const instance = uid ? findInstance(uid) : undefined;
  const isOfElement = instance && !at && /^(text|visibility|class)$/.test(what ?? "") &&
    !(camelize(what!) in instance.props);
  const element = instance
    ? isOfElement && elementsOf(instance)[0]
    : !texts && selectOne(selector!, what);
  const vapor = element ? vaporOwners()(element) : undefined;
  if (instance?.vapor && !element) throw new Error(VAPOR_COMPONENT);
  const host = vapor ?? instance ?? (element ? nearestVNode(element)?.instance : undefined) ??
    allInstances().find(({ effect }) => effect);
  if (!host || !(host.effect || vapor)) throw new Error(whyHidden(host || allInstances()[0]));

  const root: Fact = {
    id: "root",
    kind: "dom",
    text: instance ? labelOf(instance) : element ? view.text(elementLabel(element)) : undefined,
    value: what && element ? shownOf(element, what, view) : undefined,
  };
  const names = texts && await namesOfPage();
  const question = guarded(() => {
    const tracer = new Trace(new Question(host, params, view, names));
    const { graph } = tracer.question;
    tracer.question.origins = new Origins(graph);
    const subject = new Subject(tracer, graph.add(root));
    if (at) {
      const placed = placedAt(host, at.route);
      if (!placed) throw new Error("The page has rendered again meanwhile. Ask once more.");
      const binding = tracer.binding(placed, what!);
      tracer.surround(binding, placed);
      graph.link(root, binding, { kind: "suppliedBy", basis: "observed" });
    } else if (texts) explainDroppedRow(tracer, root, texts);
    else if (element && vapor) explainVapor(tracer, root, vapor, element, what);
    else if (element) subject.element(element, what);
    else subject.component(host, what);
    tracer.question.close();
    return tracer.question;
  });
  return await question.graph.finish([root], question.refusal);
}

/** What an element shows now. */
export function shown({ selector, what }: Params<"shown">, view: View): Result<"shown"> {
  const element = selectOne(selector, what);
  return { label: view.text(elementLabel(element)), value: what && shownOf(element, what, view) };
}

/** The vnodes that one component has written. Of rows that look alike, only the first is listed. */
export function rendered({ uid, selector }: Params<"rendered">, view: View): Result<"rendered"> {
  const within = selector ? nearestVNode(selectOne(selector)) : undefined;
  const lineage = lineageOf(within);
  const writers = lineage.map(writerOf);
  const author = uid ? findInstance(uid) : writers.find((each) => !isLibrary(each)) ?? writers[0];
  if (!author) throw new Error("No Vue component made that element.");
  if (author.vapor || (selector && vaporOwners()(selectOne(selector)))) {
    throw new Error(
      "That is a Vapor component, which keeps no record of a branch that it did not take. Read " +
        "its v-if in the source, and its state with vue_inspect_component.",
    );
  }

  const vnodes: Rendered[] = [];
  const known = new Map<string, number>();
  const wrapped = new Map<string, string[]>();
  let [walked, index]: [number, number | undefined] = [0, undefined];
  const visit = (placed: PlacedVNode, parent?: number) => {
    const { vnode } = placed;
    if (++walked > MAX_WALKED || vnodes.length >= MAX_RENDERED) return;
    const isOwn = writerOf(placed) === author && kindOfVNode(vnode) !== "text" &&
      (kindOfVNode(vnode) !== "comment" || isPlaceholder(vnode));
    if (isOwn) {
      const step = stepOf(placed, view);
      const { kind, names, position, slot, key, given = {} } = step;
      const isRow = vnodes[parent!]?.kind === "list";
      let looks = [parent, kind, names, position, slot, !isRow && key, Object.keys(given)].join();
      // A library may put the children of a slot anywhere, so each that differs is listed.
      if (slot === "") {
        const variants = wrapped.get(looks) ?? wrapped.set(looks, []).get(looks)!;
        const variant = JSON.stringify([given, step.text, placed.index]);
        if (!variants.includes(variant) && variants.length < MAX_VARIANTS) variants.push(variant);
        looks += Math.max(0, variants.indexOf(variant));
      }
      if (!known.has(looks)) {
        known.set(looks, vnodes.length);
        const component = vnode.component ? describe(vnode.component) : undefined;
        vnodes.push({
          ...step,
          parent,
          address: addressOf(placed),
          component,
          absent: isAwaited(placed) ? "pending" : absenceOf(placed),
          error: absenceOf(placed) && errorOf(vnode.component, view),
          ...lostTarget(vnode, view),
          empty: !vnodesBelow(placed).length,
          outlets: vnode.component && vnode.children ? outletsOf(placed) : undefined,
        });
      }
      parent = known.get(looks);
    }
    if (vnode === within?.vnode) index = parent;
    // Only a component that was given slots can hold more of the author's.
    if (isOwn && vnode.component && !vnode.children) return;
    const next = lineage[lineage.findIndex((each) => each.vnode === vnode) - 1];
    for (const below of next ? [next] : vnodesBelow(placed, true)) visit(below, parent);
  };
  const top = rootVNode(author);
  if (top) visit(top);

  let cached: Instance | null = author;
  while (cached && !cached.isDeactivated) cached = cached.parent;
  const cut = walked > MAX_WALKED || vnodes.length >= MAX_RENDERED;
  return {
    component: describe(author),
    vnodes,
    within: index,
    cut,
    inactive: cached ? labelOf(cached) : undefined,
  };
}

/** The slots for which a component has rendered a `<slot>`, even one that came out empty. */
function outletsOf(host: PlacedVNode): Rendered["outlets"] {
  const placements = vnodesBelow(host);
  for (const placed of placements) {
    if (placements.length < MAX_OUTLET_SEARCH) placements.push(...vnodesBelow(placed).slice(0, 50));
  }
  const own = placements.filter((placed) =>
    isOutlet(placed.vnode) && writerOf(placed) === host.vnode.component
  );
  return own.slice(0, MAX_KEYS).map((placed) => ({
    name: camelize(String(placed.vnode.key).replace(/^_|_fb$/g, "").slice(0, 60)),
    address: addressOf(placed),
  }));
}

function addressOf(placed: PlacedVNode): Address {
  return { uid: uidOf(placed.instance), route: routeOf(placed) };
}

function errorOf(instance: Instance | null, view: View): string | undefined {
  const error = instance &&
    problemsSince(0).findLast(({ kind, owner, component }) =>
      kind === "error" &&
      (owner ? owner.instance.deref() === instance : component === nameOf(instance))
    );
  return error ? error.text(view) : undefined;
}

/** A Teleport looks for its target once, when it mounts. Without one it renders nothing. */
function lostTarget(vnode: VNode, view: View): Partial<Rendered> | undefined {
  const to = vnode.props?.to;
  if (!isTeleportWithoutTarget(vnode) || typeof to !== "string") return undefined;
  const warning = problemsSince(0).map((problem) => problem.text(view))
    .findLast((text) => text.includes("Teleport target") && text.includes(to));
  const target = { selector: view.text(to, 100), exists: Boolean(document.querySelector(to)) };
  return { absent: "no target", target, error: warning };
}

function absenceOf({ vnode: { component, el } }: PlacedVNode): Rendered["absent"] {
  if (!component) return isElement(el) && !el.isConnected ? "detached" : undefined;
  const { asyncDep, asyncResolved, type, render, vapor } = component;
  if ((asyncDep && !asyncResolved) || (type.__asyncLoader && !type.__asyncResolved)) {
    return "pending";
  }
  const elements = vapor ? [] : elementsOf(component);
  if (elements.length) {
    return elements.some(({ isConnected }) => isConnected) ? undefined : "detached";
  }
  return render || vapor || typeof type === "function" ? "blank" : "pending";
}

export function messageKeys({ text }: Params<"messageKeys">, view: View): Result<"messageKeys"> {
  return keysOfText(text).slice(0, MAX_KEYS).map((key) => view.text(key, 200));
}

/** The first instance of each of the app's own components. */
export function authors(): Result<"authors"> {
  const own = allInstances().filter((instance) => !isLibrary(instance));
  return [...Map.groupBy(own, ({ type }) => type).values()].slice(0, 300)
    .map((like) => ({ component: describe(like[0]), instances: like.length }));
}
