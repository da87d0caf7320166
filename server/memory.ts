import { messageOf, warn } from "./log.ts";

/** By then the editor has its list of tools, and a person has not yet asked anything. */
const SETTLED_MS = 1000;

/**
 * Gives back the memory that loading the modules took, with one full collection. An idle process
 * allocates nothing, so V8 would keep that memory, and a server idles beside its editor all day.
 */
export function releaseStartupMemory(): void {
  setTimeout(() => collect().catch((error) => warn(messageOf(error))), SETTLED_MS);
}

async function collect(): Promise<void> {
  const [v8, vm] = await Promise.all([import("node:v8"), import("node:vm")]);
  v8.setFlagsFromString("--expose-gc");
  vm.runInNewContext("gc")({ type: "major", execution: "sync", flavor: "last-resort" });
}
