/** The words by which a person knows an element. */

const ROLES = "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio " +
  "option combobox textbox searchbox slider spinbutton treeitem";

/** Selects what a person operates. */
export const CONTROLS: string = [
  "a[href], button, input:not([type=hidden]), select, textarea, summary",
  "[contenteditable]:not([contenteditable=false])",
  ...ROLES.split(" ").map((role) => `[role=${role}]`),
].join(", ");

/** Text on one line. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** The text of an element without its hidden parts, in the letter case of the source. */
export function visibleText(element: Element): string {
  let text = "";
  for (const child of element.childNodes) {
    if (child.nodeType === 3) text += child.nodeValue;
    if (child.nodeType !== 1 || (child as Element).matches("script, style, select")) continue;
    const { display, visibility } = getComputedStyle(child as Element);
    if (display === "none" || visibility === "hidden") continue;
    const gap = display === "inline" ? "" : " ";
    text += gap + visibleText(child as Element) + gap;
  }
  return text;
}

/** All that labels a control, the most telling first. */
export function labelsOf(element: Element): string[] {
  const scope = element.getRootNode() as Document;
  const named = (element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [])
    .map((id) => scope.getElementById?.(id)?.textContent ?? "").join(" ");
  return [
    named,
    element.getAttribute("aria-label"),
    ...[...(element as HTMLInputElement).labels ?? []].map(visibleText),
    looseLabelOf(element),
    element.getAttribute("placeholder"),
    element.getAttribute("title"),
  ].map((label) => oneLine(label ?? "")).filter(Boolean);
}

/** A label that is tied to no control, and stands beside this one alone: a person reads it as its. */
function looseLabelOf(element: Element): string | undefined {
  let around = element.parentElement;
  for (let steps = 0; around && steps < 4; around = around.parentElement, steps++) {
    if (around.childElementCount > 4 || around.querySelectorAll(CONTROLS).length > 1) {
      return undefined;
    }
    const label = [...around.children].find((child) => child.localName === "label");
    if (label) return (label as HTMLLabelElement).control ? undefined : visibleText(label);
  }
}

/** What tells an element from its like: the text of the nearest ancestor that says more. */
export function textAround(element: Element): string {
  const own = oneLine(element.textContent);
  let around = element;
  while (around.parentElement && oneLine(around.textContent) === own) around = around.parentElement;
  // An ancestor that holds a whole list says the same of each of its items.
  const small = around.textContent.length < 300 && around.getElementsByTagName("*").length < 100;
  const inList = around === element.parentElement &&
    [...around.children].filter(({ localName }) => localName === element.localName).length > 2;
  const text = small && !(inList && own) ? oneLine(visibleText(around)) : own;
  // Whole words only, since half of a secret would no longer be known as one.
  const head = text.length > 100 ? `${text.slice(0, 100).replace(/\S*$/, "")}…` : text;
  return head || (labelsOf(element)[0] ?? "");
}
