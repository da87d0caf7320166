/**
 * The end of a trail: who wrote a piece of state, on what cause, and where the value came from.
 * What is so is found during the capture, and put into words when lines are looked up.
 */
import type { Fact, Link, Place } from "../../../protocol/mod.ts";
import { formatPath } from "../../../protocol/paths.ts";
import { allRoots, type Root } from "../../adapters/mod.ts";
import type { Graph } from "../explain/graph.ts";
import { identities } from "../../record/identity.ts";
import type { Entry } from "../../record/log.ts";
import type { Payload } from "../../record/payloads.ts";
import { tidy } from "../../source/stacks.ts";
import { storageCalls, type StorageEntry } from "../../record/storage.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { causeOf, causesOf, isReply, isRequest } from "../timeline/causes.ts";
import { placeOf, placesIn, stackOf } from "../timeline/places.ts";
import { changeAfter } from "../timeline/resources.ts";
import { findSitesOf, nameOfSite } from "../timeline/sites.ts";
import {
  causeWords,
  heldName,
  raceWords,
  requestName,
  seconds,
  storageName,
} from "../timeline/words.ts";
import { changeOf, writerOf } from "../timeline/write_words.ts";
import { ABSENT } from "../../values/absent.ts";
import { eachMember } from "../../values/shape.ts";
import { isObject, toRaw } from "../../vue/reactivity.ts";
import type { Bag, Instance } from "../../vue/types.ts";
import { paramOf } from "./address.ts";
import { type LastWrite, lastWriteOn, type Step, stepsThrough } from "./last_write.ts";
import { carrierOf, otherHolders } from "./sharing.ts";
import { type Source, sourceOf } from "./source.ts";

const MAX_CAUSES = 3, MAX_CALLERS = 5, MAX_FIELDS = 40;

/** A piece of state. */
export interface State {
  /** The way to its value, from as far up as is known. */
  way: Step[];
  owner?: Instance | string;
}

/** Adds the origins of state to one question's graph. */
export class Origins {
  /** The entries whose sites have to be named, and the one search for all of them. */
  #entries: Entry[] = [];
  #naming?: Promise<void>;
  #roots?: Root[];
  #issued = 0;

  constructor(private readonly graph: Graph) {
    tidy();
  }

  /** Links a fact about state to its last write and to its source. */
  add(fact: Fact, state: State): void {
    const { way } = state;
    way.unshift(...this.#stepInStore(state));
    const { value } = way.at(-1)!;
    const name = String(fact.path?.findLast((key) => typeof key === "string") ?? "");
    const written = lastWriteOn(way);
    const { entry, lost } = written;
    const source = sourceOf(way, written, name);
    const param = source || lost ? undefined : paramOf(value, name, entry);
    const remarks = this.#remarks(state, written);
    const carrier = entry && !source && carrierOf(entry, way[written.step].value);
    const replaced = replacementOf(way);
    this.#entries.push(...[entry, replaced].filter((each) => each !== undefined));

    this.graph.lookUp(async () => {
      await (this.#naming ??= findSitesOf(this.#entries));
      if (lost) {
        this.#event(
          fact,
          "writtenBy",
          "written too often, or too long ago, for the log to say where",
        );
      }
      if (entry) await this.#write(fact, written, written.step === way.length - 1, source);
      const read = source && (entry ? source.payload : await readOf(source.payload, state.owner));
      if (source) await this.#source(fact, source, way.at(-1)!, read);
      if (param) {
        const text = `from the URL's param ${this.graph.view.text(param, 60)}`;
        this.#event(fact, "cameFrom", text, undefined, "inferred");
      }
      if (replaced) {
        const text = `${this.graph.view.text(nameOfSite(replaced.site), 100)} held this array ` +
          `until ${seconds(replaced)}, and now holds another`;
        this.#event(fact, "writtenBy", text, await placeOf(replaced));
      }
      for (const remark of remarks) this.#event(fact, "writtenBy", remark);
      if (!carrier) return;
      const text = `then sent in ${requestName(carrier, this.graph.view)}`;
      this.#event(fact, "cameFrom", text, await placeOf(carrier), "inferred");
    });
  }

  /** Links a fact about a library's copy of some data, such as a query's, to its source alone. */
  addSource(fact: Fact, step: Step): void {
    const source = sourceOf([step], { step: -1 }, "");
    if (source) this.graph.lookUp(() => this.#source(fact, source, step, source.payload));
  }

  /** A store's members have names of their own, so a way lacks the step from the store to one. */
  #stepInStore({ way: [{ holder: member }], owner }: State): Step[] {
    if (typeof owner !== "string") return [];
    const wholes = (this.#roots ??= allRoots()).filter(({ name, keys }) =>
      name === owner && !keys.length
    );
    return wholes.map(({ source }) => stepsThrough([source, member], undefined, undefined)[0])
      .filter(({ key }) => key !== undefined).slice(0, 1);
  }

  /** That a component's state is not its own, which is why another's code could write it. */
  #remarks({ way, owner }: State, { entry }: LastWrite): string[] {
    if (!entry || typeof owner !== "object") return [];
    const others = otherHolders(owner, way);
    if (others.length) {
      return [
        `shared: the same object is ${this.graph.view.text(others.slice(0, 3).join(", "), 160)}`,
      ];
    }
    return entry.newestUid >= 0 && owner.uid > entry.newestUid
      ? ["shared: the write was made before this component was, so the object lives outside it"]
      : [];
  }

  async #write(fact: Fact, written: LastWrite, isOwn: boolean, source?: Source): Promise<void> {
    const { view } = this.graph;
    const entry = written.entry!;
    const holder = nameOfSite(entry.site).replace(/^[^.]+#\w+\./, "");
    const what = isOwn ? "written" : `set with ${view.text(holder, 80)}`;
    const when = entry.count > 1
      ? `${entry.count} times since ${seconds(entry)} (the line is inferred from the first)`
      : `at ${seconds(entry)}`;
    const text = `${what} ${when}${writerOf(entry, view)}` +
      (isOwn ? `: ${changeOf(entry, view)}` : "") + raceWords(entry, view) +
      (written.outdated ? "; it has been changed since, in a way that Vue does not hear" : "");
    const event = await this.#call(fact, "writtenBy", text, entry);
    // The source has a line of its own, and the causes of its request stand under that.
    if (causeOf(entry) !== source?.payload) await this.#causes(event, entry);
  }

  /** An event at the app's innermost line, and under it the line that called that one. */
  async #call(from: Fact, kind: Link["kind"], text: string, entry: Entry, basis?: Link["basis"]) {
    const [place = await placeOf(entry), ...above] = await placesIn(stackOf(entry), MAX_CALLERS);
    const event = this.#event(from, kind, text, place, basis);
    // A request or a read has a caller worth a line only if it is made by a helper elsewhere.
    const caller = above.find(({ file }) => entry.kind === "write" || file !== place?.file);
    if (caller) this.#event(event, "triggeredBy", "called from", caller);
    return event;
  }

  async #causes(event: Fact, entry: Entry): Promise<void> {
    const all = causesOf(entry).filter((cause, index) =>
      !isRequest(cause) && cause.kind !== "mount" && !(isReply(cause) && index > 1)
    );
    const words = all.map((cause) => causeWords(cause, this.graph.view));
    const distinct = all.filter((_, index) => words.indexOf(words[index]) === index);
    // What set it all off is worth more than the steps in the middle.
    const told = distinct.filter((_, i) => i < MAX_CAUSES - 1 || i === distinct.length - 1);
    for (const [index, cause] of told.entries()) {
      const repeats = words.filter((each) => each === words[all.indexOf(cause)]).length;
      const text = `${index ? "after" : "run by"} ${words[all.indexOf(cause)]}` +
        (repeats > 2 && cause.kind === "watch" ? ", in a loop" : "");
      const place = cause.kind === "hook" ? undefined : await placeOf(cause);
      // A timer in a bundler's own module only held up the start of the app.
      if (cause.kind === "timer" && place && !place.line) continue;
      this.#event(event, "triggeredBy", text, place);
    }
  }

  /** @param read The entry whose line is given, if it is known which. */
  async #source(fact: Fact, source: Source, { holder, key }: Step, read?: Entry): Promise<void> {
    const { view } = this.graph;
    const { payload, keys, raw, basis, made } = source;
    const stored = isReply(payload) ? undefined : payload as StorageEntry;
    const names = [...stored ? [heldName(stored.key)] : [], ...keys];
    const field = keys.length ? `: ${view.text(formatPath(keys), 100)}` : "";
    const shown = made || raw === ABSENT ? "" : ` = ${this.graph.show(raw, names)}`;
    const text = `from ${
      stored ? storageName(stored, view) : causeWords(payload, view)
    }${field}${shown}`;
    const event = read
      ? await this.#call(fact, "cameFrom", text, read, basis)
      : this.#event(fact, "cameFrom", `${text}, which several lines read`, undefined, basis);
    if (made) event.made = this.#made(raw as Bag, holder, key, names);
    if (isReply(payload)) {
      await this.#causes(event, payload);
      const change = changeAfter(payload.request);
      if (!change) return;
      const text = `older than ${requestName(change, view)} at ${
        seconds(change)
      }, and not fetched since`;
      return void this.#event(event, "writtenBy", text, await placeOf(change));
    }
    const { entry, stack } = stored!.setter ?? {};
    if (entry) {
      await this.#causes(
        await this.#call(event, "writtenBy", `stored at ${seconds(entry)}`, entry),
        entry,
      );
    } else {
      const [place] = await placesIn(stack, 1);
      const text = stack
        ? "stored by an earlier page of this tab"
        : "stored before this page loaded, or by another tab";
      this.#event(event, "writtenBy", text, place);
    }
  }

  /** What the server needs to find the code that made a field from a raw record. */
  #made(raw: Bag, holder: object, key: unknown, names: unknown[]): Fact["made"] {
    const { view } = this.graph;
    const own = new Map<unknown, unknown>();
    eachMember(holder, (value, key) => own.set(key, value));
    const fields = Object.entries(raw).slice(0, MAX_FIELDS).map(([name, value]) => ({
      name: view.text(name, 60),
      value: view.show(value, { budget: 40, depth: 1, keys: [...names, name] }),
      copied: [...own.values()].includes(value),
    }));
    const keys = this.graph.path([...own.keys()]).map(String);
    return { key: view.text(String(key), 60), keys, fields };
  }

  #event(
    from: Fact,
    kind: Link["kind"],
    text: string,
    site?: Place,
    basis: Link["basis"] = "observed",
  ): Fact {
    const event = this.graph.add({ id: `origin ${++this.#issued}`, kind: "event", text, site });
    this.graph.link(from, event, { kind, basis });
    return event;
  }
}

/** No write ties state to one read of a stored key. It is the only one, or the one of its component. */
async function readOf(payload: Payload, owner: State["owner"]): Promise<Entry | undefined> {
  if (isReply(payload)) return payload;
  const { area, key } = payload as StorageEntry;
  const all = [...storageCalls.entries].filter((each) =>
    each.method === "getItem" && each.area === area && each.key === key
  );
  const own = all.filter((each) =>
    causeOf(each)?.kind === "hook" && causeOf(each)!.owner?.instance.deref() === owner
  );
  const reads = own.length ? own : all;
  const places = await Promise.all(reads.map(placeOf));
  const lines = new Set(places.flatMap((at) => at ? `${at.file}:${at.line}` : []));
  return lines.size > 1 ? undefined : reads.findLast((_, index) => places[index]) ?? payload;
}

/** The write that took an array of this way out of another place, which was its first. */
function replacementOf(way: Step[]): WriteEntry | undefined {
  const lists = [...way.map(({ holder }) => holder), toRaw(way.at(-1)!.value)].filter(
    Array.isArray,
  );
  const own = new Set(way.map(({ holder }) => identities.get(holder)));
  for (const list of lists) {
    const { formerly } = identities.get(list) ?? {};
    if (!formerly || own.has(formerly.identity)) continue;
    const entry = writes.entries.values().find(({ site }) => site === formerly);
    // One that was put there from this place was only lent.
    const lent = entry?.previous?.deref()?.placed === identities.get(list);
    if (entry && !lent && isObject(entry.after)) return entry;
  }
}
