import type { Mask } from "../values/mask.ts";
import type { Place } from "../../protocol/mod.ts";
import { ownerOf } from "../evidence/components.ts";
import { locateStack } from "../evidence/source_maps.ts";
import { fileOf, isLibrary, nameOf } from "../vue/component.ts";
import { recording } from "../patches/unrecorded.ts";
import { isObject } from "../vue/reactivity.ts";
import { activeInstance } from "../vue/renders.ts";
import type { Instance } from "../vue/types.ts";
import { locateTag } from "./blame.ts";
import { deepError } from "./burst.ts";
import { type Entry, Log, nextSeq, stamp } from "./log.ts";

/** A warning or an error. Repeats share one entry, whose `seq` is that of the latest. */
export interface Problem extends Entry {
  text(mask: Mask): string;
  kind: "warning" | "error";
  /** Tells it from other problems: its component and its message, unmasked. */
  key: string;
  /** The time of its first occurrence. */
  firstTime: number;
  /** The name of the component that it arose in. */
  component?: string;
  /** That component's source file. */
  file?: string;
  /** It broke off a setup or a render, and so may have left a tree half made. */
  whileRendering?: boolean;
  place(): Promise<Place | undefined>;
}

const logs = { warning: new Log<Problem>("warning", 100), error: new Log<Problem>("error", 100) };
const byKey = new Map<string, Problem>();
/** One error reaches us by several roads: Vue's hook, the app's handler, the console, the window. */
const seen = new WeakSet<object>();

/** The warnings and errors that occurred after a position, oldest first. */
export function problemsSince(seq: number): Problem[] {
  return [...byKey.values()].filter((problem) => problem.seq > seq).sort((a, b) => a.seq - b.seq);
}

/** Records an error that the app did not catch where it arose. */
export function recordError(error: unknown, instance?: Instance, position = ""): void {
  if (!recording.on) return;
  if (isObject(error)) {
    if (seen.has(error)) return;
    seen.add(error);
  }
  const { name, message, stack } = (isObject(error) ? error : {}) as Partial<Error>;
  const text = typeof message === "string"
    ? `${name ?? "Error"}: ${message}`
    : isObject(error)
    ? "An object was thrown"
    : String(error);
  record("error", text, instance, () => typeof stack === "string" ? stack : position);
}

/** Records a warning of Vue's or the router's. */
export function recordWarning(message: string, instance?: Instance): void {
  // The error that this announces gets an entry of its own.
  if (!recording.on || /^(Unhandled|uncaught) error/.test(message)) return;
  record("warning", message, instance, () => deepError(30).stack ?? "");
}

function record(
  kind: Problem["kind"],
  whole: string,
  instance: Instance | undefined,
  trace: () => string,
): void {
  const message = whole.slice(0, 1000).split("\n")[0].trim();
  const component = instance && nameOf(instance);
  const key = `${kind} ${component} ${message}`;
  let problem = byKey.get(key);
  if (problem) {
    Object.assign(problem, { seq: nextSeq(), time: performance.now(), count: problem.count + 1 });
  } else {
    const own = instance && isLibrary(instance) ? ownerOf(instance) : instance;
    problem = problemEntry(kind, key, message, component, own && fileOf(own.type));
    problem.whileRendering = activeInstance() !== undefined;
    byKey.set(key, problem);
  }
  // An edit may have moved the line, so it is mapped anew now and then, and at once.
  if (problem.count < 4 || performance.now() - (mappedAt.get(problem) ?? 0) > 100) {
    locate(problem, trace(), instance && locateTag(message, instance));
  }
  byKey.delete(logs[kind].add(problem)?.key ?? "");
}

const mappedAt = new WeakMap<Problem, number>();

function locate(problem: Problem, stack: string, tag?: () => Promise<Place | undefined>): void {
  mappedAt.set(problem, performance.now());
  // What lies below the renderer only started the render, and is not at fault.
  const [above] = stack.split(/^\s*at (?:\S+\.)?(?:componentUpdateFn|mountComponent|flushJobs)\b/m);
  const { file } = problem;
  const found = locateStack(above);
  problem.place = async () => await found ?? await tag?.() ?? (file ? { file } : undefined);
}

function problemEntry(
  kind: Problem["kind"],
  key: string,
  message: string,
  component?: string,
  file?: string,
): Problem {
  const base = stamp(kind);
  return {
    ...base,
    key,
    firstTime: base.time,
    component,
    file,
    place: () => Promise.resolve(undefined),
    text(view) {
      // Vue quotes the value of a prop that fails its check.
      const prop = /for prop "(.+?)"/.exec(message)?.[1];
      const text = view.hides("x", [prop]) ? message.replace(/ with value .*/, "") : message;
      return view.text(text, 240) + (component ? ` in ${component}` : "");
    },
  };
}
