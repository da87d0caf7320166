import type { Params, Result } from "../../protocol/mod.ts";
import { findInstance, labelOf } from "../source/components.ts";
import { elementLabel } from "../dom/elements.ts";
import { selectAll, selectOne } from "../dom/select.ts";
import { reachFor } from "../dom/reach.ts";
import { outline, OUTLINE_SECONDS } from "../dom/outline.ts";
import { elementsOf } from "../vue/tree.ts";

const MAX_BOXES = 50;

export function highlight({ uid, selector }: Params<"highlight">): Result<"highlight"> {
  if (!uid === !selector) throw new Error("Pass either uid or selector.");
  const instance = uid ? findInstance(uid) : undefined;
  const all = instance ? elementsOf(instance) : selectAll(selector!);
  const label = instance ? labelOf(instance) : elementLabel(all[0] ?? selectOne(selector!));
  const elements = all.slice(0, 1000).filter((each) => each.getClientRects().length).slice(
    0,
    MAX_BOXES,
  );
  if (!elements.length) {
    throw new Error(`${label} has nothing visible to outline. vue_explain says why it is hidden.`);
  }
  reachFor(elements[0]);
  outline(elements, label);
  return { label, elements: elements.length, seconds: OUTLINE_SECONDS, hiddenTab: document.hidden };
}
