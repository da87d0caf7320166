/** What a script has read once, and whose source has changed since. */
import type { Fault, ReadOnce } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { bindingOf, setupOf } from "../../adapters/component.ts";
import { ownProvides } from "../../adapters/provides.ts";
import { allStores } from "../../adapters/stores.ts";
import { guarded } from "../../guard/guard.ts";
import { peek, peekMember, tryPeek } from "../../guard/peek.ts";
import { sourcesRead } from "../../guard/tracking.ts";
import { mounts } from "../../record/mounts.ts";
import { kindFor } from "../../record/owner.ts";
import { requests } from "../../record/requests.ts";
import { navigations } from "../../record/routes.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { appFrames } from "../../source/frames.ts";
import { namesAt } from "../../source/source_maps.ts";
import { isObject, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Bag, Instance } from "../../vue/types.ts";
import { isKeyedByPosition } from "./reuse.ts";
import type { Scope } from "./scope.ts";
import { differ } from "./stale.ts";

/** A change of a source. `seq` is the position of its latest part, if a log has that. */
interface Change {
  before?: unknown;
  after?: unknown;
  seq?: number;
  inferred?: boolean;
}

export async function* copies(scope: Scope): AsyncGenerator<Fault<"copies">> {
  const { view } = scope;
  for (const instance of scope.own) {
    // One field of a form, or one operand, is enough to name its declaration.
    const lines = new Set<number>();
    for (const read of scope.sourceOf(instance)?.readOnce ?? []) {
      const { how, target, path, call, line } = read;
      if (how === "after await" || how === "defaults" || lines.has(line)) continue;
      const change = await changeMissedBy(read, instance, scope);
      if (!change || !scope.covers(instance, change.seq)) continue;
      const show = (value: unknown) => view.show(value, { keys: [...target, ...path] });
      const [before, now] = [
        "before" in change ? show(change.before) : undefined,
        show(change.after),
      ];
      if (before === now) continue;
      lines.add(line);
      yield {
        ...scope.about(target.join("."), instance),
        place: scope.lineIn(instance, line),
        how,
        source: view.text([...call ? [`${call}()`] : [], ...path].join("."), 100),
        before,
        now,
        byPosition: isKeyedByPosition(instance),
        inferred: change.inferred,
      };
    }
  }
}

async function changeMissedBy(
  read: ReadOnce,
  instance: Instance,
  scope: Scope,
): Promise<Change | undefined> {
  const { how, target, path, call } = read;
  if (how === "query argument" || how === "query function") {
    const change = changeOf(path, instance, scope);
    const isLoaded = change && [...requests.entries].some(({ start }) => start > change.seq!);
    return isLoaded ? undefined : change;
  }
  const held = unchangedValue(read, instance, scope);
  if (!held) return;
  if (how === "expression" || how === "composable") return changeOf(path, instance, scope);
  const store = call && storeBehind(instance, call);
  if (call && !store) return await loggedChange(path[0], held.value, instance);
  const source = () => store ? peekMember(store, path[0]) : follow(instance, path);
  const after = attempt(source);
  if (!after || isRef(after.value) || !differ(toRaw(held.value), toRaw(after.value))) return;
  // A field that starts as `props.name ?? ""` has nothing to follow yet.
  if (target.length > 1 && !held.value && !after.value) return;
  // The sources of a computed are not known here, and a route is written out of our sight.
  const changes = path[0] === "props" ? propChanges(path[1], instance, scope) : [];
  const routed = path.some((key) => /^(params|query)$/.test(key)) ? navigations.entries : [];
  const written = sourcesRead(instance, source).flatMap((holder) => scope.writesTo(holder));
  const seq = Math.max(0, ...[...changes, ...routed, ...written].map(({ seq }) => seq));
  return { before: held.value, after: after.value, seq: seq || undefined };
}

/** What the target of a read holds, unless the app or Vue has kept that up to date. */
function unchangedValue(
  { how, target: [name, key], call, isSpread }: ReadOnce,
  instance: Instance,
  scope: Scope,
): { value: unknown } | undefined {
  if (how === "provided") {
    const provided = ownProvides(instance);
    return name in provided && !isRef(provided[name]) ? { value: provided[name] } : undefined;
  }
  const { kind, source } = bindingOf(instance, name) ?? {};
  const value = toRaw(tryPeek(source));
  // A ref or a reactive that a composable has made from a value may be meant only to start there.
  if (how === "composable") return kind?.endsWith("computed") ? { value } : undefined;
  // What a call returned as a ref is still tied to its source.
  if (!kind || kind.endsWith("computed") || (call && isRef(source))) return;
  const isWritten = (holder: unknown, key?: string) =>
    scope.writesTo(holder).some(({ property }) => !key || property.key === key);
  if (
    kind === "data" ? isWritten(toRaw(instance.data), name) : isRef(source) && isWritten(source)
  ) {
    return;
  }
  if ((key || isSpread) && isWritten(value, key)) return;
  const isResult = !isObject(value) || (kind === "plain" && Array.isArray(value));
  if (how === "expression" && !isResult) return;
  return { value: key ? attempt(() => peekMember(value as object, key))?.value : value };
}

/** What a path means in a component's script. Throws where it cannot be read. */
function follow(instance: Instance, [root, ...keys]: string[]): unknown {
  const start = root === "props" ? instance.props : bindingOf(instance, root)?.source;
  // The Options API reads props and state alike from `this`.
  const isThis = root === "this";
  return keys.slice(isThis ? 1 : 0).reduce(
    (holder: unknown, key) =>
      isRef(holder) && key === "value" ? peek(holder) : peekMember(holder as object, key),
    isThis ? guarded(() => instance.proxy![keys[0]]) : start ?? unknownName(root),
  );
}

function unknownName(name: string): never {
  throw new Error(`${name} is not among the component's bindings`);
}

function attempt(read: () => unknown): { value: unknown } | undefined {
  try {
    return { value: read() };
  } catch {
    return undefined; // It is behind a getter, or gone.
  }
}

/** The store that a function returns. An auto-imported one is not in `setup`, and is known by its name. */
function storeBehind(instance: Instance, call: string): object | undefined {
  const stores = [...allStores()?.values() ?? []];
  const callee = call in setupOf(instance) && peekMember(setupOf(instance), call) as Bag;
  if (callee) return stores.find(({ $id }) => $id === callee.$id);
  const name = /^use(\w+)Store$/.exec(call)?.[1].toLowerCase();
  return stores.find(({ $id }) => $id.replace(/\W|_|store$/gi, "").toLowerCase() === name);
}

function propChanges(name: string | undefined, instance: Instance, scope: Scope) {
  return scope.rendersOf(instance).flatMap(({ props = [], seq }) =>
    props.filter(({ prop }) => !name || camelize(prop) === name).map((it) => ({ ...it, seq }))
  );
}

/** The writes, since a component was set up, to a ref or to a key of a reactive object or a store. */
export function writesToPath(path: string[], instance: Instance, scope: Scope): WriteEntry[] {
  const [root, key] = path;
  const source = bindingOf(instance, root)?.source;
  const read = () => follow(instance, [root, key]);
  // A ref that holds more than this value, as the router's does, also changes when this does not.
  const holders = isRef(source)
    ? [source]
    : sourcesRead(instance, read).filter((holder) =>
      !isRef(holder) || toRaw(tryPeek(holder)) === toRaw(attempt(read)?.value)
    );
  return holders.flatMap((holder) => scope.writesTo(holder)).filter((write) =>
    (write.property.identity.ref || write.property.key === key) && isAfterSetup(write, instance)
  );
}

function isAfterSetup({ start, tick }: WriteEntry, instance: Instance): boolean {
  // The instances of a component share the entry of the latest to be mounted.
  const { mount } = kindFor(instance);
  return mount !== undefined && start > mount.start && tick !== mount.tick;
}

/** How the first two parts of a path have changed since a component was set up. */
function changeOf(path: string[], instance: Instance, scope: Scope): Change | undefined {
  const changes = path[0] === "props"
    ? propChanges(path[1], instance, scope).filter(({ novelty }) => !novelty)
    : writesToPath(path, instance, scope);
  const [first, last] = [changes[0], changes.at(-1)];
  if (last) return { before: first.before, after: last.after, seq: last.seq };
  const list = toRaw(attempt(() => follow(instance, path.slice(0, 2)))?.value);
  const write = Array.isArray(list) && scope.writesTo(list).at(-1);
  return write && isAfterSetup(write, instance) ? { after: list, seq: write.seq } : undefined;
}

/** A composable's own state cannot be reached from here, but its writes are in the log. */
async function loggedChange(
  key: string,
  value: unknown,
  instance: Instance,
): Promise<Change | undefined> {
  const mounted = [...mounts.entries].find(({ owner }) => owner.instance.deref() === instance);
  if (!mounted || isObject(value)) return;
  const later = [...writes.entries].filter(({ seq }) => seq > mounted.start);
  for (const { before, property, stack } of later) {
    if (before !== value) continue;
    // A ref has no key to be known by, but the code that wrote it has a name for it.
    const [frame] = property.identity.ref ? appFrames(stack) : [];
    if (frame ? await namesAt(frame) !== `${key}.value` : property.key !== key) continue;
    const { after, seq } = later.findLast((each) =>
      each.property.identity === property.identity && each.property.key === property.key
    )!;
    return { before, after, seq, inferred: true };
  }
}
