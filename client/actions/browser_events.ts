/** Watches what the browser itself does during a step, of which the app's code shows nothing. */
import type { BrowserEvent, Params, Place } from "../../protocol/mod.ts";
import { MASK } from "../../protocol/secrets/text.ts";
import { focusedElement, holds } from "../dom/elements.ts";
import { hiddenBy, lineage } from "../dom/reach.ts";
import { tagOf } from "../facts/explain/tags.ts";
import type { View } from "../facts/view.ts";
import { placeOf } from "../layout/measures.ts";
import { isThirdParty } from "../source/scripts.ts";
import { appFrames } from "../source/frames.ts";
import { isSecretField } from "../values/fields.ts";
import { nameOf } from "../vue/component.ts";
import { isList, lineageOf, type Spot, spotOfElement } from "../vue/lineage.ts";
import { replacementIn } from "../vue/replaced.ts";
import { clickHandlerOf } from "../vue/widgets.ts";
import { textIn } from "./fields.ts";
import { labelFor } from "./name.ts";

/** The elements that a run has acted on, each with its name and its vnodes at that time. */
export type Targets = Map<Element, { label: string; vnodes: Spot[] }>;

/** What the browser does from the start of one step until `signal` ends it. */
export class BrowserWatch {
  /** How many of the typed keys went to no element. */
  lostKeys = 0;
  readonly #events: BrowserEvent[] = [];
  readonly #submits: [SubmitEvent, Extract<BrowserEvent, { kind: "submit" }>][] = [];
  /** The text field that the step gave the focus to. */
  #field?: Element;
  #isPressed = false;

  constructor(
    private readonly step: Params<"begin">,
    private readonly element: Element | undefined,
    private readonly targets: Targets,
    private readonly view: View,
    signal: AbortSignal,
  ) {
    const on = <E extends Event>(type: string, hear: (event: E, target: Element) => void) =>
      addEventListener(type, (event) => hear(event as E, event.composedPath()[0] as Element), {
        capture: true,
        signal,
      });
    on<SubmitEvent>("submit", (event, form) => this.#submitted(event, form));
    on("invalid", (_, field) => this.#invalid(field as HTMLInputElement));
    (globalThis as { navigation?: EventTarget }).navigation
      ?.addEventListener("navigate", (event) => this.#navigated(event), { signal });
    if (!element || element === document.body) return;

    const vnodes = lineageOf(spotOfElement(element));
    targets.set(element, { label: labelFor(element, view), vnodes });
    if (textIn(element) !== undefined && /^(click|fill|type|press)$/.test(step.action)) {
      if (focusedElement() === element) this.#field = element;
      on("focusin", (_, focused) => focused === element && (this.#field = element));
      on("keydown", (_, target) => target === document.body && this.lostKeys++);
    }
    if (step.action === "click" && [...lineage(element)].slice(0, 4).some(clickHandlerOf)) {
      on("pointerdown", () => this.#isPressed = true);
      on("click", (_, target) => holds(element, target) && (this.#isPressed = false));
    }
  }

  /** What has happened, and with it why the page is about to go. */
  atUnload(): BrowserEvent[] {
    const submits = this.#submitEvents();
    const isBySubmit = submits.some(({ isNative }) => isNative);
    return [...submits, ...this.#events.filter(({ kind }) => kind !== "load" || !isBySubmit)];
  }

  /** What has happened in a page that has stayed. */
  atEnd(): BrowserEvent[] {
    return [
      ...this.#submitEvents().filter(({ isNative }) => !isNative),
      ...this.#events.filter(({ kind }) => kind !== "load"),
      this.#missedClick(),
      this.#replaced() ?? this.#lostFocus(),
    ].filter((event) => event !== undefined);
  }

  #submitted(event: SubmitEvent, form: Element): void {
    const { submitter } = event;
    this.#submits.push([event, {
      kind: "submit",
      button: submitter ? labelFor(submitter, this.view) : undefined,
      isByDefault: Boolean(submitter?.matches("button:not([type])")),
      isNative: false,
      place: placeOf(form, this.view),
    }]);
  }

  /** Only when all listeners have run is it known whether one has prevented it. */
  #submitEvents() {
    return this.#submits.slice(0, 2).map(([{ defaultPrevented, target }, event]) => ({
      ...event,
      isNative: !defaultPrevented &&
        (target as Element | null)?.getAttribute("method") !== "dialog",
    }));
  }

  #invalid(field: HTMLInputElement): void {
    if (this.#events.some(({ kind }) => kind === "invalid")) return;
    this.#events.push({
      kind: "invalid",
      label: labelFor(field, this.view),
      message: this.view.show(field.validationMessage, { budget: 120 }),
      place: placeOf(field, this.view),
    });
  }

  #navigated(event: Event): void {
    const { destination, sourceElement, navigationType } = event as Event & {
      destination: { sameDocument: boolean };
      sourceElement?: Element | null;
      navigationType: string;
    };
    if (destination.sameDocument || navigationType === "traverse") return;
    if (sourceElement?.matches("a, area")) {
      return void this.#events.push({ kind: "load", place: placeOf(sourceElement, this.view) });
    }
    // The event comes within the call that caused it. There is no time to fetch a source map.
    const [frame] = appFrames(new Error().stack);
    const script = frame && this.view.text(URL.parse(frame.url)?.pathname ?? frame.url, 120);
    if (script) this.#events.push({ kind: "load", script });
  }

  #missedClick(): BrowserEvent | undefined {
    const fate = this.#isPressed && fateOf(this.element!);
    return fate ? { kind: "missed click", fate } : undefined;
  }

  /** The step's own target comes before those of earlier steps. */
  #replaced(): BrowserEvent | undefined {
    const gone = [...this.targets].filter(([element]) => !element.isConnected).reverse();
    for (const [element] of gone) this.targets.delete(element);
    for (const [element, { label, vnodes }] of gone) {
      const [old, fresh] = replacementIn(vnodes) ?? [];
      if (!old || !fresh) continue;
      const hadFocus = element === this.#field;
      const isRow = Boolean(old.parent && isList(old.parent.vnode));
      const { type, component, key, el } = fresh.vnode;
      // These are the keys that the compiler gives to the branches of a `v-if`.
      const mayBeBranch = !isRow && [key, old.vnode.key].every((it) => /^\d$/.test(String(it)));
      // Another row or branch has other words. The same one, made anew, has not.
      const isOther = el?.textContent !== old.vnode.el?.textContent;
      if (isOther && !hadFocus && (isRow || (mayBeBranch && !component))) continue;
      return {
        kind: "replaced",
        label,
        hadFocus,
        tag: this.view.text(component ? nameOf(component) : tagName(type), 60),
        keys: key === old.vnode.key
          ? undefined
          : [this.#showKey(old, element), this.#showKey(fresh, element)],
        mayBeBranch,
        place: placeOfVNode(fresh, this.view),
      };
    }
  }

  /** A key may be what the field holds, so it is masked as that is. */
  #showKey({ vnode }: Spot, element: Element): string {
    return isSecretField(element) ? `${MASK}>` : this.view.show(vnode.key, { budget: 50 });
  }

  #lostFocus(): BrowserEvent | undefined {
    const [field, focused] = [this.#field, focusedElement()];
    // Tab is meant to move it.
    if (!field || focused === field || /\t|\btab$/i.test(this.step.value ?? "")) return undefined;
    const fate = fateOf(field);
    const to = fate || focused === document.body ? undefined : labelFor(focused, this.view);
    return { kind: "lost focus", fate, to };
  }
}

function fateOf(element: Element): "removed" | "hidden" | "disabled" | undefined {
  if (!element.isConnected) return "removed";
  return hiddenBy(element) ? "hidden" : element.matches(":disabled") ? "disabled" : undefined;
}

function tagName(type: unknown): string {
  return typeof type === "string" ? type : "template";
}

function placeOfVNode(spot: Spot, view: View): Place | undefined {
  const { author, steps } = tagOf(spot, view);
  return author.file && !isThirdParty(author.file) ? { file: author.file, tag: steps } : undefined;
}
