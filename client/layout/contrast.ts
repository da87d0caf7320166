/** Text that can hardly be told from what is behind it. */
import { type Box, centreOf, contains } from "./box.ts";
import { type Colour, colourOf, contrast, hex, over } from "./colours.ts";
import { type Found, likeness, type Scene } from "./scene.ts";

/** Far below any guideline: the palest hints of the common kits have 1.7. */
const LEAST_RATIO = 1.5;
/** Pale text of this size is a watermark. */
const ORNAMENT_PX = 56;
const PICTURES = /^(img|svg|canvas|video|iframe|object|embed)$/;
const TYPED = "textarea, select, input:not([type=checkbox], [type=radio], [type=range], " +
  "[type=color], [type=file], [type=image])";

/** The colour that a box and its ancestors paint, and the nearest of them that has a say. */
interface Ground {
  colour: Colour;
  by?: Box;
  /** The nearest that hides what is beneath it. */
  base?: Box;
}

export function* faintTexts(scene: Scene): Generator<Found> {
  const grounds = new Map<Box | undefined, Ground>([[undefined, { colour: canvasColour(scene) }]]);
  function groundOf(box: Box | undefined): Ground {
    if (box && !grounds.has(box)) {
      const own = colourOf(box.style.backgroundColor);
      const beneath = own[3] === 1 ? { colour: own, base: box } : groundOf(box.parent);
      grounds.set(
        box,
        own[3] ? { ...beneath, colour: over(own, beneath.colour), by: box } : beneath,
      );
    }
    return grounds.get(box)!;
  }

  const fields = scene.controls.filter(({ element }) =>
    (element as HTMLInputElement).value && element.matches(TYPED)
  ).map((box) => ({ box, rect: box.rect, node: undefined }));
  let doubts = 0;
  for (const { box, rect, node } of [...scene.words, ...fields]) {
    const ink = colourOf(box.style.webkitTextFillColor);
    const ground = groundOf(box);
    const ratioOn = (colour: Colour) => contrast(over(ink, colour), colour);
    const ratio = ratioOn(ground.colour);
    if (ratio >= LEAST_RATIO || ink[3] < 0.05 || isOrnament(box)) continue;
    const shown = box.shown(rect);
    if (!shown || !isPlain(box, ground, centreOf(shown))) continue;
    // Each of these costs a pass over all that is drawn.
    if (++doubts > 100) return;
    const others = paintedAt(scene, box, ground, centreOf(shown));
    if (others.some((it) => !it || ratioOn(over(it, ground.colour)) >= LEAST_RATIO)) continue;
    const [color, background] = [hex(over(ink, ground.colour)), hex(ground.colour)];
    const { by } = ground;
    const inker = box.closest(({ parent }) => parent?.style.color !== box.style.color);
    const filled = box.style.webkitTextFillColor !== box.style.color;
    yield {
      flaw: { kind: "contrast", ratio: Math.floor(ratio * 10) / 10, color, background },
      box,
      text: node?.data,
      key: [color, background, likeness(box), likeness(inker), likeness(by)].join(),
      suspects: () => [
        [box, filled ? "-webkit-text-fill-color" : "color"],
        ...by ? [[by, "background-color"] as [Box, string]] : [],
      ],
    };
  }
}

/** What the browser paints beneath a page. */
function canvasColour({ boxes: { root } }: Scene): Colour {
  const schemes = root.style.colorScheme.replace("normal", "") ||
    (document.querySelector<HTMLMetaElement>("meta[name=color-scheme]")?.content ?? "");
  const isDark = schemes.includes("dark") &&
    (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

function isOrnament({ style, element }: Box): boolean {
  return parseFloat(style.fontSize) >= ORNAMENT_PX || style.textShadow !== "none" ||
    parseFloat(style.webkitTextStrokeWidth) > 0 || element.closest("[aria-hidden=true]") !== null;
}

/** Whether the ancestors' background colours are all that they paint behind a point of a text. */
function isPlain(box: Box, { base }: Ground, point: [number, number]): boolean {
  // A frame shows the page around it.
  if (!base && self !== top) return false;
  const isAltered = ({ style }: Box) => style.filter !== "none" || style.mixBlendMode !== "normal";
  const isUnknown = (each: Box) => {
    const { style, rect, element } = each;
    const isBeside = colourOf(style.backgroundColor)[3] > 0 && !contains(rect, point) &&
      !element.matches("html, body");
    return isBeside || hasPicture(style) || style.backdropFilter !== "none" ||
      style.backgroundClip === "text";
  };
  const last = box.closest((each) => each === base || isUnknown(each));
  return !box.closest(isAltered) && !(last && isUnknown(last));
}

/** Whether a box paints more than one colour. A wide border or shadow can serve as a background. */
function hasPicture(style: CSSStyleDeclaration): boolean {
  return style.backgroundImage !== "none" || style.borderImageSource !== "none" ||
    /\d\d[\d.]*px inset/.test(style.boxShadow) || /(?<![\d.])\d\d[\d.]*px/.test(style.borderWidth);
}

/** What other elements and pseudo-elements may paint at a point: a colour, or one that is unknown. */
function paintedAt(
  { drawn, boxes, screen }: Scene,
  box: Box,
  { base }: Ground,
  point: [number, number],
): (Colour | undefined)[] {
  const paintOf = (style: CSSStyleDeclaration, isPicture = false): Colour | undefined => {
    const [red, green, blue, alpha] = colourOf(style.backgroundColor);
    if (!isPicture && !hasPicture(style)) return [red, green, blue, alpha * Number(style.opacity)];
  };
  const stack = document.elementsFromPoint(...point);
  const buried = base && stack.includes(base.element)
    ? stack.slice(stack.indexOf(base.element) + 1).filter((it) => !base.element.contains(it))
    : [];
  const found: (Colour | undefined)[] = [];
  // What is fixed to the screen will be beneath a text once that is scrolled to.
  const scrolledTo: [number, number] = [point[0], screen.height / 2];
  for (const other of new Set([boxes.root, ...drawn, ...stack.map((it) => boxes.of(it))])) {
    const isThere = contains(other.rect, point) || !other.parent ||
      (!stack.length && contains(other.rect, scrolledTo) && !other.containers.includes(boxes.root));
    // A pseudo-element is placed in its container, wherever its own element lies.
    if (!isThere && !contains(other.parent!.rect, point)) continue;
    if (buried.includes(other.element) || (base?.parent && other.holds(base.parent))) continue;
    if (isThere && !other.holds(box)) {
      found.push(paintOf(other.style, PICTURES.test(other.element.localName)));
    }
    if (!isThere && other.position !== "static" && other.rect.width && other.rect.height) continue;
    if (!isThere && other.parent!.element.childElementCount > 10) continue;
    for (const pseudo of ["::before", "::after"]) {
      const style = getComputedStyle(other.element, pseudo);
      if (style.content !== "none" && style.position !== "static") found.push(paintOf(style));
    }
  }
  return found;
}
