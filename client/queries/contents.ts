import type { Contents, Field, Section, Slice } from "../../protocol/mod.ts";
import { suggest } from "../values/suggest.ts";
import { formatPath, type Key, parsePath, readPath } from "../../protocol/paths.ts";
import { follow } from "../guard/path.ts";
import { sizeOf, type View } from "../facts/view.ts";
import type { Binding } from "../adapters/component.ts";

/** Bindings under one heading. The heading can start a path: `props.id`. */
export interface Group {
  title: string;
  bindings: Binding[];
  /** What to say in brackets after a name. */
  kind?(binding: Binding): string | undefined;
}

/** What the values of one reply may take, leaving room for its other lines. */
const BUDGET = 2900;

/** The binding that a path starts with, and the path's keys from that binding on. */
export function locate(
  groups: Group[],
  path: string,
  owner: string,
): { binding: Binding; group: Group; keys: Key[] } {
  const typed = parsePath(path);
  const named = (among: Group[], keys: Key[]) =>
    among.flatMap((group) =>
      group.bindings.filter(({ name }) => name === String(keys[0]))
        .map((binding) => ({ binding, group, keys }))
    )[0];
  const headed = groups.filter(({ title }) => title === typed[0] && typed.length > 1);
  const found = named(groups, typed) ?? named(headed, typed.slice(1));
  if (found) return found;
  const wrong = String(typed[headed.length ? 1 : 0]);
  const names = (headed.length ? headed : groups).flatMap(({ bindings }) => bindings);
  const advice = suggest(wrong, names.map(({ name }) => name), "names");
  throw new Error(`${owner} has no ${JSON.stringify(wrong)}. ${advice}`);
}

/**
 * Shows a component's or a store's bindings, or the one value at `path`, within the budget.
 * @param store The store's name, which for a library's state bears on what is a secret.
 */
export function contentsOf(
  groups: Group[],
  slice: Slice,
  owner: string,
  view: View,
  store = "",
): Contents {
  const above = store.startsWith("$") ? [store] : [];
  const { path, depth, offset = 0 } = slice;
  const whole = groups.filter(({ title }) => title === path);
  const shadowed = groups.some(({ bindings }) => bindings.some(({ name }) => name === path));
  if (!path || (whole.length && !shadowed)) {
    return listing(path ? whole : groups, slice, view, above);
  }

  const { binding, group, keys } = locate(groups, path, owner);
  // A getter that throws is an answer; a wrong key below it is an error.
  const value = keys.length > 1 ? follow(binding.read(), keys) : undefined;
  const read = keys.length > 1 ? () => value : binding.read;
  const field = {
    name: view.text(formatPath(keys), 200),
    kind: keys.length > 1 ? undefined : group.kind?.(binding),
    value: view.read(read, {
      budget: BUDGET,
      depth: depth ?? 6,
      offset,
      keys: [...above, ...keys],
    }),
  };
  return { sections: [{ title: group.title, fields: [field] }], more: 0, cut: view.cut };
}

function listing(
  groups: Group[],
  { depth = 4, offset = 0 }: Slice,
  view: View,
  above: string[],
): Contents {
  const all = groups.flatMap((group) => group.bindings.map((binding) => ({ group, binding })));
  if (offset && offset >= all.length) {
    throw new Error(`offset ${offset} is past the end: there are ${all.length} fields.`);
  }
  const sections: Section[] = [];
  let left = BUDGET;
  let index = offset;
  for (; index < all.length && left > 60; index++) {
    const { group, binding } = all[index];
    const budget = Math.min(left, 500, Math.max(80, 2 * left / (all.length - index + 1)));
    const field: Field = {
      name: view.text(
        readPath(binding.name)[0][0] === binding.name ? binding.name : formatPath([binding.name]),
        80,
      ),
      kind: group.kind?.(binding),
      value: view.read(binding.read, { budget, depth, keys: [...above, binding.name] }),
    };
    left -= sizeOf(field.name + field.value + (field.kind ?? "")) + 9;
    if (sections.at(-1)?.title !== group.title) sections.push({ title: group.title, fields: [] });
    sections.at(-1)!.fields.push(field);
  }
  return { sections, more: all.length - index, cut: view.cut };
}

/** As many names as fit in a line, then how many are left. */
export function someNames(names: string[], length: number): string[] {
  const over = names.findIndex((name) => (length -= sizeOf(name) + 2) < 0);
  return over < 0 ? names : [...names.slice(0, over), `… ${names.length - over} more`];
}
