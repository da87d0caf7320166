/** The places in the source that the server joins with V8's coverage and profile. */
import type { Params, Result } from "../../protocol/mod.ts";
import { selectOne } from "../dom/select.ts";
import { tagOf } from "../facts/explain/tags.ts";
import type { View } from "../facts/view.ts";
import { placeOf } from "../layout/measures.ts";
import { findInstance } from "../source/components.ts";
import { locateFrame } from "../source/source_maps.ts";
import { vnodeOfInstance } from "../vue/lineage.ts";

export function sourcePlaces(
  { url, positions }: Params<"sourcePlaces">,
): Promise<Result<"sourcePlaces">> {
  return Promise.all(
    positions.map(async ([line, column]) => await locateFrame({ url, line, column }) ?? null),
  );
}

export function writtenIn({ selectors }: Params<"writtenIn">, view: View): Result<"writtenIn"> {
  return selectors.flatMap((selector) => {
    try {
      return placeOf(selectOne(selector), view)?.file ?? [];
    } catch {
      return []; // It has left the page, or never was there.
    }
  });
}

export function componentPlace(
  { uid }: Params<"componentPlace">,
  view: View,
): Result<"componentPlace"> {
  const placed = vnodeOfInstance(findInstance(uid));
  const { author, steps } = placed ? tagOf(placed, view) : {};
  return { place: author?.file ? { file: author.file, tag: steps } : undefined };
}
