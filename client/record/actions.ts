import { learnSecrets } from "../values/known_secrets.ts";
import { sketch } from "../values/sketch.ts";
import type { View } from "../values/view.ts";
import type { Store } from "../adapters/pinia.ts";
import { recording } from "../patches/unrecorded.ts";
import { isObject } from "../vue/reactivity.ts";
import { admitted, attachStack } from "./burst.ts";
import { type Entry, lastSeq, Log, stamp } from "./log.ts";

/** One call of a store's action. */
export interface ActionEntry extends Entry {
  store: string;
  name: string;
  ending?: [verb: "returned" | "threw", value: unknown];
}

const MAX_RUNNING = 20;

const actions = new Log<ActionEntry>("action", 300);
const followed = new WeakSet<Store>();
/** Never changed in place, so an entry can keep it without a copy. */
let running: readonly ActionEntry[] = [];

/** The actions that have begun and not ended, oldest first. */
export function runningActions(): readonly ActionEntry[] {
  return running;
}

/** Which of the actions that were running a stack lies in. After an `await`, only its name tells. */
export function enclosingAction(
  candidates: readonly ActionEntry[],
  stack = "",
): string | undefined {
  for (const [, fn] of stack.matchAll(/^\s*at (?:async )?(?:\w+\.)?([\w$]+) /gm)) {
    const action = candidates.findLast(({ name }) => name === fn || fn === "wrappedAction");
    if (action) return `${action.store}.${action.name}`;
  }
}

/** Records a store's actions from now on. */
export function followActions(store: Store): void {
  if (followed.has(store) || store.$id.startsWith("_pc_")) return;
  followed.add(store);
  store.$onAction(({ name, args, after, onError }) => {
    const end = recordAction(store.$id, name, args);
    after((value) => {
      // By the time that anyone asks, a sign-out may have cleared the token that this returns.
      if (typeof value === "string" && value.length > 11) learnSecrets(store.$state);
      end("returned", value);
    });
    onError((error) => end("threw", error));
  }, true);
}

/** Records the start of an action. Returns what records its end. */
export function recordAction(
  store: string,
  name: string,
  args: unknown[],
): (verb: "returned" | "threw", value: unknown) => void {
  if (!recording.on) return () => {};
  if (!admitted()) {
    actions.lose(1, lastSeq());
    return () => {};
  }
  const entry = actionEntry(store, name, args.slice(0, 5).map((arg) => sketch(arg)));
  attachStack(entry);
  actions.add(entry);
  running = [...running.slice(1 - MAX_RUNNING), entry];
  return (verb, value) => {
    entry.ending = [verb, sketch(value)];
    running = running.filter((each) => each !== entry);
  };
}

/** Built apart from the listener, so that its closure holds only sketches. */
function actionEntry(store: string, name: string, args: unknown[]): ActionEntry {
  const entry: ActionEntry = {
    ...stamp("action"),
    store,
    name,
    text(view) {
      const [verb, value] = entry.ending ?? [];
      const result = view.show(value, { budget: 80, keys: isObject(value) ? [] : [name] });
      return `${store}.${name}(${showArguments(name, args, view)}) ${
        verb ? `${verb} ${result}` : "is running"
      }`;
    },
  };
  return entry;
}

/** Arguments have no names, so a bare one is judged by the name of what it is passed to. */
export function showArguments(callee: string, args: unknown[], view: View): string {
  const signsIn = /log_?in|sign_?(in|up)|register|authenticate/i.test(callee);
  return args.map((arg, index) => {
    const keys = isObject(arg) ? [] : [signsIn && index === args.length - 1 ? "password" : callee];
    return view.show(arg, { budget: 60, keys });
  }).join(", ");
}
