/** What the parts of a trace need of the whole. Each may lead to any other: a prop to a computed, and that to a prop. */
import type { Fact } from "../../../protocol/mod.ts";
import type { PlacedVNode } from "../../vue/lineage.ts";
import type { Instance } from "../../vue/types.ts";
import type { Part } from "./bindings.ts";
import type { Links } from "./links.ts";
import type { Question } from "./question.ts";

/** Makes facts, each linked to all that it comes from. */
export interface Tracer {
  readonly question: Question;
  readonly links: Links;
  /** What a render gave a vnode under a name. */
  binding(placed: PlacedVNode, name: string, part?: Part): Fact;
  /** A prop or an attribute that a component was given. */
  prop(instance: Instance, key: string, part?: Part): Fact;
}
