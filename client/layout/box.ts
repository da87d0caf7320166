/** The page's elements with their measures. Each is read once, and only when it is wanted. */
import { isElement } from "../dom/elements.ts";
import { holdsFixed } from "../dom/reach.ts";

export type Axis = "x" | "y";

/** Where a rectangle starts and ends on one axis. */
export function span(rect: DOMRectReadOnly, axis: Axis): [start: number, end: number] {
  return axis === "x" ? [rect.left, rect.right] : [rect.top, rect.bottom];
}

export function centreOf({ x, y, width, height }: DOMRectReadOnly): [x: number, y: number] {
  return [x + width / 2, y + height / 2];
}

export function contains(rect: DOMRectReadOnly, [x, y]: [number, number]): boolean {
  return x >= rect.left && x <= rect.right && y >= rect.top && y <= rect.bottom;
}

/** The viewport, without its scroll bars. */
function screenRect(): DOMRect {
  const { clientWidth, clientHeight } = document.scrollingElement ?? document.documentElement;
  return new DOMRect(0, 0, clientWidth, clientHeight);
}

/** The nodes that are drawn in an element, through shadow roots and slots. */
export function drawnIn(element: Element): Iterable<Node> {
  const assigned = (element as HTMLSlotElement).assignedNodes?.();
  return assigned?.length ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** The boxes of one look at the page. They are stale once it has changed. */
export class Boxes {
  #known = new Map<Element, Box>();
  readonly screen: DOMRect = screenRect();
  readonly root: Box = this.of(document.documentElement);
  /** The viewport takes its overflow from the root, or if the root sets none, from the body. */
  readonly page: Box = this.root.style.overflow === "visible" && document.body
    ? this.of(document.body)
    : this.root;

  of(element: Element): Box {
    let box = this.#known.get(element);
    if (!box) {
      const above = element.assignedSlot ?? element.parentElement ??
        (element.parentNode as ShadowRoot | null)?.host;
      this.#known.set(element, box = new Box(element, above ? this.of(above) : undefined, this));
    }
    return box;
  }

  /** Whether a person is kept from scrolling the page. */
  isLocked(axis: Axis): boolean {
    return /hidden|clip/.test(this.page.style.getPropertyValue(`overflow-${axis}`));
  }
}

export class Box {
  #style?: CSSStyleDeclaration;
  #rect?: DOMRect;
  #position?: string;
  #overflow?: Record<Axis, string>;
  #container?: Box | null;

  constructor(
    readonly element: Element,
    readonly parent: Box | undefined,
    readonly boxes: Boxes,
  ) {}

  get style(): CSSStyleDeclaration {
    return this.#style ??= getComputedStyle(this.element);
  }

  get rect(): DOMRect {
    return this.#rect ??= this.element.getBoundingClientRect();
  }

  get position(): string {
    return this.#position ??= this.style.position;
  }

  get isOutOfFlow(): boolean {
    return this.position === "absolute" || this.position === "fixed";
  }

  /** What it does with content that does not fit. That of the page is the viewport's, not its own. */
  get overflow(): Record<Axis, string> {
    if (this.#overflow) return this.#overflow;
    const [x, y = x] = this.style.overflow.split(" ");
    const applies = (x !== "visible" || y !== "visible") && this.parent &&
      this !== this.boxes.page && !/^(inline|contents|table-row.*)$/.test(this.style.display);
    return this.#overflow = applies ? { x, y } : { x: "visible", y: "visible" };
  }

  /** The next box out that can clip or scroll it. There is none above a box that is fixed to the screen. */
  get container(): Box | undefined {
    if (this.#container !== undefined) return this.#container ?? undefined;
    const holds = (box: Box) =>
      (this.position === "absolute" && (box.position !== "static" || !box.parent)) ||
      holdsFixed(box.style);
    const found = !this.isOutOfFlow
      ? this.parent
      : this.element.matches(":modal, :popover-open")
      ? undefined
      : this.parent?.closest(holds);
    this.#container = found ?? null;
    return found;
  }

  /** Itself, and each container in turn. */
  get containers(): Box[] {
    const found: Box[] = [this];
    for (const { container } of found) if (container) found.push(container);
    return found;
  }

  /** The first of its child elements that are laid out. */
  children(most = 200): Box[] {
    const found: Box[] = [];
    for (const node of drawnIn(this.element)) {
      if (!isElement(node)) continue;
      const box = this.boxes.of(node);
      const { display } = box.style;
      if (display !== "none") found.push(...display === "contents" ? box.children(most) : [box]);
      if (found.length >= most) break;
    }
    return found;
  }

  /** The nearest of itself and its ancestors that passes a test. */
  closest(test: (box: Box) => unknown): Box | undefined {
    return test(this) ? this : this.parent?.closest(test);
  }

  holds(other: Box): boolean {
    return other.closest((box) => box === this) !== undefined;
  }

  /** The part of a rectangle within it that its containers and the sides of the screen let through, if any. */
  shown(rect: DOMRectReadOnly = this.rect): DOMRect | undefined {
    let { left, right, top, bottom } = rect;
    const { containers, boxes: { screen, root } } = this;
    [left, right] = [Math.max(left, 0), Math.min(right, screen.right)];
    if (!containers.includes(root)) {
      [top, bottom] = [Math.max(top, 0), Math.min(bottom, screen.bottom)];
    }
    for (const box of containers) {
      if (box.overflow.x !== "visible") {
        [left, right] = [Math.max(left, box.rect.left), Math.min(right, box.rect.right)];
      }
      if (box.overflow.y !== "visible") {
        [top, bottom] = [Math.max(top, box.rect.top), Math.min(bottom, box.rect.bottom)];
      }
    }
    if (right - left < 2 || bottom - top < 2) return undefined;
    return new DOMRect(left, top, right - left, bottom - top);
  }

  /** A length that a rule gives it, in pixels. It is 0 for one that is left to the layout. */
  given(property: string): number {
    const value = String(this.element.computedStyleMap?.().get(property));
    if (value.endsWith("px")) return parseFloat(value) || 0;
    const isExcess = value.endsWith("%") && parseFloat(value) > 100;
    return isExcess ? parseFloat(value) / 100 * (this.parent?.rect.width ?? 0) : 0;
  }
}
