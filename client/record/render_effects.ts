import { renderingInstance } from "../patches/renders.ts";
import { attachStack } from "../source/stacks.ts";
import { burst } from "./burst.ts";
import { kindFor } from "./owner.ts";

/** Notes a lasting effect on the component whose render is running, if one is. */
export function noteStarted(what: "timer" | "request" | "storage"): void {
  const instance = renderingInstance();
  const kind = instance && kindFor(instance);
  if (!kind || kind.started?.burst === burst.number) return;
  kind.started = { kind: what, burst: burst.number };
  attachStack(kind.started, 30);
}
