import { isDefinition } from "../vue/component.ts";
import { guarded } from "../guard/guard.ts";
import { peek, peekBehind, peekMember } from "../guard/peek.ts";
import {
  isComputed,
  isObject,
  isReactive,
  isReadonly,
  isRef,
  isShallow,
  toRaw,
} from "../vue/reactivity.ts";
import type { Bag, Instance, PublicInstance, Ref } from "../vue/types.ts";

/** What holds a named value. `plain` is not reactive. */
export type BindingKind =
  | "prop"
  | "attr"
  | "ref"
  | "shallowRef"
  | "computed"
  | "writable computed"
  | "reactive"
  | "readonly"
  | "data"
  | "store"
  | "state"
  | "getter"
  | "provided"
  | "injected"
  | "plain";

/** A named value of a component or a store. */
export interface Binding {
  name: string;
  kind: BindingKind;
  /** What the name is bound to, not unwrapped: the ref itself, or an Options computed's getter. */
  source: unknown;
  /** The current value, read with no effect on the app. Throws `NotRun` if that takes a getter. */
  read(): unknown;
}

/** The values of an object such as `props`, as bindings of one kind. */
export function bindingsIn(bag: Bag, kind: BindingKind): Binding[] {
  const raw = toRaw(bag);
  const binding = (name: string): Binding => {
    try {
      // A Vapor component's prop is its parent's expression, which runs at each read.
      return bound(name, kind, raw[name]);
    } catch {
      return { name, kind, source: undefined, read: () => guarded(() => raw[name]) };
    }
  };
  return guarded(() => Object.keys(raw).map(binding));
}

function bound(name: string, kind: BindingKind, source: unknown): Binding {
  return { name, kind, source, read: () => peek(source) };
}

/** A component's own state: setup bindings, Options data and computeds, and what it exposes. */
export function stateOf(instance: Instance): Binding[] {
  const { setupState, data, exposed } = instance;
  const holders = [setupState, toRaw(data), optionsOf(instance)?.computed, exposed];
  const names = new Set(holders.flatMap((holder) => Object.keys(holder ?? {})));
  return [...names].flatMap((name) => bindingOf(instance, name) ?? []);
}

/** One binding of a component's state, found without looking at the others. */
export function bindingOf(instance: Instance, name: string): Binding | undefined {
  const { setupState, data, exposed, props } = instance;
  const setup = setupState && setupBinding(setupState, name);
  if (setup) return toRaw(setup.source) === toRaw(props) ? undefined : setup;
  if (data && Object.hasOwn(toRaw(data), name)) {
    const source = Object.getOwnPropertyDescriptor(toRaw(data), name)!.value;
    return { name, kind: "data", source, read: () => peek(peekMember(toRaw(data), name)) };
  }
  const computed = optionsOf(instance)?.computed;
  if (computed && Object.hasOwn(computed, name)) {
    const option = computed[name] as OptionComputed;
    const writable = typeof option !== "function" && option.set;
    return {
      name,
      kind: writable ? "writable computed" : "computed",
      source: typeof option === "function" ? option : option.get,
      read: () => peekBehind(() => instance.proxy![name]),
    };
  }
  return exposed ? setupBinding(exposed, name) : undefined;
}

/** What a name stands for in a component's template. Unlike a binding's, this read is tracked. */
export function readName({ setupState, proxy, props }: Instance, name: string): unknown {
  return setupState && name in setupState ? peekMember(setupState, name) : (proxy ?? props)[name];
}

/** All that a component's setup gives its template, imports and functions too. */
export function setupOf({ setupState }: Instance): Bag {
  return setupState ?? {};
}

/** The proxy around `setupState` has no descriptor trap, so a descriptor holds the ref itself. */
function setupBinding(bindings: Bag, name: string): Binding | undefined {
  const descriptor = Object.getOwnPropertyDescriptor(bindings, name);
  if (!descriptor || name.startsWith("__")) return undefined;
  let source: unknown = descriptor.value;
  if (descriptor.get && !("__isScriptSetup" in bindings)) {
    return { name, kind: "plain", source, read: () => peek(peekMember(bindings, name)) };
  }
  try {
    // In `<script setup>`, a `let` and an import are accessors.
    if (descriptor.get) source = descriptor.get.call(bindings);
  } catch {
    return undefined;
  }
  const kind = kindOf(source);
  // `<script setup>` exposes its imports and functions too.
  const code = kind === "plain" && (typeof source === "function" || isDefinition(source));
  return code ? undefined : bound(name, kind, source);
}

/** What kind of reactive holder a value is. */
export function kindOf(source: unknown): BindingKind {
  if (isComputed(source)) return isReadonly(source) ? "computed" : "writable computed";
  if (isReadonly(source)) return "readonly";
  if (isRef(source)) return isShallow(source) ? "shallowRef" : "ref";
  return isReactive(source) ? "reactive" : "plain";
}

type OptionGetter = (this: unknown, vm: unknown) => unknown;
type OptionComputed = OptionGetter | { get: OptionGetter; set?: unknown };

/** A component's options, with its mixins merged in. */
export function optionsOf({ proxy, vapor }: Instance): PublicInstance["$options"] | undefined {
  return vapor ? undefined : proxy?.$options;
}

/** A ref that stands for an Options computed with a setter. */
export function optionRef({ proxy }: Instance, { name }: Binding): Ref {
  return {
    __v_isRef: true,
    get value() {
      return proxy![name];
    },
    set value(value) {
      proxy![name] = value;
    },
  };
}

/** Whether `<script setup>` was compiled for production, which leaves its variables in a closure. */
export function hasHiddenState({ type, setupState }: Instance): boolean {
  if (typeof type.setup !== "function") return false;
  return !isObject(setupState) ||
    (!Object.keys(setupState).length && !("__isScriptSetup" in setupState));
}

/** The objects whose plain fields a template reads by name: what `setup` returned, and `this`. */
export function scopesOf({ setupState, ctx }: Instance): Bag[] {
  return [setupState, ctx].filter((scope) =>
    scope !== undefined && Object.isExtensible(scope)
  ) as Bag[];
}
