/** Reads the logs as chains of cause and effect. */
import type { CallbackRun } from "../../record/callbacks.ts";
import { type Entry, logs } from "../../record/log.ts";
import type { ReplyEntry, RequestEntry } from "../../record/requests.ts";
import type { WatchEntry } from "../../record/watchers.ts";
import { framesOf } from "../../source/frames.ts";

export function isReply(entry: Entry | undefined): entry is ReplyEntry {
  return entry?.kind === "request" && "request" in entry;
}

export function isRequest(entry: Entry | undefined): entry is RequestEntry {
  return entry?.kind === "request" && "url" in entry;
}

export function isCallbackRun(entry: Entry | undefined): entry is CallbackRun {
  return entry !== undefined && "callback" in entry;
}

/** Every logged entry and reply after a position, in the order in which they began. */
export function entriesSince(seq: number): Entry[] {
  const found: Entry[] = [];
  for (const entry of logs.flatMap((log) => [...log.entries])) {
    if (entry.seq > seq) found.push(entry);
    if (isRequest(entry) && entry.reply && entry.reply.seq > seq) found.push(entry.reply);
  }
  return found.sort((a, b) => a.start - b.start);
}

/** What ran the code behind an entry. Stacks decide it, so call `tidy` first. */
export function causeOf(entry: Entry): Entry | undefined {
  if (isCallbackRun(entry) && entry.kind === "timer") return causeOf(entry.callback);
  const watcher = entry.watcher as WatchEntry | undefined;
  const isInCallback = watcher &&
    framesOf(entry.stack).some(({ callee }) => watcher.source.frame.test(callee));
  return isInCallback ? watcher : entry.cause;
}

/** An entry's causes, nearest first. */
export function causesOf(entry: Entry, limit = 30): Entry[] {
  const causes: Entry[] = [];
  for (let at = causeOf(entry); at && causes.length < limit; at = causeOf(at)) causes.push(at);
  return causes;
}

/** Whether an entry, and all that led to it, began after a position. */
export function beganAfter(entry: Entry, seq: number): boolean {
  for (let at: Entry | undefined = entry; at; at = at.cause) if (at.start <= seq) return false;
  return true;
}

/** The reply whose arrival ran an entry, perhaps through watchers and timers. */
export function replyBehind(entry: Entry): ReplyEntry | undefined {
  return causesOf(entry, 8).find(isReply);
}
