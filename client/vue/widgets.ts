/** What the component behind an element says of it, where its markup says too little. */
import { forOneTask } from "../values/memo.ts";
import { isLibrary, nameOf } from "./component.ts";
import { type Rendering, renderings } from "./owners.ts";
import { isObject, toRaw } from "./reactivity.ts";
import { elementsOf } from "./tree.ts";
import type { Bag, Instance } from "./types.ts";

/** A UI kit's select. Its list is usually teleported out of `root`. */
export interface KitSelect {
  instance: Instance;
  root: Element;
  props: Bag;
  /** Its model is bound and holds nothing, so any words that it shows are a placeholder. */
  isEmpty: boolean;
}

const lookup = forOneTask(renderings);

function renderingOf(element: Element): Rendering | undefined {
  return lookup()(element);
}

/** The library's component that wrote an element. Nothing, if the app wrote it. */
export function kitOf(element: Element): Instance | undefined {
  const author = renderingOf(element)?.vnode.ctx;
  return author && isLibrary(author) ? author : undefined;
}

/** The libraries' components whose root an element is, from the innermost. */
export function componentsAt(element: Element): Instance[] {
  const found: Instance[] = [];
  let at: Instance | null | undefined = renderingOf(element)?.instance;
  for (; at?.subTree?.el === element && isLibrary(at); at = at.parent) found.push(at);
  return found;
}

/** The kit's select that rendered an element, as a part of its field or of its list. */
export function selectAround(element: Element): KitSelect | undefined {
  for (let at: Instance | null | undefined = renderingOf(element)?.instance; at; at = at.parent) {
    const props = toRaw(at.props);
    const lists = "placeholder" in props && ("options" in props || "items" in props);
    if (!(lists || /Select$/.test(nameOf(at))) || !isLibrary(at)) continue;
    const [root] = elementsOf(at);
    const bound = at.vnode?.props ?? {};
    const isEmpty = ["modelValue", "value"].some((name) =>
      name in bound && [toRaw(bound[name]) ?? []].flat().length === 0
    );
    return root && { instance: at, root, props, isEmpty };
  }
}

/** The kit's select in whose field an element lies. */
export function selectAt(element: Element): KitSelect | undefined {
  const select = selectAround(element);
  const isInField = select?.root.contains(element) && !element.closest("[role=listbox]");
  return isInField ? select : undefined;
}

/** What a template has bound to an element's click. */
export function clickHandlerOf(element: Element): unknown {
  const vnode = renderingOf(element)?.vnode;
  return vnode?.el === element ? [vnode.props?.onClick].flat()[0] : undefined;
}

/** What a kit has bound to an input's `checked`. It draws its box from that, and hides the input. */
export function boundChecked(input: Element): boolean | undefined {
  const vnode = kitOf(input) && renderingOf(input)?.vnode;
  if (vnode?.el !== input) return undefined;
  // Of Vue's directives, only `v-model` on a checkbox or a select is `deep`.
  const model = toRaw(vnode.dirs?.find(({ dir }) => dir.deep)?.value);
  const { checked = model, value } = vnode.props ?? {};
  if (Array.isArray(checked) && !isObject(value)) {
    return checked.map(String).includes(String(value));
  }
  return typeof checked === "boolean" ? checked : undefined;
}

/** Whether a kit's field takes several choices. */
export function takesSeveral(field: Element): boolean {
  let at: Instance | null | undefined = renderingOf(field)?.instance;
  for (; at && isLibrary(at); at = at.parent) {
    const { multiple, mode } = toRaw(at.props);
    if (multiple === true || mode === "multiple" || mode === "tags") return true;
    if (multiple === false) break;
  }
  return false;
}

/** The choices that `v-model` holds for a select. Nothing, where there is no `v-model`. */
export function modelOf(select?: KitSelect): unknown[] | undefined {
  const bound = select?.instance.vnode?.props ?? {};
  const name = ["modelValue", "value"].find((each) => `onUpdate:${each}` in bound);
  const isBound = name && (name in bound || "model-value" in bound);
  return isBound ? [toRaw(select!.props[name]) ?? []].flat() : undefined;
}

/** What a select was given to list, as far as that is plain to read. */
export function entriesOf(select?: KitSelect): { words: string; value: string }[] {
  const props = select?.props ?? {};
  const list = toRaw(props.options ?? props.items);
  const named = [props.labelField, props.itemTitle, props.optionLabel, "label", "title"];
  return !Array.isArray(list) ? [] : list.map((entry) => {
    const fields: Bag = isObject(entry) ? toRaw(entry) : { label: entry };
    const words = named.map((key) => typeof key === "string" ? fields[key] : undefined);
    return { words: textOf(words.find(textOf)), value: textOf(fields.value) };
  });
}

function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}
