/** Playwright's locators for the elements of a run. Each is tried before it is written down. */
import type { ElementHandle, Frame, Locator, Page as Tab } from "playwright-core";

/** What a selector may mean to Playwright, the plainest first. Ours rank matches, and its do not. */
export function readingsOf(selector: string, tab: Tab): Locator[] {
  if (/(^|>>)\s*[@$]/.test(selector)) return [];
  const parts = selector.match(/(?:"(?:\\.|[^"\\])*"|(?!>>)[^])+/g)!.map((part, i) =>
    part.slice(i && 1).trim()
  );
  const [loose, exact] = [false, true].map((exact) =>
    parts.reduce((within: Tab | Locator, part) => narrow(within, part, exact), tab) as Locator
  );
  return [loose, exact, loose.visible(), exact.visible()];
}

function narrow(within: Tab | Locator, part: string, exact: boolean): Locator {
  const unquoted = (text: string) =>
    /^(["'])(.*)\1$/s.exec(text)?.[2].replace(/\\(.)/g, "$1") ?? text;
  const [, form, words] = /^(text|label|placeholder)=(?!\/)(.+)$/s.exec(part) ?? [];
  const [, role, name] = /^role=(\w+)(?:\[name=("(?:\\.|[^"\\])*"|[^\]"/]+)\])?$/.exec(part) ?? [];
  if (form === "text") return within.getByText(unquoted(words), { exact });
  if (form === "label") return within.getByLabel(unquoted(words), { exact });
  if (form === "placeholder") return within.getByPlaceholder(unquoted(words), { exact });
  if (role) return within.getByRole(role as "button", name ? { name: unquoted(name), exact } : {});
  return within.locator(part);
}

/** Whether a locator finds this element, and no other. */
export function findsOnly(locator: Locator, element: ElementHandle): Promise<boolean> {
  return locator.evaluateAll((all, one) => all.length === 1 && all[0] === one, element)
    .catch(() => false);
}

/** A locator narrowed to an element, if it finds that among others. */
export async function nthOf(locator: Locator, element: ElementHandle): Promise<Locator[]> {
  const index = await indexIn(locator, element).catch(() => -1);
  return index < 0 ? [] : [locator.nth(index)];
}

function indexIn(locator: Locator, element: ElementHandle): Promise<number> {
  return locator.evaluateAll((all, one) => all.indexOf(one as never), element);
}

/**
 * Locators by an element's first class, for a kit's parts that have no role. The recorder
 * would count among all `div`s. The last one finds it by its place among those that are visible.
 */
export async function byClass(
  element: ElementHandle,
  tab: Tab,
  mayUseText: boolean,
): Promise<Locator[]> {
  const [name, text] = await element.evaluate((
    it: { className: unknown; innerText?: string },
  ) => [/^[a-z][\w-]*(?=\s|$)/i.exec(`${it.className}`)?.[0], it.innerText?.trim()]);
  if (!name) return [];
  const all = tab.locator(`.${name}`).visible();
  const isShort = mayUseText && text && text.length < 40 && !text.includes("\n");
  const worded = isShort ? [all.filter({ has: tab.getByText(text, { exact: true }) })] : [];
  return [...worded, all, ...await nthOf(all, element)];
}

/** The locator that Playwright's own recorder would write for an element. */
export async function generatedFor(element: ElementHandle): Promise<Locator> {
  return await (await byPosition(element)).normalize();
}

async function byPosition(element: ElementHandle): Promise<Locator> {
  const frame = await element.ownerFrame() as Frame;
  const index = await indexIn(frame.locator("*"), element);
  const around = frame.parentFrame() &&
    (await byPosition(await frame.frameElement())).contentFrame();
  return (around ?? frame).locator("*").nth(index);
}

/** A locator as code, which the project's own, older Playwright can run too. */
export function codeOf(locator: Locator): string {
  return `page.${locator}`.replace(
    /('(?:\\.|[^'\\])*')|(has(?:Not)?: )|\.visible\(\)/g,
    (_, text, inner) => text ?? (inner ? `${inner}page.` : ".filter({ visible: true })"),
  );
}

/** A text as code. */
export function literal(text: string): string {
  return JSON.stringify(text).replace(
    /[\u2028\u2029]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16)}`,
  );
}
