/** Each kind of entry as the data that the server words. All of the app's goes through the view. */
import { framesOf } from "../../source/frames.ts";
import type { EventData, PlacedEvent } from "../../../protocol/mod.ts";
import type { ActionEntry } from "../../record/actions.ts";
import type { CallbackRun } from "../../record/callbacks.ts";
import type { HookRun } from "../../record/cause.ts";
import type { ConsoleEntry } from "../../record/console.ts";
import { compare, isContainer } from "../../record/difference.ts";
import type { EmitEntry } from "../../record/emits.ts";
import type { InputEntry } from "../../record/inputs.ts";
import type { Entry, HotUpdate } from "../../record/log.ts";
import type { MountEntry } from "../../record/mounts.ts";
import { maskedMessage, type Problem } from "../../record/problems.ts";
import type { Navigation } from "../../record/routes.ts";
import type { StorageEntry } from "../../record/storage.ts";
import type { WatchEntry } from "../../record/watchers.ts";
import { isObject } from "../../vue/reactivity.ts";
import { dataIn, heldName } from "../recorded_secrets.ts";
import type { View } from "../view.ts";
import { describeTraffic, showText } from "./describe_request.ts";
import { actionName, changedFields, describeWrite } from "./describe_write.ts";
import { placeOf } from "./places.ts";
import { nameOfProperty } from "./properties.ts";
import { isAppsWatcher } from "./relevance.ts";

const DESCRIBE: Record<Entry["kind"], (entry: never, view: View) => EventData> = {
  write: describeWrite,
  request: describeTraffic,
  storage: describeStorage,
  action: describeAction,
  console: describeConsole,
  mount: describeMount,
  error: describeProblem,
  warning: describeProblem,
  timer: describeCallback,
  listener: describeCallback,
  emit: ({ label, event, args }: EmitEntry, view) => ({
    kind: "emit",
    component: label,
    event: view.text(event, 60),
    args: showArguments(event, args, view),
  }),
  route: ({ from, asked, to, how, turnings }: Navigation, view) => ({
    kind: "route",
    from: view.text(from, 100),
    asked: asked && view.text(asked, 100),
    to: view.text(to, 100),
    stopped: how || undefined,
    by: turnings.map(({ hook, name }) => ({ hook, name: name && view.text(name, 60) })),
  }),
  watch: (
    { owner, source: { stack }, first, trigger, sameContents = false }: WatchEntry,
    view,
  ) => ({
    kind: "watch",
    component: owner?.kind.name,
    trigger: trigger && view.text(nameOfProperty(trigger), 100),
    first,
    sameContents,
    ofLibrary: stack === undefined ? owner?.kind.library === true : !isAppsWatcher(stack),
  }),
  input: ({ type, target, caption, byAgent }: InputEntry, view) => ({
    kind: "input",
    type: view.text(type, 40),
    target: view.text(target, 60),
    caption: caption && view.text(caption.replace(/\s+/g, " "), 30),
    byAgent,
  }),
  hook: ({ owner, setup }: HookRun) => ({ kind: "hook", component: owner.kind.name, setup }),
  hmr: ({ files, failed }: HotUpdate, view) => ({
    kind: "hmr",
    files: files.slice(0, 9).map((file) => view.text(file, 100)),
    failed,
  }),
};

/** What an entry says. The properties of a write or a watcher must have been looked for. */
export function describeEntry(entry: Entry, view: View): EventData {
  return DESCRIBE[entry.kind](entry as never, view);
}

/** What an entry says, and its line. A hook has none of its own. */
export async function placedEvent(entry: Entry, view: View): Promise<PlacedEvent> {
  const place = entry.kind === "hook" ? undefined : await placeOf(entry);
  return { ...describeEntry(entry, view), place };
}

function describeProblem(problem: Problem, view: View): EventData {
  const { kind, component } = problem;
  const thrown = problem.thrown ? view.show(problem.thrown) : undefined;
  const top = framesOf(kind === "error" ? problem.stack : undefined).find(({ line }) => line);
  const script = top?.url.split("?")[0].split("/").at(-1);
  const thrownIn = top?.owner === "library" && top.name
    ? view.text(`${top.name}() of ${script}`, 100)
    : undefined;
  return { kind, message: maskedMessage(problem, view), component, thrown, thrownIn };
}

function describeStorage({ area, method, key, value, before, same }: StorageEntry, view: View) {
  const call = { kind: "storage", area, method, key: view.text(key, 80), same } as const;
  if (method === "clear" || method === "removeItem") return call;
  const names = [heldName(key)];
  const [old, now] = [before, value].map(dataIn);
  const difference = method === "setItem" && isContainer(old) && isContainer(now) &&
    compare(old, now, 50, 1000);
  return difference && difference.fields.length
    ? { ...call, changed: changedFields(difference, view, names) }
    : { ...call, value: value === null ? undefined : showText(value, view, names) };
}

function describeConsole({ level, args }: ConsoleEntry, view: View): EventData {
  const rest = [...args];
  const show = (value: unknown, label: unknown) => {
    // In `console.warn("token:", token)`, the last word before a value is its name.
    const keys = typeof label === "string" ? /[\w-]+(?=\W{0,3}$)/.exec(label.slice(-60)) ?? [] : [];
    const plain = typeof value === "string" && !view.hides(value, keys);
    return plain ? view.text(value, 200) : view.show(value, { budget: 160, keys });
  };
  const format = typeof rest[0] === "string" ? rest.shift() as string : "";
  const filled = format.replace(/%([sdifoOc])/g, (all, type, at) => {
    if (!rest.length) return all;
    const value = rest.shift();
    return type === "c" ? "" : show(value, format.slice(0, at));
  });
  const others = rest.map((value, index) => show(value, index ? rest[index - 1] : format));
  const message = [view.text(filled, 240), ...others].join(" ").trim().slice(0, 400);
  return { kind: "console", level, message };
}

function describeMount({ what, owner, keeper, shown }: MountEntry, view: View): EventData {
  const [include, exclude] = [keeper?.include, keeper?.exclude].map((prop) =>
    prop === undefined ? undefined : view.show(prop, { budget: 80 })
  );
  const shows = shown && view.text(shown.trim().replace(/\s+/g, " "), 120);
  const components = [{ name: owner.kind.name, count: 1 }];
  return { kind: "mount", what, components, shows, include, exclude };
}

function describeCallback({ callback, late }: CallbackRun, view: View): EventData {
  const { what, detail, owner } = callback;
  const leftBy = late ? owner!.kind.name : undefined;
  return what === "addEventListener"
    ? { kind: "listener", event: view.text(String(detail), 80), leftBy }
    : { kind: "timer", what, ms: Number(detail), leftBy };
}

function describeAction(action: ActionEntry, view: View): EventData {
  const name = actionName(action);
  const [how, value] = action.name === "$patch" || name === "$state" ? [] : action.ending ?? [];
  const keys = isObject(value) ? [] : [name];
  return {
    kind: "action",
    store: view.text(action.store, 60),
    name: view.text(name, 60),
    args: name === action.name ? showArguments(name, action.args, view) : [],
    ending: how && { how, value: view.show(value, { budget: 80, keys }) },
  };
}

/** Arguments have no names, so a bare one is judged by the name of what it is passed to. */
function showArguments(callee: string, args: unknown[], view: View): string[] {
  const signsIn = /log_?in|sign_?(in|up)|register|authenticate/i.test(callee);
  return args.map((arg, index) => {
    const keys = isObject(arg) ? [] : [signsIn && index === args.length - 1 ? "password" : callee];
    return view.show(arg, { budget: 60, keys });
  });
}
