import { isRef } from "../vue/reactivity.ts";

/** Stands for a raw object or a ref in a log, without keeping it alive. It is named when asked. */
export interface Identity {
  ref: boolean;
  /** Its path in the state, when it was last found there. */
  path?: unknown[];
  /** Where it stood before a write replaced it. */
  formerly?: Property;
}

/** What a write wrote to. */
export interface Property {
  identity: Identity;
  key: unknown;
}

/** The identity of each object that a log mentions. */
export const identities: WeakMap<object, Identity> = new WeakMap();

export function identityOf(raw: object): Identity {
  let identity = identities.get(raw);
  if (!identity) identities.set(raw, identity = { ref: isRef(raw) });
  return identity;
}

/** The property of a write. An object that serves as a Map's key is not kept. */
export function propertyOf(target: object, key: unknown): Property {
  const kept = typeof key === "object" || typeof key === "function"
    ? "(object)"
    : Array.isArray(target) && typeof key === "string" && /^\d+$/.test(key)
    ? Number(key)
    : key;
  return { identity: identityOf(target), key: kept };
}
