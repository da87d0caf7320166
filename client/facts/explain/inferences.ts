/**
 * A library may copy what it is given in `setup` or a watcher, where no read is seen. These link such
 * a copy to what the app has given that library, if just one value fits. Each link is `inferred`.
 */
import type { Fact } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { originOfText } from "../../adapters/mod.ts";
import type { Read } from "../../replay/reads.ts";
import { eachMember, isPlain } from "../../values/shape.ts";
import { isLibrary, nameOf } from "../../vue/component.ts";
import { type PlacedVNode, vnodesBelow, writerOf } from "../../vue/lineage.ts";
import type { Instance } from "../../vue/types.ts";
import { appTagsAbove, isWrittenByApp, MERGED, type Part, propsGiven } from "./bindings.ts";
import { isScalar } from "./read_inputs.ts";
import { originFact } from "./libraries.ts";
import { isDistinctive, isEqual } from "./equal_values.ts";
import type { Names } from "./names.ts";
import type { Tracer } from "./tracer.ts";
import { pathOf, walkState } from "../../values/walk.ts";

/** A prop on one of the app's tags, or a field within it. */
type Given = [tag: PlacedVNode, name: string, part?: Part];

const EQUAL = { kind: "sameContents", basis: "inferred", carries: true } as const;
const MAX_TAGS = 4, MAX_VNODES = 5000;
const SELECT = /select(root)?$|combobox|autocomplete|cascader/i;

/** Props that name or place a thing. A class that spells one of them does so by chance. */
const NOT_A_STYLE = /^(class|style|id|to|href|label|title|value|model-?value)$/i;

/** Links a library's copy of a value to the one prop, or field of a prop, that equals it. */
export function inferProp(
  tracer: Tracer,
  fact: Fact,
  name: string,
  value: unknown,
  instance: Instance,
): void {
  const { graph } = tracer.question;
  if (graph.leadsOn(fact) || !isScalar(value) || MERGED.test(name)) return;
  const origin = originOfText(String(value));
  if (origin) return graph.link(fact, originFact(graph, origin), EQUAL);

  const tags = appTagsAbove(instance).slice(0, MAX_TAGS).filter(isLibraryTag);
  const searches = [
    ...tags.map((tag) => () => equalProps(tag, name, value)),
    ...tags.map((tag) => () => equalFields(tag, value)),
    // A table's columns are components of their own, beside the cells that show their labels.
    () => tags.slice(0, 1).flatMap(tagsWithin).flatMap((tag) => equalProps(tag, "", value)),
  ];
  const [only, other] = searches.values().map((search) => search()).find(({ length }) => length) ??
    [];
  if (only && !other) graph.link(fact, tracer.binding(...only), EQUAL);
}

/** Links what a library's element shows to the prop of its tag that equals it, for a trail that gets lost. */
export function inferShown(
  tracer: Tracer,
  root: Fact,
  tag: PlacedVNode,
  name: string,
  value: unknown,
): void {
  if (!isLibraryTag(tag) || !isScalar(value) || value === "" || MERGED.test(name)) return;
  const [only, other] = equalProps(tag, name, value);
  const how = { ...EQUAL, kind: "cameFrom" } as const;
  if (only && !other) tracer.question.graph.link(root, tracer.binding(...only), how);
}

function isLibraryTag({ vnode: { component } }: PlacedVNode): boolean {
  return Boolean(component && isLibrary(component));
}

/** The props that equal a value and have its name; failing that, those that equal a distinctive one. */
function equalProps(tag: PlacedVNode, name: string, value: unknown): Given[] {
  const stem = (key: string) => key.toLowerCase().replace(/^(is|inner|model|default|d?_)+|-/g, "");
  const equal = propsGiven(tag.vnode).filter(([, given]) =>
    isEqual(given ?? "", value) || (given === "" && value === true)
  ).map(([key]) => key);
  const named = equal.filter((key) => stem(key) === stem(name));
  const others = equal.filter((key) =>
    isDistinctive(value) && !/^(id|class|placeholder)$/.test(key)
  );
  return (named.length ? named : others).map((key) => [tag, key]);
}

function equalFields(tag: PlacedVNode, value: unknown): Given[] {
  if (!isDistinctive(value)) return [];
  return [...walkState(propsGiven(tag.vnode), 4)].flatMap((visit) =>
    equalMembers(visit.raw, value).map((leaf): Given => {
      const { start, keys } = pathOf(visit);
      return [tag, start, { keys: [...keys, leaf.key], leaf }];
    })
  );
}

function equalMembers(target: object, wanted: unknown): Read[] {
  const found: Read[] = [];
  if (!isPlain(target) && !Array.isArray(target)) return found;
  eachMember(target, (value, key) => isEqual(value, wanted) && found.push({ target, key, value }));
  return found;
}

function tagsWithin(top: PlacedVNode): PlacedVNode[] {
  const placements = vnodesBelow(top);
  for (const placed of placements) {
    if (placements.length < MAX_VNODES) placements.push(...vnodesBelow(placed).slice(0, 200));
  }
  return placements.filter((placed) => isLibraryTag(placed) && isWrittenByApp(placed));
}

/**
 * The app's own field, of which a library's row or item holds a copy beside the app's object.
 * @param wrappers The library's objects around the copy, innermost first.
 */
export function originalField(names: Names, copy: Read, wrappers: unknown[]): Read | undefined {
  for (const wrapper of wrappers) {
    const [only, other] = [...walkState([[0, wrapper]], 1)].flatMap(({ raw }) =>
      equalMembers(raw, copy.value).filter(({ key }) =>
        (key === copy.key || isDistinctive(copy.value)) && names.of(raw)
      )
    );
    if (only) return other || only.target === copy.target ? undefined : only;
  }
}

/** A select shows the label of what its model holds, and most copy that label in a watcher. */
export function inferModel(tracer: Tracer, root: Fact, element: Element, text: PlacedVNode): void {
  if (isWrittenByApp(text) || element.closest("[role=option], [role=listbox], label")) return;
  const select = appTagsAbove(text.instance).slice(0, MAX_TAGS).filter(isLibraryTag)
    .find(({ vnode }) => SELECT.test(nameOf(vnode.component!)));
  const [name] =
    (select ? propsGiven(select.vnode) : []).find(([name, value]) =>
      /^(model-?)?value$/i.test(name) && [value ?? ""].flat().some((each) => each !== "")
    ) ?? [];
  const how = { kind: "guardedBy", basis: "inferred" } as const;
  if (name) tracer.question.graph.link(root, tracer.binding(select!, name), how);
}

/** Links a library's classes to the props that they spell, as `text-error` does `color="error"`. */
export function inferClasses(
  tracer: Tracer,
  fact: Fact,
  classes: unknown,
  placed: PlacedVNode,
): void {
  const hyphenate = (text: string) =>
    `-${text.replace(/(?<=[a-z])(?=[A-Z])|[\W_]+/g, "-").toLowerCase()}`;
  const tokens = String(classes ?? "").split(/\s+/).map(hyphenate);
  const writer = writerOf(placed);
  for (const [name, value] of writer.vnode ? propsGiven(writer.vnode) : []) {
    const word = value === true || value === "" ? name : value;
    if (typeof word !== "string" || word.length < 2 || !(camelize(name) in writer.props)) continue;
    if (NOT_A_STYLE.test(name) || !tokens.some((each) => each.endsWith(hyphenate(word)))) continue;
    tracer.question.graph.link(fact, tracer.prop(writer, name), EQUAL);
  }
}
