/** What is wrong to the eye. Where a check cannot tell a fault from a design, it says nothing. */
import type { LayoutFault, Params, Result } from "../../protocol/mod.ts";
import { selectOne } from "../dom/select.ts";
import { oneLine } from "../dom/text.ts";
import { learnCaptioned } from "../values/captions.ts";
import type { View } from "../facts/view.ts";
import { transitionOf } from "../vue/pending.ts";
import type { Box } from "./box.ts";
import { cutOff } from "./clipping.ts";
import { faintTexts } from "./contrast.ts";
import { coveredControls, isVeiled } from "./covers.ts";
import { named, placeOf } from "./measures.ts";
import { type Found, isInUse, likeness, Scene } from "./scene.ts";
import { squeezedTexts, widePage } from "./widths.ts";

const MAX_FAULTS = 20;
/** A fault in more rows than this is counted, but no longer checked in each. */
const MAX_CHECKED = 50;

export function layout(
  { selector, fullPage = false }: Params<"layout">,
  view: View,
): Result<"layout"> {
  const scene = new Scene(selector ? selectOne(selector) : undefined, fullPage);
  const target = scene.target && scene.boxes.of(scene.target);
  let moving: Set<Element | null | undefined> | undefined;
  const isMoving = ({ element }: Box) =>
    (moving ??= animated()).has(element) || transitionOf(element);
  const counts = ({ box, flaw: { kind } }: Found) =>
    !box.closest(isMoving) && (kind === "wide page" || isInUse(box)) &&
    (kind === "wide page" || kind === "out of reach" || !isVeiled(scene, box));

  const name = ({ element }: Box) => named(element, view);
  const same = new Map<string, Found[]>();
  const checks = [widePage, coveredControls, cutOff, faintTexts, squeezedTexts, brokenImages];
  for (const check of checks) {
    for (const found of check(scene, name)) {
      if (target && !target.holds(found.box)) continue;
      const key = found.flaw.kind + found.key;
      const like = same.get(key) ?? [];
      // A button and its caption are cut off as one.
      if (like.slice(0, MAX_CHECKED).some(({ box }) => box.holds(found.box))) continue;
      if (like.length < MAX_CHECKED && !counts(found)) continue;
      same.set(key, like).get(key)!.push(found);
    }
  }
  const faults = [...same.values()].slice(0, MAX_FAULTS).map((like): LayoutFault => {
    const [{ flaw, box, text, suspects }] = like;
    if (text) learnCaptioned(box.element);
    if (flaw.kind === "broken image") flaw.url = view.text(flaw.url, 120);
    if (flaw.kind === "out of reach") flaw.obstacle = view.text(flaw.obstacle);
    return {
      ...flaw,
      element: name(box),
      text: text ? view.text(oneLine(text), 40) : undefined,
      place: placeOf(box.element, view),
      count: like.length,
      suspects: suspects().map(([by, property]) => ({ ...name(by), property })),
    };
  });
  return { faults, more: same.size - faults.length, partial: scene.partial };
}

function animated(): Set<Element | null | undefined> {
  const running = document.getAnimations().filter(({ playState, timeline }) =>
    playState === "running" && timeline === document.timeline
  );
  return new Set(running.map(({ effect }) => (effect as KeyframeEffect | null)?.target));
}

function* brokenImages({ drawn }: Scene): Generator<Found> {
  for (const box of drawn) {
    if (box.element.localName !== "img") continue;
    const { complete, naturalWidth, currentSrc: url } = box.element as HTMLImageElement;
    if (!complete || naturalWidth || !url || !box.shown()) continue;
    const key = likeness(box) + likeness(box.parent);
    const flaw = { kind: "broken image", url: url.replace(location.origin, "") } as const;
    yield { flaw, box, key, suspects: () => [] };
  }
}
