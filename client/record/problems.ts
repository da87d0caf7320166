import { recording } from "../patches/unrecorded.ts";
import { tagOf } from "../values/shape.ts";
import { sketch } from "../values/sketch.ts";
import type { Mask } from "../values/mask.ts";
import { ownerOf } from "../vue/uids.ts";
import { elementLabel } from "../dom/elements.ts";
import { fileOf, isLibrary, nameOf } from "../vue/component.ts";
import { isObject } from "../vue/reactivity.ts";
import { activeInstance } from "../patches/renders.ts";
import type { Instance } from "../vue/types.ts";
import { type BlamedTag, blamedTag } from "./blame.ts";
import { type Entry, Log, stamp } from "./log.ts";
import { cut } from "./payloads.ts";
import { isThirdParty, textAt } from "../source/scripts.ts";
import { deepError } from "../source/stacks.ts";

/** A warning or an error. Repeats share one entry, which is about the latest. */
export interface Problem extends Entry {
  kind: "warning" | "error";
  /** Tells it from other problems: its component and its message, unmasked. */
  key: string;
  /** Its first line, unmasked. */
  message: string;
  /** The time of its first occurrence. */
  firstTime: number;
  /** The name of the component that it arose in. */
  component?: string;
  instance?: WeakRef<Instance>;
  /** That component's source file. */
  file?: string;
  /** It broke off a setup or a render, and so may have left a tree half made. */
  whileRendering?: boolean;
  /** The tag that gave a component what the warning is about. */
  tag?: BlamedTag;
  /** For a hydration mismatch, the element and Vue's words for the two sides. */
  mismatch?: { element?: WeakRef<Element>; server?: string; client?: string };
  /** A sketch of what was thrown, if it is an object with no message. */
  thrown?: unknown;
  text(mask: Mask): string;
}

const logs = { warning: new Log<Problem>("warning", 100), error: new Log<Problem>("error", 100) };
const byKey = new Map<string, Problem>();
/** One error reaches us by several roads: Vue's hook, the app's handler, the console, the window. */
const seen = new WeakSet<object>();
const tracedAt = new WeakMap<Problem, number>();

/** The warnings and errors that occurred after a position, oldest first. */
export function problemsSince(seq: number): Problem[] {
  return [...byKey.values()].filter((problem) => problem.seq > seq).sort((a, b) => a.seq - b.seq);
}

/** Records an error that the app did not catch where it arose. */
export function recordError(error: unknown, instance?: Instance, position = ""): void {
  if (!recording.on || (isObject(error) && seen.has(error))) return;
  if (!isObject(error)) return void record("error", String(error), instance, () => position);
  seen.add(error);
  const { name = "Error", message, stack } = error;
  const trace = () => typeof stack === "string" ? stack : position;
  if (typeof message === "string") record("error", `${name}: ${message}`, instance, trace);
  else if (tagOf(error) === "Response") {
    record("error", `A Response was thrown: ${error.status} from ${error.url}`, instance, trace);
  } else record("error", "An object was thrown", instance, trace).thrown = sketch(error);
}

/**
 * Records a warning of Vue's or the router's.
 * @param details The console's further arguments.
 */
export function recordWarning(
  message: string,
  instance?: Instance,
  details: unknown[] = [],
): void {
  // The error that this announces gets an entry of its own.
  if (!recording.on || /^(Unhandled|uncaught) error/.test(message)) return;
  const trace = () => deepError(30).stack ?? "";
  if (!/^Hydration .*mismatch/.test(message)) {
    return void record("warning", message, instance, trace);
  }
  // A handler is given one text, and the console the node between two.
  const node = details.find((each) => each instanceof Node);
  const element = node instanceof Element ? node : node?.parentElement ?? undefined;
  const whole =
    [message, ...details].map((each) =>
      each instanceof Element ? elementLabel(each) : isObject(each) ? "" : String(each)
    ).join(" ").split(/\n\s*(?:Note:|at <)|\s at </)[0];
  const side = (name: string) => new RegExp(`${name}: *(.*)`).exec(whole)?.[1];
  const text = whole.replace(/:?\s*\n\s*(- )?/, ": ").replace(/\s*\n\s*(- )?/g, ", ");
  const problem = record("warning", text, instance, () => "");
  problem.mismatch = {
    element: element && new WeakRef(element),
    server: side("rendered on server"),
    client: side("expected on client"),
  };
}

function record(
  kind: Problem["kind"],
  whole: string,
  instance: Instance | undefined,
  trace: () => string,
): Problem {
  const message = cut(whole, 1000).split("\n")[0].trim();
  const component = instance && nameOf(instance);
  const key = `${kind} ${component} ${message}`;
  let problem = byKey.get(key);
  if (problem) Object.assign(problem, stamp(kind), { count: problem.count + 1 });
  else {
    const own = instance && isLibrary(instance) ? ownerOf(instance) : instance;
    problem = problemEntry(kind, key, message, component, own && fileOf(own.type));
    problem.whileRendering = activeInstance() !== undefined;
    byKey.set(key, problem);
  }
  // An edit may have moved the line, so the stack is taken anew now and then.
  if (problem.count < 4 || problem.time - tracedAt.get(problem)! > 100) {
    tracedAt.set(problem, problem.time);
    problem.stack = cut(trace(), 8000);
    problem.instance = instance && new WeakRef(instance);
    problem.tag = instance && blamedTag(message, instance);
    keepScripts(problem.stack);
  }
  byKey.delete(logs[kind].add(problem)?.key ?? "");
  return problem;
}

/** A problem is likely to be edited away, and the dev server has only a file's newest version. */
function keepScripts(stack: string): void {
  const urls = [...stack.matchAll(/(?:at |[(@])(https?:\/\/\S+):\d+:\d+\)?$/gm)].map(([, url]) =>
    url
  );
  urls.filter((url) => !isThirdParty(url)).slice(0, 2).forEach(textAt);
}

/** Built apart, so that its closure holds no instance. */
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
    message,
    text(mask) {
      return maskedMessage(this, mask) + (component ? ` in ${component}` : "");
    },
  };
}

/** A problem's message without its secrets. */
export function maskedMessage({ message }: Problem, mask: Mask): string {
  // Vue quotes the value of a prop that fails its check.
  const prop = /for prop "(.+?)"/.exec(message)?.[1];
  return mask.text(mask.hides("x", [prop]) ? message.replace(/ with value .*/, "") : message, 240);
}
