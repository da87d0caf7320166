/** State that no longer follows its source. */
import type { Sightings } from "../../../protocol/mod.ts";
import type { Store } from "../../adapters/pinia.ts";
import { allStores } from "../../adapters/stores.ts";
import { namesAt } from "../../source/source_maps.ts";
import { sameContents } from "../../record/difference.ts";
import { mounts } from "../../record/mounts.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { findSites, nameOfSite } from "../timeline/sites.ts";
import { eachMember, isPlain } from "../../values/shape.ts";
import { guarded } from "../../guard/guard.ts";
import { peek, peekMember, tryPeek } from "../../guard/peek.ts";
import { bindingOf, stateOf } from "../../adapters/component.ts";
import { type Code, codeOf, isVariable, setupValue, wordFor } from "../../vue/compiled.ts";
import { ownProvides } from "../../adapters/provides.ts";
import { isObject, isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Bag, Instance } from "../../vue/types.ts";
import { isKeyedByPosition } from "./identity.ts";
import type { Scope } from "./scope.ts";
import { appFrames } from "../../source/frames.ts";

const PATH = String.raw`[\w$]+(?:\??\.[\w$]+)+`;
/** A value that is a path, or a ref or a spread of one. */
export const COPY = new RegExp(
  String.raw`^(?:(?:ref|shallowRef|reactive)\()?(?:\{\s*\.\.\.)?(${PATH})\s*\}?\)?$`,
);
const FORM = /\bconst ([\w$]+) = (?:ref|reactive)\(\{([^{}]*)\}\)/g;
const FIELD =
  /([\w$]+):\s*(_*props(?:\??\.[\w$]+)+)\s*(?:(?:\|\||\?\?) (?:""|''|0|null))?\s*(?:,|$)/g;
const PROVIDE = new RegExp(String.raw`\bprovide\(["'](\w+)["'], (${PATH})\)`, "g");
/** A name that says that only the first value is wanted. */
export const SNAPSHOT =
  /^(init|default|start|orig|old|prev|first|last|saved)|(Initial|Default|Start|Original)/;

/** A binding, and where its first value came from: a path, or a key of what a call returned. */
type Copy = [name: string, from: string[], call?: string];

const copiesIn = new WeakMap<Code, Copy[]>();

function declaredCopies(code: Code): Copy[] {
  if (copiesIn.has(code)) return copiesIn.get(code)!;
  const split = (path: string) => path.split(/\??\./);
  const inSetup = code.declarations.flatMap(([target, value]): Copy[] => {
    const [, path] = COPY.exec(value) ?? [];
    if (!target.startsWith("{")) return path ? [[target, split(path)]] : [];
    const [, holder, call] = /^([\w$.]+)$|^([\w$]+)\(/.exec(value) ?? [];
    return [...target.matchAll(/[{,]\s*([\w$]+)(?:\s*:\s*([\w$]+))?\s*(?=[,}])/g)].flatMap((
      [, key, name = key],
    ): Copy[] => holder ? [[name, [...split(holder), key]]] : call ? [[name, [key], call]] : []);
  });
  const inData = [...code.data.matchAll(/([\w$]+):\s*this\.([\w$.]+)\s*[,}\n]/g)]
    .map(([, name, path]): Copy => [name, split(path)]);
  const isUsed = (name: string) =>
    new RegExp(`(\\$setup|\\$data|_ctx)\\.${wordFor(name)}`).test(code.render) ||
    new RegExp(String.raw`(computed|watch\w*)\([^;]*(?<!\.)${wordFor(name)}`).test(code.setup);
  const found = [...inSetup, ...inData].filter(([name, from]) =>
    isUsed(name) && !SNAPSHOT.test(name) && !SNAPSHOT.test(from.at(-1)!)
  );
  copiesIn.set(code, found);
  return found;
}

/** What a path means in a component's script, and what holds its last key. Throws what reading does. */
export function follow(
  instance: Instance,
  [root, ...keys]: string[],
): [value: unknown, holder: unknown] {
  const binding = bindingOf(instance, root);
  let holder: unknown = binding?.kind === "data" ? instance.data : undefined;
  let value = /^_*props$/.test(root) ? instance.props : binding?.source;
  if (value === undefined) {
    [holder, value] = [
      instance.props,
      guarded(() => instance.proxy?.[root]),
    ];
  }
  for (const key of keys) {
    holder = value;
    value = isRef(value) && key === "value" ? peek(value) : peekMember(value as object, key);
  }
  return [value, holder];
}

export async function* copies(scope: Scope): AsyncGenerator<Sightings["copies"]> {
  const { view } = scope;
  for (const instance of scope.own) {
    const sight = (name: string, source: string, value: unknown, now: unknown) => ({
      ...scope.sighting(name, instance),
      source: view.text(source, 100),
      value: view.show(value, { keys: [name] }),
      now: view.show(now, { keys: source.split(".") }),
      byPosition: isKeyedByPosition(instance),
    });
    const told = new Set<string>();
    for (const [name, from, call] of declaredCopies(codeOf(instance))) {
      const binding = bindingOf(instance, name);
      // What a call returned as a ref is still tied to its source.
      if (!binding || (call && isRef(binding.source)) || isVariable(instance, name)) continue;
      const own = binding.kind === "data"
        ? scope.writesTo(toRaw(instance.data!)).filter(({ site }) => site.key === name)
        : isRef(binding.source)
        ? scope.writesTo(binding.source)
        : [];
      const value = tryPeek(binding.source);
      if (own.length || (isObject(value) && !call && scope.writesTo(toRaw(value)).length)) continue;
      const store = call && storeBehind(instance, call);
      const moved = store
        ? movedAt(scope, value, () => [peekMember(store, from[0]), store])
        : call
        ? await movedInLog(instance, call, from[0], value)
        : movedAt(scope, value, () => follow(instance, from));
      if (!moved || !scope.covers(instance, moved.seq)) continue;
      told.add(name);
      const source = call ? `${call}().${from[0]}` : from.join(".").replace(/^__/, "");
      yield sight(name, source, value, moved.now);
    }
    for (const [path, value, from] of [...fieldCopies(instance, scope), ...provided(instance)]) {
      const moved = movedAt(scope, value, () => follow(instance, from));
      if (!moved || !scope.covers(instance, moved.seq) || (!moved.now && !value)) continue;
      yield sight(path, from.join(".").replace(/^__/, ""), value, moved.now);
      break;
    }
    for (const [path, held, write] of orphansIn(instance, scope)) {
      if (told.has(path) || !scope.covers(instance, write.seq)) continue;
      await findSites([write.site]);
      yield sight(path, nameOfSite(write.site), held, write.after);
    }
  }
}

/** A value, under the name that a reply gives it, and the path that it was taken from. */
type Taken = [name: string, value: unknown, from: string[]];

/** The fields of a form that were filled from props, where nothing fills them again. */
function fieldCopies(instance: Instance, scope: Scope): Taken[] {
  const { setup } = codeOf(instance);
  return [...setup.matchAll(FORM)].flatMap(([, name, body]) => {
    const form = toRaw(tryPeek(bindingOf(instance, name)?.source));
    if (
      !isPlain(form) || SNAPSHOT.test(name) || /\b(watch|onUpdated|defineExpose)\w*\(/.test(setup)
    ) return [];
    return [...body.matchAll(FIELD)].flatMap(([, key, path]): Taken[] => {
      const from = path.split(/\??\./);
      const isEdited = scope.writesTo(form as Bag).some(({ site }) => site.key === key);
      return isEdited || from.some((each) => SNAPSHOT.test(each))
        ? []
        : [[`${name}.${key}`, (form as Bag)[key], from]];
    });
  });
}

/** What a component provides as a plain value, though it has it in its state. */
function provided(instance: Instance): Taken[] {
  const given = ownProvides(instance);
  const { script } = codeOf(instance);
  if (!Object.keys(given).length) return [];
  const inOptions = /\bprovide\(\)[^]*?\}/.exec(script)?.[0] ?? "";
  return [...script.matchAll(PROVIDE), ...inOptions.matchAll(/([\w$]+):\s*this\.([\w$.]+)\s*[,}]/g)]
    .filter(([, key]) => Object.hasOwn(given, key) && !isRef(given[key]))
    .map(([, key, path]) => [`provide("${key}")`, given[key], path.split(".")]);
}

/** The store that a call returns. An auto-imported function is not in `setup`, and is known by its name. */
function storeBehind(instance: Instance, call: string): Store | undefined {
  const stores = [...allStores()?.values() ?? []];
  const callee = setupValue(instance, call) as { $id?: string } | undefined;
  if (callee) return stores.find(({ $id }) => $id === callee.$id);
  const name = /^use(\w+)Store$/.exec(call)?.[1].toLowerCase();
  return stores.find(({ $id }) => $id.replace(/\W|_|store$/gi, "").toLowerCase() === name);
}

interface Moved {
  now: unknown;
  seq: number;
}

function movedAt(scope: Scope, value: unknown, read: () => unknown[]): Moved | undefined {
  try {
    const [now, holder] = read();
    const same = Object.is(toRaw(now), toRaw(value)) || isRef(now) || typeof now === "function" ||
      (isObject(now) && isObject(value) && sameContents(now, value));
    if (same || !isObject(holder)) return undefined;
    const raw = toRaw(holder);
    // The write that moved a getter or a prop is somewhere else, so it counts as the latest.
    return { now, seq: scope.writesTo(raw).at(-1)?.seq ?? [...writes.entries].at(-1)?.seq ?? 0 };
  } catch {
    return undefined;
  }
}

/** A composable's own state cannot be reached from here, but its writes are in the log. */
async function movedInLog(
  instance: Instance,
  call: string,
  key: string,
  value: unknown,
): Promise<Moved | undefined> {
  const mounted = [...mounts.entries].find(({ owner }) => owner.instance.deref() === instance);
  if (!mounted || isObject(value)) return undefined;
  const [, unwrapped] = new RegExp(String.raw`${wordFor(key)}: ([\w$]+\.value)\s*[,}]`)
    .exec(String(setupValue(instance, call))) ?? [];
  const later: WriteEntry[] = [];
  for (const write of writes.entries) {
    if (write.seq <= mounted.start) continue;
    // A ref has no key to be known by, but the code that wrote it has a name for it.
    const [frame] = unwrapped && write.site.identity.ref ? appFrames(write.stack) : [];
    if (frame ? await namesAt(frame) === unwrapped : write.site.key === key) later.push(write);
  }
  const last = later.findLast(({ site }) => site.identity === later[0].site.identity);
  if (!last || later[0].before !== value || last.after === value) return undefined;
  return { now: last.after, seq: last.seq };
}

/** Reactive objects that a binding holds under the name at which their owner has replaced them. */
function orphansIn(instance: Instance, scope: Scope): [path: string, held: unknown, WriteEntry][] {
  const found: [string, unknown, WriteEntry][] = [];
  const consider = (path: string, key: unknown, held: unknown) => {
    const write = isReactive(held) ? scope.replacementOf(toRaw(held as object)) : undefined;
    if (!write || write.site.key !== key) return;
    const isShown = new RegExp(`\\$setup\\.${wordFor(path)}`).test(codeOf(instance).render);
    if (isShown) found.push([path, held, write]);
  };
  for (const { name, kind, source } of stateOf(instance)) {
    if (kind === "reactive") consider(name, name, source);
    if (kind !== "plain" || !isPlain(source)) continue;
    eachMember(source as object, (member, key) => consider(`${name}.${String(key)}`, key, member));
  }
  return found;
}
