/** A write in words. */
import { formatPath } from "../../../protocol/paths.ts";
import { findInstance } from "../../source/components.ts";
import { safely } from "../../patches/wrap.ts";
import { BY_HAND } from "../../patches/writes.ts";
import type { ActionEntry } from "../../record/actions.ts";
import type { Difference } from "../../record/difference.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { ABSENT } from "../../values/absent.ts";
import type { View } from "../view.ts";
import { nameOf } from "../../vue/component.ts";
import { isObject } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { nameOfSite, pathOfSite } from "./sites.ts";
import { framesOf, hasCall } from "../../source/frames.ts";

const MAX_FIELDS = 4;

/** The name of an action. An option store's `$reset` is heard as the `$patch` that it makes. */
export function actionName({ name, stack = "" }: ActionEntry): string {
  return name === "$patch" && hasCall(stack, /^\$reset$/) ? "$reset" : name;
}

/** Which of the actions that were running a write lies in. After an `await`, only its name tells. */
export function enclosingAction(write: WriteEntry): ActionEntry | undefined {
  const { actions, site, stack = "" } = write;
  for (const { callee, name: fn } of framesOf(stack)) {
    const named = actions.filter(({ name }) => name === fn || name === callee.split(".").at(-1));
    // Several stores may each be running an action of one name.
    if (new Set(named.map(({ store }) => store)).size > 1) {
      return named.findLast(({ store }) => store === pathOfSite(site)?.[0]);
    }
    const action = named.at(-1) ??
      actions.findLast(({ name }) =>
        (fn === "wrappedAction" && !name.startsWith("$")) || (fn === "$patch" && name === "$state")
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
  const show = (value: unknown) => {
    if (value === ABSENT) return "(absent)";
    // With no name to judge it by, any text that is not a plain word could be a secret.
    const blind = !path && site.identity.ref && typeof value === "string" &&
      !/^[\p{L} ]{0,20}$/u.test(value);
    return view.show(value, { budget: 70, keys: blind ? ["secret"] : path ?? [site.key] });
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
  if (!difference.fields.length) return "new object, the same as far as it was compared";
  return `new object, with ${fieldWords(difference, view, path ?? [site.key])}`;
}

/** The fields in which two objects differ. `above` is their path, by which secrets are told. */
export function fieldWords({ fields, whole }: Difference, view: View, above: unknown[]): string {
  // A value that has changed says more than one that was added.
  const first = fields.toSorted((a, b) => +(a[1] === ABSENT) - +(b[1] === ABSENT)).slice(
    0,
    MAX_FIELDS,
  );
  const words = first.map(([keys, ...values]) => {
    const [old, now] = values.map((value) =>
      value === ABSENT ? "(absent)" : view.show(value, { budget: 40, keys: [...above, ...keys] })
    );
    return `${view.text(formatPath(keys), 60)}: ${old} -> ${now}`;
  });
  return [...words, ...whole && fields.length <= MAX_FIELDS ? [] : ["…"]].join(", ");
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
