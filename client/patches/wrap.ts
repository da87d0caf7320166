/** The one way in which we wrap a function of the browser's. */
import { recording } from "./unrecorded.ts";

/** Any function, as a patch sees it. */
export type Callable = (this: unknown, ...args: unknown[]) => unknown;

/** Stands in for a call. It must make the call itself, and throw nothing of its own. */
type Around<Self> = (original: Callable, self: Self, args: unknown[]) => unknown;

/** Each patch, with what it lets us record. */
export const patches: { owner: object; name: string; records: string; wrapper: unknown }[] = [];

/** Runs a recorder. A fault of ours must never reach the app. */
export function safely<T>(record: () => T): T | undefined {
  try {
    return record();
  } catch {
    return undefined;
  }
}

/**
 * Wraps a method or a getter. A proxy keeps the original's name, length and native look.
 * @param records What is lost without it, such as "requests".
 */
export function wrap<Self>(owner: Self, name: string, records: string, around: Around<Self>): void {
  replace(owner as object, name, records, {
    apply: (original, self, args) =>
      recording.on ? around(original, self, args) : Reflect.apply(original, self, args),
  });
}

/** Tells of each object that a global class or a subclass makes, before the app can listen to it. */
export function wrapClass<T>(
  name: string,
  records: string,
  made: (object: T, args: unknown[]) => void,
): void {
  const original = Reflect.get(globalThis, name);
  const wrapper = replace(globalThis, name, records, {
    construct(_, args, subclass) {
      const object = Reflect.construct(original, args, subclass);
      if (recording.on) safely(() => made(object, args));
      return object;
    },
  });
  if (wrapper && wrapper.prototype?.constructor === original) {
    Reflect.set(wrapper.prototype, "constructor", wrapper);
  }
}

function replace(
  owner: object,
  name: string,
  records: string,
  handler: ProxyHandler<Callable>,
): Callable | undefined {
  const own = Object.getOwnPropertyDescriptor(owner, name);
  const slot = own?.get ? "get" : "value";
  if (typeof own?.[slot] !== "function") return;
  const wrapper = new Proxy(own[slot], handler);
  Reflect.defineProperty(owner, name, { ...own, [slot]: wrapper });
  // Wrapping one of our own patches does not cover it.
  for (const patch of patches) if (patch.wrapper === own[slot]) patch.wrapper = wrapper;
  patches.push({ owner, name, records, wrapper });
  return wrapper;
}
