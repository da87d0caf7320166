/** What the entries of all logs have in common. */
import type { CauseKind, EventKind } from "../../protocol/mod.ts";
import type { Instance } from "../vue/types.ts";

/** What every recorded event has. It refers to nothing of the app's, so it keeps nothing alive. */
export interface Entry {
  kind: EventKind | CauseKind;
  /** Its position among all events. A repeat moves it up. */
  seq: number;
  /** The position of its first occurrence, which `tick`, `time`, `cause` and `stack` are about. */
  start: number;
  tick: number;
  time: number;
  count: number;
  /** What ran the code that did it. Read it through `causeOf`. */
  cause?: Entry;
  /** The watcher that ran just before. Only the stack tells whether its callback did this. */
  watcher?: Entry;
  /** How many causes lie above it. */
  depth: number;
  /** The component that it belongs to. */
  owner?: Owner;
  /** What it causes gets entries of its own, however often that happens otherwise. */
  notable?: boolean;
  /** Its log has let it go, and with it its cause. */
  dropped?: boolean;
  /** The trace of the code that did it, to be mapped when someone asks. */
  stack?: string;
}

/** A component's definition, which outlives its instances. */
export interface Kind {
  name: string;
  file?: string;
  library: boolean;
  /** The entry of the latest instance to be mounted. */
  mount?: Entry;
  /** The latest timer, request or change of storage that a render of it has made. */
  started?: { kind: "timer" | "request" | "storage"; tick: number; stack?: string };
}

/** One instance. */
export interface Owner {
  kind: Kind;
  instance: WeakRef<Instance>;
}
