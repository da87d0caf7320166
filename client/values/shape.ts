import { labelOf } from "../components.ts";
import { elementLabel, isElement } from "../dom.ts";
import { asInstance, isDefinition, typeName } from "../vue/component.ts";
import { isObject } from "../vue/reactivity.ts";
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
  return /^(Window|Storage|Promise|Weak\w+|Module|.*Event)$/.test(tag) ? tag : undefined;
}
