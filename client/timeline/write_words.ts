/** A write in words. */
import { formatPath } from "../../protocol/paths.ts";
import { findInstance } from "../evidence/components.ts";
import { safely } from "../patches/wrap.ts";
import { BY_HAND } from "../patches/writes.ts";
import type { ActionEntry } from "../record/actions.ts";
import type { WriteEntry } from "../record/writes.ts";
import { ABSENT } from "../values/absent.ts";
import type { View } from "../values/view.ts";
import { nameOf } from "../vue/component.ts";
import { isObject } from "../vue/reactivity.ts";
import type { Instance } from "../vue/types.ts";
import { nameOfSite, pathOfSite } from "./sites.ts";

/** The name of an action. An option store's `$reset` is heard as the `$patch` that it makes. */
export function actionName({ name, stack = "" }: ActionEntry): string {
  // A bundler gives a function a number where its name is taken.
  return name === "$patch" && /\$reset\d*\b/.test(stack) ? "$reset" : name;
}

/** Which of the actions that were running a write lies in. After an `await`, only its name tells. */
export function enclosingAction({ actions, stack = "" }: WriteEntry): ActionEntry | undefined {
  const names = [...stack.matchAll(/^\s*(?:at (?:async )?|async\*)?(?:\w+\.)?([\w$]+)[ @]/gm)];
  for (const [, numbered] of names) {
    const fn = numbered.replace(/\$?\d+$/, "");
    const action = actions.findLast(({ name }) =>
      name === numbered || name === fn || (fn === "wrappedAction" && !name.startsWith("$")) ||
      (fn === "$patch" && name === "$state")
    );
    if (action) return action;
  }
}

/**
 * What a write changed, without its path.
 * @param last The last of a run of writes, when they are shown as one.
 */
export function changeOf(write: WriteEntry, view: View, last = write): string {
  const { site, before, difference, into, count } = write;
  const { after } = last;
  const path = pathOfSite(site);
  const show = (value: unknown, below: unknown[] = [], budget = 70) => {
    if (value === ABSENT) return "(absent)";
    // With no name to judge it by, any text that is not a plain word could be a secret.
    const blind = !path && site.identity.ref && !below.length && typeof value === "string" &&
      !/^[\p{L} ]{0,20}$/u.test(value);
    return view.show(value, {
      budget,
      keys: blind ? ["secret"] : [...path ?? [site.key], ...below],
    });
  };
  if (before === BY_HAND) return `triggered by hand, and holds ${show(after)}`;
  if (into === "set" && before === ABSENT) return `added ${show(write.after)}`;
  if (into === "set" && write.after === ABSENT) return `deleted ${show(before)}`;
  if (into !== "other") return `${show(before)} -> ${show(write.after)}`;
  if (difference?.whole && !difference.fields.length && last.difference?.fields.length === 0) {
    return "new object, same contents";
  }
  const wasEmpty = isObject(before) && !Object.keys(before).length;
  if (!difference || wasEmpty || last !== write || count > 1) {
    return `${show(before)} -> ${show(after)}`;
  }
  const fields = difference.fields.map(([keys, old, now]) =>
    `${view.text(formatPath(keys), 60)}: ${show(old, keys, 40)} -> ${show(now, keys, 40)}`
  );
  if (!fields.length) return "new object, the same as far as it was compared";
  return `new object, with ${fields.join(", ")}${difference.whole ? "" : ", …"}`;
}

/** Whose write it was, if that is an action's or ours. */
export function writerOf(write: WriteEntry, view: View): string {
  const action = enclosingAction(write);
  if (write.byAgent) return " by vuesonde";
  if (!action) return "";
  const call = action.name === "$state" ? "$state = …" : `${actionName(action)}()`;
  return ` in ${view.text(`${action.store}.${call}`, 80)}`;
}

/** A write as the timeline shows it. */
export function writeWords(write: WriteEntry, view: View, last = write): string {
  const more = write.into !== "other" && (last !== write || write.count > 1);
  const holder = laterHolder(last);
  const path = nameOfSite(write.site);
  return `${view.text(holder ? path.replace(/#\w+/, "") : path, 120)}: ` +
    changeOf(write, view, last) + (more ? ", and more of its items" : "") + writerOf(write, view) +
    (holder ? ` (shared: made before this ${nameOf(holder)} was)` : "");
}

/** The component that a write's state is named by, if it did not yet exist at the write. */
function laterHolder({ site, newestUid, count }: WriteEntry): Instance | undefined {
  const [label] = pathOfSite(site) ?? [];
  const holder = String(label).includes("#") && safely(() => findInstance(String(label)));
  return holder && count === 1 && newestUid >= 0 && holder.uid > newestUid ? holder : undefined;
}
