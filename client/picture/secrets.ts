/** Which of the characters and fields on screen are secrets, by the rules that mask a reply. */
import { MASK } from "../../protocol/secrets/text.ts";
import { CONTROLS } from "../dom/text.ts";
import { boxesOf, isSecretField } from "../values/fields.ts";
import type { View } from "../facts/view.ts";

/** What a secret is covered with. */
export const MASK_COLOR = "#f0f";

/** The start and the end of some characters. */
export type Span = [start: number, end: number];

/** What these say is the app's wording, even if a password is the same word. */
const LABELS = "label, legend, dt, th, h1, h2, h3, h4, h5, h6, nav";
/** A code or a card's number may be shown in boxes of up to so many characters. */
const MAX_PIECE = 8;

/** The secrets in a text. */
export function spansIn(text: string, view: View, isLabel = false): Span[] {
  const whole: Span[] = [[0, text.length]];
  if (view.hides(text.trim(), isLabel ? ["label"] : [])) return whole;
  const masked = view.text(text, Infinity);
  if (masked === text) return [];
  // All is covered but what the masked text keeps, so a wrong match shows nothing more.
  const [first, ...kept] = masked.split(`${MASK}>`);
  let done = first.length;
  const spans: Span[] = [];
  for (const [index, part] of kept.entries()) {
    const at = index < kept.length - 1 ? text.indexOf(part, done + 1) : text.length - part.length;
    if (at <= done || !text.startsWith(part, at)) return whole;
    spans.push([done, at]);
    done = at + part.length;
  }
  return spans.length && text.startsWith(first) ? spans : whole;
}

/**
 * The secrets in some text nodes. Each is read alone and with its neighbours, since markup may
 * split a secret, or part it from its name.
 * @param sourceOf The element of the page that an element is, or is a copy of.
 */
export function spansInNodes(
  nodes: readonly Text[],
  view: View,
  sourceOf: (element: Element) => Element | undefined = (element) => element,
): Map<Text, Span[]> {
  const isInline = (element: Element) => {
    const source = sourceOf(element);
    return !source || /^(inline|contents)/.test(getComputedStyle(source).display);
  };
  const isPiece = (element: Element) =>
    element.childElementCount < 3 && !element.matches("td, th") &&
    element.textContent.trim().length <= MAX_PIECE;
  const groups = new Map<Node, Text[]>(nodes.map((node) => [node, [node]]));
  const blocks = new Map<Text, Element>();
  for (const node of nodes) {
    for (let at = node.parentElement; at; at = at.parentElement) {
      (groups.get(at) ?? groups.set(at, []).get(at)!).push(node);
      if (isInline(at)) continue;
      if (!blocks.has(node)) blocks.set(node, at);
      if (!isPiece(at)) break;
    }
  }
  const found = new Map<Text, Span[]>();
  for (const [holder, group] of groups) {
    if (group.length === 1 && holder !== group[0]) continue;
    let text = "";
    const starts = group.map((node, index) => {
      if (index && blocks.get(node) !== blocks.get(group[index - 1])) text += " ";
      return (text += node.data).length - node.length;
    });
    if (!text.trim()) continue;
    const isLabel = Boolean(group[0].parentElement?.closest(`${LABELS}, ${CONTROLS}`));
    for (const [from, to] of spansIn(text, view, isLabel)) {
      group.forEach((node, index) => {
        const [start, end] = [
          Math.max(0, from - starts[index]),
          Math.min(node.length, to - starts[index]),
        ];
        if (start < end) found.set(node, [...found.get(node) ?? [], [start, end]]);
      });
    }
  }
  return new Map([...found].map(([node, spans]) => [node, merged(spans)]));
}

function merged(spans: Span[]): Span[] {
  const all: Span[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = all.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else all.push([start, end]);
  }
  return all;
}

/**
 * Whether a field or a broken image shows a secret. The browser draws these, and has no node for
 * their text.
 * @param copy What is drawn in its place.
 */
export function showsSecret(element: Element, view: View, copy = element): boolean {
  const hasSecret = (text: string, isLabel?: boolean) =>
    text !== "" && spansIn(text, view, isLabel).length > 0;
  if (element.localName === "img") {
    const { naturalWidth, alt } = element as HTMLImageElement;
    return !naturalWidth && hasSecret(alt, true);
  }
  if (element.localName === "select") {
    const { multiple, size, options, selectedOptions } = element as HTMLSelectElement;
    const shown = multiple || size > 1 ? options : selectedOptions;
    return [...shown].some(({ label }) => hasSecret(label, true));
  }
  if (!/^(input|textarea)$/.test(element.localName)) return false;
  const field = element as HTMLInputElement;
  const { value, placeholder = "" } = copy as HTMLInputElement;
  if (!value) return hasSecret(placeholder, true);
  if (/^(password|hidden|checkbox|radio|range|color)$/.test(field.type)) return false;
  return [field, boxesOf(field)[0] ?? field].some(isSecretField) ||
    hasSecret(value, /^(submit|button|reset)$/.test(field.type));
}
