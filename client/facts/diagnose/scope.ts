/** Which part of the page, and of its past, one diagnosis is about. */
import type { Happening, NoReplay, Params, Place, Sighting } from "../../../protocol/mod.ts";
import { isElement } from "../../dom/elements.ts";
import { tagOf } from "../explain/tags.ts";
import { spotOfElement } from "../../vue/lineage.ts";
import { selectOne } from "../../dom/select.ts";
import { allInstances, describe, findInstance, ownerOf } from "../../source/components.ts";
import { type Entry, hotUpdates, readCursor } from "../../record/log.ts";
import { type Render, rendersSince } from "../../record/renders.ts";
import { tidy } from "../../source/stacks.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { causesOf, entriesSince } from "../timeline/causes.ts";
import { placeOf } from "../timeline/places.ts";
import { findSitesOf } from "../timeline/sites.ts";
import { wordsOf } from "../timeline/words.ts";
import { identities } from "../../record/identity.ts";
import type { View } from "../view.ts";
import { isLibrary, nameOf } from "../../vue/component.ts";
import { renderings } from "../../vue/owners.ts";
import { noteOf } from "../../patches/renders.ts";
import { descendants, eachVNode } from "../../vue/tree.ts";
import type { Instance } from "../../vue/types.ts";

/** The component of each element that a step acted on lately, and the position of that step. */
const actedOn: [WeakRef<Instance>, seq: number][] = [];

/** Remembers where a step acted, for the diagnosis that follows the run. */
export function noteActedOn(element: Element, seq: number): void {
  const instance = renderings()(element)?.instance;
  if (instance && actedOn.push([new WeakRef(instance), seq]) > 50) actedOn.shift();
}

export class Scope {
  readonly notes: string[] = [];
  /** Why a stale screen could not be looked for. */
  refusal?: NoReplay;
  /** The instances to look at: those of the page, or those on the way to what was asked about. */
  readonly instances: Instance[];
  /** Those of them that the app has written. */
  readonly own: Instance[];
  /** The element that was asked about. */
  readonly element?: Element;
  /** Events up to here are left out. */
  readonly since: number;
  /** The whole of the logs. */
  readonly entries: Entry[];
  /** The components on the way to what was asked about or acted on. Absent for the whole page. */
  #path?: Set<Instance>;
  #renders: Map<unknown, Render[]>;
  #writes: Map<unknown, WriteEntry[]>;

  constructor(readonly params: Params<"sightings">, readonly view: View) {
    const { selector, uid, since, acted } = params;
    tidy();
    this.entries = entriesSince(0);
    this.#renders = Map.groupBy(rendersSince(0).renders, ({ subject }) => subject);
    this.#writes = Map.groupBy(writes.entries, ({ site }) => site.identity);

    const edited = [...hotUpdates.entries].at(-1)?.seq ?? 0;
    this.since = since ? readCursor(since, this.notes) : edited;
    if (edited && !since) this.notes.push("What happened before the last hot update is left out.");

    this.element = selector ? selectOne(selector) : undefined;
    const way = uid ? wayThrough(findInstance(uid)) : this.element && wayTo(this.element);
    this.#path = way && new Set(way);
    this.instances = active(this.#path ? [...this.#path] : allInstances());
    this.own = this.instances.filter((instance) => !isLibrary(instance));
    if (acted) {
      const targets = actedOn.flatMap(([ref, seq]) => seq >= this.since && ref.deref() || []);
      const changed = this.own.filter((each) => this.rendersOf(each).at(-1)?.seq! > this.since);
      this.#path = new Set([...targets.flatMap(lineOf), ...changed]);
    }
  }

  /** All of the app's components in the page, also where the diagnosis is about a few. */
  everyOwn(): Instance[] {
    return active(allInstances()).filter((instance) => !isLibrary(instance));
  }

  /** Whether the whole page is meant. */
  get whole(): boolean {
    return !this.#path;
  }

  /** Whether something that is so now is meant. `seq` is when it came to be so, if that is known. */
  covers(instance: Instance | undefined, seq = 0): boolean {
    if (!this.#path || (this.params.acted && seq > this.since)) return true;
    return instance !== undefined && this.#path.has(instance);
  }

  /** Whether an event is meant: by its time, and by whose it is or whom it made render. */
  includes(entry: Entry): boolean {
    if (entry.seq <= this.since) return false;
    if (!this.#path || this.params.acted) return true;
    const names = new Set([...this.#path].map(({ type }) => type));
    const owners = [entry, ...causesOf(entry)].map(({ owner }) => owner?.instance.deref()?.type);
    const rendered = (entry as WriteEntry).rendered?.map(({ name }) => name) ?? [];
    const named = [...rendered, (entry as { component?: string }).component];
    return owners.some((type) => type && names.has(type)) ||
      [...this.#path].some((instance) => named.includes(nameOf(instance)));
  }

  /** An instance's re-renders, oldest first. */
  rendersOf(instance: Instance): Render[] {
    return this.#renders.get(noteOf(instance)) ?? [];
  }

  /** The writes to a ref, or to the members of a raw object, oldest first. */
  writesTo(raw: object): WriteEntry[] {
    return this.#writes.get(identities.get(raw)) ?? [];
  }

  /** The write that has put another object, with other contents, in a raw object's place. */
  replacementOf(raw: object): WriteEntry | undefined {
    const identity = identities.get(raw);
    const site = identity?.formerly;
    const write = site &&
      this.#writes.get(site.identity)?.findLast((each) => each.site.key === site.key);
    const isSame = write?.difference?.whole && !write.difference.fields.length;
    return write?.placed === identity || isSame ? undefined : write;
  }

  /** What every sighting starts with. */
  sighting(subject: string, instance?: Instance): Sighting {
    return { subject: this.view.text(subject, 240), component: this.describe(instance) };
  }

  /** The app's own component that an instance is, or belongs to. */
  describe(instance: Instance | null | undefined): Sighting["component"] {
    const own = instance && isLibrary(instance) ? ownerOf(instance) : instance;
    return own ? describe(own) : undefined;
  }

  /** The tag that wrote an element, for the server to find its line. */
  placeOf(element: Node | null | undefined): Place | undefined {
    const spot = isElement(element) ? spotOfElement(element) : undefined;
    const { author, steps } = spot ? tagOf(spot, this.view) : {};
    return author?.file ? { file: author.file, tag: steps } : undefined;
  }

  /** An entry in words, with its line. */
  async tell(entry: Entry): Promise<Happening> {
    await findSitesOf([entry]);
    return { text: `${entry.kind} ${wordsOf(entry, this.view)}`, place: await placeOf(entry) };
  }
}

/** An instance and those above it. */
export function lineOf(instance: Instance | null | undefined): Instance[] {
  const line: Instance[] = [];
  for (let at = instance; at; at = at.parent) line.push(at);
  return line;
}

/** The components above an instance, itself, and those below it. */
function wayThrough(instance: Instance): Instance[] {
  return [...lineOf(instance.parent).reverse(), ...descendants([instance])];
}

/** The components above an element, and those within it. */
function wayTo(element: Element): Instance[] {
  const { vnode, instance } = renderings()(element) ?? {};
  const within: Instance[] = [];
  if (vnode?.el === element) {
    eachVNode(vnode, ({ component }) => component && within.push(component));
  }
  return [...lineOf(instance).reverse(), ...descendants(within)];
}

/** Leaves out what KeepAlive has put away, and what cannot be read. */
function active(instances: Instance[]): Instance[] {
  const away = new Set(descendants(instances.filter(({ isDeactivated }) => isDeactivated)));
  return instances.filter((instance) => !away.has(instance) && !instance.vapor);
}
