/** One bounded walk over what is drawn, for every check to share. */
import type { Flaw, Named } from "../../protocol/mod.ts";
import { isElement } from "../dom/elements.ts";
import { labelsOf } from "../dom/labels.ts";
import { hiddenBy } from "../dom/reach.ts";
import { CONTROLS } from "../dom/text.ts";
import { type Box, Boxes, drawnIn } from "./box.ts";

const MAX_BOXES = 5000;
/** After this many siblings in a row that lie below the picture, the rest are taken to as well. */
const MAX_BELOW = 30;
/** What the browser draws by itself, whatever is written in it. */
const OPAQUE = /^(svg|math|select|textarea|canvas|video|audio|iframe|object|progress|meter)$/;
const DISABLED = ":disabled, [aria-disabled=true], [inert], [class*=disabled i]:not([class*=':'])";

/** A text node that has letters or digits. */
export interface Words {
  box: Box;
  node: Text;
  rect: DOMRect;
}

/** A flaw where a check has found it. */
export interface Found {
  flaw: Flaw;
  box: Box;
  text?: string;
  /** It is the same for the same fault in another row. */
  key: string;
  /** Is called only for a fault that is sent. */
  suspects(): Suspected[];
}

export type Suspected = [box: Box, property: string];

export type Name = (box: Box) => Named;

export class Scene {
  readonly boxes: Boxes = new Boxes();
  readonly screen: DOMRect = this.boxes.screen;
  readonly drawn: Box[] = [];
  readonly words: Words[] = [];
  readonly controls: Box[] = [];
  partial = false;
  #hasPopup?: boolean;
  #range = document.createRange();
  #band: [top: number, bottom: number];

  /** @param target The one element to look in. Otherwise it is the viewport, or the full page. */
  constructor(readonly target: Element | undefined, fullPage: boolean) {
    const { top, bottom } = target?.getBoundingClientRect() ?? this.screen;
    this.#band = fullPage && !target ? [-Infinity, Infinity] : [top, bottom];
    // What is painted beneath an element may be written anywhere, so the walk starts at the top.
    if (document.body) this.#visit(this.boxes.of(document.body), this.boxes.isLocked("y"));
  }

  /** Whether a dialog or a menu is open. */
  get hasPopup(): boolean {
    const floats = (box: Box) => box.closest(({ isOutOfFlow }) => isOutOfFlow);
    const isPopup = (box: Box) =>
      box.element.matches("dialog, [role$=dialog]") ||
      (box.element.matches("[role=menu], [role=listbox]") && floats(box));
    return this.#hasPopup ??= this.drawn.some((box) => isPopup(box) && box.shown() && isInUse(box));
  }

  /** The boxes of a text's lines. */
  linesOf({ node }: Words): DOMRect[] {
    this.#range.selectNodeContents(node);
    return [...this.#range.getClientRects()].filter(({ width }) => width > 0);
  }

  /**
   * @param pinned No scrolling moves it, so it belongs to the picture even if it lies outside.
   * @returns Whether it lies below the picture.
   */
  #visit(box: Box, pinned: boolean): boolean {
    const { element, rect: { top, bottom, width, height } } = box;
    const [from, to] = this.#band;
    const isTarget = this.target &&
      (this.target.contains(element) || element.contains(this.target));
    const isOnScreen = top < this.screen.bottom && bottom > 0;
    if (height && !pinned && !isTarget && !isOnScreen && (top >= to || bottom <= from)) {
      // A box as high as the screen may hold a page that is far longer.
      if (top >= to || top + element.scrollHeight <= from) return top >= to;
    }
    this.partial ||= this.drawn.length >= MAX_BOXES;
    if (this.partial) return true;
    const { style } = box;
    if ((!width && style.display === "none") || Number(style.opacity) < 0.1) return false;
    const { x, y } = box.overflow;
    if ((x !== "visible" && width < 3) || (y !== "visible" && height < 3)) return false;
    if (box.isOutOfFlow && style.clip !== "auto") return false;
    this.drawn.push(box);
    if (element.matches(CONTROLS)) this.controls.push(box);
    if (OPAQUE.test(element.localName)) return false;

    pinned = y === "visible" ? pinned || box.position === "fixed" : !/auto|scroll/.test(y);
    let below = 0;
    for (const node of drawnIn(element)) {
      if (isElement(node)) below = this.#visit(this.boxes.of(node), pinned) ? below + 1 : 0;
      else if (node.nodeType === 3 && /[\p{L}\p{N}]/u.test(node.nodeValue!)) {
        this.#range.selectNodeContents(node);
        const rect = this.#range.getBoundingClientRect();
        if (rect.width) this.words.push({ box, node: node as Text, rect });
      }
      if (below > MAX_BELOW) break;
    }
    return top >= to && !isOnScreen;
  }
}

/** Whether an element is shown, and meant to be read or used. */
export function isInUse(box: Box): boolean {
  const control = box.element.closest("label")?.control;
  return !box.element.closest(DISABLED) && !control?.matches(DISABLED) && !hiddenBy(box.element) &&
    !box.closest(({ style }) => style.clipPath !== "none");
}

/** What a control says, or is called. It is never what was typed. */
export function captionOf({ element }: Box): string | undefined {
  const isField = element.matches("textarea, select, [contenteditable]");
  return (!isField && element.textContent.trim()) || labelsOf(element)[0];
}

/** What the elements of one tag have in common, in whichever row. */
export function likeness(box: Box | undefined): string {
  return box ? `${box.element.localName}.${box.element.classList[0]}` : "";
}
