/** Measures what is to be painted over a picture. The page is only read. */
import type { Area } from "../../protocol/mod.ts";
import { scopes } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { obstacleTo } from "../dom/reach.ts";
import { CONTROLS } from "../dom/text.ts";
import { learnCaptioned } from "../values/captions.ts";
import type { View } from "../facts/view.ts";
import { areaOf, drawnIn, grown, meets, onPage, overlap, unclipped } from "./areas.ts";
import { showsSecret, spansIn, spansInNodes } from "./secrets.ts";

/** A secret, or its name, may begin this far outside the picture. */
const MARGIN = 200;
/** A letter may reach this far out of its box. */
const INK = 2;
const MAX_HANDLES = 200;
/** The attributes that a style sheet is likely to show, by `attr()`. */
const SHOWN_BY_CSS = /^(data-(?!v-)|title$|aria-label$)/;

/**
 * The text nodes in and around an area.
 * @param visit Told of every element of the page on the way.
 */
export function textsAround(area: Area, visit?: (element: Element) => void): Text[] {
  const around = grown(area, MARGIN);
  const range = new Range();
  const texts: Text[] = [];
  const read = (parent: Node) => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType !== 3 || !node.nodeValue) continue;
      range.selectNodeContents(node);
      const box = range.getBoundingClientRect();
      if (box.width && meets(onPage(box, node.ownerDocument!), around)) texts.push(node as Text);
    }
  };
  scopes((element) => {
    visit?.(element);
    read(element);
  }).forEach(read);
  return texts;
}

/** The survey of secrets leaves out the middle of a long list, which may be what is on screen. */
export function learnCaptions(texts: Text[]): void {
  for (const parent of new Set(texts.map(drawnIn))) if (parent) learnCaptioned(parent);
}

/** Where an area shows secrets; `undefined` if one is in generated content, which has no box. */
export function secretAreas(area: Area, view: View): Area[] | undefined {
  const elements: Element[] = [];
  const texts = textsAround(area, (element) => elements.push(element));
  learnCaptions(texts);
  const places: [Element | Text, Area][] = [];
  const range = new Range();
  for (const [node, spans] of spansInNodes(texts, view)) {
    for (const [start, end] of spans) {
      range.setStart(node, start);
      range.setEnd(node, end);
      for (const line of range.getClientRects()) {
        places.push([node, grown(onPage(line, node.ownerDocument), INK)]);
      }
    }
  }
  const isNear = (element: Element) => meets(grown(areaOf(element), MARGIN), area);
  for (const element of elements) {
    if (/^(input|textarea|select|img)$/.test(element.localName)) {
      if (isNear(element) && showsSecret(element, view)) places.push([element, areaOf(element)]);
    } else if (element.getAttributeNames().some((name) => SHOWN_BY_CSS.test(name))) {
      if (isNear(element) && generatesSecret(element, view)) return undefined;
    }
  }
  return places.filter(([node]) => isDrawn(node))
    .map(([node, place]) => unclipped(place, node)).filter((place) => meets(place, area));
}

function generatesSecret(element: Element, view: View): boolean {
  return ["::before", "::after"].some((pseudo) => {
    const [, text] = /^"(.+)"/s.exec(getComputedStyle(element, pseudo).content) ?? [];
    return text && spansIn(text, view, true).length > 0;
  });
}

function isDrawn(node: Element | Text): boolean {
  let element = node.nodeType === 1 ? node as Element : drawnIn(node);
  if (element && getComputedStyle(element).visibility !== "visible") return false;
  while (element && getComputedStyle(element).display === "contents") element = drawnIn(element);
  return element?.checkVisibility({ opacityProperty: true }) ?? true;
}

/**
 * The controls that an area shows, by their handles.
 * @param root The element that is drawn alone, if one is.
 */
export function handleAreas(area: Area, root?: Element): [handle: string, Area][] {
  return (root ? [root] : scopes()).values()
    .flatMap((scope) => scope.querySelectorAll(CONTROLS))
    .filter((control) => meets(areaOf(control), area))
    .filter((control) => !/^(hidden|covered|clipped|inert)$/.test(obstacleTo(control)?.kind ?? ""))
    .map((control): [Element, Area] => {
      const box = areaOf(control);
      return [control, overlap(root ? box : unclipped(box, control), area)];
    })
    .filter(([, place]) => meets(place, area)).take(MAX_HANDLES)
    .map(([control, place]): [string, Area] => [handleOf(control), place]).toArray();
}
