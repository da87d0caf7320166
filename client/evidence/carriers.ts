/**
 * Which reads a value follows. Each candidate is altered for one trial run, unheard by Vue, and put
 * back. That can confirm a source, but never rule one out: `rank === "master"` ignores most changes.
 */
import { during, lend, swap } from "../patches/lend.ts";
import { isPlain } from "../values/shape.ts";
import { callGetter, type Interceptor, NeverRun } from "../vue/aside.ts";
import { disguise, isComputed, isObject, isRef, toRaw } from "../vue/reactivity.ts";
import type { Computed } from "../vue/types.ts";
import { isScalar } from "./inputs.ts";
import type { Read } from "./reads.ts";
import type { Run } from "./run.ts";

/** A value that a run read, itself or through a library's computeds. */
export interface Leaf extends Read {
  /** The run that read it, where that is such a computed's. */
  within?: Run;
}

/** How to get at a value, and at the computeds on the way. */
export interface Inquiry {
  run: Run;
  /** Takes the value out of what the run gives, or gives `LOST`. */
  pick(result: unknown): unknown;
  /** The run of a computed that is a library's own. */
  open(computed: Computed): Run | undefined;
  /** Whether a leaf is worth a trial. */
  matters(leaf: Read): boolean;
  /** Whether the app may have a say in a leaf. A constant of a library is not worth a trial of its own. */
  isApps(leaf: Read): boolean;
  /** Whether a leaf is the list of routes that the address matches, which a link compares with its own. */
  isRoute(leaf: Read): boolean;
  hasTime(): boolean;
}

/** Stands for a value that a run no longer gives at all. */
export const LOST: unique symbol = Symbol("lost");

const MARK = "~";
/** A step that takes a number past most thresholds, and makes no loop over it long. */
const FAR = 100;
/** The changes that are tried on a value of each type. For a text, 0 takes it away. */
const STEPS: Record<string, number[]> = { number: [FAR, -FAR, 1], string: [1, 0] };
const MAX_ALIKE = 8, MAX_OPENED = 200, MAX_FOUND = 8, ONE_BY_ONE = 48;

/** The search for what one value follows. */
export class Carriers {
  /** The library's computeds that read each ref, computed or object. */
  #readers = new Map<object, Set<Computed>>();
  #opened = new Set<Computed>();
  #redone = new Set<Computed>();
  #tried = false;
  #baseline: string;
  #leaves: Leaf[];

  /** @param reads The reads that may matter, nearest to the value first. */
  constructor(private readonly inquiry: Inquiry, reads: Read[], private readonly value: unknown) {
    this.#baseline = signature(value);
    const known = new Map<object, Set<unknown>>();
    this.#leaves = [...reads, ...reads.flatMap((read) => this.#behind(read))].filter((leaf) => {
      const keys = known.get(leaf.target) ?? new Set();
      if (keys.has(leaf.key) || this.#opened.has(leaf.target as Computed)) return false;
      // A shorter length would cut items off a list for good.
      const isLength = Array.isArray(leaf.target) && leaf.key === "length";
      return known.set(leaf.target, keys.add(leaf.key)) && !isLength && inquiry.matters(leaf);
    });
  }

  /** What a library's computed reads. Each leaf keeps the stack of the read that led to it. */
  #behind({ target, error }: Read): Leaf[] {
    if (!isComputed(target) || this.#opened.has(target) || this.#opened.size > MAX_OPENED) {
      return [];
    }
    const within = this.inquiry.hasTime() ? this.inquiry.open(target) : undefined;
    if (!within || within.seen.effects.length) return [];
    this.#opened.add(target);
    return within.seen.reads.flatMap((read) => {
      this.#readers.set(read.target, (this.#readers.get(read.target) ?? new Set()).add(target));
      return [{ ...read, error, within }, ...this.#behind({ ...read, error })];
    });
  }

  /** The leaves that look like the value, the equal ones first. The items of a list count too. */
  alike(): Leaf[] {
    const items = this.#leaves.flatMap(({ value, error, within }) => {
      const list = toRaw(value);
      if (!Array.isArray(list) || isObject(list[0])) return [];
      return list.flatMap((item, key) =>
        resembles(item, this.value) ? { target: list, key, value: item, error, within } : []
      );
    });
    const alike = [...this.#leaves.filter(({ value }) => resembles(value, this.value)), ...items];
    const isEqual = ({ value }: Leaf) => String(value).trim() === String(this.value).trim();
    return [...alike.filter(isEqual), ...alike.filter((leaf) => !isEqual(leaf))];
  }

  /** Of the leaves that look like the value, those that it follows. */
  confirmAlike(): Leaf[] {
    const alike = this.alike();
    const [found, keys]: Leaf[][] = [[], []];
    for (const leaf of alike.slice(0, MAX_ALIKE)) {
      const outcome = this.#try([leaf]);
      if (outcome === this.#baseline) continue;
      // A key or a condition can change the value too, but only its source shows up in it.
      if (outcome === LOST || (typeof leaf.value === "string" && !outcome.includes(MARK))) {
        if (typeof leaf.value === "string") keys.push(leaf);
      } else if (String(leaf.value).trim() === this.#baseline.trim()) return [leaf];
      else found.push(leaf);
    }
    if (!found.length) found.push(...this.#bisect(alike.slice(MAX_ALIKE)));
    return found.length ? found : keys;
  }

  /** The leaf that names the field which a value is taken from, such as a column's `field`. */
  selectorsOf({ key }: Leaf): Leaf[] {
    const names = ({ value }: Leaf) =>
      typeof key === "string" && typeof value === "string" && `.${value}`.endsWith(`.${key}`);
    return this.#leaves.filter(names).slice(0, 2).filter((leaf) =>
      this.#try([leaf]) !== this.#baseline
    ).slice(0, 1);
  }

  /**
   * Every leaf that the value is seen to depend on.
   * @param isOne Whether it is one value, so that a text which shows up in it is all of its source.
   */
  choosers(isOne: boolean): Leaf[] {
    // A value that is not there is most likely a field that is not there.
    const unset = this.value
      ? []
      : this.#leaves.filter(({ value, key }) =>
        (value === undefined || value === null) && typeof key !== "symbol"
      );
    const alone = this.value === undefined || this.value === null ? this.#bisect(unset) : [];
    if (alone.length) return alone;
    const leaves = this.#leaves.filter((leaf) =>
      (isScalar(leaf.value) && this.inquiry.isApps(leaf)) || this.inquiry.isRoute(leaf)
    );
    // Two changes at once can cancel each other, so the nearest are tried alone.
    const shown: Leaf[] = [];
    const near = leaves.slice(0, ONE_BY_ONE).filter((leaf) =>
      (STEPS[typeof leaf.value] ?? [1]).some((step) => {
        const outcome = this.#try([leaf], step);
        if (outcome === LOST || outcome === this.#baseline) return false;
        if (typeof this.value === "string" && outcome.includes(MARK)) shown.push(leaf);
        return true;
      })
    );
    if (isOne && shown.length) return shown.slice(0, MAX_FOUND);
    const far = [leaves.slice(ONE_BY_ONE), unset.filter(this.inquiry.isApps)];
    return [...near, ...far.flatMap((group) => this.#bisect(group))].slice(0, MAX_FOUND);
  }

  /** Runs once more on the true values, for the sake of any memo that the trials have filled. */
  finish(): void {
    if (this.#tried) this.inquiry.run.trial(answering(this.#redone, new Map()));
  }

  #bisect(group: Leaf[]): Leaf[] {
    if (!group.length) return [];
    const outcome = this.#try(group);
    if (outcome === this.#baseline) return [];
    if (group.length === 1) return outcome === LOST ? [] : group;
    const half = group.length >> 1;
    const found = this.#bisect(group.slice(0, half));
    return found.length >= MAX_FOUND ? found : [...found, ...this.#bisect(group.slice(half))];
  }

  #try(group: Leaf[], step = 1): string | typeof LOST {
    const { run, pick, hasTime } = this.inquiry;
    if (!hasTime()) return this.#baseline;
    this.#tried = true;
    const stale = new Set(group.flatMap(({ target }) => [...this.#readers.get(target) ?? []]));
    for (const computed of stale) {
      this.#redone.add(computed);
      for (const reader of this.#readers.get(computed) ?? []) stale.add(reader);
    }
    const answers = new Map<Computed, unknown>();
    const loans: (() => void)[] = [];
    return during(loans, () => {
      for (const { target, key, value } of group) {
        const other = altered(value, step);
        if (isComputed(target)) answers.set(target, other);
        else if (isRef(target)) loans.push(disguise(target, other));
        else if (isStored(target, key)) loans.push(swap(target, { [String(key)]: other }));
        else if (!(String(key) in target)) loans.push(lend(target, String(key), { value: other }));
      }
      const attempt = (redone: Set<Computed>) => run.trial(answering(redone, new Map(answers)));
      let { result, threw } = attempt(stale);
      // A computed may now want one that has never run. The render's own reads can still tell.
      if (threw?.error instanceof NeverRun && stale.size) ({ result, threw } = attempt(new Set()));
      const value = threw ? LOST : pick(result);
      return value === LOST ? LOST : signature(value);
    });
  }
}

function answering(stale: Set<Computed>, answers: Map<Computed, unknown>): Interceptor {
  return (computed, evaluate) => {
    if (!answers.has(computed) && stale.has(computed)) {
      answers.set(computed, undefined).set(computed, callGetter(computed));
    }
    return answers.has(computed) ? answers.get(computed) : evaluate(computed);
  };
}

/** Whether a key is a plain field, so that assigning it runs no code of the app's. */
function isStored(target: object, key: unknown): boolean {
  return Object.getOwnPropertyDescriptor(target, String(key))?.writable === true;
}

function altered(value: unknown, step: number): unknown {
  if (typeof value === "string") return step ? MARK + value + MARK : undefined;
  return typeof value === "number" ? value + step : Array.isArray(value) ? [] : !value;
}

/** Whether a text or a number could have been made from a value by formatting it. */
export function resembles(source: unknown, value: unknown): boolean {
  if (typeof value !== "string" && typeof value !== "number") return false;
  const text = String(value);
  if (typeof source === "number") {
    const digits = String(Math.trunc(Math.abs(source)));
    return text.replace(/(?<=\d)[,\s'](?=\d{3})/g, "").split(/\D+/).some((run) => run === digits);
  }
  if (typeof source !== "string" || !source.trim()) return false;
  return text.toLowerCase().includes(source.trim().toLowerCase());
}

/** A value as a text that changes when it does. Two runs never give the same object. */
export function signature(value: unknown, depth = 3): string {
  const raw = toRaw(value);
  if (typeof raw === "function") return "ƒ";
  if (!isObject(raw)) return String(raw);
  if (!depth || !(Array.isArray(raw) || isPlain(raw))) {
    return raw instanceof Date ? `${+raw}` : "{}";
  }
  const members = Object.keys(raw).slice(0, 40).map((key) =>
    `${key}:${signature(Object.getOwnPropertyDescriptor(raw, key)!.value, depth - 1)}`
  );
  return `{${members}}`;
}
