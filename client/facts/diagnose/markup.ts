/** What a template has asked for, and the page shows that it did not get. */
import type { Fault } from "../../../protocol/mod.ts";
import { bindingOf, setupOf } from "../../adapters/component.ts";
import { elementLabel, isElement } from "../../dom/elements.ts";
import { problemsSince } from "../../record/problems.ts";
import { foldName } from "../../source/components.ts";
import { asInstance, isLibrary, nameOf } from "../../vue/component.ts";
import { rootVNode } from "../../vue/lineage.ts";
import { isObject, isRef, storedValue, toRaw } from "../../vue/reactivity.ts";
import {
  authorOf,
  childrenOfVNode,
  descendants,
  eachVNode,
  elementsOf,
  isVNode,
} from "../../vue/tree.ts";
import type { Bag, Instance, VNode } from "../../vue/types.ts";
import type { Scope } from "./scope.ts";
import { DUPLICATE_KEYS } from "./warnings.ts";

/** The vnodes that pass a test, each with the component that wrote it, in a slot or not. */
function vnodesIn(scope: Scope, test: (vnode: VNode) => unknown): [VNode, writer: Instance][] {
  const found: [VNode, Instance][] = [];
  for (const instance of scope.instances) {
    eachVNode(rootVNode(instance)?.vnode, (vnode) => {
      if (test(vnode)) found.push([vnode, vnode.ctx ?? instance]);
    });
  }
  return found;
}

/** Those of them that the app has written. */
function written(scope: Scope, test: (vnode: VNode) => unknown): [VNode, writer: Instance][] {
  return vnodesIn(scope, test).filter(([, writer]) => !isLibrary(writer) && scope.covers(writer));
}

export function* unusedSlots(scope: Scope): Generator<Fault<"unusedSlots">> {
  for (const instance of scope.own) {
    const [given, author] = [instance.vnode?.children, authorOf(instance)];
    const outlets = scope.sourceOf(instance)?.outlets;
    if (!outlets || !isObject(given) || Array.isArray(given) || !author) continue;
    if (isLibrary(author) || !(scope.covers(instance) || scope.covers(author))) continue;
    for (const name of Object.keys(given)) {
      if (typeof given[name] !== "function" || outlets.includes(name)) continue;
      yield {
        ...scope.about(name, instance),
        place: scope.tagOf(instance),
        parent: scope.describe(author),
        outlets: outlets.slice(0, 8),
      };
    }
  }
}

export function* unresolved(scope: Scope): Generator<Fault<"unresolved">> {
  const warned = problemsSince(0).flatMap(({ key }) =>
    /Failed to resolve component: (\S+)/.exec(key)?.[1] ?? []
  );
  const isUnknown = ({ type, el }: VNode) =>
    typeof type === "string" && /^[A-Z]|-/.test(type) && isElement(el) &&
    el.namespaceURI!.endsWith("xhtml") && !customElements.get(el.localName);
  for (const [{ type, el }, writer] of written(scope, isUnknown)) {
    const name = type as string;
    const imported = Object.keys(setupOf(writer)).some((each) =>
      foldName(each) === foldName(name) && /^[A-Z]/.test(each)
    );
    // A custom element may be defined later, or be there only for its styles.
    const isComponent = warned.includes(name) || imported ||
      (/[a-z]/.test(name) && el instanceof HTMLUnknownElement) ||
      /^[A-Z]\w*[a-z][A-Z]/.test(name);
    if (isComponent) yield { ...scope.about(name, writer), place: scope.tagOf(el), imported };
  }
}

export function* overwrittenRefs(scope: Scope): Generator<Fault<"overwrittenRefs">> {
  const hasRef = ({ props }: VNode) => typeof props?.ref === "string";
  for (const [{ props, el, component }, writer] of written(scope, hasRef)) {
    const declared = scope.sourceOf(writer)?.state.find(({ name }) => name === props!.ref);
    const source = declared?.isData && bindingOf(writer, declared.name)?.source;
    const held: unknown = isRef(source) && storedValue(source);
    if (!isObject(held) || (toRaw<unknown>(held) !== el && asInstance(held) !== component)) {
      continue;
    }
    yield {
      ...scope.about(declared!.name, writer),
      place: scope.tagOf(component ?? el),
      holds: scope.view.text(component ? nameOf(component) : elementLabel(el as Element)),
      declared: scope.lineIn(writer, declared!.line),
    };
  }
}

/** Vue's warning names the component that renders a list, which for a slot is not its writer. */
export function* duplicateKeys(scope: Scope): Generator<Fault<"duplicateKeys">> {
  const warning = problemsSince(scope.since).findLast(({ key }) => DUPLICATE_KEYS.test(key));
  if (!warning) return;
  const twinIn = (list: VNode) => {
    const keys = new Set();
    return childrenOfVNode(list).filter(isVNode).find(({ key }) =>
      key !== null && keys.size === keys.add(key).size
    );
  };
  const lists = vnodesIn(scope, twinIn);
  for (const [list, listWriter] of lists) {
    const row = twinIn(list)!;
    const writer = row.ctx ?? listWriter;
    if (!scope.covers(writer, warning.seq)) continue;
    // The row of a `<template v-for>` is a fragment, which has no element.
    const { component, el } = typeof row.type === "symbol" && childrenOfVNode(row).find(isVNode) ||
      row;
    yield { ...scope.about(scope.view.show(row.key), writer), place: scope.tagOf(component ?? el) };
  }
  if (!lists.length && scope.covers(undefined, warning.seq)) yield { subject: "" };
}

export function* models(scope: Scope): Generator<Fault<"models">> {
  const hasModel = ({ type, props }: VNode) =>
    props?.["onUpdate:modelValue"] && (type === "select" || typeof type !== "string");
  for (const [{ component, el, dirs }, writer] of written(scope, hasModel)) {
    // A render that threw leaves vnodes that were never mounted.
    if (!component && !isElement(el)) continue;
    const value = component
      ? toRaw(component.props).modelValue
      : dirs?.find(({ dir }) => dir.deep)?.value;
    const options = component
      ? mistypedOptions(component, value)
      : unchosenOptions(el as HTMLSelectElement, value);
    if (!options) continue;
    yield {
      ...scope.about(component ? nameOf(component) : "select", writer),
      place: scope.tagOf(component ?? el),
      value: scope.view.show(value),
      options: scope.view.show(options),
      child: component && !isLibrary(component) ? scope.describe(component) : undefined,
    };
  }
}

/** Vue compares a native option loosely, so only a model of quite another kind misses them all. */
function unchosenOptions(select: HTMLSelectElement, value: unknown): unknown[] | undefined {
  if (select.multiple || select.selectedIndex >= 0 || (!value && value !== false)) return undefined;
  const options = [...select.options].map((option) =>
    Reflect.get(option, "_value") ?? option.value
  );
  const isScalar = (each: unknown) => /string|number/.test(typeof each);
  const alike = options.some((each) =>
    typeof each === typeof value || (isScalar(each) && isScalar(value))
  );
  return options.length && !alike ? options : undefined;
}

/** A component's options, if one of them is its model but for the type, and none shows as chosen. */
function mistypedOptions(instance: Instance, value: unknown): unknown[] | undefined {
  if (!/string|number|boolean/.test(typeof value)) return undefined;
  const props = toRaw(instance.props);
  const listed = [props.options, props.items].map((list) => toRaw(list)).find(Array.isArray) ?? [];
  const key = [props.optionValue, props.itemValue, props.valueField].find((each) =>
    typeof each === "string"
  );
  const records: Bag[] = [
    ...listed.map((option) =>
      isObject(option)
        ? { ...option, value: option[key ?? "value"] ?? option.id }
        : { value: option }
    ),
    ...descendants([instance]).filter((each) =>
      each !== instance && authorOf(each) === authorOf(instance)
    )
      .map((each) => toRaw(each.props)).filter((its) => its.value !== undefined),
  ];
  const near = records.find((record) => String(record.value) === String(value));
  if (!near || records.some((record) => record.value === value)) return undefined;
  const chosen = ":checked, [aria-checked=true], [aria-selected=true], [aria-pressed=true]";
  const label = near.label ?? near.title ?? near.name;
  const showsIt = elementsOf(instance).some((root) =>
    [...root.querySelectorAll(chosen)].some((each) => !each.matches("option[value='']")) ||
    (root.querySelector("[role=combobox]") && typeof label === "string" &&
      root.textContent.includes(label))
  );
  return showsIt ? undefined : records.map((record) => record.value);
}
