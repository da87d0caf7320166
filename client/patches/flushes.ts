/**
 * Lets Vue render between the listeners of an event that a script sends.
 *
 * A browser runs microtasks, and so Vue's flush, after each listener of a real event. For a script's
 * it runs none until the script ends. So the flush that Vue queues is taken, and run at those points.
 */
import { withPatches } from "./temporary.ts";
import { unrecorded } from "./unrecorded.ts";

/** What a browser sends in the wake of a click, a change of focus or an edit. */
const FOLLOWING = "click input change submit reset cancel blur focusout focus focusin".split(" ");

/** Runs `act`, which sends an event of some type to an element, or has the browser send some. */
export function withFlushes<T>(element: Element, type: string | undefined, act: () => T): T {
  const queued: (() => void)[] = [];
  const listening = new AbortController();
  let outermost: Event | undefined;
  let isFlushing = false;

  const listen = (
    target: EventTarget,
    type: string,
    onEvent: (event: Event) => void,
    capture = true,
  ) =>
    unrecorded(() => target.addEventListener(type, onEvent, { capture, signal: listening.signal }));
  const flush = (event: Event) => {
    if (event !== outermost || isFlushing) return;
    isFlushing = true;
    while (queued.length) queued.shift()!();
    isFlushing = false;
  };
  const follow = (event: Event) => {
    // One that the app's own code sends has no microtasks between its listeners either.
    if (outermost?.currentTarget) return;
    outermost = event;
    for (const target of event.composedPath()) {
      for (const capture of [true, false]) listen(target, event.type, (it) => flush(it), capture);
    }
    // Each listener of a template begins by reading this.
    let stamp: unknown;
    Object.defineProperty(event, "_vts", {
      configurable: true,
      get: () => (event.currentTarget && flush(event), stamp),
      set: (value) => stamp = value,
    });
  };

  return withPatches((patches) => {
    patches.defer(() => listening.abort());
    const { then } = Promise.prototype;
    patches.define(Promise.prototype, "then", {
      value(this: Promise<unknown>, ...args: Parameters<typeof then>) {
        if (typeof args[0] === "function" && /^(doF|f)lushJobs/.test(args[0].name)) {
          args[0] = runEarly(args[0] as () => void, queued);
        }
        return then.apply(this, args);
      },
    });
    for (const scope of [element.ownerDocument.defaultView!, element.getRootNode()]) {
      for (const each of type ? [type, ...FOLLOWING] : FOLLOWING) listen(scope, each, follow);
    }
    return act();
  });
}

/** Queues a job. The function returned runs it if that has not, and throws what it threw. */
function runEarly(job: () => void, queue: (() => void)[]): () => void {
  let rest = job;
  queue.push(() => {
    rest = () => {};
    try {
      job();
    } catch (error) {
      rest = () => {
        throw error;
      };
    }
  });
  return () => rest();
}
