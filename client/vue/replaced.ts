/** Why Vue has made an element anew, where it would otherwise have patched it. */
import { typeName } from "./component.ts";
import { type PlacedVNode, rootVNode, vnodesBelow } from "./lineage.ts";
import { childrenOfVNode, isVNode } from "./tree.ts";
import type { ComponentType } from "./types.ts";

/**
 * The vnode that was replaced by one of the same tag, and its successor. They differ in their key,
 * or else are two definitions of one component. Nothing, if it was only removed.
 * @param lineage The vnodes from an element up to the root, as they were while it was in the page.
 */
export function replacementIn(
  lineage: PlacedVNode[],
): [old: PlacedVNode, fresh: PlacedVNode] | undefined {
  let candidates = [lineage.length && rootVNode(lineage.at(-1)!.instance) || []].flat();
  for (const old of lineage.toReversed()) {
    const { type, key } = old.vnode;
    const same = candidates.find(({ vnode, index }) =>
      vnode.type === type && vnode.key === key && (key !== null || index === old.index)
    );
    if (same) {
      candidates = vnodesBelow(same);
      continue;
    }
    const fresh = candidates.find(({ index }) => index === old.index);
    return fresh && succeeds(fresh, old) ? [old, fresh] : undefined;
  }
}

function succeeds({ vnode: fresh }: PlacedVNode, { vnode: old, parent }: PlacedVNode): boolean {
  if (fresh.type !== old.type) {
    const [name, other] = [fresh, old].map(({ component, type }) =>
      component && typeName(type as ComponentType)
    );
    const [file, otherFile] = [fresh, old].map(({ type }) => (type as ComponentType).__file);
    return Boolean(name) && name === other && file === otherFile && fresh.key === old.key;
  }
  // The next row of a list may have moved up.
  return !childrenOfVNode(parent?.vnode).some((row) => isVNode(row) && row.key === fresh.key);
}
