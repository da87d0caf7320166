/**
 * The guard around all that a question reads or runs of the app's. Within it a computed gives its
 * cached value and never runs its getter, and a write to reactive state is dropped.
 *
 * It also holds back requests, storage writes, timers, changes of the address and logs. No such list can be complete, so
 * safety does not rest on it: the only code that is run is what Vue may run at any time.
 */
import { nextTask } from "../dom/tasks.ts";
import { computedPrototypes } from "../patches/computeds.ts";
import { learnFrom } from "../patches/reach.ts";
import { holdWrites, releaseWrites } from "../patches/writes.ts";
import { deepError } from "../source/stacks.ts";
import { cacheOf } from "../vue/computed.ts";
import { storedValue, toRaw } from "../vue/reactivity.ts";
import type { Computed } from "../vue/types.ts";
import { type Patches, withPatches } from "../patches/temporary.ts";

/** Something that the app's code did, or tried to do, besides giving a result. */
export interface SideEffect {
  kind: "write" | "request" | "storage" | "timer" | "navigation" | "log" | "promise";
  /** For a write, the raw object or the ref, and the key. */
  target?: object;
  key?: unknown;
  /** Has the code that tried it on its stack. */
  error?: Error;
}

/** What is told of the code that runs within the guard. */
export interface Listener {
  effect?(effect: SideEffect): void;
  /** Answers for a computed that is read. */
  computed?(computed: Computed): unknown;
}

/** Thrown in place of a value that only the app's own code could work out. */
export class NotRun extends Error {
  /** @param cached What an out-of-date computed last gave. */
  constructor(
    readonly state: "out of date" | "not computed yet" | "getter",
    readonly cached?: unknown,
  ) {
    super(
      `That is ${state === "getter" ? "behind a getter" : `a computed that is ${state}`}, and ` +
        "a question runs no getter. Ask about the state that it reads.",
    );
  }
}

type Exit = [owner: object | undefined, kind: SideEffect["kind"], names: string[]];

const exits = (): Exit[] => [
  [globalThis, "request", ["fetch"]],
  [globalThis.XMLHttpRequest?.prototype, "request", ["send"]],
  [globalThis.WebSocket?.prototype, "request", ["send"]],
  [globalThis.Navigator?.prototype, "request", ["sendBeacon"]],
  [globalThis.Storage?.prototype, "storage", ["setItem", "removeItem", "clear"]],
  [globalThis, "timer", ["setTimeout", "setInterval", "requestAnimationFrame", "queueMicrotask"]],
  [globalThis.History?.prototype, "navigation", ["pushState", "replaceState"]],
  [console, "log", ["log", "info", "debug", "warn", "error", "table", "trace"]],
];

const SLICE_MS = 15, FRAMES = 40;

interface Guard {
  patches: Patches;
  /** The computed prototypes that it has patched. */
  covered: Set<object>;
  /** Whether the app's code goes on as in a render of Vue's own. */
  isReleased: boolean;
  /** The name of something that the page does not let us patch. */
  unpatched?: string;
}

let guard: Guard | undefined;
let listener: Listener = {};

/** Runs `work` within the guard. Calls may nest, and then cost nothing. */
export function guarded<T>(work: () => T): T {
  if (guard) return work();
  return withPatches((patches) => {
    patches.defer(() => guard = undefined);
    guard = { patches, covered: new Set(), isReleased: false };
    coverComputeds(guard);
    holdExits(guard);
    return holdWrites(
      (target, key) => listener.effect?.({ kind: "write", target, key, error: deepError(FRAMES) }),
      work,
    );
  });
}

/** Like `guarded`, with a listener. */
export function listening<T>(to: Listener, work: () => T): T {
  return withPatches((patches) => {
    const outer = listener;
    patches.defer(() => listener = outer);
    listener = to;
    return guarded(work);
  });
}

/** Visits every item within the guard, and lets the page run in between, so that a long list is no long task. */
export async function inSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  const iterator = items[Symbol.iterator]();
  const slice = () => {
    for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
      const { done, value } = iterator.next();
      if (done) return true;
      visit(value);
    }
  };
  while (!guarded(slice)) await nextTask();
}

/**
 * Stops holding anything back, from the effect that is being reported, until `patches` are undone.
 * Code that has had one of its effects must have the others too.
 */
export function release(patches: Patches): void {
  patches.assign(guard!, { isReleased: true });
  patches.defer(releaseWrites());
}

/** What the guard has to patch and cannot, if anything. */
export function unpatched(): string | undefined {
  return guarded(() => guard!.unpatched);
}

/** Makes the guard cover the refs or computeds of this one's copy of Vue. */
export function cover(ref: unknown): void {
  learnFrom(ref);
  if (guard) coverComputeds(guard);
}

/** What a computed holds. Throws `NotRun` where Vue would run its getter. */
export function cachedValue(computed: Computed): unknown {
  const state = cacheOf(computed);
  if (state === "fresh") return storedValue(computed);
  throw new NotRun(state, storedValue(computed));
}

function coverComputeds(guard: Guard): void {
  if (guard.covered.size === computedPrototypes.size) return;
  for (const prototype of computedPrototypes) {
    if (guard.covered.has(prototype)) continue;
    guard.covered.add(prototype);
    const { get } = Object.getOwnPropertyDescriptor(prototype, "value")!;
    const isPatched = guard.patches.define(prototype, "value", {
      get(this: Computed) {
        if (guard.isReleased) return get!.call(this);
        return (listener.computed ?? cachedValue)(toRaw(this));
      },
    });
    if (!isPatched) guard.unpatched = "Vue's computeds";
  }
}

function holdExits(guard: Guard): void {
  for (const [owner, kind, names] of exits()) {
    for (const name of names.filter((name) => owner && name in owner)) {
      const original = Reflect.get(owner!, name);
      const value = function (this: unknown, ...args: unknown[]) {
        const [first] = args;
        // Vue repeats its own warnings at every render.
        const isVue = kind === "log" && typeof first === "string" && /^\[\w+( warn)?\]/.test(first);
        if (!isVue && !guard.isReleased) listener.effect?.({ kind, error: deepError(FRAMES) });
        if (guard.isReleased && kind !== "log") return Reflect.apply(original, this, args);
        return name === "fetch" ? new Promise(() => {}) : 0;
      };
      const isPatched = guard.patches.define(owner!, name, { value, writable: true });
      if (!isPatched && kind !== "log") guard.unpatched = name;
    }
  }
}
