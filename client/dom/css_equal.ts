/** Compares a computed style with a value as someone would write it. */

const WEIGHTS: Record<string, string> = { normal: "400", bold: "700" };
const TOKEN = /#[\da-f]+|[\w-]+\([^()]*\)|[\w.%-]+/g;

/** Whether `written` is the computed value of an element's property: `#f00` is `rgb(255, 0, 0)`. */
export function hasStyle(element: Element, property: string, written: string): boolean {
  const style = getComputedStyle(element);
  const rem = parseFloat(getComputedStyle(element.ownerDocument.documentElement).fontSize);
  const plainToken = (token: string) => {
    if (property === "font-weight") return WEIGHTS[token] ?? token;
    const [, number, unit] = /^(-?[\d.]+)(\D*)$/.exec(token) ?? [];
    if (!number) return pixelOf(token === "currentcolor" ? style.color : token) ?? token;
    if (unit === "rem") return `${Number(number) * rem}px`;
    return Number(number) ? Number(number) + unit : "0";
  };
  const plain = (value: string) =>
    value.replace(/var\(\s*(--[^\s()]+)\s*\)/g, (all, name) => style.getPropertyValue(name) || all)
      .replace(/["']/g, "").replace(/\s*([,/])\s*/g, "$1").replace(/\s+/g, " ").trim()
      .replace(/url\(.*?\)|[^]/g, (part) => part.length > 1 ? part : part.toLowerCase())
      .replace(TOKEN, plainToken);
  return plain(style.getPropertyValue(property)) === plain(written);
}

/** The pixel that a colour paints. Nothing, for what is no colour, or depends on where it is used. */
function pixelOf(token: string): string | undefined {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;
  const unset = context.fillStyle = context.createLinearGradient(0, 0, 0, 0);
  context.fillStyle = token as string | CanvasGradient;
  if (context.fillStyle === unset) return undefined;
  context.fillRect(0, 0, 1, 1);
  return `rgba(${context.getImageData(0, 0, 1, 1).data})`;
}
