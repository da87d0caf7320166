/** Draws the page from a copy of its DOM, where the browser cannot be asked for a picture. */
import type { Area } from "../../protocol/mod.ts";
import { loadScript } from "../connection/endpoint.ts";
import { fetchDirect } from "../dom/tasks.ts";
import type * as Library from "../libraries/snapdom.ts";
import type { View } from "../facts/view.ts";
import { areaOf, drawnIn, meets } from "./areas.ts";
import { learnCaptions, textsAround } from "./measure.ts";
import { MASK_COLOR, showsSecret, spansInNodes } from "./secrets.ts";

/** What `scripts/bundle_client.ts` adds to the library. */
type Snapdom = typeof Library & { useGlobals(globals: object): void };

/** Its warnings and requests must not pass for the app's, and it is to watch nothing afterwards. */
const GLOBALS = {
  console: { warn() {}, error() {}, log() {} },
  fetch: (url: string, init?: RequestInit) => fetchDirect(url, { ...init, cache: "force-cache" }),
  MutationObserver: class {
    observe() {}
    disconnect() {}
    takeRecords = () => [];
  },
};

let library: Snapdom | undefined;
let drawing = 0;

/**
 * Draws an area, and tells whether it has covered a secret there.
 * @param root The element to draw alone, without the scroller that hides it.
 */
export async function draw(
  area: Area,
  scale: number,
  view: View,
  root: Element = document.documentElement,
): Promise<[HTMLCanvasElement, masked: boolean]> {
  library ??= await loadScript<Snapdom>("libraries/snapdom.js");
  library.useGlobals(GLOBALS);
  learnCaptions(textsAround(area));
  const covered: (Element | undefined)[] = [];
  // This is called for each iframe too.
  const afterClone = ({ clone, nodeMap }: Library.CaptureContext) => {
    const sources = nodeMap as Map<Node, Element>;
    if (!view.showSecrets) {
      covered.push(...cover(clone!, sources, view).map((it) => sources.get(it)));
    }
  };
  drawing++;
  try {
    const canvas = await library.snapdom.toCanvas(root, {
      clip: inOwnPage(area, root),
      scale,
      dpr: 1,
      invalidate: true,
      // The page goes on taking input meanwhile.
      fast: false,
      backgroundColor: backgroundOf(root),
      plugins: [{ name: "vuesonde", afterClone, beforeRender: keepPlaces }],
    });
    return [canvas, covered.some((it) => !it || meets(areaOf(it), area))];
  } catch (error) {
    throw new Error(
      `The page could not be drawn from its DOM (${(error as Error).message}): a CSP may forbid ` +
        "data: images. After vue_open, the browser takes the picture.",
    );
  } finally {
    // It would keep its helpers in the page for another time.
    if (!--drawing) {
      document.querySelectorAll("[data-snapdom-internal]").forEach((it) => it.remove());
    }
  }
}

/** Mends the copies that would take other room than they have, and move all that follows. */
function keepPlaces({ element: root, nodeMap }: Library.CaptureContext): void {
  for (const [{ style }, source] of nodeMap as Map<HTMLElement, Element>) {
    if (/^(textarea|iframe)$/.test(source.localName)) {
      const { display, boxSizing, width, height } = getComputedStyle(source);
      Object.assign(style, { boxSizing, width, height });
      style.display = display === "inline" ? "inline-block" : display;
    } else if (root === document.documentElement && style?.marginTop === "0px") {
      // The margins at the top are dropped, as if they could collapse through a page's root.
      if (style.position !== "absolute") style.marginTop = getComputedStyle(source).marginTop;
    }
  }
}

/** An area of the top page, as one of the page that holds an element. */
function inOwnPage(area: Area, element: Element): Area {
  const [outer, own] = [areaOf(element), element.getBoundingClientRect()];
  const { scrollX, scrollY } = element.ownerDocument.defaultView!;
  return { ...area, x: area.x - outer.x + own.x + scrollX, y: area.y - outer.y + own.y + scrollY };
}

/** The colour behind an element. The body's is the whole page's, unless the root has one. */
function backgroundOf(element: Element): string {
  const behind: Element[] = [];
  for (let at: Element | null = element; at; at = drawnIn(at)) behind.push(at);
  const color = [...behind, document.body].map((it) => getComputedStyle(it).backgroundColor)
    .find((color) => !/^rgba|\//.test(color));
  const { colorScheme } = getComputedStyle(document.documentElement);
  const isDark = colorScheme.includes("dark") &&
    (!colorScheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return color ?? (isDark ? "#121212" : "#fff");
}

/**
 * Covers the secrets in the copy itself, which may be laid out a little unlike the page.
 * @returns The elements that held them.
 */
function cover(copy: Element, sources: Map<Node, Element>, view: View): Element[] {
  const texts: Text[] = [];
  const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    if (!node.parentElement!.closest("style, script, textarea, select")) texts.push(node);
  }
  const found = spansInNodes(texts, view, (element) => sources.get(element));
  for (const [node, spans] of found) {
    for (const [start, end] of spans.toReversed()) {
      const secret = node.splitText(start);
      secret.splitText(end - start);
      secret.replaceWith(bar(secret));
    }
  }
  const fields = [copy, ...copy.querySelectorAll("input, textarea, select")]
    .filter((it) => sources.has(it) && showsSecret(sources.get(it)!, view, it));
  for (const field of fields as HTMLInputElement[]) {
    field.replaceChildren();
    for (const name of ["value", "placeholder"]) field.removeAttribute(name);
    for (const name of ["background", "color"]) {
      field.style.setProperty(name, MASK_COLOR, "important");
    }
  }
  return [...found.keys().map((node) => node.parentElement!), ...fields];
}

/** A bar as wide as a text. */
function bar({ data: text, parentElement }: Text): Element {
  const svg = "http://www.w3.org/2000/svg";
  if (parentElement!.namespaceURI === svg) {
    const blocks = document.createElementNS(svg, "tspan");
    blocks.style.fill = MASK_COLOR;
    blocks.append("█".repeat(text.length));
    return blocks;
  }
  const [outer, inner] = [document.createElement("span"), document.createElement("span")];
  outer.style.cssText = `all: unset; background: ${MASK_COLOR}`;
  inner.style.cssText = "all: unset; visibility: hidden";
  outer.appendChild(inner).append(text);
  return outer;
}
