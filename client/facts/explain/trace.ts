/**
 * Follows a value from a vnode back to state, one function at a time: a render, then a computed or
 * the parent's render, and so on. A render is run on the side, and a computed is not.
 */
import type { Fact, Link } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { callThatMounted } from "../../record/mounts.ts";
import { NotRun } from "../../guard/guard.ts";
import { outlastingOf, OutOfTime } from "../../replay/replay.ts";
import { isLibrary } from "../../vue/component.ts";
import {
  childrenOfVNode,
  isHoisted,
  isLoop,
  isOutlet,
  kindOfVNode,
  lineageOf,
  routeOf,
  type Spot,
  spotOfInstance,
  writerOf,
} from "../../vue/lineage.ts";
import { isObject, toRaw } from "../../vue/reactivity.ts";
import { isVNode } from "../../vue/tree.ts";
import type { Instance } from "../../vue/types.ts";
import {
  fallsThrough,
  hasFixedText,
  isHandedOn,
  isRenderFunction,
  isSameKind,
  isWrittenByApp,
  keyGiven,
  MERGED,
  type Part,
  TAG,
  TEXT,
  valueBelow,
  valueGiven,
  WHOLE,
} from "./bindings.ts";
import { describe, uidOf } from "../../source/components.ts";
import { Computeds } from "./computeds.ts";
import { followClosure, followKitSlot } from "./detours.ts";
import { idOf } from "./graph.ts";
import { guess, guessClasses } from "./guesses.ts";
import { isCached, isHandedDown, slotRunOf } from "./handed_down.ts";
import { inputsAmong, isByApp, isForApp, isScalar } from "./inputs.ts";
import { signature } from "./matches.ts";
import { Outcomes } from "./outcomes.ts";
import type { Read } from "../../replay/reads.ts";
import { type Run, vnodeAt } from "./run.ts";
import { resultsOf, seenStale, type Session } from "./session.ts";
import { type Context, Sources } from "./sources.ts";
import { tagOf, writtenBy } from "./tags.ts";
import { readValuePath } from "./template_paths.ts";
import { isPlain } from "../../values/shape.ts";

const STRUCTURE = /^(v-(if|for|slot)|#tag)$/;
const MAX_LISTS = 5;

/** Stands for a value that a run no longer gives at all. */
const LOST = Symbol("lost");

/** Follows bindings and props. What they read is followed by `Sources`. */
export class Tracer {
  readonly sources: Sources;
  readonly outcomes: Outcomes;
  readonly computeds: Computeds = new Computeds(this);

  constructor(readonly session: Session) {
    this.sources = new Sources(this);
    this.outcomes = new Outcomes(session, this.sources);
  }

  /** What a render gave a vnode under a name, and where that came from. */
  binding(spot: Spot, name: string, part: Part = WHOLE, row?: number): Fact {
    const { graph } = this.session;
    const { vnode, instance } = spot;
    const path = [name.startsWith("v-") ? name : camelize(name), ...part.keys];
    const value = valueBelow(valueGiven(vnode, name), part.keys);
    const fact: Fact = {
      id: `${uidOf(instance)}/${routeOf(spot)}/${idOf(instance, ...path)}`,
      kind: "binding",
      owner: describe(writerOf(spot)),
      path: graph.path(path),
      value: STRUCTURE.test(name) ? undefined : graph.show(value, path),
      row,
    };
    return graph.add(fact, () => {
      this.session.enter(instance);
      if (isWrittenByApp(spot)) fact.tag = tagOf(spot, graph.view);
      // Most loops and branches have no part in an answer, so the server asks for those that do.
      if (STRUCTURE.test(name) && !this.session.request.paths?.[fact.id]) {
        return graph.unknown(fact, "not asked");
      }
      if (graph.isFull) return graph.unknown(fact, "too deep");
      if (!this.session.hasTime()) return graph.unknown(fact, "out of time");
      const inherits = fallsThrough(spot, name) || isHandedOn(spot, name);
      if (inherits) this.#supply(fact, instance, name, part);
      const isAll = isLibrary(instance) && value === instance.attrs[name];
      if (inherits && (!MERGED.test(name) || isAll)) return;
      this.#follow(fact, spot, name, part, value, inherits);
      if (fact.tag && !STRUCTURE.test(name)) this.surround(fact, spot);
    });
  }

  /** Links a binding to the loops and the branch that its vnode lies in. */
  surround(fact: Fact, spot: Spot): void {
    const { graph } = this.session;
    const guard = (to: Fact) => graph.link(fact, to, { kind: "guardedBy", basis: "compiled" });
    const written = writtenBy(writerOf(spot), spot);
    const lineage = lineageOf(spot);
    const rowIn = ({ vnode }: Spot) => lineage.find(({ parent }) => parent?.vnode === vnode)?.index;
    const lists = written.slice(1).filter((each) => isLoop(each));
    for (const list of lists.slice(0, MAX_LISTS)) {
      guard(this.binding(list, "v-for", WHOLE, rowIn(list)));
    }
    const branch = written.find(({ vnode, parent }) =>
      typeof vnode.key === "number" && !(parent && isLoop(parent))
    );
    if (branch && fact.path?.[0] !== "v-if") guard(this.binding(branch, "v-if"));
    // Without a run, the props of a scoped slot can only be read where its `<slot>` passes them.
    const outlet = this.session.mayRender(spot.instance)
      ? undefined
      : lineage.find((each) => isOutlet(each.vnode) && writerOf(each) !== writerOf(spot));
    if (!outlet || !isWrittenByApp(outlet) || fact.path?.[0] === "v-slot") return;
    const passed = this.binding(outlet, "v-slot");
    this.surround(passed, outlet);
    guard(passed);
  }

  /** A prop or an attribute that a component was given. */
  prop(instance: Instance, key: string, part: Part = WHOLE): Fact {
    const { graph } = this.session;
    const props = toRaw(instance.props);
    const isDeclared = props !== instance.attrs && camelize(key) in props;
    const name = isDeclared ? camelize(key) : key;
    const path = [name, ...part.keys];
    const value = valueBelow(
      isDeclared ? props[name] : valueGiven(instance.vnode, name),
      part.keys,
    );
    const fact: Fact = {
      id: idOf(props, ...path),
      kind: "prop",
      owner: describe(instance),
      path: graph.path(path),
      holder: isDeclared ? "prop" : "attribute",
      value: graph.show(value, path),
    };
    return graph.add(fact, () => {
      if (
        valueGiven(instance.vnode, name) !== undefined ||
        keyGiven(instance.vnode!, name) && value === undefined
      ) {
        return this.#supply(fact, instance, name, part);
      }
      const hasDefault = Object.hasOwn(instance.propsOptions?.[0]?.[name] ?? {}, "default");
      graph.unknown(fact, hasDefault ? "default" : value === false ? "absent Boolean" : "not set");
    });
  }

  /** Links a fact to the binding on a component's tag, or for a root, to the call that made it. */
  #supply(fact: Fact, instance: Instance, name: string, part: Part): void {
    const { graph } = this.session;
    const how: Omit<Link, "from" | "to"> = { kind: "suppliedBy", basis: "observed", carries: true };
    const spot = spotOfInstance(instance);
    if (spot) {
      const shortcut = !isWrittenByApp(spot) && part.leaf &&
        this.sources.givenByApp(part.leaf, spot.instance);
      return graph.link(fact, shortcut || this.binding(spot, name, part), how);
    }
    if (instance.parent) return graph.unknown(fact, "no replay");
    const call: Fact = {
      id: idOf(instance, "call"),
      kind: "event",
      text: "given by the call that mounted it",
    };
    graph.link(fact, graph.add(call, () => graph.locate(call, callThatMounted(instance))), how);
  }

  #follow(fact: Fact, spot: Spot, name: string, part: Part, value: unknown, merged: boolean): void {
    const { session, sources } = this;
    const { graph } = session;
    const isStatic = isHoisted(spot.vnode) || kindOfVNode(spot.vnode) === "static";
    if (isStatic && !STRUCTURE.test(name) || name === TAG && !fact.tag) return;
    // A library's template has this text as a literal, whatever the tag's attributes read.
    if (name === TEXT && !fact.tag && hasFixedText(spot.vnode)) return;
    // A slot that gives no vnode leaves no place to look for its reads.
    const own = name === "v-slot" ? undefined : session.render(spot);
    const isMadeAbove = own && fact.tag && isHandedDown(own, spot);
    const [run, place] = isMadeAbove && slotRunOf(session, spot) || [own, spot];
    const started = !run && !session.refusal && outlastingOf(spot.instance);
    if (started) graph.unknown(fact, "starts work", started.kind, started);
    if (!run || this.#troubleWith(fact, run) || isCached(run, place)) {
      return this.#followTemplate(fact, spot, name, part, value);
    }

    const route = routeOf(place);
    const pick = (tree: unknown) => {
      const vnode = vnodeAt(tree, route);
      // Where a library puts another icon in this one's place, that is a change of the value too.
      const isStandIn = !fact.tag && MERGED.test(name) && isVNode(vnode) && valueGiven(vnode, name);
      return isStandIn || isSameKind(vnode, spot)
        ? valueBelow(valueGiven(vnode, name), part.keys)
        : LOST;
    };
    let span = run.spanOf(place, /^v-(show|model)?$/.test(name) ? "directives" : undefined);
    const last = fact.tag ? span : run.spanOf(spot, "last");
    // Reads by the app, next to a vnode that a library made, are those of a slot.
    const isApps = Boolean(fact.tag) ||
      (last.made
        ? isForApp({ error: last.made })
        : writerOf(spot) === spot.instance && typeof spot.instance.type === "function" &&
          span.reads.some(isForApp));
    if (!fact.tag) span = { ...last, reads: [...new Set([...span.reads, ...last.reads])] };
    if (isApps) graph.locate(fact, span.made);
    const fresh = pick(run.seen.result);
    const context = this.#contextOf(spot, run, isApps ? span.reads : []);
    if (STRUCTURE.test(name)) {
      if (fresh === LOST) graph.unknown(fact, "stale", "another branch");
      // A condition is read before anything else of its tag, and may be an object as a whole.
      sources.linkAll(
        fact,
        inputsAmong(span.reads.filter(isByApp), () => true),
        context,
        span.reads,
      );
      if (name === "v-for") this.#linkItem(fact, spot, span.reads, context);
      this.#linkAbsent(fact, context);
      return;
    }
    // A library that is handed a vnode may clone it, and add classes of its own.
    const isAddedTo = MERGED.test(name) && isLibrary(spot.instance) &&
      (place !== spot || !spot.parent);
    if (
      fresh === LOST || (!merged && !isAddedTo && isScalar(fresh) && !isSame(fresh, value, name))
    ) {
      const again = pick(run.repeat());
      const isStable = signature(again) === signature(fresh);
      const shown = fresh === LOST ? "another branch" : graph.show(fresh, [name, ...part.keys]);
      if (isStable) seenStale.add(spot.instance);
      graph.unknown(fact, isStable ? "stale" : "unstable", shown);
      if (fresh === LOST) return;
    }
    const isTemplate = Boolean(fact.tag) && !isRenderFunction(writerOf(spot));
    this.#linkAbsent(fact, context);
    const whole = valueGiven(vnodeAt(run.seen.result, route), name);
    this.outcomes.explain(fact, {
      reads: span.reads,
      earlier: run.seen.reads.slice(0, span.end),
      value: fresh,
      whole,
      part,
      context,
      name,
      maker: isTemplate ? "template" : isApps ? "function" : "library",
    });
    if (name === "class" && !isApps && !merged) guessClasses(this, fact, value, spot);
    if (isTemplate && spot.instance === writerOf(spot) || graph.leadsOn(fact)) return;
    if (!isTemplate || !span.reads.some(isByApp)) {
      followClosure(this, fact, spot, value, isTemplate);
    }
    if (name === TEXT && !fact.tag && !graph.leadsOn(fact)) followKitSlot(this, fact, spot, value);
    if (!isTemplate && spot.vnode.patchFlag <= 0 || !isApps) {
      guess(this, fact, String(part.keys.at(-1) ?? name), value, spot.instance);
    }
  }

  /** Nothing reports the read of a frozen object, or of a key that a plain one lacks, so the server names the paths to try. */
  #linkAbsent(fact: Fact, context: Context): void {
    for (const { code, path: { uid, steps } } of this.session.request.paths?.[fact.id] ?? []) {
      const key = steps.at(-1);
      const holder = { uid, steps: steps.slice(0, -1) };
      const { result } = this.session.run(() => readValuePath(holder)).seen;
      if (
        steps.length < 2 || typeof key !== "string" || !isPlain(result) ||
        key in toRaw(result as object) && !Object.isFrozen(toRaw(result))
      ) continue;
      const target = toRaw(result as object);
      const read = { target, key, value: valueBelow(target, [key]), isPlain: true };
      this.sources.link(fact, read, context, { basis: "compiled", code });
    }
  }

  /** Reports a run that did not end well, or tried to change something. Returns whether it is of no use. */
  #troubleWith(fact: Fact, { seen: { threw, effects, released } }: Run): boolean {
    const { graph, names } = this.session;
    const effect = released ?? effects[0];
    if (effect) {
      const { kind, target, key, error } = effect;
      const name = target && names.of(target);
      const keys = name &&
        (key === undefined || typeof key === "symbol" ? name.keys : [...name.keys, key]);
      graph.unknown(
        fact,
        released ? "acted" : "side effect",
        keys ? `${kind} of ${graph.path(keys).join(".")}` : kind,
        error,
      );
    }
    if (!threw) return false;
    const { error } = threw;
    if (error instanceof OutOfTime) graph.unknown(fact, "out of time");
    else if (error instanceof NotRun) graph.unknown(fact, "not run");
    else {
      const thrown = error instanceof Error ? error : undefined;
      graph.unknown(fact, "threw", graph.show(error, []), thrown);
    }
    return true;
  }

  /** Without a run, the server tells from the template which paths an expression reads. */
  #followTemplate(fact: Fact, spot: Spot, name: string, part: Part, value: unknown): void {
    const { session, sources } = this;
    const paths = session.request.paths?.[fact.id];
    session.graph.unknown(fact, "no replay");
    if (!fact.tag) {
      return guess(this, fact, String(part.keys.at(-1) ?? name), value, spot.instance);
    }
    const plain = lineageOf(spot).flatMap(({ instance }) =>
      isLibrary(instance) ? [] : session.bindingsOf(instance)
    );
    for (const { code, path } of paths ?? []) {
      const { seen: { reads, result } } = session.run(() => readValuePath(path), plain);
      const context = { instance: spot.instance, reads: [reads] };
      const own = reads.map((read) => ({ ...read, error: undefined }));
      if (part.leaf && isObject(result) && sources.passOn(fact, part.leaf, context, code)) continue;
      for (const input of inputsAmong(own)) {
        sources.link(fact, input, context, { basis: "compiled", code });
      }
    }
  }

  /** The reads that can hold an object, likeliest first: the lists that the vnode is a row of. */
  #contextOf(spot: Spot, run: Run, own: Read[]): Context {
    const writer = writerOf(spot);
    const lists = isLibrary(writer)
      ? []
      : writtenBy(writer, spot).slice(1).filter(isLoop).slice(0, MAX_LISTS);
    const sources = lists.map((list) => {
      const rows = childrenOfVNode(list.vnode).length;
      const reads = this.session.render(list)?.spanOf(list).reads ?? [];
      return reads.filter(({ value }) => Array.isArray(value) && toRaw(value).length >= rows).slice(
        0,
        3,
      );
    });
    const others = [run, this.session.rendered(writer)].map((each) => each?.seen.reads ?? []);
    return {
      instance: spot.instance,
      reads: [...sources, own, ...new Set(others), resultsOf(writer)],
    };
  }

  /** The item of a row. Where that is a text or a number, no read in the row shows it. */
  #linkItem(fact: Fact, { vnode }: Spot, reads: Read[], context: Context): void {
    const rows = childrenOfVNode(vnode).length;
    for (const { value, error } of reads) {
      const list = toRaw(value);
      const keys = Array.isArray(list) ? [...list.keys()] : isPlain(list) ? Object.keys(list!) : [];
      const key = keys[fact.row!];
      if (keys.length !== rows || key === undefined) continue;
      const item = { target: list as object, key, value: valueBelow(list, [key]), error };
      this.sources.link(fact, item, context, { basis: "compiled", carries: true });
    }
  }
}

function isSame(fresh: unknown, live: unknown, name: string): boolean {
  // A component may clone the vnodes of its slot, and add classes of its own.
  return Object.is(fresh, live) || (name === TEXT && String(fresh) === live) ||
    (MERGED.test(name) && fresh === "" && live === undefined);
}
