/** The facts behind `vue_explain`. The server, which has the source, decides what to ask. */
import type { Ancestor, Params, Result } from "../../protocol/mod.ts";
import { allInstances, describe, findInstance, labelOf, uidOf } from "../evidence/components.ts";
import { elementLabel } from "../dom/elements.ts";
import { selectOne } from "../dom/select.ts";
import { readValuePath } from "../evidence/reading.ts";
import { Tracer } from "../evidence/tracer.ts";
import { camelize, disablerOf, hiderOf, shownOf } from "../dom/shown.ts";
import { nextTask } from "../connection/tasks.ts";
import { learnSecrets } from "../values/known_secrets.ts";
import type { View } from "../values/view.ts";
import { bindingOf, readName, stateOf } from "../vue/bindings.ts";
import { isLibrary, nameOf } from "../vue/component.ts";
import {
  isList,
  lineageOfElement,
  lineageOfInstance,
  type Placed,
  renderedBy,
  tagOfVNode,
} from "../vue/lineage.ts";
import { injectionsOf } from "../vue/provides.ts";
import { aside, toRaw } from "../vue/reactivity.ts";
import { elementsOf } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";

const MAX_LINEAGE = 120;

/** An element or a component, its value for `what`, and the vnodes above it. */
export async function subject(
  { selector, uid, what }: Params<"subject">,
  view: View,
): Promise<Result<"subject">> {
  const instance = selector ? undefined : findInstance(uid!);
  const name = camelize(what ?? "");
  const ofElement = instance && /^(text|visibility|class)$/.test(name) && !(name in instance.props);
  const element = instance ? ofElement && elementsOf(instance)[0] : selectOne(selector!);
  // Each of these is a pass over the page, which may be large.
  await nextTask();
  const start = element && (causeOf(element, name) ?? element);

  const ancestor = ([vnode, index]: Placed): Ancestor => {
    const { type, component, ctx } = vnode;
    const props = Object.entries(vnode.props ?? {}).slice(0, 30);
    const declared = !!component && component.props !== component.attrs && name in component.props;
    const given = props.find(([key]) => camelize(key) === name);
    const value = declared ? toRaw(component.props)[name] : given?.[1];
    const show = (value: unknown, key: string) => view.show(value, { budget: 70, keys: [key] });
    return {
      name: component ? nameOf(component) : typeof type === "string" ? type : undefined,
      component: component ? describe(component) : undefined,
      author: ctx ? describe(ctx) : undefined,
      tag: tagOfVNode(vnode),
      index,
      list: isList(vnode),
      given: Object.fromEntries(
        props.map(([key, value]) => [
          camelize(key.slice(0, 60)),
          typeof value === "string" && value.length < 60 ? show(value, key) : null,
        ]),
      ),
      value: declared || given ? show(value, name) : undefined,
      declared,
    };
  };
  const placed = start ? lineageOfElement(start) : lineageOfInstance(instance!);
  // An element shows a secret without the name that it has in the components above.
  for (const [{ component }] of placed.slice(0, MAX_LINEAGE)) {
    if (!component || component.vapor || isLibrary(component)) continue;
    learnSecrets(Object.fromEntries(stateOf(component).map(({ name, source }) => [name, source])));
  }
  const lineage = placed.slice(0, MAX_LINEAGE).map(ancestor);
  return {
    label: instance ? labelOf(instance) : view.text(elementLabel(element as Element)),
    value: what && element ? shownOf(element, what, view) : lineage[0]?.value,
    lineage,
    foreign: !!start && placed[0]?.[0].el !== start && !!placed[0]?.[0].el?.contains(start),
  };
}

/** The element that hides or disables this one, which may be one above it. */
function causeOf(element: Element, what: string): Element | null | undefined {
  if (what === "visibility") return hiderOf(element)?.[0];
  return what === "disabled" ? disablerOf(element) : undefined;
}

/** The value of a path, with all that it is made from. */
export async function reading(path: Params<"reading">, view: View): Promise<Result<"reading">> {
  const instance = findInstance(path.uid);
  const name = String(path.steps[0]);
  const tracer = new Tracer(view);
  tracer.homes.add(instance);
  await nextTask();
  const binding = bindingOf(instance, name);
  const injection = injectionsOf(instance, binding ? [binding] : [])
    .find((each) => each.binding.name === name);
  let kind: string = binding?.kind ?? (name in instance.props ? "prop" : "unknown");
  const keys: unknown[] = [];
  const read = () => {
    const value = readValuePath(path, keys);
    if (typeof value === "function" && kind !== "prop") kind = "function";
    else if (kind === "unknown" && readName(instance, name) !== undefined) kind = "plain";
    return value;
  };
  const value = view.read(() => aside(read), { budget: 70, depth: 2, keys });
  const branches = tracer.up(instance, () => readValuePath(path));
  await tracer.finish();
  const injected = injection && {
    key: view.text(injection.key, 60),
    provider: injection.provider && describe(injection.provider),
  };
  return { keys: tracer.shownKeys(keys), value, kind, injected, ...branches };
}

/** What a component has rendered, in all or within one element. */
export function rendered({ uid, selector }: Params<"rendered">): Result<"rendered"> {
  const instance = findInstance(uid);
  const root = selector ? lineageOfElement(selectOne(selector))[0]?.[0] : undefined;
  const tags = [...renderedBy(instance, root)].slice(0, 3000)
    .map(([tag, { component }]) => [tag, component ? uidOf(component) : ""]);
  const known = tags.length || !elementsOf(instance).length;
  let cached: Instance | null = instance;
  while (cached && !cached.isDeactivated) cached = cached.parent;
  return {
    component: describe(instance),
    tags: known ? Object.fromEntries(tags) : undefined,
    inactive: cached ? labelOf(cached) : undefined,
  };
}

/** The first instance of each of the app's own components. */
export function authors(): Result<"authors"> {
  const own = allInstances().filter((instance) => !isLibrary(instance));
  return [...Map.groupBy(own, ({ type }) => type).values()].slice(0, 300)
    .map((like) => ({ component: describe(like[0]), instances: like.length }));
}
