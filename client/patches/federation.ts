import type { Remote } from "../../protocol/mod.ts";
import { failures, globals, runtime } from "../vue/federation.ts";

/** Notes failed loads. `errorLoadRemote` is avoided: what a listener returns there counts. */
export function watchRemotes(): void {
  // The runtime adopts this older name of its global, so other pages get no `__FEDERATION__`.
  runtime.federation = globals.__FEDERATION__ ?? (globals.__VMOK__ ??= {});
  (runtime.federation.__GLOBAL_PLUGIN__ ??= []).push({
    name: "vuesonde",
    afterLoadRemote({ id, remote, error }: { id: string; remote?: Remote; error?: Error }) {
      if (error) failures.set(id, { remote: remote?.name, reason: String(error.message ?? error) });
      else failures.delete(id);
    },
  });
}
