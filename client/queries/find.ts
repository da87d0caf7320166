import type { Match, Params, Result } from "../../protocol/mod.ts";
import { allInstances, describe, foldName, ownerOf } from "../source/components.ts";
import { selectAll, selectByText } from "../dom/select.ts";
import { suggest } from "../values/suggest.ts";
import { inSlices, NotRun } from "../guard/guard.ts";
import { formatPath, type Key } from "../../protocol/paths.ts";
import { ABSENT, tryFollow } from "../guard/path.ts";
import type { View } from "../facts/view.ts";
import { parseWhere } from "../values/where.ts";
import { bindingOf, stateOf } from "../adapters/component.ts";
import { nameOf } from "../vue/component.ts";
import { renderings } from "../vue/owners.ts";
import { toRaw } from "../vue/reactivity.ts";
import type { Instance } from "../vue/types.ts";
import { vaporOwners } from "../vue/vapor.ts";

const PAGE = 20;

export async function find(params: Params<"find">, view: View): Promise<Result<"find">> {
  const { name, selector, text, where, offset = 0 } = params;
  if (!name && !selector && !text?.trim() && !where) {
    throw new Error("Pass name, selector, text or where. vue_component_tree shows everything.");
  }
  const comparison = where ? parseWhere(where) : undefined;
  const nothing = (hint: string) => ({ matches: [], total: 0, hint });

  let found: Instance[];
  let hint: string | undefined;
  if (selector || text) {
    const elements = matchingElements(selector, text);
    if (!elements.length) return nothing("No such element is in the page now.");
    const renderingOf = renderings();
    const vaporOwnerOf = vaporOwners();
    const ownerOfElement = (element: Element) =>
      vaporOwnerOf(element) ?? renderingOf(element)?.instance;
    found = [...new Set(elements.flatMap((element) => ownerOfElement(element) ?? []))];
    if (!found.length) {
      return nothing("The element is there, but no readable component renders it.");
    }
    if (name) found = withAncestors(found);
  } else found = allInstances();

  if (name) {
    const named = byName(found, name);
    if (!named.length) return nothing(suggest(name, found.map(nameOf), "components"));
    found = named;
  }

  if (comparison) {
    const { keys, holds } = comparison;
    const candidates = found;
    let [compared, notRun] = [0, 0];
    found = [];
    await inSlices(candidates, (instance) => {
      const value = valueAt(instance, keys);
      if (value === ABSENT) return;
      if (value instanceof NotRun) return void notRun++;
      // Comparisons would give a secret away, a letter at a time.
      if (typeof value === "string" ? holdsSecret(value, keys, view) : view.hides(value, keys)) {
        return;
      }
      compared++;
      if (holds(value)) found.push(instance);
    });
    const path = formatPath(keys);
    if (notRun) {
      hint =
        `${notRun} not compared: ${path} has no current value there, and a question runs no getter.`;
    }
    if (!compared) return nothing(hint ?? noSuchPath(candidates, keys));
    if (!found.length) {
      return nothing(`${compared} have ${path}, with other values. ${hint ?? ""}`.trim());
    }
  }

  const matches = found.slice(offset, offset + PAGE).map((instance): Match => {
    const owner = ownerOf(instance);
    const match = { component: describe(instance), owner: owner && describe(owner) };
    if (comparison) {
      const { keys } = comparison;
      const value = view.show(valueAt(instance, keys), { budget: 60, keys });
      return { ...match, value: `${formatPath(keys)} = ${value}` };
    }
    const props = view.show(instance.props, { budget: 90, depth: 2 });
    return props === "{}" ? match : { ...match, props };
  });
  return { matches, total: found.length, hint };
}

function holdsSecret(value: string, keys: Key[], view: View): boolean {
  return view.hides(value, keys) || view.text(value, value.length) !== value;
}

function matchingElements(selector?: string, text?: string): Element[] {
  if (!selector) return selectByText(text!);
  const wanted = text?.trim().toLowerCase() ?? "";
  return selectAll(selector).filter((each) =>
    !wanted || each.textContent.toLowerCase().includes(wanted)
  );
}

/** "The Row with this text" is still meant when a component inside the Row renders the text. */
function withAncestors(instances: Instance[]): Instance[] {
  const all = new Set<Instance>();
  for (let at of instances as (Instance | null)[]) {
    for (; at && !all.has(at); at = at.parent) all.add(at);
  }
  return [...all];
}

/** The instances of exactly that name; failing any, those whose name contains it. */
function byName(instances: Instance[], name: string): Instance[] {
  const wanted = foldName(name.replace(/#.*/, ""));
  const names = [...new Set(instances.map(nameOf))];
  const exact = names.filter((each) => foldName(each) === wanted);
  const chosen = new Set(
    exact.length ? exact : names.filter((each) => foldName(each).includes(wanted)),
  );
  return instances.filter((instance) => chosen.has(nameOf(instance)));
}

function valueAt(instance: Instance, keys: Key[]): unknown {
  const [first] = keys;
  try {
    if (first === "props" || first === "attrs") {
      return tryFollow(toRaw(instance[first]), keys.slice(1));
    }
    if (first === "state" && keys.length > 1) {
      const binding = bindingOf(instance, String(keys[1]));
      if (binding) return tryFollow(binding.read(), keys.slice(2));
    }
    const binding = bindingOf(instance, String(first));
    return binding
      ? tryFollow(binding.read(), keys.slice(1))
      : tryFollow(toRaw(instance.props), keys);
  } catch (error) {
    return error instanceof NotRun ? error : ABSENT;
  }
}

function noSuchPath(instances: Instance[], keys: Key[]): string {
  const kinds = new Map(instances.map((each) => [each.type, each]));
  const paths = [...kinds.values()].slice(0, 200).flatMap((instance) => [
    ...Object.keys(toRaw(instance.props)).map((name) => `props.${name}`),
    ...stateOf(instance).map(({ name }) => `state.${name}`),
  ]);
  const path = formatPath(keys);
  return `None has ${path}, or it is a secret, which is not compared. ${
    suggest(path, paths, "paths")
  }`;
}
