/** What is on screen, as lines: text and controls under the components that wrote them. */
import type { Params, Result, ScreenLine } from "../../protocol/mod.ts";
import { chosenIn, comboboxAt, controlOf, faceOf, wordsOfOption } from "../dom/controls.ts";
import { elementLabel } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { fieldLabelledBy, labelsOf, placeholderOf, withoutMarks } from "../dom/labels.ts";
import { describeObstacle, hiddenBy, obstacleTo } from "../dom/reach.ts";
import { isControl, isDisabled, roleOf } from "../dom/roles.ts";
import { selectOne } from "../dom/select.ts";
import { CONTROLS, oneLine, visibleText } from "../dom/text.ts";
import { clickHandlerOf } from "../vue/widgets.ts";
import { describe, ownerOf } from "../source/components.ts";
import { learnCaptioned } from "../values/captions.ts";
import { isSecretField } from "../values/fields.ts";
import { sizeOf, type View } from "../facts/view.ts";
import { isLibrary } from "../vue/component.ts";
import { renderings } from "../vue/owners.ts";
import { authorOf, elementsOf } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";

const BUDGET = 3500;
const LINE_LENGTH = 200;
/** How many of a list's rows are shown: the first of these with which the whole page fits. */
const ROW_LIMITS = [60, 20, 10, 5, 3];
const LONG_RUN = 20;
const MAX_OPTIONS = 8;
/** What lies over the page comes last in the document, and matters first. */
const OVERLAYS = "dialog[open], [role=dialog], [role=alertdialog], [role=alert]";
/** The last two hold the icons of an SVG sprite, which show only where a `use` names them. */
const NEVER_SHOWN = "script, style, noscript, template, vuesonde-outline, defs, symbol";
/** What these say is the app's wording, even if a password is the same word. */
const LABELS = "label, legend, dt, th, h1, h2, h3, h4, h5, h6, nav";

/** One thing on screen, the rows that were left out, or the edge of a row. */
type Item = { element: Element; text?: string } | { list: Element; more: number } | "break";

export function screen({ selector, offset = 0 }: Params<"screen">, view: View): Result<"screen"> {
  const root = selector ? selectOne(selector) : document.body;
  const hidden = selector && hiddenBy(root);
  if (hidden) throw new Error(`${elementLabel(root)} is ${describeObstacle(hidden, root)}.`);
  const read = (rows: number, from: number) =>
    layOut(itemsOf(root, { rows, unfolded: selector ? root : undefined }), from, view);
  // A page that needs an offset did not fit under any limit.
  for (const rows of offset ? [] : ROW_LIMITS.slice(0, -1)) {
    const result = read(rows, 0);
    if (result.next === undefined) return result;
  }
  return read(ROW_LIMITS.at(-1)!, offset);
}

interface Walk {
  rows: number;
  /** The element that was asked about. Its own rows are paged, not folded. */
  unfolded?: Element;
}

/** The walk is lazy, so a long page costs what is shown of it. */
function* itemsOf(root: Element, { rows, unfolded }: Walk): Generator<Item> {
  const overlays = new Set([...root.querySelectorAll(OVERLAYS)].filter((each) => !hiddenBy(each)));
  const seen = new Set<Element>();

  function* visit(element: Element, inTableRow = false): Generator<Item> {
    if (element.matches(NEVER_SHOWN)) return;
    if (overlays.has(element) && seen.size === seen.add(element).size) return;
    const { display, visibility, opacity } = getComputedStyle(element);
    // A kit keeps a copy of a field for the sake of the form.
    if (element.matches(":is(input, select)[aria-hidden=true]")) return;
    // A styled checkbox is a transparent input over a picture of one.
    if (display === "none" || (opacity === "0" && !element.matches("input"))) return;
    if (display !== "contents" && !element.checkVisibility()) return;
    const shown = visibility !== "hidden";
    const combobox = comboboxAt(element);
    if (combobox && faceOf(combobox) === element) {
      if (shown) yield { element: combobox };
      const parts = ":is(button, [role=button], [role=option]):not([aria-hidden=true])";
      for (const part of element.querySelectorAll(parts)) yield* visit(part);
      return;
    }
    const composite = element.localName !== "select" && element.querySelector(CONTROLS);
    if (
      isControl(element) || (!composite && isClickableIcon(element)) ||
      element.matches("img[alt]:not([alt=''])")
    ) {
      if (shown) yield { element };
      if (!composite) return;
    } else if (!composite && isParagraph(element)) {
      const text = oneLine(visibleText(element));
      if (text && shown && !labelsControl(element)) yield { element, text };
      return;
    } else {
      const own = [...element.childNodes].filter(({ nodeType }) => nodeType === 3);
      const text = oneLine(own.map(({ nodeValue }) => nodeValue).join(" "));
      if (text && shown && !labelsControl(element)) yield { element, text };
    }
    for (const run of runsOf(childrenOf(element))) {
      const isRow = run.length > 2 || run[0].matches("tr, li, [role=row], p, form");
      const folds = element !== unfolded && run.length > rows + 2 && isList(run);
      for (const child of folds ? run.slice(0, rows) : run) {
        const breaks = isRow && !inTableRow && !isOneThing(child);
        if (breaks) yield "break";
        yield* visit(child, inTableRow || child.localName === "tr");
        if (breaks) yield "break";
      }
      const rest = folds ? run.slice(rows).filter((row) => row.checkVisibility()) : [];
      // The shapes of a drawing are alike too, and would have had no line.
      if (rest.some((row) => visit(row).some((item) => item !== "break"))) {
        yield { list: element, more: rest.length };
      }
    }
  }

  for (const each of [...overlays, root]) {
    yield* visit(each);
    yield "break";
  }
}

/** Whether an element takes a click, and says nothing of itself: a calendar's arrow, say. */
function isClickableIcon(element: Element): boolean {
  return Boolean(clickHandlerOf(element)) && getComputedStyle(element).cursor === "pointer" &&
    !element.textContent.trim() && !element.closest("[aria-hidden=true], label") &&
    !element.parentElement?.closest(CONTROLS) &&
    !controlOf(element)?.matches("[type=checkbox], [type=radio]");
}

/** Whether an element has words of its own, and nothing in it but inline markup. */
function isParagraph(element: Element): boolean {
  return [...element.childNodes].some((node) => node.nodeType === 3 && node.nodeValue!.trim()) &&
    [...element.children].every((child) =>
      /^(b|i|em|strong|code|br|sup|sub)$/.test(child.localName)
    );
}

/** Cells, and the cards of a dashboard, are alike too, but each is about something else. */
function isList(run: Element[]): boolean {
  if (run[0].matches("td, th")) return false;
  const { vnode, instance } = renderings()(run[0]) ?? {};
  const isKeyed = [vnode, instance?.vnode].some((each) => each?.el === run[0] && each.key !== null);
  return isKeyed || run.length > LONG_RUN || run[0].matches("tr, li");
}

/** Whether a row needs no line of its own. */
function isOneThing(row: Element): boolean {
  const control = row.matches(CONTROLS) ? row : row.querySelector(CONTROLS);
  return row.localName !== "p" &&
    (!row.childElementCount || control?.textContent === row.textContent);
}

/** The words of a label, and of a placeholder that a kit draws, are shown with their control. */
function labelsControl(element: Element): boolean {
  const label = element.closest("label");
  if (!label) {
    const field = getComputedStyle(element).pointerEvents === "none" && controlOf(element);
    return field ? placeholderOf(field) === oneLine(visibleText(element)) : false;
  }
  const control = fieldLabelledBy(label);
  return control !== undefined && isControl(control) && control.checkVisibility() &&
    labelsOf(control)[0] === withoutMarks(visibleText(label));
}

function childrenOf(element: Element): Element[] {
  if (element.localName === "iframe") {
    const body = (element as HTMLIFrameElement).contentDocument?.body;
    return body ? [body] : [];
  }
  const slotted = (element as HTMLSlotElement).assignedElements?.();
  return slotted?.length ? slotted : [...(element.shadowRoot ?? element).children];
}

/** Splits siblings into runs of the same make. */
function runsOf(siblings: Element[]): Element[][] {
  const makeOf = (element: Element) =>
    /^(tr|li)$/.test(element.localName)
      ? element.localName
      : `${element.localName} ${element.classList[0]}`;
  const runs: Element[][] = [];
  let last: string | undefined;
  for (const sibling of siblings) {
    const make = makeOf(sibling);
    if (make === last) runs.at(-1)!.push(sibling);
    else runs.push([sibling]);
    last = make;
  }
  return runs;
}

/** Packs items into lines until the budget is spent. `from` and `next` count items. */
function layOut(items: Iterable<Item>, from: number, view: View): Result<"screen"> {
  const lines: ScreenLine[] = [];
  const writerOf = writers();
  const named = new Set<unknown>();
  let [index, used] = [0, 0];
  let writer: Instance | undefined;
  let open: { text: string } | undefined;
  for (const item of items) {
    if (item === "break") {
      open = undefined;
      continue;
    }
    if (index++ < from) continue;
    const text = "list" in item
      ? `… ${item.more} more like these: selector=${handleOf(item.list)}`
      : `${handleOf(item.element)} ${wordsFor(item.element, item.text, view)}`;
    const owner = "list" in item ? writer : writerOf(item.element);
    // Rows of one component stand under the heading of the first.
    const heading = owner && owner.type !== writer?.type ? describe(owner) : undefined;
    if (heading && named.has(owner!.type)) heading.file = undefined;
    used += sizeOf(text) + 3 + (heading ? heading.name.length + (heading.file ? 70 : 10) : 0);
    if (used > BUDGET) return { lines, next: index - 1 };
    if (heading) lines.push({ component: heading });
    if (heading || owner !== writer || "list" in item) open = undefined;
    named.add((writer = owner)?.type);
    if (open && open.text.length + text.length < LINE_LENGTH) open.text += `  ${text}`;
    else lines.push(open = { text });
    if ("list" in item) open = undefined;
  }
  if (from && !lines.length) throw new Error(`offset ${from} is past the end: there are ${index}.`);
  return { lines };
}

/** Makes a function that finds the app's own component in whose file an element is written. */
function writers(): (element: Element) => Instance | undefined {
  const renderingOf = renderings();
  return (element) => {
    const { vnode, instance } = renderingOf(element) ?? {};
    let writer = vnode?.ctx ?? instance;
    // A wrapper such as `<AppButton>Save</AppButton>` only frames what its user wrote.
    while (writer && (isLibrary(writer) || frames(writer, element))) {
      const user: Instance | undefined = isLibrary(writer) ? ownerOf(writer) : authorOf(writer);
      if (!user) break;
      writer = user;
    }
    return writer;
  };
}

function frames(instance: Instance, element: Element): boolean {
  return Boolean(instance.vnode?.children) && elementsOf(instance)[0] === element;
}

function wordsFor(element: Element, text: string | undefined, view: View): string {
  // The survey leaves out the middle of a long list.
  learnCaptioned(element);
  const isLabel = text === undefined || element.closest(LABELS);
  const quote = (words: string) =>
    view.show(words, { budget: 120, keys: isLabel ? ["label"] : [] });
  const { localName } = element;
  if (text !== undefined) return (/^h\d$/.test(localName) ? `${localName} ` : "") + quote(text);
  if (localName === "img") return `image ${quote(element.getAttribute("alt")!)}`;
  const field = element as HTMLInputElement;
  const isField = element.matches("input, select, textarea");
  const isButton = localName === "input" && /^(submit|button|reset)$/.test(field.type);
  const role = element.getAttribute("role") ??
    (localName === "a"
      ? "link"
      : isButton
      ? "button"
      : localName === "input" && field.type !== "text"
      ? field.type
      : element.matches(CONTROLS)
      ? localName
      : isControl(element)
      ? roleOf(element)!
      : "clickable");
  const chooses = localName === "select" || role === "combobox";
  const own = isButton ? field.value : isField || chooses ? "" : oneLine(visibleText(element));
  const name = own || labelsOf(element)[0];
  const holdsText = chooses || (isField && !isButton && !/^(checkbox|radio)$/.test(field.type));
  const value = chooses ? chosenIn(element).join(", ") : field.value;
  const keys = isSecretField(field) ? ["password"] : name ? ["field"] : [];
  return [
    view.text(role.replace(/\W+/g, "-"), 20),
    name
      ? quote(name)
      : view.text(iconOf(element) ?? elementLabel(element).slice(localName.length)),
    holdsText && `= ${view.show(value, { budget: 80, keys })}`,
    localName === "select" && !keys.includes("password") && optionsOf(element, view),
    stateOf(element, view),
  ].filter(Boolean).join(" ");
}

/** The options of a native select that can be picked. */
function optionsOf(select: Element, view: View): string {
  const options = [...(select as HTMLSelectElement).options].filter((each) =>
    !each.matches(":disabled, [hidden]") && getComputedStyle(each).display !== "none"
  );
  const words = options.slice(0, MAX_OPTIONS).map((option) =>
    view.show(wordsOfOption(option), { budget: 40 })
  );
  const more = options.length - words.length;
  return words.length ? `of ${words.join(", ")}${more ? ` and ${more} more` : ""}` : "";
}

/** The class of a control's icon, which is all that an icon button says of itself. */
function iconOf(element: Element): string | undefined {
  const classes = [...element.querySelectorAll("*")].slice(0, 5).flatMap((
    each,
  ) => [...each.classList]);
  const icon = classes.findLast((name) => /^(i|pi|fa|bi|mdi|icon|lucide)-/.test(name));
  return icon && `.${icon}`;
}

function stateOf(element: Element, view: View): string {
  const aria = (name: string) => element.getAttribute(`aria-${name}`) === "true";
  const { checked, readOnly } = element as HTMLInputElement;
  const disabled = isDisabled(element);
  const obstacle = disabled ? undefined : obstacleTo(faceOf(element));
  const states = [
    disabled && "disabled",
    (checked || aria("checked")) && "checked",
    readOnly && roleOf(element) !== "combobox" && "read-only",
    ...["selected", "expanded", "pressed", "invalid", "busy"].filter(aria),
    /^(page|step|true)$/.test(element.getAttribute("aria-current") ?? "") && "current",
    obstacle && obstacle.kind !== "hidden" &&
    view.text(obstacle.kind.replace(/^(inert|po).*/, "unreachable")),
  ].filter(Boolean);
  return states.length ? `(${states.join(", ")})` : "";
}
