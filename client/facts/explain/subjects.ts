/** From what was asked about, an element or a component, to the first facts of its trail. */
import { PatchFlags } from "@vue/shared";
import type { Fact, Tag } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { parsePath } from "../../../protocol/paths.ts";
import { isElement, parentOf } from "../../dom/elements.ts";
import { handleOf } from "../../dom/handles.ts";
import { obstacleTo } from "../../dom/reach.ts";
import { disablerOf, valueOf } from "../shown.ts";
import type { Mask } from "../../values/mask.ts";
import { readName, scopesOf } from "../../adapters/component.ts";
import { isLibrary } from "../../vue/component.ts";
import {
  hasFlag,
  kindOfVNode,
  lineageOf,
  type Spot,
  spotOfElement,
  spotOfInstance,
  spotsBelow,
  writerOf,
} from "../../vue/lineage.ts";
import type { Instance } from "../../vue/types.ts";
import {
  directiveName,
  isRoot,
  isWrittenByApp,
  keyGiven,
  propsGiven,
  TAG,
  TEXT,
  valueGiven,
} from "./bindings.ts";
import { describe, labelOf } from "../../source/components.ts";
import type { Graph } from "./fact_graph.ts";
import { idOf } from "./fact_graph.ts";
import { inferModel, inferProp } from "./inferences.ts";
import { inputsAmong } from "./read_inputs.ts";
import { looksOfElement, staticNodes, tagOf } from "./tags.ts";
import { stepInto } from "./wanted_paths.ts";
import type { Trace } from "./trace.ts";

const MAX_PIECES = 4, MAX_BINDINGS = 8;
const { CLASS, FULL_PROPS, STYLE } = PatchFlags;
const DOM_TEXT = ["textContent", "innerText", "innerHTML"];

/** The vnode of the nearest element, at or above one, that has a vnode. */
export function nearestSpot(element: Element): Spot | undefined {
  for (let at: Node | null = element; at; at = parentOf(at)) {
    const spot = isElement(at) && spotOfElement(at);
    if (spot) return spot;
  }
}

/** Links the root of one question to the bindings that make its value. */
export class Subject {
  #graph: Graph;

  constructor(private readonly tracer: Trace, readonly root: Fact) {
    this.#graph = tracer.question.graph;
  }

  #from(to: Fact): void {
    this.#graph.link(this.root, to, { kind: "suppliedBy", basis: "observed" });
  }

  /** An element's `text`, `visibility` or attribute; without `what`, all that its tag binds. */
  element(asked: Element, what?: string): void {
    if (what === "visibility") return this.#visibility(asked);
    const element = (what === "disabled" && disablerOf(asked)) || asked;
    const spot = spotOfElement(element);
    if (!spot) return this.#withoutVNode(element, what === "text" || !what ? TEXT : what);
    if (what === "text") this.#text(element, spot);
    else if (what) this.#attribute(element, spot, what);
    else this.#everything(element, spot);
    if (what === "text") {
      inferModel(this.tracer, this.root, element, textsBelow(spot).next().value?.[0] ?? spot);
    }
    this.#linkAppTag(spot);
  }

  /** The app's tag that a vnode is, or lies in. It is all that can be said of a library's own value. */
  #linkAppTag(spot: Spot): void {
    const appTag = lineageOf(spot).find((each) =>
      isWrittenByApp(each) && (each === spot || each.vnode.component)
    );
    if (!appTag) return;
    this.#graph.link(this.root, this.tracer.binding(appTag, TAG), {
      kind: "cameFrom",
      basis: "observed",
    });
  }

  #text(element: Element, top: Spot): void {
    let count = 0;
    // A cell is blank for a reason, such as a column that names no field of its row.
    for (const [spot, name] of textsBelow(top, !element.textContent.trim())) {
      if (++count > MAX_PIECES) return void (this.root.more = 1);
      if (isElement(name as Node)) {
        this.#withoutVNode(name as Element, TEXT);
        continue;
      }
      const fact = this.tracer.binding(spot, name as string);
      this.#from(fact);
      const { el, children } = spot.vnode;
      if (name === TEXT && el && el.textContent !== children) {
        this.#graph.unknown(this.root, "outside Vue", fact.value);
      }
    }
    if (count || !element.textContent.trim() || this.#directives(top, "v-")) return;
    this.#graph.unknown(this.root, "outside Vue");
  }

  #attribute(element: Element, spot: Spot, what: string): void {
    const { vnode } = spot;
    const directive = /^(value|checked)$/.test(what) ? "v-model" : what === "style" ? "v-show" : "";
    const isDirected = directive && this.#directives(spot, directive);
    const key = keyGiven(vnode, what);
    if (key !== undefined) {
      const fact = this.tracer.binding(spot, key);
      this.#from(fact);
      if (!isDirected && !agrees(element, what, vnode.props![key])) {
        this.#graph.unknown(this.root, "outside Vue", fact.value);
        this.#directives(spot, "v-");
      }
      return;
    }
    if (isDirected) return;
    // A component may take a name as a prop, and not hand it to its root.
    const taker = rootsAbove(spot).find(({ vnode }) =>
      vnode.component && camelize(what) in vnode.component.props
    );
    if (taker && !element.hasAttribute(what)) {
      return this.#from(this.tracer.prop(taker.vnode.component!, what));
    }
    // A library's input often sets its element's value by hand.
    if (!isWrittenByApp(spot)) {
      inferProp(this.tracer, this.root, what, valueOf(element, what), spot.instance);
    }
    if (this.#graph.leadsOn(this.root)) return;
    this.#graph.unknown(this.root, element.hasAttribute(what) ? "outside Vue" : "not set");
    if (element.hasAttribute(what)) this.#directives(spot, "v-");
  }

  #everything(element: Element, spot: Spot): void {
    const { vnode } = spot;
    const { patchFlag, dynamicProps } = vnode;
    const mayChange = (name: string) =>
      !isWrittenByApp(spot)
        ? /^(class|disabled|value|checked|href|src)$/.test(name)
        : !patchFlag && !vnode.dynamicChildren && !isCompiled(spot) ||
          dynamicProps?.includes(name) ||
          hasFlag(vnode, FULL_PROPS | (name === "class" ? CLASS : name === "style" ? STYLE : 0));
    const names = propsGiven(vnode).filter(([name, value]) =>
      mayChange(name) && !DOM_TEXT.includes(name) && (value !== undefined || isWrittenByApp(spot))
    );
    for (const [name] of names.slice(0, MAX_BINDINGS)) this.#from(this.tracer.binding(spot, name));
    for (const name of ["v-model", "v-show", "v-"]) this.#directives(spot, name);
    const [first] = textsBelow(spot);
    if (first && (first[0] === spot || first[0].parent === spot || !names.length)) {
      this.#text(element, spot);
    }
  }

  /** Links the directives of one kind that act on an element. Returns whether there is one. */
  #directives(spot: Spot, name: string): boolean {
    // A directive on a component's tag is copied onto its root, so each is taken where it is outermost.
    const chain = [spot, ...rootsAbove(spot)];
    const written = chain.filter(({ vnode }, index) =>
      vnode.dirs?.some((each) =>
        directiveName(each) === name && !chain[index + 1]?.vnode.dirs?.includes(each)
      )
    );
    for (const each of written) this.#from(this.tracer.binding(each, name));
    return written.length > 0;
  }

  #visibility(element: Element): void {
    const obstacle = obstacleTo(element);
    const cause = obstacle?.by ?? element;
    const spot = nearestSpot(cause);
    if (spot) this.#linkAppTag(spot);
    const isShown = spot && valueGiven(spot.vnode, "v-show");
    if (
      spot && (!obstacle || (obstacle.property === "display" && !isShown)) &&
      this.#directives(spot, "v-show") && obstacle
    ) return;
    if (!obstacle) return spot && this.tracer.surround(this.root, spot);
    const { property } = obstacle;
    const rule: Fact = {
      id: "rule",
      kind: "dom",
      text: handleOf(cause),
      path: property ? [property] : [],
    };
    this.#graph.link(this.root, this.#graph.add(rule), { kind: "guardedBy", basis: "observed" });
    if (!spot || spot.vnode.el !== cause) return;
    for (const name of ["hidden", "inert", "style", "class"]) {
      if (valueGiven(spot.vnode, name)) this.#from(this.tracer.binding(spot, name));
    }
  }

  /** An element of static markup, of `v-html`, or one that a script made. */
  #withoutVNode(element: Element, name: string): void {
    const { view } = this.#graph;
    const above = nearestSpot(element);
    const html = above && DOM_TEXT.find((each) => keyGiven(above.vnode, each));
    const block = above && !html ? staticBlockOf(element, above) : undefined;
    if (!block) {
      this.#graph.unknown(this.root, "no vnode");
      if (html) this.#from(this.tracer.binding(above, html));
      else if (above) this.#linkAppTag(above);
      return;
    }
    const [spot] = block;
    const inner = name === TEXT
      ? [...element.children].filter(({ textContent }) => textContent.trim())
      : [];
    const tag = staticTagOf(element, view);
    if (!inner.length || ownText(element)) {
      this.#from(
        this.#graph.add({
          id: idOf(element, name),
          kind: "binding",
          owner: describe(writerOf(spot)),
          path: [camelize(name)],
          tag,
        }),
      );
    }
    for (const child of inner.slice(0, MAX_PIECES)) this.#withoutVNode(child, name);
    if (!tag) this.#linkAppTag(spot);
  }

  /** A component's prop or state; without `what`, all that it is given. */
  component(instance: Instance, what?: string): void {
    const { tracer } = this;
    const spot = spotOfInstance(instance);
    if (!what) {
      for (const [name] of propsGiven(instance.vnode!).slice(0, MAX_BINDINGS)) {
        this.#from(tracer.prop(instance, name));
      }
      return spot && this.#linkAppTag(spot);
    }
    const [first, ...keys] = parsePath(what);
    const name = camelize(String(first)) in instance.props
      ? camelize(String(first))
      : String(first);
    if (!keys.length && (name in instance.props || keyGiven(instance.vnode!, name))) {
      return this.#from(tracer.prop(instance, name));
    }
    const isKnown = name in instance.props || scopesOf(instance).some((scope) => name in scope);
    if (!isKnown && readName(instance, name) === undefined) {
      throw new Error(
        `${labelOf(instance)} has no prop or state ${
          JSON.stringify(name)
        }. vue_inspect_component ` +
          "lists them; for an attribute of one of its elements, pass selector.",
      );
    }
    const read = () => keys.reduce(stepInto, readName(instance, name));
    const { reads } = tracer.question.run(read, tracer.question.bindingsOf(instance)).seen;
    this.root.value = this.#graph.view.read(read, { budget: 160, keys: [name, ...keys] });
    this.root.owner = describe(instance);
    for (const input of inputsAmong(reads)) {
      tracer.links.link(this.root, input, { instance, reads: [reads] }, { carries: true });
    }
  }
}

function isCompiled(spot: Spot): boolean {
  return lineageOf(spot).slice(0, 20).some((each) =>
    each.vnode.dynamicChildren && writerOf(each) === writerOf(spot)
  );
}

function ownText({ childNodes }: Element): boolean {
  return [...childNodes].some(({ nodeType, nodeValue }) => nodeType === 3 && nodeValue!.trim());
}

/** The tags of the components whose root a vnode is, innermost first. */
export function rootsAbove(spot: Spot): Spot[] {
  const above = isRoot(spot) && spotOfInstance(spot.instance);
  return above ? [above, ...rootsAbove(above)] : [];
}

/** Each binding that puts text at or below a vnode, in order; for static markup, the element. */
function* textsBelow(spot: Spot, evenBlank = false): Generator<[Spot, string | Element]> {
  const { vnode } = spot;
  const kind = kindOfVNode(vnode);
  if (kind === "comment") return;
  if (kind === "static") {
    for (const node of staticNodes(vnode)) {
      if (isElement(node) && node.textContent.trim()) yield [spot, node];
    }
    return;
  }
  const property = kind === "element" && DOM_TEXT.find((name) => keyGiven(vnode, name));
  if (property) yield [spot, property];
  else if (kind !== "component" && typeof vnode.children === "string") {
    const isBound = hasFlag(vnode, PatchFlags.TEXT) ||
      (evenBlank && vnode.children === "");
    if (vnode.children.trim() || isBound) yield [spot, TEXT];
  } else for (const below of spotsBelow(spot)) yield* textsBelow(below, evenBlank);
}

/** The block of static markup that holds an element, and the element's ancestor at its top. */
function staticBlockOf(element: Element, above: Spot): [Spot, Element] | undefined {
  let top = element;
  while (top.parentElement && !spotOfElement(top.parentElement)) top = top.parentElement;
  const blocks = (spot: Spot): Spot[] =>
    spotsBelow(spot).flatMap((each) => {
      const kind = kindOfVNode(each.vnode);
      return kind === "static" ? each : kind === "element" ? [] : blocks(each);
    });
  const all = blocks(above);
  const block = all.find(({ vnode }) => staticNodes(vnode).includes(top)) ??
    all.find(({ vnode }) => !vnode.el);
  return block && [block, top];
}

/** Where an element of the app's static markup stands in its template. */
export function staticTagOf(element: Element, mask: Mask): Tag | undefined {
  const above = nearestSpot(element);
  const [spot, top] = (above && staticBlockOf(element, above)) ?? [];
  if (!spot || !top || isLibrary(writerOf(spot))) return undefined;
  const { author, steps: [own, ...outer] } = tagOf(spot, mask);
  const steps = [];
  for (let at = element; at !== top.parentElement; at = at.parentElement!) {
    steps.push(looksOfElement(at, mask));
  }
  const before = staticNodes(spot.vnode).filter(isElement).indexOf(top);
  steps.at(-1)!.slot = own.slot;
  steps.at(-1)!.position = own.position && before >= 0
    ? [own.position[0] + before, own.position[1]]
    : undefined;
  return { author, steps: [...steps, ...outer] };
}

/** Whether an element still shows what its vnode was given. */
function agrees(element: Element, what: string, given: unknown): boolean {
  if (what === "class") {
    const tokens = (text: unknown) => String(text ?? "").split(/\s+/).filter(Boolean).sort().join();
    return tokens(given) === tokens(element.getAttribute("class"));
  }
  const shown = valueOf(element, what);
  if (typeof shown === "boolean") return shown === (given === "" || Boolean(given));
  if (what === "style" || typeof shown !== "string" || !/^(string|number)$/.test(typeof given)) {
    return true;
  }
  return shown === String(given);
}
