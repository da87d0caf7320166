/** Turns a `selector` argument into elements: CSS, `text=`, `label=`, a handle or `$picked`. */
import { elementLabel, holds, pickedElement, scopes } from "./elements.ts";
import { elementOfHandle, handleOf } from "./handles.ts";
import { hiddenBy } from "./reach.ts";
import { CONTROLS, labelsOf, oneLine, textAround, visibleText } from "./text.ts";

const MAX_CANDIDATES = 8;

/** A selector matches no element, or several. A page that is still changing may yet mend that. */
export class NotOneElement extends Error {
  /** @param hidden What would match, if it were visible. */
  constructor(message: string, readonly count: number, readonly hidden: Element[] = []) {
    super(message);
  }
}

/** The elements that a selector matches, in every scope. */
export function selectAll(selector: string): Element[] {
  return select(selector, (element) => !hiddenBy(element));
}

/** The one element that a selector matches. Throws when there is none, or several. */
export function selectOne(selector: string): Element {
  const elements = selectAll(selector);
  if (elements.length === 1) return elements[0];
  const quoted = JSON.stringify(selector);
  if (elements.length) {
    const message = `${quoted} matches ${elements.length} elements. Pass one by its handle:`;
    throw new NotOneElement(message + candidates(elements), elements.length);
  }
  const hidden = select(selector, () => true);
  throw new NotOneElement(
    hidden.length
      ? `No visible element matches ${quoted}. Hidden, as vue_explain with what="visibility" ` +
        `can explain:${candidates(hidden)}`
      : `No element matches ${quoted}. vue_page shows what is on screen, and vue_explain with ` +
        "missing says why something is not rendered.",
    0,
    hidden,
  );
}

function candidates(elements: Element[]): string {
  const lines = elements.slice(0, MAX_CANDIDATES).map((element) =>
    ` ${handleOf(element)} ${elementLabel(element)} ${JSON.stringify(textAround(element))}`
  );
  const more = elements.length - lines.length;
  return lines.join(";") + (more ? `; and ${more} more` : "");
}

function select(given: string, isVisible: (element: Element) => boolean): Element[] {
  const selector = given.trim();
  if (selector === "$picked") return [pickedElement()];
  if (/^@\d+$/.test(selector)) return [elementOfHandle(selector)];
  // Each iframe has these too.
  if (/^(body|html|:root)$/.test(selector)) return [...document.querySelectorAll(selector)];
  const [, form, words] = /^(text|label)\s*=\s*(.*)$/s.exec(selector) ?? [];
  if (form) {
    const wanted = words.replace(/^(["'])(.*)\1$/s, "$2");
    if (!wanted.trim()) throw new Error(`${form}= needs the words to look for: ${form}=Save.`);
    return (form === "text" ? byText : byLabel)(wanted, isVisible);
  }
  try {
    return scopes().flatMap((scope) => [...scope.querySelectorAll(selector)]);
  } catch {
    throw new Error(
      `${JSON.stringify(selector)} is not a valid CSS selector. ` +
        "The other forms are text=Save, label=Email and a handle from vue_page.",
    );
  }
}

/** Markup decides where white space falls, and CSS may change the case, so neither is compared. */
function fold(words: string): string {
  return words.replace(/\s+/g, "").toLowerCase();
}

/** The best kind of match there is: the same words, the same in another case, or a part. */
function closest(wanted: string, found: [Element, texts: string[]][]): Element[] {
  const squeeze = (words: string) => words.replace(/\s+/g, "");
  const tests = [
    (text: string) => squeeze(text) === squeeze(wanted),
    (text: string) => fold(text) === fold(wanted),
    (text: string) => fold(text).includes(fold(wanted)),
  ];
  for (const test of tests) {
    const matches = found.filter(([, texts]) => texts.some(test));
    if (matches.length) return matches.map(([element]) => element);
  }
  return [];
}

function byText(wanted: string, isVisible: (element: Element) => boolean): Element[] {
  const part = fold(wanted);
  const found: [Element, string[]][] = [];
  const search = (parent: ParentNode): boolean => {
    const before = found.length;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (/^(head|script|style|noscript)$/.test(child.localName)) continue;
      if (!fold(child.textContent).includes(part) || search(child) || !isVisible(child)) continue;
      const text = visibleText(child);
      if (fold(text).includes(part)) found.push([child, [text]]);
    }
    return found.length > before;
  };
  for (const scope of scopes()) {
    search(scope);
    const buttons = "input[type=submit], input[type=button], input[type=reset]";
    for (const button of scope.querySelectorAll<HTMLInputElement>(buttons)) {
      if (isVisible(button)) found.push([button, [button.value]]);
    }
  }
  return closest(wanted, found);
}

function byLabel(wanted: string, isVisible: (element: Element) => boolean): Element[] {
  const labelled = scopes()
    .flatMap((scope) => [...scope.querySelectorAll(`${CONTROLS}, [aria-label], [aria-labelledby]`)])
    .map((element): [Element, string[]] => [element, labelsOf(element)])
    .filter(([, labels]) => labels.some((label) => fold(label).includes(fold(wanted))));
  // A styled checkbox hides its input, and shows the label or a box in its place.
  const shown = labelled.filter(([element]) =>
    [element, ...(element as HTMLInputElement).labels ?? []].some(isVisible) ||
    (element.matches("[type=checkbox], [type=radio]") && isVisible(element.parentElement!))
  );
  const matches = closest(wanted, shown);
  const controls = matches.filter((element) => element.matches(CONTROLS));
  return controls.length ? controls : matches;
}

/** The innermost elements whose text contains `text`, in any letter case. */
export function selectByText(text: string): Element[] {
  const fold = (words: string) => words.replace(/\s+/g, " ").toLowerCase();
  const wanted = fold(text).trim();
  const found: Element[] = [];
  const search = (parent: ParentNode): boolean => {
    let any = false;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (/^(head|script|style)$/.test(child.localName)) continue;
      if (!fold(child.textContent).includes(wanted)) continue;
      if (!search(child)) found.push(child);
      any = true;
    }
    return any;
  };
  scopes().forEach(search);
  return found;
}

/** A selector that should find an element again after a reload. Words outlast generated ids. */
export function lastingSelector(element: Element): string {
  const [label = ""] = labelsOf(element);
  // The text of anything but a control is likely to be the very value that a fix will change.
  const text = element.matches(CONTROLS) ? oneLine(visibleText(element)) : "";
  const finds = (selector: string) => {
    const [first, second] = selectAll(selector);
    return !second && first !== undefined && holds(element, first);
  };
  const forms = [label && `label=${label}`, !element.id && text && `text=${text}`];
  return forms.find((form): form is string => Boolean(form) && finds(form as string)) ??
    uniqueSelector(element);
}

/** A selector for this element that its siblings and cousins do not match. */
function uniqueSelector(element: Element): string {
  const scope = element.getRootNode() as ParentNode;
  let selector = "";
  for (
    let at: Element | null = element, steps = 0;
    at && steps < 6;
    at = at.parentElement, steps++
  ) {
    const { id, localName, parentNode } = at;
    const siblings = [...parentNode?.children ?? []];
    const alone = siblings.filter((sibling) => sibling.localName === localName).length < 2;
    const step = alone ? localName : `${localName}:nth-child(${siblings.indexOf(at) + 1})`;
    selector = (id ? `#${CSS.escape(id)}` : step) + (selector && ` > ${selector}`);
    if (scope.querySelectorAll(selector).length === 1) break;
  }
  return selector;
}
