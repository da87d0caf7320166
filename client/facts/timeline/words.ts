/** Each kind of entry in words. Every value and text of the page's goes through the view. */
import type { ActionEntry } from "../../record/actions.ts";
import type { CallbackRun } from "../../record/callbacks.ts";
import type { HookRun } from "../../record/cause.ts";
import type { ConsoleEntry } from "../../record/console.ts";
import { compare, isContainer } from "../../record/difference.ts";
import type { EmitEntry } from "../../record/emits.ts";
import type { InputEntry } from "../../record/inputs.ts";
import type { Entry } from "../../record/log.ts";
import type { MountEntry } from "../../record/mounts.ts";
import type { Problem } from "../../record/problems.ts";
import type { ReplyEntry, RequestEntry } from "../../record/requests.ts";
import type { Navigation } from "../../record/routes.ts";
import type { StorageEntry } from "../../record/storage.ts";
import type { WatchEntry } from "../../record/watchers.ts";
import type { WriteEntry } from "../../record/writes.ts";
import type { View } from "../view.ts";
import { isObject } from "../../vue/reactivity.ts";
import { isReply } from "./causes.ts";
import { raceOf } from "./races.ts";
import { nameOfSite } from "./sites.ts";
import { actionName, fieldWords, writeWords } from "./write_words.ts";

const WORDS: { [K in Entry["kind"]]?: (entry: never, view: View) => string } = {
  write: (write: WriteEntry, view) => writeWords(write, view) + raceWords(write, view),
  action: actionWords,
  emit: ({ label, event, args }: EmitEntry, view) =>
    `${label} ${view.text(event, 60)}(${showArguments(event, args, view)})`,
  route: routeWords,
  error: (problem: Problem, view) =>
    problem.text(view) + (problem.thrown ? `: ${view.show(problem.thrown)}` : ""),
  request: (entry: RequestEntry | ReplyEntry, view) =>
    isReply(entry) ? replyWords(entry, view) : requestWords(entry, view),
  storage: storageWords,
  console: consoleWords,
  watch: watchWords,
  mount: mountWords,
  input: inputWords,
  timer: callbackWords,
  listener: callbackWords,
  hook: ({ owner, setup }: HookRun) =>
    `${setup ? "setup" : "a lifecycle hook"} of ${owner.kind.name}`,
};

/** An entry in words, without its kind and its place. */
export function wordsOf(entry: Entry, view: View): string {
  return WORDS[entry.kind]?.(entry as never, view) ?? entry.text?.(view) ?? "";
}

/** An entry as the cause of another: shorter, and with its kind. */
export function causeWords(entry: Entry, view: View): string {
  if (isReply(entry)) {
    const { request, message, status, failure } = entry;
    const what = message ? "a message of" : failure ? "the failure of" : `the reply ${status} to`;
    return `${what} ${requestName(request, view)}`;
  }
  if (entry.kind === "request") return requestName(entry as RequestEntry, view);
  if (entry.kind === "write") {
    return `a write to ${view.text(nameOfSite((entry as WriteEntry).site), 100)}`;
  }
  const words = wordsOf(entry, view);
  if (entry.kind === "watch") return `a watcher ${words}`;
  return /^(timer|listener)$/.test(entry.kind) ? `a ${entry.kind} ${words}` : words;
}

/** A time as replies write it. */
export function seconds({ time }: Entry): string {
  return `${(time / 1000).toFixed(1)}s`;
}

/** A request's method and address. The page's own origin is left out. */
export function requestName({ method, url, mocked }: RequestEntry, view: View): string {
  const address = url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url;
  return `${view.text(method, 20)} ${view.text(address, 120)}${mocked ? " (mocked)" : ""}`;
}

/** A request's body, after a space. */
export function sentWords({ sent, url }: RequestEntry, view: View): string {
  return sent === undefined ? "" : ` ${showText(sent, view, [url.split(/[?#]/)[0]])}`;
}

function requestWords(request: RequestEntry, view: View): string {
  const { reply, method } = request;
  const waiting = !reply && method === method.toUpperCase() ? " (no reply yet)" : "";
  return requestName(request, view) + sentWords(request, view) + waiting;
}

/** What a reply was, and how long it took. A failure always shows its body, if the app read one. */
export function outcomeWords(reply: ReplyEntry, view: View, withBody = false): string {
  const { status, failure, body, time, request } = reply;
  const reason = typeof failure === "string" ? view.text(failure, 80) : view.show(failure);
  const outcome = [status, failure !== undefined && `failed (${reason})`].filter(Boolean);
  const shown = body !== undefined && (withBody || status! >= 400);
  return `${outcome.join(", ") || "opaque"} in ${Math.round(time - request.time)} ms` +
    (shown ? `: ${showText(body, view, [request.url.split(/[?#]/)[0]])}` : "");
}

function replyWords(reply: ReplyEntry, view: View): string {
  const { request, message, body } = reply;
  const name = requestName(request, view);
  if (!message) return `${name} -> ${outcomeWords(reply, view)}`;
  return `${name} got ${view.text(message, 40)}${
    body === undefined ? "" : ` ${showText(body, view)}`
  }`;
}

/** What a late reply wrote over, or nothing. */
export function raceWords(write: WriteEntry, view: View): string {
  const { late, newer, overwritten } = raceOf(write) ?? {};
  if (!late) return "";
  const sent = ({ request }: ReplyEntry) =>
    `${requestName(request, view)}, sent at ${seconds(request)}`;
  const lost = newer ? `what came from ${sent(newer)}` : `a write made at ${seconds(overwritten!)}`;
  return `; a late reply: ${sent(late)}, overwrote ${lost}`;
}

/** A text that may be JSON, as the data that it is: only then do its keys tell the secrets. */
export function dataIn(text: unknown): unknown {
  if (typeof text !== "string" || !/^\s*[[{"]/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** @param names What a bare text is judged by, such as its storage key. */
function showText(text: unknown, view: View, names: string[] = []): string {
  const data = dataIn(text);
  // Every field that is sent to `/password` is no secret, but a bare text is.
  const keys = isObject(data) && names[0]?.includes("://") ? [] : names;
  return view.show(data, { budget: 90, keys });
}

/** A storage and a key, as code would name them. */
export function storageName({ area, key }: StorageEntry, view: View): string {
  return `${area} ${JSON.stringify(view.text(key, 80))}`;
}

/** What a storage key says that it holds. Apps name the key of a token `token-key`. */
export function heldName(key: string): string {
  return key.replace(/(?<=token)[\W_]?key$/i, "");
}

function storageWords(entry: StorageEntry, view: View): string {
  const { area, method, key, value, before, same } = entry;
  if (method === "clear") return `cleared ${area}`;
  const name = storageName(entry, view);
  if (method === "removeItem") return `removed ${name}`;
  const names = [heldName(key)];
  const [old, now] = [before, value].map(dataIn);
  const changes = method === "setItem" && isContainer(old) && isContainer(now) &&
    compare(old, now, 50, 1000);
  if (changes && changes.fields.length) {
    return `set ${name}, with ${fieldWords(changes, view, names)}`;
  }
  const shown = value === null ? "(absent)" : showText(value, view, names);
  return method === "getItem"
    ? `read ${name}: ${shown}`
    : `set ${name} = ${shown}${same ? ", as it was" : ""}`;
}

function consoleWords({ level, args }: ConsoleEntry, view: View): string {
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
  return `${level}: ${[view.text(filled, 240), ...others].join(" ").trim().slice(0, 400)}`;
}

function watchWords({ owner, first, trigger, sameContents }: WatchEntry, view: View): string {
  const why = trigger
    ? `after ${view.text(nameOfSite(trigger), 100)} changed`
    : first
    ? "on its first run"
    : "on a trigger that was not seen";
  return `${owner ? `of ${owner.kind.name}, ` : ""}${why}` +
    (sameContents ? ": its source gave a new object, same contents" : "");
}

function mountWords({ what, owner, keeper, shown = "" }: MountEntry, view: View): string {
  const { name } = owner.kind;
  if (what === "called") {
    const text = view.text(shown.trim().replace(/\s+/g, " "), 120);
    return `${name}, made by a call${text && `, shows ${JSON.stringify(text)}`}`;
  }
  if (what === "mounted") return name;
  if (what === "unmounted") return `removed ${name}`;
  if (what === "cached") return `${name} was put away by KeepAlive`;
  const props = (["include", "exclude"] as const).filter((prop) => keeper?.[prop] !== undefined)
    .map((prop) => `${prop} = ${view.show(keeper![prop], { budget: 80 })}`);
  const all = keeper?.include === "" ? ", which keeps everything" : "";
  return `${name} came from KeepAlive's cache, and was not set up anew` +
    (props.length ? ` (${props.join(", ")}${all})` : "");
}

function inputWords({ type, target, caption, byAgent }: InputEntry, view: View): string {
  const text = caption ? ` ${JSON.stringify(view.text(caption.replace(/\s+/g, " "), 30))}` : "";
  return `${type === "input" ? "new value in" : `${view.text(type, 40)} on`} ${
    view.text(target, 60)
  }${text}${byAgent ? " by vuesonde" : ""}`;
}

function callbackWords({ callback, late }: CallbackRun, view: View): string {
  const { what, detail, owner } = callback;
  const words = {
    setTimeout: `of ${detail} ms${
      Number(detail) >= 2 ** 31 ? ", which overflows and runs early" : ""
    }`,
    setInterval: `every ${detail} ms`,
    requestAnimationFrame: "for the next frame",
    addEventListener: `for ${view.text(String(detail), 80)}`,
  }[what];
  return late ? `${words}, left behind by ${owner!.kind.name}, which is unmounted` : words;
}

function actionWords(action: ActionEntry, view: View): string {
  const { store, args, ending } = action;
  const name = actionName(action);
  const whole = view.text(`${store}.${name}`, 100);
  if (name === "$state") return `${whole} = ${view.show(args[0], { budget: 80 })}`;
  if (name === "$reset" && action.name === "$patch") return `${whole}()`;
  const call = `${whole}(${showArguments(name, args, view)})`;
  if (name === "$patch") return call;
  if (!ending) return `${call} is running`;
  const [verb, value] = ending;
  return `${call} ${verb} ${view.show(value, { budget: 80, keys: isObject(value) ? [] : [name] })}`;
}

/** Arguments have no names, so a bare one is judged by the name of what it is passed to. */
function showArguments(callee: string, args: unknown[], view: View): string {
  const signsIn = /log_?in|sign_?(in|up)|register|authenticate/i.test(callee);
  return args.map((arg, index) => {
    const keys = isObject(arg) ? [] : [signsIn && index === args.length - 1 ? "password" : callee];
    return view.show(arg, { budget: 60, keys });
  }).join(", ");
}

function routeWords({ from, asked, to, how, turnings }: Navigation, view: View): string {
  const way = [from, asked, to].filter(Boolean).map((path) => view.text(path!, 100)).join(" -> ");
  const by = turnings.map(({ who }) => who).join(", then ");
  const unseen = asked || how === "blocked" ? " by a guard that was not seen" : "";
  return `${way}${how && ` ${how}`}${by ? ` by ${view.text(by, 200)}` : unseen}`;
}
