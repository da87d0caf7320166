/** Walks what is rendered. */
import type { Drawn, Rect } from "../../protocol/mod.ts";
import { fingerprintOf } from "../../protocol/secrets/values.ts";
import { oneLine } from "../dom/text.ts";
import { isLibrary, nameOf } from "../vue/component.ts";
import { type Rendering, renderings } from "../vue/owners.ts";
import type { VNode } from "../vue/types.ts";
import { portable, type StyleTable } from "./styles.ts";

export const MAX_DRAWN = 20_000;

/** What one of `Drawn` was made from. */
export interface Source {
  element: Element;
  pseudo?: string;
  values: Record<string, string>;
}

const UNSEEN = "script, style, noscript, template, link, vite-error-overlay, vuesonde-outline";
const ATTRIBUTES = new Set(
  ("href target src alt title placeholder type role open readonly required aria-label " +
    "aria-checked aria-selected aria-expanded aria-pressed aria-disabled aria-invalid " +
    "aria-current aria-valuenow").split(" "),
);

/** Every rendered element in the order of the document, each with its source. */
export function drawnIn(styles: StyleTable): [Drawn[], Source[]] {
  const [drawn, sources]: [Drawn[], Source[]] = [[], []];
  const renderingOf = renderings();
  const add = (source: Source, rest: Omit<Drawn, "values">) => {
    const hashes = Object.entries(source.values).map(([name, it]) => [name, fingerprintOf(it)]);
    sources.push(source);
    return drawn.push({ ...rest, values: Object.fromEntries(hashes) }) - 1;
  };

  function visit(element: Element, parent?: number): void {
    if (drawn.length >= MAX_DRAWN || element.matches(UNSEEN)) return;
    const style = getComputedStyle(element);
    const isOption = element.matches("option, optgroup");
    if (style.display !== "contents" && !isOption && !element.checkVisibility()) return;
    const rendering = renderingOf(element);
    const vnodes = vnodesOf(element, rendering);
    const key = vnodes.findLast(({ key }) => key !== null && key !== undefined)?.key;
    const inline = [...(element as HTMLElement).style ?? []];
    const isBound = vnodes.some(({ props, ctx }) => props?.style && ctx && !isLibrary(ctx));
    const rect = rectOf(element);
    const index = add({ element, values: valuesOf(element) }, {
      parent,
      tag: element.localName,
      component: rendering && nameOf(rendering.instance),
      key: key === undefined ? key : fingerprintOf(String(key)),
      firstClass: element.classList[0] ? fingerprintOf(element.classList[0]) : undefined,
      style: styles.indexOf(style, element),
      measured: inline.length && !isBound ? inline : undefined,
      rect,
    });
    if (element.localName === "svg") return;
    for (const pseudo of ["::before", "::after"]) {
      const style = getComputedStyle(element, pseudo);
      if (/^(none|normal)$/.test(style.content) || style.display === "none") continue;
      const values: Source["values"] = style.content === '""' ? {} : { content: style.content };
      add({ element, pseudo, values }, {
        parent: index,
        tag: pseudo,
        style: styles.indexOf(style),
        rect,
      });
    }
    const slotted = (element as HTMLSlotElement).assignedElements?.();
    for (const child of slotted?.length ? slotted : (element.shadowRoot ?? element).children) {
      visit(child, index);
    }
  }

  visit(document.body);
  return [drawn, sources];
}

/** An element's vnode, and those of the components whose root it is. */
function vnodesOf(element: Element, rendering?: Rendering): VNode[] {
  if (rendering?.vnode.el !== element) return [];
  const vnodes = [rendering.vnode];
  for (let at = rendering.instance; at.parent && at.vnode?.el === element; at = at.parent) {
    vnodes.push(at.vnode);
  }
  return vnodes;
}

export function rectOf(element: Element): Rect {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + scrollX, y + scrollY, width, height].map(Math.round) as Rect;
}

function valuesOf(element: Element): Source["values"] {
  const values: Source["values"] = {};
  const isDrawing = element.localName === "svg";
  let text = isDrawing ? element.textContent : "";
  for (const node of isDrawing ? [] : element.childNodes) {
    text += node.nodeType === 3 ? node.nodeValue : node.nodeType === 1 ? " " : "";
  }
  if ((text = oneLine(text))) values.text = text;
  for (const name of element.getAttributeNames()) {
    if (!ATTRIBUTES.has(name)) continue;
    values[name] = portable(element.getAttribute(name)!);
  }
  if (element.matches(":disabled")) values.disabled = "true";
  if (element.matches("input:checked")) values.checked = "true";
  if (element.matches("input, textarea, select")) {
    values.value = (element as HTMLInputElement).value;
  }
  if (element === document.body) values["page title"] = document.title;
  if (isDrawing) {
    values.drawing = element.innerHTML.replace(
      /<!--.*?-->| (id|class|data-[\w-]+)="[^"]*"|url\(.*?\)/g,
      "",
    );
  }
  return values;
}
