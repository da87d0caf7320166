import type { Change, Params, Result, Write } from "../../protocol/mod.ts";
import { loadId } from "../dom/tab.ts";
import { running } from "../record/cause.ts";
import { settled, stillOpen } from "./settle.ts";
import { type OutsideEffect, outsideEffects, takeBack } from "./outside.ts";
import { formatPath } from "../../protocol/paths.ts";
import { ABSENT } from "../guard/path.ts";
import type { View } from "../facts/view.ts";
import { toRaw } from "../vue/reactivity.ts";
import type { Planned } from "./plan.ts";
import { CONTENTS, readSlot, sameReading, type Slot, writeSlot } from "./slot.ts";

/** A write that was made. It keeps the very value that it replaced, so a restore is exact. */
export interface Edit {
  keys: unknown[];
  slot: Slot;
  before: unknown;
  after: unknown;
  /** Its holder is no longer part of the state, so it is not worth a line. */
  detached?: boolean;
  note?: string;
}

/** The value that the app has at a path now, or `ABSENT`. */
export type Lookup = (keys: unknown[]) => unknown;

const MAX_CHANGES = 500;
const MAX_LISTED = 12;

/** The changes that can be taken back, oldest first. */
const ledger = new Map<string, { edits: Edit[]; lookup: Lookup; outside: OutsideEffect[] }>();
let issued = 0;
let forgotten = 0;

/** Makes all the writes or none. */
export function apply(plan: readonly Planned[]): Edit[] {
  const edits: Edit[] = [];
  for (const { keys, slot: planned, value } of plan) {
    const appends = Array.isArray(planned.holder) && readSlot(planned) === ABSENT;
    // Removing an index would leave a hole, so an append is remembered as a change of contents.
    const slot = appends ? { ...planned, key: CONTENTS } : planned;
    const before = readSlot(slot);
    try {
      writeSlot(planned, value);
    } catch (error) {
      // A watcher that throws does so after the value is stored.
      for (const edit of [...edits, { slot, before }].reverse()) attempt(edit.slot, edit.before);
      throw new Error(`Writing ${formatPath(keys)} threw ${error}. Nothing was changed.`);
    }
    edits.push({
      keys: appends ? keys.slice(0, -1) : keys,
      slot,
      before,
      after: appends ? readSlot(slot) : value,
    });
  }
  return edits;
}

function attempt(slot: Slot, value: unknown): void {
  try {
    writeSlot(slot, value);
  } catch {
    // What the slot holds is read back afterwards, and that is what gets reported.
  }
}

/** Waits for the app to react, and notes each value that did not stay as it was written. */
export async function readBack(edits: Edit[], lookup: Lookup): Promise<void> {
  await settled(running.askedAt);
  for (const edit of edits) {
    const { slot, keys, after, detached } = edit;
    if (detached) continue;
    const live = toRaw(lookup(keys));
    const now = slot.key === CONTENTS && live === toRaw(slot.holder) ? readSlot(slot) : live;
    const kept = slot.key === CONTENTS ? live === toRaw(slot.holder) : true;
    if (kept && sameReading(slot, now, after)) continue;
    edit.after = now;
    edit.note = "not what was written: the app has changed, replaced or unmounted it";
  }
}

/** Enters edits in the ledger, and reports them. */
export function record(edits: Edit[], lookup: Lookup, view: View): Change {
  const real = edits.filter(({ slot, before, after, note }) =>
    note || !sameReading(slot, before, after)
  );
  if (!real.length) {
    return {
      ...report(edits, view),
      note: edits.length ? "It had that value already." : undefined,
    };
  }
  const id = `${loadId}c${++issued}`;
  ledger.set(id, { edits: real, lookup, outside: outsideEffects(running.askedAt) });
  if (ledger.size > MAX_CHANGES) {
    ledger.delete(ledger.keys().next().value!);
    forgotten++;
  }
  return { id, ...report(real, view) };
}

function report(edits: Edit[], view: View): Change {
  const listed = edits.filter(({ detached }) => !detached);
  const budget = listed.length > 3 ? 80 : 300;
  const writes = listed.slice(0, MAX_LISTED).map(({ keys, before, after, note }): Write => {
    const show = (value: unknown) =>
      value === ABSENT ? "(absent)" : view.show(value, { budget, keys });
    return {
      path: view.text(formatPath(keys), 100),
      before: show(before),
      after: show(after),
      note,
    };
  });
  return { writes, more: listed.length - writes.length, open: stillOpen(running.askedAt, view) };
}

export async function restore(
  { change }: Params<"restore">,
  view: View,
): Promise<Result<"restore">> {
  const ids = change ? [checkRestorable(change)] : [...ledger.keys()].reverse();
  /** One line for each path, however many of the changes wrote to it. */
  const undone = new Map<string, [Edit, Lookup]>();
  const outside = ids.flatMap((id) => ledger.get(id)!.outside);
  for (const id of ids) {
    const { edits, lookup } = ledger.get(id)!;
    ledger.delete(id);
    for (const { keys, slot, before, detached } of edits.toReversed()) {
      const path = formatPath(keys);
      const [newer] = undone.get(path) ?? [];
      const edit = { keys, slot, before: newer ? newer.before : readSlot(slot), after: before };
      if (!detached) undone.set(path, [edit, lookup]);
      attempt(slot, before);
    }
  }
  // A value inside one that was itself put back needs no line of its own.
  const listed = [...undone.values()].reverse().filter(([{ keys }]) =>
    !keys.some((_, i) => undone.has(formatPath(keys.slice(0, i))))
  );
  await Promise.all(
    [...Map.groupBy(listed, ([, lookup]) => lookup)]
      .map(([lookup, all]) => readBack(all.map(([edit]) => edit), lookup)),
  );
  const lost = `${forgotten} older changes were forgotten: a reload undoes them.`;
  const note = [...takeBack(outside, view), ...!change && forgotten ? [lost] : []].join("\n") ||
    undefined;
  return { restored: ids, ...report(listed.map(([edit]) => edit), view), note };
}

function checkRestorable(id: string): string {
  const ids = [...ledger.keys()];
  if (!ledger.has(id)) {
    const cause = id.startsWith(loadId)
      ? "is unknown or already restored"
      : "is not from this page load (a reload undoes every change)";
    const rest = ids.length
      ? `Restorable: ${ids.slice(-10).join(", ")}.`
      : "Nothing is left to restore.";
    throw new Error(`The change ${JSON.stringify(id)} ${cause}. ${rest}`);
  }
  const own = ledger.get(id)!.edits.map(({ keys }) => keys);
  const overlaps = ({ keys }: Edit) =>
    own.some((mine) => mine.every((key, i) => i >= keys.length || String(key) === String(keys[i])));
  const later = ids.slice(ids.indexOf(id) + 1).findLast((each) =>
    ledger.get(each)!.edits.some(overlaps)
  );
  if (!later) return id;
  throw new Error(
    `The later change ${later} wrote over it. Restore that one first, or leave change out to restore all.`,
  );
}
