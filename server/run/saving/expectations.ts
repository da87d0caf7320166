/**
 * Writes an expectation that has just been met as Playwright's assertions. Its idea of a text or a
 * state is not quite ours, so it is asked, and what is written is true of the page as it is now.
 */
import type { Locator } from "playwright-core";
import { codeOf, literal } from "./locators.ts";
import type { PageElement } from "./page_element.ts";

/** Gives the code for a text that may be a secret. */
type Quote = (text: string) => Promise<string>;

const NOW = { timeout: 1000 };

/** The assertions on one element. None, if Playwright cannot see that of it. */
export async function assertionsOn(
  locator: Locator,
  what: string,
  expected: string,
  quote: Quote,
): Promise<string[]> {
  // A kit's field may be inside the element that stands for it.
  const field = locator.locator("input, textarea").first();
  const hasField = /^(focus|value|checked|disabled)$/.test(what) && await field.count();
  const tries: [Locator, string][] = [[locator, what]];
  if (hasField) tries.unshift([field, what]);
  // A kit's select shows its value as a text beside its field.
  for (const up of what === "value" && expected ? ["", "..", "../..", "../../.."] : []) {
    tries.push([up ? locator.locator(up) : locator, "contains"]);
  }
  for (const [each, aspect] of tries) {
    const matchers = await matchersOf(each, aspect, expected, quote);
    if (matchers.length) return matchers.map((it) => `await expect(${codeOf(each)}).${it};`);
  }
  return [];
}

async function matchersOf(
  locator: Locator,
  what: string,
  expected: string,
  quote: Quote,
): Promise<string[]> {
  const isVisible = await locator.isVisible();
  const value = await locator.inputValue(NOW).catch(() => undefined);
  const not = expected === "false" ? "not." : "";
  const style = (name: string): Promise<string> =>
    locator.evaluate((it: PageElement, name) => {
      return it.ownerDocument.defaultView.getComputedStyle(it).getPropertyValue(name);
    }, name);

  if (what === "text" || what === "contains") {
    const seen = isVisible ? ["toBeVisible()"] : [];
    const isField = await locator.evaluate((it: PageElement) =>
      it.matches("input, textarea, select")
    );
    if (isField && expected && !value) return [];
    if (isField) return [...seen, `toHaveValue(${await quote(value ?? "")})`];
    const drawn = await locator.innerText(NOW).catch(() => undefined);
    const whole = oneLine(drawn ?? await locator.textContent(NOW) ?? "");
    const at = what === "contains"
      ? whole.toLowerCase().indexOf(oneLine(expected).toLowerCase())
      : -1;
    const text = await quote(at < 0 ? whole : whole.slice(at, at + oneLine(expected).length));
    // A text that a field inside it holds is no text to Playwright.
    const letters = (text: string) => text.toLowerCase().replace(/\s/g, "");
    if (!letters(whole).includes(letters(expected))) return [];
    const options = drawn === undefined ? "" : ", { useInnerText: true }";
    return [...seen, `${at < 0 ? "toHaveText" : "toContainText"}(${text}${options})`];
  }
  if (what === "visibility") {
    if (expected === "visible") return isVisible ? ["toBeVisible()"] : [];
    if (!isVisible) return ["toBeHidden()"];
    if (await style("opacity") === "0") return ['toHaveCSS("opacity", "0")'];
    const [box, size] = [await locator.boundingBox(), locator.page().viewportSize()!];
    const isOutside = box && (box.x + box.width <= 0 || box.y + box.height <= 0 ||
      box.x >= size.width || box.y >= size.height);
    return isOutside ? ["not.toBeInViewport()"] : [];
  }
  if (what === "focus") {
    const has = await locator.evaluate((it: PageElement) => it.getRootNode().activeElement === it);
    return has === !not ? [`${not}toBeFocused()`] : [];
  }
  if (what.startsWith("style.")) {
    const name = what.slice("style.".length).replace(
      /(?<!^--.*)[A-Z]/g,
      (it) => `-${it.toLowerCase()}`,
    );
    return [`toHaveCSS(${literal(name)}, ${await quote(await style(name))})`];
  }
  if (what === "value" && value === expected) return [`toHaveValue(${await quote(value)})`];
  const state = what === "disabled"
    ? locator.isDisabled(NOW)
    : what === "checked" && locator.isChecked(NOW).catch(() => undefined);
  if (state && String(await state) === expected) {
    return [`${not}${what === "checked" ? "toBeChecked" : "toBeDisabled"}()`];
  }
  for (const name of [what, `aria-${what}`]) {
    const actual = await locator.getAttribute(name, NOW);
    if (actual !== null && (actual === expected || what === "class")) {
      return [`toHaveAttribute(${literal(name)}, ${await quote(actual)})`];
    }
  }
  const name = what === "readonly"
    ? "readOnly"
    : what.replace(/-(\w)/g, (_, it) => it.toUpperCase());
  const property = await locator.evaluate((it: Record<string, unknown>, name) => it[name], name);
  if (typeof property === "object" || String(property) !== expected) return [];
  const code = typeof property === "string" ? await quote(property) : expected;
  return [`toHaveJSProperty(${literal(name)}, ${code})`];
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
