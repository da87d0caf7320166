/** Compares CSS values as the browser understands them, without adding anything to the page. */
import type { CssAgreement, CssClaim } from "../../protocol/mod.ts";
import type { Styled } from "./css_match.ts";

const KEYWORD = /^[a-z][a-z-]*$/;
/** Keywords that stand for another value, which only the browser knows. */
const INDIRECT = /^(inherit|initial|unset|revert|revert-layer|auto|normal|match-parent|legacy)$/;
/** Borders are snapped to whole pixels. */
const TOLERANCE_PX = 1;

export function computedStyleOf({ element, pseudo }: Styled): CSSStyleDeclaration {
  return getComputedStyle(element, pseudo);
}

/** A style to try declarations on. Its element is never in the page. */
export function scratchStyle(): CSSStyleDeclaration {
  return document.createElement("p").style;
}

/** Whether a property that is not inherited has its initial value. */
export function isInitial(styled: Styled, name: string): boolean {
  // Next to no rule is written for this pseudo-element, and the browser has none.
  const blank = getComputedStyle(styled.element.ownerDocument.documentElement, "::first-line");
  const computed = computedStyleOf(styled);
  const [initial, value] = [blank, computed].map((style) => style.getPropertyValue(name));
  if (value === initial || (initial === blank.color && value === computed.color)) return true;
  // `getComputedStyle` gives the outcome of layout where the value is still `auto`.
  if (
    /^((min-)?(width|height|(block|inline)-size)|top|right|bottom|left|inset-.*|.*-origin|grid-template-.*)$/
      .test(name)
  ) {
    const typed = styled.pseudo ? undefined : styled.element.computedStyleMap?.().get(name);
    return /^(auto|none|50% 50%.*)$/.test(String(typed ?? "auto"));
  }
  return false;
}

/** How a declaration stands to an element's computed value, or to another declaration's value. */
export function agreement(styled: Styled, { name, written, value, other }: CssClaim): CssAgreement {
  const style = scratchStyle();
  style.setProperty(written, value);
  if (!style.length) return "invalid";
  const computed = computedStyleOf(styled);
  const declared = style.getPropertyValue(name);
  const actual = other ?? computed.getPropertyValue(name);
  if (declared === actual) return "same";

  const colours = [declared, actual].map((it) =>
    colourOf(it === "currentcolor" && !other && name !== "color" ? computed.color : it)
  );
  const [one, another] = colours;
  if (one && another) {
    // A bundler rounds when it writes a colour in another space.
    return one.every((part, index) => Math.abs(part - another[index]) <= 1) ? "same" : "differs";
  }
  const em = name === "font-size" ? NaN : parseFloat(computed.fontSize);
  const [left, right] = [declared, actual].map((it) => pixelsOf(it, em));
  if (!isNaN(left - right)) {
    const tolerance = /^(border|outline|column-rule)/.test(name) && right ? TOLERANCE_PX : 0.05;
    return Math.abs(left - right) < tolerance ? "same" : "differs";
  }
  if (!isNaN(Number(declared || NaN) - Number(actual || NaN))) {
    return Math.abs(Number(declared) - Number(actual)) < 1e-4 ? "same" : "differs";
  }
  const arePlain = [declared, actual].every((it) => KEYWORD.test(it)) && !INDIRECT.test(declared);
  return arePlain ? "differs" : "unknown";
}

/** A colour's red, green, blue and alpha. System colours and `light-dark()` depend on the element. */
function colourOf(text: string): Uint8ClampedArray | undefined {
  const isPlain = /^(#\w+|[a-z]+(\([\w\s.,/%-]+\))?)$/.test(text) && !INDIRECT.test(text) &&
    !/text|^(canvas|field|button|highlight|mark|accent|selected|current|light-dark)/.test(text);
  if (!isPlain || !CSS.supports("color", text)) return;
  const context = new OffscreenCanvas(1, 1).getContext("2d")!;
  context.fillStyle = text;
  context.fillRect(0, 0, 1, 1);
  return context.getImageData(0, 0, 1, 1).data;
}

/** A length in pixels, or `NaN` for what is none, or depends on the layout. */
function pixelsOf(text: string, em: number): number {
  const [, number, unit] = /^(-?[\d.]+)(px|r?em)$/.exec(text) ?? [];
  const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
  return Number(number) *
    (unit === "em" ? em : unit === "rem" && !isNaN(em) ? rem() : unit === "px" ? 1 : NaN);
}
