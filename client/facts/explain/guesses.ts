/** Links by equal values, where no read leads on. Each such link is `inferred`. */
import type { Fact } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { originOfText } from "../../adapters/mod.ts";
import { isLibrary } from "../../vue/component.ts";
import { lineageOf, type Spot, writerOf } from "../../vue/lineage.ts";
import { toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { isWrittenByApp, MERGED, propsGiven } from "./bindings.ts";
import { isScalar } from "./inputs.ts";
import { originFact } from "./libraries.ts";
import { equalState, lookalikeOf } from "./lookalikes.ts";
import type { Tracer } from "./trace.ts";

const ALIKE = { kind: "sameContents", basis: "inferred", carries: true } as const;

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
    return graph.link(fact, originFact(graph, origin), ALIKE);
  }
  const found = lookalikeOf(names, name, value, instance);
  if (!found) return;
  const to = "spot" in found
    ? tracer.binding(found.spot, found.name, found)
    : tracer.sources.factOf(found.leaf, { instance, reads: [] }, true);
  graph.link(fact, to, ALIKE);
}

/** Links a value to the one field of the app's state that equals it, if there is just one. */
export function guessInState(tracer: Tracer, fact: Fact, value: unknown, instance: Instance): void {
  const { graph, names } = tracer.session;
  const [leaf, other] = equalState(names, value);
  if (!leaf || other) return;
  const to = tracer.sources.factOf(leaf, { instance, reads: [] }, true);
  graph.link(fact, to, ALIKE);
}

/** Props that name or place a thing. A class that spells one of them does so by chance. */
const NOT_A_LOOK = /^(class|style|id|to|href|label|title|value|model-?value)$/i;

/**
 * Links a library's classes to the props that they spell, as `text-error` does `color="error"`.
 * No read shows a prop that gets there through a watcher.
 */
export function guessClasses(tracer: Tracer, fact: Fact, classes: unknown, spot: Spot): void {
  const { graph } = tracer.session;
  const fold = (text: string) =>
    `-${text.replace(/(?<=[a-z])(?=[A-Z])|[\W_]+/g, "-").toLowerCase()}`;
  const tokens = String(classes ?? "").split(/\s+/).map(fold);
  const writer = writerOf(spot);
  for (const [name, value] of writer.vnode ? propsGiven(writer.vnode) : []) {
    const word = value === true || value === "" ? name : value;
    if (typeof word !== "string" || word.length < 2 || !(camelize(name) in writer.props)) continue;
    const isSpelt = tokens.some((token) => token.endsWith(fold(word)));
    const prop = isSpelt && !NOT_A_LOOK.test(name) && tracer.prop(writer, name);
    if (prop && !graph.behind(fact).has(prop)) {
      graph.link(fact, prop, ALIKE);
    }
  }
}

/** A class that says that an item is the chosen one, and the props by which kits name items and choices. */
const CHOSEN = /(^|[\s_-])(active|selected|checked|current)(\s|$)/;
const ITEM_ID = /^(value|name|index|label|eventKey|path)$/;
const CHOICE = /^(model-?)?value$|active|selected|current/i;
const MAX_ITEMS = 4, MAX_GROUPS = 6;

/** Links an item's `active` class to the prop above it that names this item. A kit keeps that in a watcher. */
export function guessChoice(tracer: Tracer, fact: Fact, classes: unknown, spot: Spot): void {
  if (!CHOSEN.test(String(classes))) return;
  const tags = lineageOf(spot).filter(({ vnode }) => vnode.component);
  const ids = tags.slice(0, MAX_ITEMS).map(({ vnode }) =>
    [
      vnode.key,
      ...propsGiven(vnode).flatMap(([name, id]) => ITEM_ID.test(camelize(name)) ? [id] : []),
    ]
      .filter((id) => typeof id === "string" || typeof id === "number")
  );
  // An item hands its own value down too, so the outermost tag that has it is the group.
  for (const group of tags.filter(isWrittenByApp).slice(0, MAX_GROUPS).reverse()) {
    const below = ids.slice(0, tags.indexOf(group)).flat();
    const [name] = propsGiven(group.vnode).find(([name, choice]) =>
      CHOICE.test(name) && [toRaw(choice)].flat().some((each) =>
        below.includes(each as string)
      )
    ) ?? [];
    if (!name || !isLibrary(group.vnode.component!)) continue;
    return tracer.session.graph.link(fact, tracer.binding(group, name), ALIKE);
  }
}

/** Links what a script has drawn, as an editor does, to the prop of its component that has the text. */
export function guessContent(tracer: Tracer, fact: Fact, shown: string, around: Spot): void {
  const text = shown.trim();
  const writer = writerOf(around);
  const [name, other] = Object.entries(toRaw(writer.props)).flatMap(([name, value]) =>
    typeof value === "string" && value.replace(/<[^<>]*>/g, "").includes(text) ? name : []
  );
  if (text.length < 4 || !name || other) return;
  tracer.session.graph.link(fact, tracer.prop(writer, name), ALIKE);
}
