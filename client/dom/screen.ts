/** What is on screen at one moment, as plain data that can be compared with another moment's. */

/** One visible element. Its own text is under the empty name, and its attributes under theirs. */
export type Shown = [depth: number, tag: string, values: Record<string, string>];

export interface Screen {
  elements: Shown[];
  /** The page has more elements than were looked at. */
  cut?: boolean;
}

export const MAX_ELEMENTS = 10_000;
/** Long enough for a secret to be recognised whole before its text is cut for a reply. */
const MAX_LENGTH = 2000;
/**
 * The attributes that a person sees, hears or runs into, and the two that name an element. Kits,
 * compilers and dev tools add many others, which differ with each mount.
 */
const NOTICED =
  /^(id|name|class|style|value|type|title|alt|label|placeholder|src|href|target|role|dir|open|disabled|readonly|required|checked|selected|multiple|inert|contenteditable|draggable|pattern|step|(min|max)(length)?|width|height|(col|row)(s|span)|d|points|fill|stroke|transform|aria-(?!controls|owns|\w+edby|activedescendant).+)$/;
/** The overlays of dev tools, and the icons of an SVG sprite. */
const UNSEEN =
  /^(defs$|symbol$|vite-|rsbuild-|nuxt-devtools|__vue-devtools|vue-inspector|webpack-dev-server)/;

/** Takes the text and the noticeable attributes of every visible element of the body. */
export function takeScreen(): Screen {
  const screen: Screen = { elements: [] };
  const visit = (element: Element, depth: number): void => {
    if (screen.elements.length === MAX_ELEMENTS) return void (screen.cut = true);
    const { localName, attributes, shadowRoot } = element;
    if (UNSEEN.test(localName) || UNSEEN.test(element.getAttribute("id") ?? "")) return;
    // An element with `display: contents` has no box, but its children do.
    if (element.checkVisibility?.() === false && getComputedStyle(element).display !== "contents") {
      return;
    }
    const values: Record<string, string> = {};
    const isPassword = element.getAttribute("type") === "password";
    for (const { name, value } of attributes) {
      if (!NOTICED.test(name) || (isPassword && name === "value")) continue;
      values[name] = value.slice(0, MAX_LENGTH);
    }
    screen.elements.push([depth, localName, values]);
    let text = "";
    for (const parent of shadowRoot ? [shadowRoot, element] : [element]) {
      for (let child = parent.firstChild; child; child = child.nextSibling) {
        if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
        else if (child.nodeType === Node.ELEMENT_NODE) visit(child as Element, depth + 1);
      }
    }
    values[""] = text.slice(0, MAX_LENGTH).replace(/\s+/g, " ").trim();
  };
  if (document.body) visit(document.body, 0);
  return screen;
}
