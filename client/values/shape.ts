import { labelOf } from "../vue/uids.ts";
import { elementLabel, isElement } from "../dom/elements.ts";
import { asInstance, isDefinition, typeName } from "../vue/component.ts";
import { isComputed, isMarkedRaw, isObject, isRef, storedValue } from "../vue/reactivity.ts";
import { isRouter } from "../vue/router.ts";
import { isVNode } from "../vue/tree.ts";

/** `Map`, `Date`, `Array`, `Object`… Unlike `instanceof`, it works on another frame's objects. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export const isMap = (value: unknown): value is Map<unknown, unknown> => tagOf(value) === "Map";
export const isSet = (value: unknown): value is Set<unknown> => tagOf(value) === "Set";
export const isDate = (value: unknown): value is Date => tagOf(value) === "Date";

/** Whether an object is a bare record, in any frame. */
export function isPlain(value: unknown): boolean {
  if (!isObject(value) || tagOf(value) !== "Object") return false;
  const prototype = Object.getPrototypeOf(value);
  return !prototype || !Object.getPrototypeOf(prototype);
}

/**
 * The name of an object that is machinery, not data. We never look inside one: it leads to the
 * whole page, cookies and password fields included.
 */
export function machineryName(value: object): string | undefined {
  const instance = asInstance(value);
  if (instance) return `<${labelOf(instance)}>`;
  if ("nodeType" in value && "ownerDocument" in value && !isPlain(value)) {
    const node = value as Node;
    return `<${isElement(node) ? elementLabel(node) : node.nodeName}>`;
  }
  if (isVNode(value)) return "VNode";
  if (isRouter(value)) return "Router";
  if (isDefinition(value)) return `Component(${typeName(value) ?? ""})`;
  const tag = tagOf(value);
  return /^(Window|Storage|Promise|Weak\w+|.*Event)$/.test(tag) ? tag : undefined;
}

/** What an object holds under a key, if that takes no getter. A proxy may have more to give. */
export function storedMember(raw: object, key: PropertyKey): unknown {
  return Object.getOwnPropertyDescriptor(raw, key)?.value;
}

/** Whether an array is too long to walk or copy. One that is indexed by id can be all holes. */
export function isVast(raw: unknown): boolean {
  return Array.isArray(raw) && raw.length > 2e6;
}

/** Whether a raw object is part of the app's state: a container or a ref, but no store or computed. */
export function isData(raw: unknown): raw is object {
  try {
    return isObject(raw) && !isComputed(raw) && !isMarkedRaw(raw) && !ArrayBuffer.isView(raw) &&
      !("$patch" in raw) && !machineryName(raw);
  } catch {
    // A revoked proxy, or another origin's window.
    return false;
  }
}

/** Visits what a raw container or a ref holds. No accessor of the app's is called. */
export function eachMember(raw: object, visit: (value: unknown, key: unknown) => void): void {
  if (isVast(raw)) return;
  if (isRef(raw)) visit(storedValue(raw), "value");
  else if (isSet(raw)) [...raw].forEach(visit);
  else if (Array.isArray(raw) || isMap(raw)) raw.forEach(visit);
  else for (const key of Object.keys(raw)) visit(storedMember(raw, key), key);
}
