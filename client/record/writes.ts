import { formatPath } from "../../protocol/paths.ts";
import { ABSENT } from "../values/path.ts";
import { isSet } from "../values/shape.ts";
import { Elided, sketch } from "../values/sketch.ts";
import type { View } from "../values/view.ts";
import { HOT_UPDATING } from "../adapters/pinia.ts";
import { isObject, toRaw } from "../vue/reactivity.ts";
import { type ActionEntry, enclosingAction, runningActions } from "./actions.ts";
import { admitted, attachStack, onBurstEnd } from "./burst.ts";
import { type Identity, identityOf, pathOfSite, type Site, siteOf, unnamed } from "./identity.ts";
import { type Entry, lastSeq, Log, nextSeq } from "./log.ts";

/** Writes to one place in one burst that get an entry each. Later ones join the last. */
const DISTINCT_PER_BURST = 5;
/** Entries kept for one place, so that a clock or a pointer position cannot push out the rest. */
const KEPT_PER_SITE = 20;

/** One write, or a run of writes to one place. */
export class WriteEntry implements Entry {
  readonly kind = "write";
  readonly seq = nextSeq();
  readonly time = performance.now();
  count = 1;
  stack?: string;
  readonly actions: readonly ActionEntry[] = runningActions();
  readonly byAgent = agentWrites > 0;

  constructor(
    readonly site: Site,
    readonly before: unknown,
    public after: unknown,
    readonly member: boolean,
  ) {}

  text(view: View): string {
    const keys = pathOfSite(this.site);
    const show = (value: unknown) => {
      if (value === ABSENT) return "(absent)";
      // With no name to judge it by, any text that is not a plain word could be a secret.
      const blind = !keys && this.site.identity.ref && typeof value === "string" &&
        !/^[\p{L} ]{0,20}$/u.test(value);
      return view.show(value, { budget: 70, keys: blind ? ["secret"] : keys ?? [this.site.key] });
    };
    const change = !this.member || (this.before !== ABSENT && this.after !== ABSENT)
      ? `${show(this.before)} -> ${show(this.after)}`
      : this.before === ABSENT
      ? `added ${show(this.after)}`
      : `deleted ${show(this.before)}`;
    const action = enclosingAction(this.actions, this.stack);
    const by = this.byAgent ? " by vuesonde" : action ? ` in ${action}()` : "";
    return `${keys ? view.text(formatPath(keys), 120) : unnamed(this.site)}: ${change}${by}`;
  }
}

/** Writes to stores and to component state. */
export const writes: Log<WriteEntry> = new Log("write", 2000);
const bySite = new WeakMap<Identity, WriteEntry[]>();

/** The writes of this burst to one place. */
interface Run {
  target: object;
  key: unknown;
  entries: number;
  last: WriteEntry;
  /** How many writes have joined `last`, and the value of the latest, which is sketched later. */
  joined: number;
  value: unknown;
}

const runs = new Map<object, Map<unknown, Run>>();
/** The run of the latest write. A loop mostly writes to the same place again. */
let latest: Run | undefined;
let agentWrites = 0;
/** What Pinia writes during a store's hot update only keeps the state as it was. */
let carryingOver = false;

onBurstEnd(() => {
  for (const byKey of runs.values()) {
    for (const { last, joined, value } of byKey.values()) {
      if (!joined) continue;
      if (last.member) writes.lose(joined, lastSeq());
      else [last.count, last.after] = [joined + 1, sketch(value)];
    }
  }
  runs.clear();
  latest = undefined;
  carryingOver = false;
});

/** Runs writes that one of our own tools makes. */
export function asAgent(write: () => void): void {
  agentWrites++;
  try {
    write();
  } finally {
    agentWrites--;
  }
}

/** Records a write. It runs inside the write, and is kept small enough to be inlined there. */
export function recordWrite(target: object, key: unknown, before: unknown, after: unknown): void {
  if (latest?.target !== target || latest.key !== key) latest = runs.get(target)?.get(key);
  if (latest?.entries === DISTINCT_PER_BURST) {
    latest.joined++;
    latest.value = after;
  } else if (admitted()) addEntry(target, key, before, after);
  else writes.lose(1, lastSeq());
}

function addEntry(target: object, key: unknown, before: unknown, after: unknown): void {
  const entries = (latest?.entries ?? 0) + 1;
  if (key === HOT_UPDATING) return void (carryingOver = after === true);
  if (carryingOver || Object.is(before, toRaw(after))) return;
  const entry = new WriteEntry(siteOf(target, key), sketch(before), sketch(after), isSet(target));
  // Vue fills template refs through the same setter.
  if (isMachinery(entry.before) || isMachinery(entry.after)) return;
  if (isObject(before) && before !== target) identityOf(toRaw(before)).formerly = entry.site;
  attachStack(entry);
  writes.add(entry);
  latest = { target, key, entries, last: entry, joined: 0, value: undefined };
  runs.set(target, (runs.get(target) ?? new Map()).set(key, latest));

  const { identity, key: kept } = entry.site;
  const siblings = bySite.get(identity)?.slice(-200) ?? [];
  const same = siblings.filter(({ site }) => site.key === kept);
  if (same.length >= KEPT_PER_SITE) writes.drop(siblings.splice(siblings.indexOf(same[0]), 1)[0]);
  bySite.set(identity, [...siblings, entry]);
}

function isMachinery(value: unknown): boolean {
  return value instanceof Elided && /^<(?!string,)/.test(value.text);
}
