/** What a template has asked for, and the page shows that it did not get. */
import type { Sightings } from "../../../protocol/mod.ts";
import { elementLabel, isElement } from "../../dom/elements.ts";
import { foldName } from "../../source/components.ts";
import { problemsSince } from "../../record/problems.ts";
import { bindingOf } from "../../adapters/component.ts";
import { codeOf, setupNames, wordFor } from "../../vue/compiled.ts";
import { asInstance, isLibrary, nameOf } from "../../vue/component.ts";
import { rootSpot } from "../../vue/lineage.ts";
import { isObject, isRef, storedValue, toRaw } from "../../vue/reactivity.ts";
import { authorOf, descendants, eachVNode, elementsOf } from "../../vue/tree.ts";
import type { Bag, Instance, VNode } from "../../vue/types.ts";
import type { Scope } from "./scope.ts";

/** The vnodes that the app has written and that pass a test, each with its writer. */
function written(scope: Scope, test: (vnode: VNode) => unknown): [VNode, Instance][] {
  const found: [VNode, Instance][] = [];
  for (const instance of scope.instances) {
    eachVNode(rootSpot(instance)?.vnode, (vnode) => {
      const writer = vnode.ctx ?? instance;
      if (test(vnode) && !isLibrary(writer) && scope.covers(writer)) found.push([vnode, writer]);
    });
  }
  return found;
}

export function* unusedSlots(scope: Scope): Generator<Sightings["unusedSlots"]> {
  for (const instance of scope.own) {
    const [given, author] = [instance.vnode?.children, authorOf(instance)];
    if (!isObject(given) || Array.isArray(given) || !author || isLibrary(author)) continue;
    if (!scope.covers(instance) && !scope.covers(author)) continue;
    const { render, script } = codeOf(instance);
    const outlet = /renderSlot\(\s*_ctx\.\$slots,\s*["']([^"']+)["']\s*[,)]/g;
    // Code that takes its slots in hand may render any of them.
    if (!/_ctx|_cache/.test(render) || /slots/i.test(render.replace(outlet, "") + script)) continue;
    const outlets = [...new Set([...render.matchAll(outlet)].map(([, name]) => name))];
    for (const name of Object.keys(given)) {
      if (typeof given[name] !== "function" || outlets.includes(name)) continue;
      yield {
        ...scope.sighting(name, instance),
        parent: scope.describe(author),
        outlets: outlets.slice(0, 8),
      };
    }
  }
}

export function* unresolved(scope: Scope): Generator<Sightings["unresolved"]> {
  const warned = problemsSince(0).flatMap(({ key }) =>
    /Failed to resolve component: (\S+)/.exec(key)?.[1] ?? []
  );
  const isUnknown = ({ type, el }: VNode) =>
    typeof type === "string" && /^[A-Z]|-/.test(type) && isElement(el) &&
    el.namespaceURI!.endsWith("xhtml") && !customElements.get(el.localName);
  for (const [{ type, el }, writer] of written(scope, isUnknown)) {
    const name = type as string;
    const imported = setupNames(writer).some((each) =>
      foldName(each) === foldName(name) && /^[A-Z]/.test(each)
    );
    // A custom element may be defined later, or be there only for its styles.
    const meant = warned.includes(name) || imported ||
      (/[a-z]/.test(name) && el instanceof HTMLUnknownElement) ||
      /^[A-Z]\w*[a-z][A-Z]/.test(name);
    if (meant) yield { ...scope.sighting(name, writer), imported };
  }
}

export function* overwrittenRefs(scope: Scope): Generator<Sightings["overwrittenRefs"]> {
  for (const [vnode, writer] of written(scope, ({ props }) => typeof props?.ref === "string")) {
    const name = vnode.props!.ref as string;
    const source = bindingOf(writer, name)?.source;
    const held = isRef(source) ? storedValue(source) : undefined;
    if (
      !isObject(held) ||
      (toRaw(held) !== vnode.el as unknown && asInstance(held) !== vnode.component)
    ) continue;
    const { declarations, render } = codeOf(writer);
    const [, first = ""] = declarations.find(([target]) => target === name) ?? [];
    const wasState = /^(shallowR|r)ef\(\{(?!\s*\})/.test(first) ||
      new RegExp(String.raw`\$setup\.${wordFor(name)}[\w$.]*\)? = \$event`).test(render);
    const holds = vnode.component
      ? `the ${nameOf(vnode.component)} instance`
      : `the element ${elementLabel(vnode.el as Element)}`;
    if (wasState) yield { ...scope.sighting(name, writer), holds: scope.view.text(holds) };
  }
}

export function* models(scope: Scope): Generator<Sightings["models"]> {
  const { view } = scope;
  const bound = ({ type, props }: VNode) =>
    props?.["onUpdate:modelValue"] && (type === "select" || typeof type !== "string");
  for (const [vnode, writer] of written(scope, bound)) {
    const { component, el, dirs } = vnode;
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
      ...scope.sighting(component ? nameOf(component) : "select", writer),
      value: view.show(value),
      options: view.show(options),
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
  const { script, render } = codeOf(instance);
  const converts = !isLibrary(instance) &&
    /[^=!]==[^=]|String\(|Number\(/.test(script + render.replaceAll("DisplayString(", ""));
  return showsIt || converts ? undefined : records.map((record) => record.value);
}
