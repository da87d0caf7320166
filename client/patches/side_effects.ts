/** Keeps the app's code from reaching the world while we run it to answer a question. */
import { during, lend } from "./lend.ts";
import { holdWrites } from "./writes.ts";

/** Something that the app's code tried to do, and was kept from. */
export interface SideEffect {
  kind: "write" | "request" | "storage" | "timer" | "log";
  /** For a write, the raw object or the ref, and the key. */
  target?: object;
  key?: unknown;
  /** Has the code that tried it on its stack. */
  error: Error;
}

/** Ends a run that has gone on too long. */
export class OutOfTime extends Error {
  override message = "it did not end in time";
}

const MAX_WRITES = 20_000;

type Exit = [owner: object | undefined, kind: SideEffect["kind"], names: string[]];

const exits = (): Exit[] => [
  [globalThis, "request", ["fetch"]],
  [globalThis.XMLHttpRequest?.prototype, "request", ["send"]],
  [globalThis.WebSocket?.prototype, "request", ["send"]],
  [globalThis.Navigator?.prototype, "request", ["sendBeacon"]],
  [globalThis.Storage?.prototype, "storage", ["setItem", "removeItem", "clear"]],
  [globalThis, "timer", ["setTimeout", "setInterval", "requestAnimationFrame", "queueMicrotask"]],
  [console, "log", ["log", "info", "debug", "warn", "error", "table", "trace"]],
];

/** Runs `work` with every write dropped, and no request, storage write, timer or log let out. */
export function withoutSideEffects<T>(hear: (effect: SideEffect) => void, work: () => T): T {
  const loans = exits().flatMap(([owner, kind, names]) =>
    names.filter((name) => owner && name in owner).map((name) =>
      lend(owner!, name, {
        writable: true,
        value(first: unknown) {
          // Vue repeats its own warnings at every render.
          const isVue = kind === "log" && typeof first === "string" &&
            /^\[\w+( warn)?\]/.test(first);
          if (!isVue) hear({ kind, error: new Error() });
          return name === "fetch" ? new Promise(() => {}) : 0;
        },
      })
    )
  );
  let writes = 0;
  const onWrite = (target: object, key: unknown) => {
    // A loop that waits for its own write would never end, since that write is dropped.
    if (++writes % MAX_WRITES === 0) throw new OutOfTime();
    hear({ kind: "write", target, key, error: new Error() });
  };
  return during(loans, () => holdWrites(onWrite, work));
}
