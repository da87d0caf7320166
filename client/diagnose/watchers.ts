/** Watchers and queries that cannot hear the change that they are there for. */
import type { Sightings } from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { requests } from "../record/requests.ts";
import { watcherRuns } from "../record/watchers.ts";
import type { WriteEntry } from "../record/writes.ts";
import { eachMember, isData } from "../values/shape.ts";
import { bindingOf, optionsOf } from "../vue/bindings.ts";
import { codeOf } from "../vue/compiled.ts";
import { depsBehind, depsOf, effectsOf } from "../vue/effects.ts";
import { isObject, isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag, Instance } from "../vue/types.ts";
import { follow } from "./copies.ts";
import type { Scope } from "./scope.ts";

/** A composable that loads data, and its arguments up to the first that is evaluated later. */
const LOADER = /\b(use\w*(?:Query|Fetch|AsyncData))\(((?:(?!=>|function|computed\(|;)[^]){0,300})/g;

export function* frozenArguments(scope: Scope): Generator<Sightings["frozenArguments"]> {
  for (const instance of scope.own) {
    const { setup } = codeOf(instance);
    for (const [, call, given] of setup.matchAll(LOADER)) {
      for (const [path, ref, prop] of given.matchAll(/([\w$]+)\.value\b|props\.([\w$]+)/g)) {
        const changes = ref
          ? changesOfRef(instance, ref, scope)
          : changesOfProp(instance, prop, scope);
        const [first, last] = [changes[0], changes.at(-1)];
        if (!last || first.before === last.after || !scope.covers(instance, last.seq)) continue;
        // The app may start it again by hand.
        const isRerun = /\b(refetch|refresh|execute)\(/.test(setup) ||
          [...requests.entries].some(({ start }) => start > last.seq);
        if (isRerun) continue;
        const show = (value: unknown) => scope.view.show(value, { keys: [ref ?? prop] });
        yield {
          ...scope.sighting(path, instance),
          call,
          value: show(first.before),
          now: show(last.after),
        };
      }
    }
  }
}

interface Change {
  before?: unknown;
  after?: unknown;
  seq: number;
}

function changesOfRef(instance: Instance, name: string, scope: Scope): Change[] {
  const source = bindingOf(instance, name)?.source;
  return isRef(source) ? scope.writesTo(source).filter(({ after }) => !isObject(after)) : [];
}

function changesOfProp(instance: Instance, name: string, scope: Scope): Change[] {
  return scope.rendersOf(instance).flatMap(({ props = [], seq }) =>
    props.filter(({ prop, novelty }) => !novelty && camelize(prop) === name).map((change) => ({
      ...change,
      seq,
    }))
  );
}

export async function* deafWatchers(scope: Scope): AsyncGenerator<Sightings["deafWatchers"]> {
  for (const instance of scope.own) {
    for (const path of watchedPaths(instance)) {
      let value: unknown, holder: unknown;
      const read = () => {
        [value, holder] = follow(instance, path);
        if (isRef(value)) [value, holder] = [value.value, value];
      };
      let deps;
      try {
        deps = depsBehind(instance, read);
      } catch {
        continue;
      }
      if (!isObject(value) || !isData(toRaw(value)) || !isObject(holder) || !deps.length) continue;
      const write = writeWithin(scope, toRaw(value));
      const replaced = scope.writesTo(toRaw(holder)).some(({ site }) =>
        isRef(holder) || site.key === path.at(-1)
      );
      if (!write || replaced || !scope.covers(instance, write.seq)) continue;
      const heard = effectsOf(instance).slice(1).map(depsOf).filter((its) =>
        deps.every((dep) => its.includes(dep))
      );
      const hasRun = [...watcherRuns.entries].some(({ owner, first, trigger }) =>
        !first && owner?.instance.deref() === instance && (!trigger || !trigger.identity.ref)
      );
      // A deep watcher has subscribed to more than the way to the object.
      if (!heard.length || heard.some((its) => its.length > new Set(deps).size) || hasRun) continue;
      const subject = path.join(".").replace(/^__/, "");
      yield { ...scope.sighting(subject, instance), write: await scope.tell(write) };
    }
  }
}

function watchedPaths(instance: Instance): string[][] {
  const { setup } = codeOf(instance);
  const calls = setup.includes("watch(")
    ? [...setup.matchAll(/\bwatch\(\s*(?:\(\)\s*=>\s*)?([\w$.]+)\s*,/g)]
    : [];
  const options = Object.keys((optionsOf(instance) as { watch?: Bag } | undefined)?.watch ?? {});
  return [...new Set([...calls.map(([, path]) => path), ...options])].map((path) =>
    path.split(".")
  );
}

/** The latest write to an object, or to one directly in it. */
function writeWithin(scope: Scope, raw: object): WriteEntry | undefined {
  let found = scope.writesTo(raw).at(-1);
  eachMember(raw, (member) => {
    if (isObject(member)) found ??= scope.writesTo(toRaw(member)).at(-1);
  });
  return found;
}
