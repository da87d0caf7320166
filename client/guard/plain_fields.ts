/** A plain object reports no reads, so for the length of a run its fields are accessors. */
import { Patches } from "../patches/temporary.ts";

/** What each of our accessors stands in for, by its getter. */
export const listenedFields: WeakMap<object, PropertyDescriptor> = new WeakMap();

/** The fields that one run listens to. */
export class PlainFields {
  #objects = new Map<unknown, Patches>();

  /** Call it before the first `listen`. The fields are put back with these patches. */
  start(patches: Patches): void {
    patches.defer(() => this.#objects.forEach((_, object) => this.#release(object)));
    // An accessor that is frozen could never become a field again.
    for (const name of ["freeze", "seal"] as const) {
      const lock = Object[name] as (object: unknown) => unknown;
      patches.define(Object, name, {
        value: (object: unknown) => (this.#release(object), lock(object)),
      });
    }
  }

  /** Tells of each read of one field, unless it gives a function. */
  listen(
    object: object,
    key: string,
    own: PropertyDescriptor,
    onRead: (value: unknown) => void,
  ): void {
    const patches = this.#objects.get(object) ?? new Patches();
    this.#objects.set(object, patches);
    const get = () => {
      const value = own.get ? own.get.call(object) : own.value;
      if (typeof value !== "function" && this.#objects.has(object)) onRead(value);
      return value;
    };
    const assign = own.writable ? (value: unknown) => void (own.value = value) : undefined;
    patches.defer(() => {
      // The app may have deleted the field meanwhile, or defined it anew.
      if (Object.getOwnPropertyDescriptor(object, key)?.get !== get) return;
      Reflect.defineProperty(object, key, own);
    });
    listenedFields.set(get, own);
    Reflect.defineProperty(object, key, { get, set: own.set ?? assign });
  }

  #release(object: unknown): void {
    this.#objects.get(object)?.undo();
    this.#objects.delete(object);
  }
}
