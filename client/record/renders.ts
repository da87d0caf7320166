import { isDate, isPlain } from "../values/shape.ts";
import { sketch } from "../values/sketch.ts";
import { fileOf, isLibrary, nameOf } from "../vue/component.ts";
import { isObject, toRaw } from "../vue/reactivity.ts";
import type { RenderListener } from "../vue/renders.ts";
import type { Bag, ComponentType } from "../vue/types.ts";
import { currentBurst } from "./burst.ts";
import { type Site, siteOf } from "./identity.ts";
import { nextSeq } from "./log.ts";

/** A component as the log knows it, which outlives its instances. */
export interface Kind {
  name: string;
  file?: string;
  library: boolean;
}

/** An instance as the log knows it. The instance leads here, and nothing leads back. */
export interface Subject {
  kind: Kind;
  /** The writes that triggered it during `burst`. */
  sites?: Site[];
  burst: number;
}

/** A prop or listener that the parent passed anew. */
export interface PropChange {
  prop: string;
  /** For an object or a function, what is new about it. */
  novelty?: "new object, same contents" | "new object" | "new function";
  /** For any other value, sketches. */
  before?: unknown;
  after?: unknown;
}

/** One re-render. */
export interface Render {
  seq: number;
  subject: Subject;
  ownMs: number;
  sites?: Site[];
  /** Present when the parent's render led to it; empty when only slots or directives did. */
  props?: PropChange[];
}

const CAPACITY = 12_000;
const MAX_CAUSES = 3;

/** Its records are overwritten in place, to spare the garbage collector. */
const ring: Render[] = [];
let total = 0;
const kinds = new WeakMap<ComponentType, Kind>();

/** The re-renders after a position, oldest first, and how many were lost if any of those may be. */
export function rendersSince(seq: number): { renders: Render[]; dropped: number } {
  const start = total % CAPACITY;
  const all = [...ring.slice(start), ...ring.slice(0, start)];
  const renders = all.filter((render) => render.seq > seq).map((render) => ({ ...render }));
  return { renders, dropped: renders.length === CAPACITY ? total - CAPACITY : 0 };
}

/** Records re-renders. */
export const renderRecorder: RenderListener<Subject> = {
  note(instance) {
    let kind = kinds.get(instance.type);
    if (!kind) {
      kind = { name: nameOf(instance), file: fileOf(instance.type), library: isLibrary(instance) };
      kinds.set(instance.type, kind);
    }
    return { kind, sites: undefined, burst: -1 };
  },

  triggered(subject, target, key) {
    // A trigger need not lead to a render, so one from an earlier task is no cause.
    const burst = currentBurst();
    if (subject.burst !== burst || !subject.sites) [subject.burst, subject.sites] = [burst, []];
    const site = siteOf(target, key);
    const { sites } = subject;
    const repeats = sites.some((each) => each.identity === site.identity && each.key === site.key);
    if (!repeats) sites.push(site);
    return ++heard < 50 ? sites.length < MAX_CAUSES : !repeats && sites.length < MAX_CAUSES;
  },

  rendered(subject, ownMs, before, after) {
    const sites = subject.burst === currentBurst() ? subject.sites : undefined;
    subject.sites = undefined;
    heard = 0;
    const props = before && shared(changedProps(before, after!));
    const render = ring[total++ % CAPACITY] ??= { seq: 0, subject, ownMs, sites, props };
    render.seq = nextSeq();
    render.subject = subject;
    render.ownMs = ownMs;
    render.sites = sites;
    render.props = props;
  },
};
/** Triggers since the last render. Once there are many, a repeat ends the listening. */
let heard = 0;

let latestChanges: PropChange[] = [];

/** The rows of a list are often passed the same change, and then keep one record of it. */
function shared(changes: PropChange[]): PropChange[] {
  const same = changes.length === latestChanges.length && changes.every((change, index) => {
    const { prop, novelty, before, after } = latestChanges[index];
    return change.prop === prop && change.novelty === novelty &&
      Object.is(change.before, before) && Object.is(change.after, after);
  });
  return same ? latestChanges : latestChanges = changes;
}

function changedProps(before: Bag, after: Bag): PropChange[] {
  let changes: PropChange[] | undefined;
  for (const prop in after) {
    if (Object.is(before[prop], after[prop]) || prop === "ref") continue;
    const change = changeOf(prop, before[prop], after[prop]);
    // `push` would reserve room for 16 more, in each of thousands of records.
    changes = changes ? changes.concat(change) : [change];
    if (changes.length === MAX_CAUSES) break;
  }
  return changes ?? [];
}

function changeOf(prop: string, old: unknown, now: unknown): PropChange {
  if (typeof old === "function" && typeof now === "function") {
    return { prop, novelty: "new function" };
  }
  if (!isObject(old) || !isObject(now)) {
    return { prop, before: sketch(old, 1), after: sketch(now, 1) };
  }
  const same = sameContents(old, now, { left: 200 });
  return { prop, novelty: same ? "new object, same contents" : "new object" };
}

/** Compares within a budget, beyond which it claims no sameness. It subscribes to nothing. */
function sameContents(left: unknown, right: unknown, budget: { left: number }): boolean {
  const [a, b] = [toRaw(left), toRaw(right)] as Bag[];
  if (Object.is(a, b)) return true;
  if (isDate(a) && isDate(b)) return +a === +b;
  const lists = Array.isArray(a) && Array.isArray(b);
  if (lists ? a.length !== b.length || a.length > 1000 : !isPlain(a) || !isPlain(b)) return false;
  if (--budget.left < 0) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length &&
    keys.every((key) => sameContents(a[key], b[key], budget));
}
