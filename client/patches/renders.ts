/** Observes each re-render, with its own time and its cause. Only a development build tells. */
import { onHook } from "./devtools_hook.ts";
import { recording } from "./unrecorded.ts";
import { toRaw } from "../vue/reactivity.ts";
import type { Bag, Instance, RenderEffect, TriggerEvent } from "../vue/types.ts";
import { triggeringWrite } from "./writes.ts";
import { running, runningWatcher } from "../record/cause.ts";

/** What is told of renders. It runs inside Vue's own work. */
export interface RenderListener<Note> {
  /** State that an instance's render reads is being written. Returns whether to go on telling. */
  triggered(note: Note, target: object, key: unknown): boolean;
  /** Makes what is remembered about an instance, when it is first triggered or re-rendered. */
  note(instance: Instance): Note;
  /** `before` and `after` are what the parent passed last time and now, when it is the cause. */
  rendered(note: Note, ownMs: number, before?: Bag, after?: Bag): void;
}

interface Watch<Note> {
  instance: Instance;
  note?: Note;
  /** The tag that the parent wrote for the last render. */
  vnode: Instance["vnode"];
  /** Set from the start of a re-render to the end of its patch. */
  previous?: Instance["vnode"];
  theirs: RenderEffect["onTrigger"];
}

/** A watch lives on its effect: a WeakMap with 10,000 new keys slows every garbage collection. */
const WATCH = Symbol("vuesonde");

type Watched<Note> = RenderEffect & { [WATCH]?: Watch<Note> };

const NO_PROPS: Bag = {};

/** The instance that Vue is setting up, rendering or patching, innermost last. */
const active: Instance[] = [];

/** The instance that Vue is working on now. */
export function activeInstance(): Instance | undefined {
  return active.at(-1);
}

let rendering: Instance | undefined;

/** The instance whose render function Vue is running now. */
export function renderingInstance(): Instance | undefined {
  return rendering;
}

let spanEnd: number | undefined;
/** The watcher that had run last when a span last began or ended. */
let watcherThen: unknown;

/** Whether Vue is between two steps of a patch, and none of the app's code is running. */
export function isPassingProps(): boolean {
  // A production build tells of no steps, and its props cannot be told from other shallow objects.
  if (spanEnd === undefined) return "__VUE__" in globalThis && !active.length;
  return active.length > 0 && !running.instance && runningWatcher() === watcherThen;
}

/** The time at which Vue last finished a step of its work. It spares a look at the clock. */
export function lastWorkedAt(): number {
  return spanEnd ?? performance.now();
}

/** What the listener has noted about an instance, if it has been triggered or re-rendered. */
export function noteOf({ effect }: Instance): unknown {
  return (effect as Watched<unknown> | undefined)?.[WATCH]?.note;
}

/**
 * Starts listening.
 * @returns Resumes telling of triggers wherever the listener had been told enough.
 */
export function observeRenders<Note>(
  listener: RenderListener<Note>,
  onFirstRender: (instance: Instance) => void,
): () => void {
  let muted: RenderEffect[] = [];
  /** For each open span, its start less the time accounted for by then. */
  const starts: number[] = [];
  let accounted = 0;
  /** The time of the render that has just ended, which counts towards the patch that follows. */
  let renderMs = 0;

  function onTrigger(this: Watched<Note>, event: TriggerEvent): void {
    const watch = this[WATCH]!;
    watch.theirs?.call(this, event);
    if (!recording.on) return;
    const write = active.at(-1) !== watch.instance && triggeringWrite(event);
    if (!write || write.target === toRaw(watch.instance.props)) return;
    const note = watch.note ??= listener.note(watch.instance);
    if (listener.triggered(note, write.target, write.key)) return;
    // Vue builds an event for every write as long as anyone listens.
    this.onTrigger = watch.theirs;
    muted.push(this);
  }

  onHook("perf:start", (_app, _uid, instance, phase, time) => {
    if (phase === "mount" || instance.vapor) return;
    active.push(instance);
    watcherThen = runningWatcher();
    starts.push(time - accounted - renderMs);
    renderMs = 0;
    if (phase !== "render") return;
    rendering = instance;
    const { vnode } = instance;
    const effect: Watched<Note> | undefined = instance.effect;
    if (!effect) return;
    let watch = effect[WATCH];
    if (!watch) {
      const theirs = effect.onTrigger;
      watch = { instance, note: undefined, vnode, previous: undefined, theirs };
      effect[WATCH] = watch;
      onFirstRender(instance);
    }
    effect.onTrigger = onTrigger;
    if (instance.isMounted) watch.previous = watch.vnode;
    watch.vnode = vnode;
  });

  onHook("perf:end", (_app, _uid, instance, phase, time) => {
    spanEnd = time;
    rendering = undefined;
    watcherThen = runningWatcher();
    if (phase === "mount" || !active.length) return;
    active.pop();
    // A parent's patch contains its children's spans, which have been accounted for meanwhile.
    const ownMs = time - accounted - starts.pop()!;
    if (phase === "render") {
      renderMs = ownMs;
      return;
    }
    accounted += ownMs;
    const watch = (instance.effect as Watched<Note> | undefined)?.[WATCH];
    if (!watch?.previous || phase !== "patch") return;
    const { previous, vnode } = watch;
    watch.previous = undefined;
    const note = watch.note ??= listener.note(instance);
    if (previous === vnode || !byParent(instance)) listener.rendered(note, ownMs);
    else listener.rendered(note, ownMs, previous.props ?? NO_PROPS, vnode!.props ?? NO_PROPS);
  });

  /** A parent hands its child a new vnode even when it does not re-render it. */
  const byParent = ({ parent }: Instance) => parent !== null && active.includes(parent);

  return () => {
    for (const effect of muted) effect.onTrigger = onTrigger;
    if (muted.length) muted = [];
    // A span that an exception left open would keep its instance alive.
    if (active.length) active.length = starts.length = 0;
    watcherThen = rendering = undefined;
  };
}
