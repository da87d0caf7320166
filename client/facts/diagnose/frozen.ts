/** What `setup` has worked out, or handed to a composable, from a value that has changed since. */
import type { Sightings } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { mounts } from "../../record/mounts.ts";
import { kindFor } from "../../record/owner.ts";
import { requests } from "../../record/requests.ts";
import { bindingOf } from "../../adapters/component.ts";
import { callsIn, type Code, codeOf, isVariable, wordFor } from "../../vue/compiled.ts";
import { tryPeek } from "../../guard/peek.ts";
import { sourcesRead } from "../../guard/tracking.ts";
import { isObject, isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { COPY, follow, SNAPSHOT } from "./copies.ts";
import type { Scope } from "./scope.ts";

type Frozen = Sightings["frozen"];

/** Code that was run once: how, the call or the binding that it is, and its text. */
type Once = [how: Frozen["how"], name: string, code: string];

/** What is evaluated later, or again. */
const DEFERRED = /=>|\bfunction\b|computed\(/;
const LOADER = /use\w*(?:Query|Fetch|AsyncData)/;
const READ = /(?<![\w$.])([\w$]+)\.([\w$]+)\b(?!\()/g;

interface Change {
  before?: unknown;
  after?: unknown;
  seq: number;
}

export function* frozen(scope: Scope): Generator<Frozen> {
  for (const instance of scope.own) {
    const code = codeOf(instance);
    for (const [how, name, text] of runOnce(code)) {
      for (const [path, root, key] of text.matchAll(READ)) {
        const changes = changesOf(instance, root, key, scope);
        const [first, last] = [changes[0], changes.at(-1)];
        if (!last || first.before === last.after || !scope.covers(instance, last.seq)) continue;
        if (!isLeftBehind(instance, [how, name, text], key === "value" ? root : key, last)) {
          continue;
        }
        const show = (value: unknown) => scope.view.show(value, { keys: [root, key] });
        yield {
          ...scope.sighting(path.replace(/^__/, ""), instance),
          how,
          name: scope.view.text(name, 60),
          value: show(first.before),
          now: show(last.after),
        };
        break;
      }
    }
  }
}

const found = new WeakMap<Code, Once[]>();

function runOnce(code: Code): Once[] {
  if (found.has(code)) return found.get(code)!;
  const loaders = callsIn(code.setup, LOADER).flatMap(([call, given]): Once[] => {
    const [, key, load] = /queryKey:\s*(\[[^\]]*\])[^]*?queryFn\b([^]*)/.exec(given) ?? [];
    const unkeyed = load?.split(/\b(?:enabled|select|on\w+):/)[0].match(READ)?.filter((path) =>
      !new RegExp(wordFor(path.replace(/^_*props\.|\.value$/, ""))).test(key)
    );
    const isSpelt = key !== undefined && /^\[\s*["'`]/.test(key) && !/\.\.\.|\(/.test(key);
    return [
      ["loader", call, given.split(DEFERRED)[0]],
      ["key", call, isSpelt && unkeyed?.join(" ") || ""],
    ];
  });
  const isShown = (name: string) => new RegExp(`\\$setup\\.${wordFor(name)}`).test(code.render);
  const bindings = code.declarations.flatMap(([target, value]): Once[] => {
    if (
      COPY.test(value) || LOADER.test(value) ||
      /^(async\b|\([^()]*\)\s*=>|[\w$]+\s*=>)/.test(value)
    ) {
      return [];
    }
    const how = /^use[A-Z]/.test(value) ? "composable" : "expression";
    return (target.match(/[\w$]+(?!\s*:)\b/g) ?? [])
      .filter((name) => isShown(name) && !SNAPSHOT.test(name))
      .map((name) => [how, name, value.split(DEFERRED)[0].split(/, [\w$]+ = /)[0]]);
  });
  return found.set(code, [...loaders, ...bindings]).get(code)!;
}

/** Whether the app has no other way of following the change. */
function isLeftBehind(instance: Instance, [how, name]: Once, read: string, last: Change): boolean {
  const { setup, render } = codeOf(instance);
  if (how === "loader" || how === "key") {
    return !/\b(refetch|refresh|execute|invalidateQueries)\(/.test(setup) &&
      ![...requests.entries].some(({ start }) => start > last.seq);
  }
  const { kind = "", source } = bindingOf(instance, name) ?? {};
  const isWatched = callsIn(setup, /watch\w*/).some(([, given]) =>
    new RegExp(wordFor(read)).test(given)
  );
  if (isWatched || SNAPSHOT.test(read) || isVariable(instance, name)) return false;
  // A ref or a reactive that a composable has made from a value may be meant only to start there.
  if (how === "composable") return kind.endsWith("computed");
  const isAssigned = new RegExp(String.raw`${wordFor(name)}(\.value)?\s*([-+]?=[^=]|\+\+|--)`)
    .test(setup.replace(new RegExp(`const ${wordFor(name)}`), "") + render);
  return kind === "plain"
    ? typeof source !== "function" && (!isObject(source) || Array.isArray(source))
    : kind === "ref" && !isAssigned && isRef(source) && !isObject(tryPeek(source));
}

/** The changes, since `setup` ran, of a prop, a ref's value, or a key of a reactive or a store. */
function changesOf(instance: Instance, root: string, key: string, scope: Scope): Change[] {
  if (/^_*props$/.test(root)) {
    return scope.rendersOf(instance).flatMap(({ props = [], seq }) =>
      props.filter(({ prop, novelty }) => !novelty && camelize(prop) === key)
        .map((change) => ({ ...change, seq }))
    );
  }
  const source = bindingOf(instance, root)?.source;
  if (isRef(source) ? key !== "value" : !isReactive(source)) return [];
  const mounted = [...mounts.entries].findLast(({ what, owner }) =>
    what === "mounted" && owner.kind === kindFor(instance)
  );
  const isLater = ({ start, burst }: { start: number; burst: number }) =>
    mounted && start > mounted.start && burst !== mounted.burst;
  const holders = isRef(source)
    ? [source]
    : sourcesRead(instance, () => follow(instance, [root, key]));
  const own = holders.flatMap((holder) => scope.writesTo(holder)).filter((write) =>
    isLater(write) && (write.site.identity.ref || write.site.key === key)
  );
  if (own.length) return own;
  const list = tryFollow(instance, [root, key]);
  const last = Array.isArray(list) ? scope.writesTo(toRaw(list)).findLast(isLater) : undefined;
  return last ? [{ before: undefined, after: list, seq: last.seq }] : [];
}

function tryFollow(instance: Instance, path: string[]): unknown {
  try {
    return follow(instance, path)[0];
  } catch {
    return undefined; // It is behind a getter.
  }
}
