/** The one way in which we wrap a function of the browser's, and the check that each still stands. */
import { recording } from "./unrecorded.ts";

/** Any function, as a patch sees it. */
export type Callable = (this: unknown, ...args: unknown[]) => unknown;

/** Stands in for a call. It must make the call itself, and throw nothing of its own. */
type Around<Self> = (original: Callable, self: Self, args: unknown[]) => unknown;

/** For each patch, what it lets us record, and a test of whether it is still the outermost. */
export const patches: { name: string; records: string; stands(): boolean }[] = [];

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

/** Hears of each object that a global class or a subclass makes, before the app can listen to it. */
export function wrapClass<T>(
  name: string,
  records: string,
  made: (object: T, args: unknown[]) => void,
): void {
  const wrapper = replace(globalThis, name, records, {
    construct(original, args, subclass) {
      const object = Reflect.construct(original, args, subclass);
      if (recording.on) safely(() => made(object, args));
      return object;
    },
  });
  if (wrapper) Reflect.set(wrapper.prototype, "constructor", wrapper);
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
  const stands = () => Object.getOwnPropertyDescriptor(owner, name)?.[slot] === wrapper;
  patches.push({ name, records, stands });
  return wrapper;
}
