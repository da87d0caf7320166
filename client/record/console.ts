import { safely, wrap } from "../patches/wrap.ts";
import { sketch } from "../values/sketch.ts";
import { activeInstance } from "../patches/renders.ts";
import { blameFor, takeThrower } from "./blame.ts";
import { type Entry, Log, stamp, traced } from "./log.ts";
import { cut } from "./payloads.ts";
import { recordError, recordWarning } from "./problems.ts";

/** A `console.warn` or `console.error` that is neither Vue's warning nor a bare error. */
export interface ConsoleEntry extends Entry {
  kind: "console";
  level: "warn" | "error";
  /** Sketches. */
  args: unknown[];
}

export const consoleCalls: Log<ConsoleEntry> = new Log("console", 100, 10);

const OF_VUE = /^(?:\[Vue( Router)? warn\]:? ?|(?=\[VUE_ROUTER))([^]*)/;

/** Starts recording. The console still gets every call. */
export function followConsole(): void {
  for (const level of ["warn", "error"] as const) {
    wrap(console, level, "the console", (log, self, args) => {
      safely(() => recordCall(level, args));
      return Reflect.apply(log, self, args);
    });
  }
}

function recordCall(level: ConsoleEntry["level"], args: unknown[]): void {
  const [first, ...rest] = args;
  const [, router, message] = typeof first === "string" && OF_VUE.exec(first) || [];
  if (message !== undefined) {
    return recordWarning(message, router ? undefined : blameFor(message, rest), rest);
  }
  // A production build of Vue, and the router, log an error instead of throwing it.
  if (level === "error" && first instanceof Error) {
    return recordError(first, takeThrower() ?? activeInstance());
  }
  const family = level + (typeof first === "string" ? cut(first, 100) : "");
  consoleCalls.record(family, () => {
    const kept = args.slice(0, 6).map((it) => typeof it === "string" ? cut(it, 5000) : sketch(it));
    return traced({ ...stamp("console"), level, args: kept }, 24);
  });
}
