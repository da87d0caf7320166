import { type Binding, optionsOf } from "./component.ts";
import { peek } from "../guard/peek.ts";
import { isObject } from "../vue/reactivity.ts";
import type { App, Bag, Instance } from "../vue/types.ts";

/** A value that a component receives from above. */
export interface Injection {
  binding: Binding;
  key: string;
  /** Absent when the app itself provides it. */
  provider?: Instance;
}

interface Provision {
  key: PropertyKey;
  value: unknown;
  provider?: Instance;
}

/** What `app.provide` was given. */
export function appProvides(app: App): Bag {
  return app._context.provides;
}

/** What an instance itself provides. One that provides nothing shares its parent's object. */
export function ownProvides({ provides, parent, appContext }: Instance): Bag {
  return provides === (parent?.provides ?? appContext.provides) ? {} : provides;
}

function keyName(key: PropertyKey): string {
  return typeof key === "symbol" ? `Symbol(${key.description ?? ""})` : String(key);
}

/** What a component itself provides. */
export function providedBy(instance: Instance): Binding[] {
  const own = ownProvides(instance);
  return Reflect.ownKeys(own).map((key) => ({
    name: keyName(key),
    kind: "provided",
    source: own[key],
    read: () => peek(own[key]),
  }));
}

/** All that is provided above an instance, nearest first. */
function provisionsAbove(instance: Instance): Provision[] {
  const found: Provision[] = [];
  const add = (own: Bag, provider?: Instance) => {
    for (const key of Reflect.ownKeys(own)) found.push({ key, value: own[key], provider });
  };
  for (let above = instance.parent; above; above = above.parent) add(ownProvides(above), above);
  add(instance.appContext.provides);
  return found;
}

/**
 * A component's injections. Vue keeps no record of `inject()` calls, so a binding counts as one
 * when it is the very object that is provided, or when `setup` visibly assigns it from `inject`.
 */
export function injectionsOf(instance: Instance, state: readonly Binding[]): Injection[] {
  const above = provisionsAbove(instance);
  const found: Injection[] = [];
  const add = (binding: Binding, provision?: Provision) =>
    provision && found.push({ binding, key: keyName(provision.key), provider: provision.provider });

  const calls = injectCalls(instance);
  for (const binding of state) {
    const same = above.filter(({ value }) => Object.is(value, binding.source));
    const key = calls.get(binding.name);
    if (key) add(binding, same.find((provision) => provision.key === key));
    else if (isObject(binding.source)) add(binding, same[0]);
    else if (calls.has(binding.name) && same.length === 1) add(binding, same[0]);
  }

  const declared = optionsOf(instance)?.inject ?? [];
  const options = Array.isArray(declared)
    ? declared.map((name) => [name, name])
    : Object.entries(declared);
  for (const [name, option] of options as [string, unknown][]) {
    const key = isObject(option) ? option.from ?? name : option;
    const provision = above.find((each) => each.key === key);
    const source = provision?.value;
    add({ name, kind: "injected", source, read: () => peek(source) }, provision);
  }
  return found;
}

/** The variables that `setup` assigns from `inject`, each with its key if that is a literal. */
function injectCalls({ type }: Instance): Map<string, string | undefined> {
  const call = /([\w$]+)\s*=\s*(?:\(0,\s*[\w$]+\.)?inject\)?\(\s*(?:["'`]([^"'`]*))?/g;
  const matches = String(type.setup ?? "").matchAll(call);
  return new Map([...matches].map(([, name, key]) => [name, key]));
}
