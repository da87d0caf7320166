/** Reads what the app hands to the browser, and runs none of the app's code for it. */
import { isObject } from "../vue/reactivity.ts";

/** A member of an options object, own or inherited. It throws if that is a getter. */
export function option(options: unknown, key: string): unknown {
  for (let at = options; isObject(at); at = Object.getPrototypeOf(at)) {
    const own = Object.getOwnPropertyDescriptor(at, key);
    if (own?.get) throw new Error(`${key} is a getter.`);
    if (own) return own.value;
  }
}

/** A property as the browser's class gives it, whatever a subclass or a stub has put over it. */
export function builtIn<T extends object, K extends keyof T & string>(
  { prototype }: { prototype: T },
  key: K,
  object: unknown,
): T[K] {
  return Reflect.get(prototype, key, object) as T[K];
}

/** The whole URL that a text or a `URL` stands for. It throws for anything else. */
export function hrefOf(address: unknown): string {
  return typeof address === "string"
    ? new URL(address, document.baseURI).href
    : builtIn(URL, "href", address);
}
