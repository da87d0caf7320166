/** Which entries are part of the app's story. Libraries keep state and watchers of their own. */
import type { ActionEntry } from "../../record/actions.ts";
import type { InputEntry } from "../../record/inputs.ts";
import type { Entry } from "../../record/log.ts";
import { mounts } from "../../record/mounts.ts";
import type { StorageEntry } from "../../record/storage.ts";
import type { WatchEntry } from "../../record/watchers.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { ABSENT } from "../../values/absent.ts";
import { causeOf } from "./causes.ts";
import { pathOfProperty } from "./properties.ts";
import { appFrames, hasCall, isCalledByApp } from "../../source/frames.ts";

/** Whether an entry is worth a line even if nothing follows from it. Find its property first. */
export function mattersAlone(entry: Entry): boolean {
  switch (entry.kind) {
    case "write":
      return concernsApp(entry as WriteEntry);
    case "watch": {
      const { first, source: { stack = "" } } = entry as WatchEntry;
      return !first && isAppsWatcher(stack);
    }
    case "input":
      return !(entry as InputEntry).minor;
    case "storage":
      return !/^__vue[-_]devtools/i.test((entry as StorageEntry).key);
    case "action":
      // Our own tools and a store's hot update patch it too.
      return (entry as ActionEntry).name !== "$patch" || appFrames(entry.stack).length > 0;
    default:
      return true;
  }
}

/** Whether the app made a watcher: by a call, or by a `watch` option. */
export function isAppsWatcher(stack: string): boolean {
  return isCalledByApp(stack) || hasCall(stack, /^createWatcher$/);
}

function concernsApp(write: WriteEntry): boolean {
  const { property, before, stack, placed, into } = write;
  const byApp = isCalledByApp(stack);
  if (!byApp && isBesideCall(write)) return false;
  // Pinia Colada keeps its caches in stores, and `$query` names what matters of them.
  if (String(property.identity.path?.[0]).startsWith("_pc_")) return false;
  // Pinia builds each store with writes.
  if (pathOfProperty(property)) {
    return byApp || !(before === ABSENT && property.identity.path?.length === 1);
  }
  // A toast is often an object that the app has a library add to its list.
  const queued = into === "array" && before === ABSENT && placed !== undefined &&
    causeOf(write)?.kind !== "hook" && appFrames(stack).length > 0;
  return byApp || queued;
}

/** A tree that a call has made has a line of its own, which says more than its library's writes. */
function isBesideCall({ tick }: WriteEntry): boolean {
  return mounts.entries.values().some((mount) => mount.what === "called" && mount.tick === tick);
}
