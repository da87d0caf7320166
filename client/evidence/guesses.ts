/** Links by equal values, where no read leads on. Each such link is `inferred`. */
import type { Fact } from "../../protocol/mod.ts";
import { originOfText } from "../adapters/mod.ts";
import type { Instance } from "../vue/types.ts";
import { MERGED } from "./bindings.ts";
import { isScalar } from "./inputs.ts";
import { originFact } from "./libraries.ts";
import { equalState, lookalikeOf } from "./lookalikes.ts";
import type { Tracer } from "./trace.ts";

/** Links a value that a library has copied to the app's value that equals it, if there is one. */
export function guess(
  tracer: Tracer,
  fact: Fact,
  name: string,
  value: unknown,
  instance: Instance,
  evenBlank = false,
): void {
  const { graph, names } = tracer.session;
  if (
    graph.leadsOn(fact) || !isScalar(value) ||
    (!evenBlank && (value === false || value === "")) ||
    MERGED.test(name)
  ) return;
  const origin = originOfText(String(value));
  if (origin) {
    return graph.link(fact, originFact(graph, origin), {
      kind: "sameContents",
      basis: "inferred",
      carries: true,
    });
  }
  const found = lookalikeOf(names, name, value, instance);
  if (!found) return;
  const to = "spot" in found
    ? tracer.binding(found.spot, found.name, found)
    : tracer.sources.factOf(found.leaf, { instance, reads: [] }, true);
  graph.link(fact, to, { kind: "sameContents", basis: "inferred", carries: true });
}

/** Links a value to the one field of the app's state that equals it, if there is just one. */
export function guessInState(tracer: Tracer, fact: Fact, value: unknown, instance: Instance): void {
  const { graph, names } = tracer.session;
  const [leaf, other] = equalState(names, value);
  if (!leaf || other) return;
  const to = tracer.sources.factOf(leaf, { instance, reads: [] }, true);
  graph.link(fact, to, { kind: "sameContents", basis: "inferred", carries: true });
}
