/** Colours as they reach the eye. */

/** Red, green and blue up to 255, and alpha up to 1. */
export type Colour = [red: number, green: number, blue: number, alpha: number];

const known = new Map<string, Colour>();
let canvas: OffscreenCanvasRenderingContext2D | undefined;

/** A computed colour of any colour space, in sRGB. */
export function colourOf(text: string): Colour {
  if (!known.has(text)) {
    if (known.size > 1000) known.clear();
    const [red, green, blue, alpha = 1] = /^rgba?\(/.test(text)
      ? text.match(/[\d.]+/g)!.map(Number)
      : painted(text);
    known.set(text, [red, green, blue, alpha]);
  }
  return known.get(text)!;
}

function painted(text: string): Colour {
  canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = text;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** One colour painted over an opaque one. */
export function over(top: Colour, ground: Colour, opacity = 1): Colour {
  const alpha = top[3] * opacity;
  const mix = (i: number) => top[i] * alpha + ground[i] * (1 - alpha);
  return [mix(0), mix(1), mix(2), 1];
}

/** WCAG's contrast ratio of two opaque colours, from 1 to 21. */
export function contrast(one: Colour, other: Colour): number {
  const [a, b] = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(a / b, b / a);
}

function luminance([red, green, blue]: Colour): number {
  const linear = (part: number) =>
    part <= 10.31 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4;
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
}

export function hex(colour: Colour): string {
  const parts = colour.slice(0, 3).map((part) => Math.round(part).toString(16).padStart(2, "0"));
  return `#${parts.join("")}`;
}
