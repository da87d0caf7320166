import { isDate, isPlain } from "../values/shape.ts";
import { sketch } from "../values/sketch.ts";
import { fileOf, isLibrary, nameOf } from "../vue/component.ts";
import { isObject, toRaw } from "../vue/reactivity.ts";
import type { RenderListener } from "../vue/renders.ts";
import type { Bag, ComponentType, Instance } from "../vue/types.ts";
import { currentBurst } from "./burst.ts";
import { type Site, siteOf } from "./identity.ts";
import { nextSeq } from "./log.ts";

/** A component as the log knows it, which outlives its instances. */
export interface Kind {
  name: string;
  file?: string;
  library: boolean;
}

/** An instance as the log knows it. */
export interface Subject {
  kind: Kind;
  instance: WeakRef<Instance>;
  /** The writes that triggered it during `burst`. */
  sites?: Site[];
  burst: number;
}

/** A prop or listener that the parent passed anew. */
export interface PropChange {
  prop: string;
  /** Sketches, or for an object or a function what is new about it. */
  change:
    | [before: unknown, after: unknown]
    | "new object, same contents"
    | "new object"
    | "new function";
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

const ring: Render[] = [];
let total = 0;
const kinds = new WeakMap<ComponentType, Kind>();

/** The re-renders after a position, oldest first, and how many were lost if any of those may be. */
export function rendersSince(seq: number): { renders: Render[]; dropped: number } {
  const start = total % CAPACITY;
  const all = [...ring.slice(start), ...ring.slice(0, start)];
  const renders = all.filter((render) => render.seq > seq);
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
    return { kind, instance: new WeakRef(instance), burst: -1 };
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

  rendered(subject, ownMs, passed) {
    const sites = subject.burst === currentBurst() ? subject.sites : undefined;
    subject.sites = undefined;
    heard = 0;
    const props = passed && changedProps(passed[0], passed[1]);
    ring[total++ % CAPACITY] = { seq: nextSeq(), subject, ownMs, sites, props };
  },
};
/** Triggers since the last render. Once there are many, a repeat ends the listening. */
let heard = 0;

function changedProps(before: Bag, after: Bag): PropChange[] {
  const changes: PropChange[] = [];
  for (const prop in after) {
    const [old, now] = [before[prop], after[prop]];
    if (Object.is(old, now) || prop === "ref" || changes.length === MAX_CAUSES) continue;
    const change = typeof old === "function" && typeof now === "function"
      ? "new function"
      : !isObject(old) || !isObject(now)
      ? [sketch(old, 1), sketch(now, 1)] as [unknown, unknown]
      : sameContents(old, now, { left: 200 })
      ? "new object, same contents"
      : "new object";
    changes.push({ prop, change });
  }
  return changes;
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
