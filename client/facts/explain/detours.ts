/** The ways on from a vnode whose own render read nothing that explains it. */
import type { Fact } from "../../../protocol/mod.ts";
import {
  isLoop,
  lineageOf,
  routeOf,
  type Spot,
  spotOfInstance,
  writerOf,
} from "../../vue/lineage.ts";
import { isSameKind, isWrittenByApp, keyGiven, PRESENCE, TEXT, WHOLE } from "./bindings.ts";
import { describe, uidOf } from "../../source/components.ts";
import { closureRunOf } from "./handed_down.ts";
import { isForApp } from "./inputs.ts";
import { vnodeAt } from "./run.ts";
import { writtenBy } from "./tags.ts";
import type { Tracer } from "./trace.ts";
import { nameOf } from "../../vue/component.ts";
import { guessChoice } from "./guesses.ts";
import { modelAbove } from "./lookalikes.ts";

const MAX_AROUND = 3;
const CHOSEN_BY = { kind: "guardedBy", basis: "observed" } as const;

/** A select shows the label of what its model holds, and most copy that label in a watcher. */
export function linkModel(tracer: Tracer, root: Fact, element: Element, text: Spot): void {
  const [tag, name] = !isWrittenByApp(text) && modelAbove(text.instance) || [];
  if (!tag || element.closest("[role=option], [role=listbox], label")) return;
  if (!/select(root)?$|combobox|autocomplete|cascader/i.test(nameOf(tag.vnode.component!))) return;
  tracer.session.graph.link(root, tracer.binding(tag, name!), CHOSEN_BY);
}

/** A class that leads to nothing of the app's may mark a chosen item, or its component be made by the app's `h()`. */
export function linkFixedClass(tracer: Tracer, root: Fact, element: Element, spot: Spot): void {
  const { graph } = tracer.session;
  if (!graph.leadsToApp(root) && keyGiven(spot.vnode, "class")) {
    guessChoice(tracer, tracer.binding(spot, "class"), element.getAttribute("class"), spot);
  }
  let maker: Spot | undefined = spot;
  for (
    let left = MAX_AROUND;
    maker && left && !isWrittenByApp(maker) && !graph.leadsToApp(root);
    left--
  ) {
    const fact = presence(tracer, maker);
    if (fact) graph.link(root, fact, CHOSEN_BY);
    maker = spotOfInstance(writerOf(maker));
  }
}

/** The call of the app's that has made a library's vnode, if there is one. */
function presence({ session }: Tracer, spot: Spot): Fact | undefined {
  const run = session.hasTime() ? session.render(spot) : undefined;
  const route = routeOf(spot);
  if (!run || run.seen.threw || !isSameKind(vnodeAt(run.seen.result, route), spot)) return;
  const { made } = run.spanOf(spot, "last");
  if (!isForApp({ error: made })) return undefined;
  const id = `${uidOf(spot.instance)}/${route}/presence`;
  const owner = describe(spot.vnode.component ?? spot.instance);
  const fact: Fact = { id, kind: "binding", owner, path: [PRESENCE] };
  return session.graph.add(fact, () => session.graph.locate(fact, made));
}

/** A slot may show what its writer read before it was called. */
export function followClosure(
  { session, sources }: Tracer,
  fact: Fact,
  spot: Spot,
  value: unknown,
  isTemplate: boolean,
): void {
  const writer = writerOf(spot);
  const home = writer !== spot.instance
    ? lineageOf(spot).find((each) => each.instance === writer && each.vnode.component)
    : undefined;
  const run = home && session.render(home);
  if (
    !home || !run ||
    isTemplate && (spot.vnode.patchFlag <= 0 || writtenBy(writer, spot).some(isLoop))
  ) return;
  const { made, end } = run.spanOf(home, "last");
  if (!isForApp({ error: made })) return;
  if (!isTemplate) session.graph.locate(fact, made);
  const { reads } = run.seen;
  const read = reads.slice(0, end).findLast((each) => isForApp(each) && isAlike(each.value, value));
  if (read) {
    sources.link(fact, read, { instance: writer, reads: [reads] }, {
      basis: "inferred",
      carries: true,
    });
  }
}

/** A library's slot may show what the library's render worked out before. */
export function followKitSlot(
  { session, outcomes }: Tracer,
  fact: Fact,
  spot: Spot,
  text: unknown,
): void {
  const writer = writerOf(spot);
  const run = writer === spot.instance ? undefined : closureRunOf(session, spot, text);
  if (!run) return;
  session.enter(writer);
  const { reads, result: value } = run.seen;
  outcomes.explain(fact, {
    reads,
    earlier: [],
    value,
    whole: value,
    part: WHOLE,
    context: { instance: writer, reads: [reads] },
    name: TEXT,
    maker: "library",
  });
}

function isAlike(source: unknown, value: unknown): boolean {
  return typeof source === "string" && source.length > 1 &&
    source.toLowerCase() === String(value).trim().toLowerCase();
}
