import { renderingInstance } from "../patches/renders.ts";
import { attachStack } from "../source/stacks.ts";
import { tick } from "./tick.ts";
import { kindFor } from "./owner.ts";

/** Notes a lasting effect on the component whose render is running, if one is. */
export function noteStarted(what: "timer" | "request" | "storage"): void {
  const instance = renderingInstance();
  const kind = instance && kindFor(instance);
  if (!kind || kind.started?.tick === tick.number) return;
  kind.started = { kind: what, tick: tick.number };
  attachStack(kind.started, 30);
}
