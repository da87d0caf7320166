/** Starts every recorder. They run from page load, so a question can look back with nothing armed. */
import { watchScripts } from "./scripts.ts";
import { stateOf } from "../vue/bindings.ts";
import { onHook } from "../patches/devtools_hook.ts";
import { onProblems, onStores } from "../vue/observe.ts";
import { activeInstance, hearRenders } from "../vue/renders.ts";
import { appOf, findRoots } from "../vue/roots.ts";
import { listen } from "../adapters/listeners.ts";
import { routerOf } from "../adapters/router.ts";
import type { Bag, Instance } from "../vue/types.ts";
import { coverage, hearWrites, learnFrom, learnFromReactive } from "../patches/writes.ts";
import { options } from "../connection/options.ts";
import { hearFetch } from "../patches/fetch.ts";
import { recording } from "../patches/unrecorded.ts";
import { hearXhr } from "../patches/xhr.ts";
import { recordRequest } from "./requests.ts";
import { followActions } from "./actions.ts";
import { blameFor, takeThrower } from "./blame.ts";
import { onBurstEnd } from "./burst.ts";
import { recordEmit } from "./emits.ts";
import { recordError, recordWarning } from "./problems.ts";
import { renderRecorder } from "./renders.ts";
import { followRouter } from "./routes.ts";
import { followUpdates } from "./updates.ts";
import { recordWrite } from "./writes.ts";

const followedRoots = new WeakSet<Instance>();
const examined = new WeakSet<object>();

/** Whether the page's Vue was already running when we started, so that its beginning is lost. */
export const startedLate: boolean = "__VUE__" in globalThis;

/** Starts recording. Call it before the hook is installed. */
export function startRecording(): void {
  watchScripts();
  const stopWatchingProxies = hearWrites({ write: recordWrite, assemble: followStores });
  setTimeout(stopWatchingProxies, 10_000);
  onBurstEnd(hearRenders(renderRecorder, examine));
  onHook("component:emit", (_app, instance, event, args) => recordEmit(instance, event, args));
  overhearConsole();
  if (options.network) {
    hearFetch(recordRequest);
    hearXhr(recordRequest);
  }
  followUpdates();
  addEventListener("error", ({ error, message, filename, lineno, colno }) => {
    recordError(error ?? message, takeThrower(), `${filename}:${lineno}:${colno}`);
  });
  addEventListener("unhandledrejection", ({ reason }) => recordError(reason, takeThrower()));
  // A production build of Vue 3.2 announces no root, and neither does an app that is already up.
  if (startedLate) followAllRoots();
  addEventListener("load", followAllRoots);
}

/** Joins every app that a scan finds. */
export function followAllRoots(): void {
  for (const { instance } of findRoots()) {
    followRoot(instance);
    examine(instance);
  }
}

/** Joins the app of a root instance: its errors, its stores and its router. */
export function followRoot(root: Instance): void {
  if (followedRoots.has(root)) return;
  followedRoots.add(root);
  // While its props are first checked, a component has no proxy to give to a handler.
  onProblems(
    root,
    recordError,
    (message, from) => recordWarning(message, from ?? activeInstance()),
  );
  const app = appOf(root);
  if (!app) return;
  followStores(app.config.globalProperties);
  listen(app);
  const router = routerOf(app);
  if (!router) return;
  learnFrom(router.currentRoute);
  followRouter(router);
}

function followStores(holder: Bag): void {
  learnFrom(onStores(holder, followActions));
}

/** Looks once at each component for a ref or a reactive object of a Vue that we have not reached. */
function examine(instance: Instance): void {
  if (!instance.parent) followRoot(instance);
  if (instance.vapor || examined.has(instance.type)) return;
  examined.add(instance.type);
  if (coverage.refs && instance.parent) return;
  learnFromReactive(instance.data);
  for (const { source } of stateOf(instance)) {
    learnFrom(source);
    learnFromReactive(source);
  }
}

function overhearConsole(): void {
  const overhear = (level: "warn" | "error", listener: (args: unknown[]) => void) => {
    console[level] = new Proxy(console[level], {
      apply(log, self, args) {
        try {
          if (recording.on) listener(args);
        } catch {
          // The app's message matters more than our record of it.
        }
        return Reflect.apply(log, self, args);
      },
    });
  };
  overhear("warn", ([first, ...trace]) => {
    const message = typeof first === "string" &&
      /^\[(?:Vue( Router)? warn\]:? ?|(?=VUE_ROUTER))([^]*)/.exec(first);
    if (message) recordWarning(message[2], message[1] ? undefined : blameFor(message[2], trace));
  });
  // A production build of Vue, and the router, log an error instead of throwing it.
  overhear("error", ([first]) => {
    if (first instanceof Error) recordError(first, takeThrower() ?? activeInstance());
  });
}
