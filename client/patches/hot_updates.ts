/** Sees what a bundler hands to Vue's hot-update run time. */
import type { HotCode } from "../vue/hot_updates.ts";
import { safely, wrap } from "./wrap.ts";

const wrapped = new WeakSet<object>();

/**
 * Call it before each update, since Vue may have loaded after the last one.
 * @param listener Called before Vue gets the code. What it returns is called afterwards.
 */
export function observeHotCode(listener: (code: HotCode) => () => void): void {
  const runtime = (globalThis as { __VUE_HMR_RUNTIME__?: object }).__VUE_HMR_RUNTIME__;
  if (!runtime || wrapped.has(runtime)) return;
  wrapped.add(runtime);
  for (const [name, key] of [["reload", "definition"], ["rerender", "render"]]) {
    wrap(runtime, name, "hot updates", (original, self, args) => {
      const after = safely(() => listener({ id: args[0], [key]: args[1] } as HotCode));
      const result = Reflect.apply(original, self, args);
      if (after) safely(after);
      return result;
    });
  }
}
