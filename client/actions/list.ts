/** The list of a select that is not the browser's own: its options, wherever and whenever they are drawn. */
import { delay } from "../dom/tasks.ts";
import { chosenIn, faceOf } from "../dom/controls.ts";
import { holds } from "../dom/elements.ts";
import { closest, rankOf } from "../dom/matches.ts";
import { describeObstacle, hiddenBy } from "../dom/reach.ts";
import { isDisabled, roleOf } from "../dom/roles.ts";
import { oneLine, visibleText } from "../dom/text.ts";
import {
  entriesOf,
  type KitSelect,
  modelOf,
  selectAround,
  selectAt,
  takesSeveral,
} from "../vue/widgets.ts";
import { aim } from "./pointer.ts";

const POLL_MS = 20;
/** How long a virtual list may take to draw the rows that it was scrolled to. */
const DRAWING_MS = 200;
/** How long one is scrolled through, page by page. */
const SCROLLING_MS = 4000;
/** How long an option may take to slide into reach. */
const SLIDING_MS = 1000;
const OPTION = /^(option|treeitem|menuitem(checkbox|radio)?)$/;
/** Vue's class for what a transition is taking away. */
const LEAVING = "[class*=-leave-active]";

/** The list that belongs to one field. */
export class List {
  /** The words of every option that could be picked, of those that have been drawn so far. */
  readonly seen = new Set<string>();
  readonly #select: KitSelect | undefined;
  /** What was listed elsewhere before this list was opened. */
  #foreign = new Set<Element>();

  constructor(private readonly field: Element) {
    this.#select = selectAt(field);
    if (field.getAttribute("aria-expanded") !== "true") {
      this.#foreign = new Set(this.options().filter((option) => !this.#owns(option)));
    }
  }

  /** The options that are drawn now. */
  options(): Element[] {
    const roots = new Set([this.field.getRootNode(), this.field.ownerDocument] as ParentNode[]);
    const drawnAmong = (selector: string) =>
      [...roots].flatMap((root) => [...root.querySelectorAll(selector)])
        .filter((each) => OPTION.test(roleOf(each) ?? "") && each.localName !== "option")
        .filter((each) => each.checkVisibility() && !hiddenBy(each, true) && !each.closest(LEAVING))
        // A virtual list may keep a few options of no width, for screen readers.
        .filter((each) => each.clientWidth > 0 || getComputedStyle(each).display === "inline");
    const drawn = drawnAmong("[role]");
    const marked = drawn.filter((option) => this.#owns(option));
    const own = marked.length || !this.#select
      ? marked
      : drawnAmong(":not([role])").filter((option) => this.#owns(option));
    const options = own.length || this.#select
      ? own
      : drawn.filter((each) => !this.#foreign.has(each) && !selectAround(each));
    // A tree's item holds the items below it.
    return options.filter((each, index) => !each.contains(options[index + 1] ?? null));
  }

  isOpen(): boolean {
    const expanded = this.field.getAttribute("aria-expanded");
    return expanded ? expanded === "true" : this.options().length > 0;
  }

  /** Whether it opens and closes, unlike a list box that is always there. */
  opens(): boolean {
    return roleOf(this.field) !== "listbox" && !this.field.querySelector("[role=listbox]") ||
      this.field.hasAttribute("aria-expanded");
  }

  takesSeveral(option: Element): boolean {
    return takesSeveral(this.field) || option.closest("[aria-multiselectable=true]") !== null;
  }

  isDisabled(option: Element): boolean {
    return isDisabled(option) || getComputedStyle(option).cursor === "not-allowed";
  }

  /** @param shown What the field showed before it was opened. */
  isChosen(option: Element, shown: string[]): boolean {
    // In a list of one choice, `aria-selected` may only mark the row that the keys are on.
    if (!this.takesSeveral(option)) return false;
    return isMarked(option) || shown.includes(wordsOf(option));
  }

  /** The field that filters the list, if a person can type into one. */
  searchField(): Element | undefined {
    const face = faceOf(this.field);
    const inputs = [...this.field.ownerDocument.querySelectorAll("input")].filter((input) =>
      face.contains(input) || (this.#select && this.#owns(input))
    );
    return inputs.find((input) =>
      /^(text|search)$/.test(input.type) && !input.readOnly && !input.disabled &&
      input.inputMode !== "none" && !hiddenBy(input, true)
    );
  }

  /** Waits for the options that read `value`, scrolling a virtual list to draw them. */
  async find(value: string, waitMs: number): Promise<Element[]> {
    let hasScrolled = false;
    for (const until = performance.now() + waitMs;; await delay(POLL_MS)) {
      let found = this.#matching(value);
      const scroller = this.#scroller();
      if (!found.length && scroller && !hasScrolled && this.#isVirtual(scroller)) {
        hasScrolled = true;
        found = await this.#scrollFor(value, scroller);
      }
      if (found.length === 1 && scroller) found = await this.#centre(found[0], value, scroller);
      if (found.length || performance.now() > until) return found;
    }
  }

  /** What keeps a person from clicking an option, in words. */
  async obstacleTo(option: Element): Promise<string | undefined> {
    if (this.isDisabled(option)) return undefined;
    for (const until = performance.now() + SLIDING_MS;; await delay(POLL_MS)) {
      const landing = aim(option);
      if (!("kind" in landing)) return undefined;
      if (performance.now() < until) continue;
      const isLeftOut = landing.kind === "covered" && holds(landing.by, this.field);
      return describeObstacle(landing, option) +
        (isLeftOut
          ? ": the list is teleported out of what holds its field, and lies beneath it"
          : "");
    }
  }

  /** Makes a function that says what has not followed a click on an option: nothing, once it is chosen. */
  watch(option: Element, before: string[], search?: Element): () => "shown" | "model" | undefined {
    const words = wordsOf(option);
    const wasChosen = before.includes(words) || isMarked(option);
    const held = modelOf(this.#select);
    return () => {
      const [now, model] = [chosenIn(this.field), modelOf(this.#select)];
      const isSame = held?.length === model?.length && held?.every((it, i) => it === model![i]);
      // What was typed to find it is no choice yet.
      const isTyped = search && this.isOpen() && !this.takesSeveral(option) &&
        now.join() === (search as HTMLInputElement).value;
      // A kit may show a choice that the app has turned down.
      if (now.includes(words) && !isTyped) return isSame && !wasChosen ? "model" : undefined;
      // A field may show its choice in other words than the list does, as an icon or as a count.
      const added = now.filter((text) => !before.includes(text));
      const others = this.takesSeveral(option) ? added : now;
      if (others.some((text) => text !== words && this.seen.has(text))) return "shown";
      const hasChanged = model
        ? !isSame
        : (added.length > 0 && !isTyped) || (!this.#select && isMarked(option));
      return hasChanged || wasChosen ? undefined : "shown";
    };
  }

  #owns(element: Element): boolean {
    if (this.field.contains(element)) return true;
    if (this.#select && selectAround(element)?.instance === this.#select.instance) return true;
    const scope = this.field.getRootNode() as Document;
    return ["aria-controls", "aria-owns"]
      .flatMap((name) => this.field.getAttribute(name)?.split(/\s+/) ?? [])
      .some((id) => scope.getElementById(id)?.contains(element));
  }

  /** By all of an option's words, else by one line of them, else by the value behind it. */
  #matching(value: string): Element[] {
    const words = this.#entry(value)?.words ?? value;
    const matches = this.options().map((element) => {
      if (!this.isDisabled(element)) this.seen.add(wordsOf(element));
      const lines = (element as HTMLElement).innerText.split("\n");
      const [whole, line] = [[wordsOf(element)], lines].map((texts) => rankOf(words, texts));
      return { element, rank: whole < 2 ? whole : line < 2 ? 2 + line : Infinity };
    });
    return closest(matches.filter(({ rank }) => rank < Infinity)).map(({ element }) => element);
  }

  /** What the select was given to list: the entry that has these words or this value, and how far down. */
  #entry(value: string): { words: string; share: number } | undefined {
    const entries = entriesOf(this.#select);
    const index = [
      entries.findIndex(({ words }) => rankOf(value, [words]) < 2),
      entries.findIndex((entry) => entry.value === value),
    ];
    const at = index.find((each) => each >= 0);
    if (at === undefined) return undefined;
    return { words: index[0] < 0 ? entries[at].words : value, share: (at + 0.5) / entries.length };
  }

  /** A kit may scroll a box of `overflow: hidden` by its own wheel handler. */
  #scroller(): Element | undefined {
    const { body } = this.field.ownerDocument;
    for (let at = this.options()[0]?.parentElement; at && at !== body; at = at.parentElement) {
      if (at !== this.field && at.contains(this.field)) return undefined;
      const scrolls = at.scrollHeight > at.clientHeight + 1 && at.clientHeight > 0;
      if (scrolls && getComputedStyle(at).overflowY !== "visible") return at;
    }
  }

  #isVirtual(scroller: Element): boolean {
    const options = this.options() as HTMLElement[];
    const drawn = options.reduce((sum, { offsetHeight }) => sum + offsetHeight, 0);
    return scroller.scrollHeight - drawn > options[0].offsetHeight;
  }

  async #scrollFor(value: string, scroller: Element): Promise<Element[]> {
    const entry = this.#entry(value);
    if (entry) {
      await this.#scroll(scroller, entry.share * scroller.scrollHeight - scroller.clientHeight / 2);
    }
    let found = this.#matching(value);
    // A busy page may be late to draw the rows that it was scrolled to.
    for (const until = performance.now() + SLIDING_MS; entry && performance.now() < until;) {
      if (found.length) break;
      await delay(POLL_MS);
      found = this.#matching(value);
    }
    const all = new Set(entriesOf(this.#select).map(({ words }) => words));
    const isAllKnown = [...this.seen].every((words) => all.has(words));
    if (isAllKnown) all.forEach((words) => this.seen.add(words));
    // Typing is quicker than scrolling.
    if (!entry && (isAllKnown || this.searchField())) return found;
    const until = performance.now() + SCROLLING_MS;
    for (let top = 0; !found.length && top < scroller.scrollHeight; top += scroller.clientHeight) {
      if (performance.now() > until) {
        throw new Error("The list is too long to look through. Scroll it, and click the option.");
      }
      await this.#scroll(scroller, top);
      found = this.#matching(value);
    }
    return found;
  }

  /** Scrolling may put another option into the same element, so it is found anew. */
  async #centre(option: Element, value: string, scroller: Element): Promise<Element[]> {
    const [{ top, bottom }, box] = [option, scroller].map((each) => each.getBoundingClientRect());
    if (top >= box.top - 1 && bottom <= box.bottom + 1) return [option];
    // A list that is opening may be drawn smaller than it is.
    const scale = box.height / (scroller as HTMLElement).offsetHeight || 1;
    const offset = (top + bottom - box.top - box.bottom) / 2 / scale;
    await this.#scroll(scroller, scroller.scrollTop + offset);
    return this.#matching(value);
  }

  /** Resolves once options reach from the top of the box to its bottom. */
  async #scroll(scroller: Element, top: number): Promise<void> {
    scroller.scrollTo({ top, behavior: "instant" });
    // The browser's own event comes with the next frame, which a hidden tab never draws.
    scroller.dispatchEvent(new Event("scroll"));
    for (const until = performance.now() + DRAWING_MS; performance.now() < until;) {
      await delay(0);
      const box = scroller.getBoundingClientRect();
      const rows = this.options().map((option) => option.getBoundingClientRect());
      const isNear = (y: number) =>
        rows.some(({ top, bottom, height }) => y > top - height && y < bottom + height);
      if (isNear(box.top) && isNear(box.bottom)) return;
    }
  }
}

function wordsOf(option: Element): string {
  return oneLine(visibleText(option));
}

function isMarked(option: Element): boolean {
  return option.matches("[aria-selected=true], [aria-checked=true]");
}
