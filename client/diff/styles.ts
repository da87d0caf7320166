/** The styles that a person can tell, as the cascade has left them and before layout has a say. */
import type { Mask } from "../values/mask.ts";

const sides = (name: string) =>
  ["top", "right", "bottom", "left"].map((it) => name.replace("*", it));
const words = (text: string) => text.trim().split(/\s+/);

const PLAIN = [
  ...words(`color background-color background-image mask-image opacity visibility box-shadow filter
    fill stroke font-family font-size font-weight font-style line-height letter-spacing text-align
    text-decoration-line text-transform text-overflow white-space-collapse text-wrap-mode
    list-style-type vertical-align display position float z-index overflow-x overflow-y box-sizing
    flex-direction flex-wrap flex-grow flex-shrink flex-basis order justify-content align-items
    align-self row-gap column-gap grid-column-start grid-column-end min-width max-width min-height
    max-height object-fit cursor pointer-events border-top-left-radius border-bottom-right-radius`),
  ...sides("padding-*"),
  ...sides("border-*-width"),
  ...sides("border-*-color"),
];

/** `getComputedStyle` gives these as laid out, so that one change would show in all around it. */
const LAID_OUT = [
  ...words("width height transform grid-template-columns"),
  ...sides("margin-*"),
  ...sides("*"),
];

export const PROPERTIES: string[] = [...PLAIN, ...LAID_OUT];

/** A text without what an address in it says of this page load, the time of a save, or the app's folder. */
export function portable(text: string): string {
  return text.replace(/(?<=blob:)[^")]+|\?t=\d{13}|(?<=\/@fs)[^")]*(?=\/)/g, "");
}

/** Keeps each set of values once. */
export class StyleTable {
  readonly rows: string[][] = [];
  #indexes = new Map<string, number>();

  constructor(private readonly mask: Mask) {}

  /** @param element Absent for a pseudo-element, which has no map of computed values. */
  indexOf(style: CSSStyleDeclaration, element?: Element): number {
    const computed = element?.computedStyleMap();
    const row = [
      ...PLAIN.map((name) => style.getPropertyValue(name)),
      ...LAID_OUT.map((name) => String(computed?.get(name) ?? "")),
    ];
    const key = row.join(";");
    if (!this.#indexes.has(key)) {
      this.#indexes.set(key, this.rows.length);
      this.rows.push(
        row.map((it) => it.includes("url(") ? this.mask.text(portable(it), 2000) : it),
      );
    }
    return this.#indexes.get(key)!;
  }
}
