/** Finds the secrets that the page holds, so that the first question masks as much as any later one. */
import { isSecretKey } from "../../protocol/secrets/names.ts";
import { allRoots } from "../adapters/mod.ts";
import { scopes } from "../dom/elements.ts";
import { identityOf } from "../record/identity.ts";
import { lastSeq } from "../record/log.ts";
import { writes } from "../record/writes.ts";
import { learnRecordedSecrets, learnStoredText } from "./recorded_secrets.ts";
import { stateOf } from "../adapters/component.ts";
import { isLibrary } from "../vue/component.ts";
import { appProvides, ownProvides } from "../adapters/provides.ts";
import { guarded } from "../guard/guard.ts";
import { toRaw } from "../vue/reactivity.ts";
import { descendants } from "../vue/tree.ts";
import type { Bag, Instance } from "../vue/types.ts";
import { learnCaptioned } from "../values/captions.ts";
import { currentRoots } from "../values/memo.ts";
import { secretsInFields } from "../values/fields.ts";
import { learnSecret, scrubAndLearn } from "../values/known_secrets.ts";
import { learnSecrets } from "../values/secret_search.ts";
import { storedMember } from "../values/shape.ts";

/** How many members one survey looks at in each of the writes, the libraries and the components. */
const MAX_MEMBERS = 30_000;
/** How many instances of one component it looks into. */
const MAX_ALIKE = 50;
/** A change that no log records, such as to a plain variable, is found after this long. */
const FRESH_MS = 30_000;
const MAX_STORED = 200, MAX_WALKED = 1000;

/** What the secret fields of shadow roots and iframes held at the last survey. */
export const innerFields: string[] = [];

let walkedAt = -Infinity;
let last = { seq: -1, time: 0 };
/** The keys that follow each store's name in a path. */
let stores = new Map<string, Set<unknown>>();

/** Brings the known secrets up to date. It does nothing if nothing has happened since the last call. */
export function surveySecrets(): void {
  if (last.seq === lastSeq() && performance.now() < last.time + FRESH_MS) return;
  guarded(survey);
  last = { seq: lastSeq(), time: performance.now() };
}

/** A path without its store's name, which like a component's says nothing of what it holds. */
export function belowStore(keys: readonly unknown[]): readonly unknown[] {
  // A form goes by its component's name.
  if (keys[0] === "$forms") return keys.slice(2);
  return stores.get(keys[0] as string)?.has(keys[1]) ? keys.slice(1) : keys;
}

function survey(): void {
  const roots = currentRoots();
  const apps = [...new Set(roots.flatMap(({ app }) => app ?? []))];
  const held = allRoots(apps).filter(({ kind }) => kind !== "message");
  stores = new Map();
  for (const { name, keys, source } of held.filter(({ name }) => !name.startsWith("$"))) {
    const members = stores.get(name) ?? stores.set(name, new Set()).get(name)!;
    for (const key of keys.length ? keys : Object.keys(source)) members.add(key);
  }
  // A secret that has been replaced may live on in a log, or in what was made from it.
  const written = Map.groupBy(writes.entries, ({ property }) => property.identity);
  const formerly = (ref: object) => written.get(identityOf(ref))?.map(({ before }) => before) ?? [];
  const learn = (members: Member[]) => learnSecrets(named(members), MAX_MEMBERS, formerly);
  const recent = [...writes.entries].filter(({ seq }) => seq > last.seq);
  learn(
    recent.flatMap((
      { property: { key }, before, after },
    ): Member[] => [[key, before], [key, after]]),
  );
  learn(held.map(({ keys, source }) => [keys.at(-1), source]));

  const byType = Map.groupBy(
    descendants(roots.map(({ instance }) => instance)),
    ({ type }) => type,
  );
  const instances = [...byType.values()].flatMap((alike) => alike.slice(0, MAX_ALIKE));
  learn([
    ...apps.flatMap((app) => entriesOf(app.config.globalProperties)),
    ...apps.flatMap((app) => entriesOf(appProvides(app))),
    ...instances.flatMap(membersOf),
  ]);
  scrubAndLearn(location.href);
  learnStored();
  learnRecordedSecrets();
  learnInnerFields();
  if (document.body) learnCaptioned(document.body);
}

/** What is typed is seen at once. This is for what was filled in, and takes a look at every element. */
function learnInnerFields(): void {
  const isLarge = document.getElementsByTagName("*")[MAX_WALKED] !== undefined;
  if (isLarge && performance.now() < walkedAt + FRESH_MS) return;
  walkedAt = performance.now();
  innerFields.splice(0, Infinity, ...scopes().slice(1).flatMap(secretsInFields));
}

type Member = [key: unknown, value: unknown];

/** Members as one record, with a list of the values under each name. */
function named(members: Member[]): Bag {
  const byName = Map.groupBy(members, ([key]) => typeof key === "symbol" ? key.description : key);
  return Object.fromEntries([...byName].map(([key, all]) => [key, all.map(([, value]) => value)]));
}

function entriesOf(bag: Bag): Member[] {
  const raw = toRaw(bag);
  return Reflect.ownKeys(raw).map((key) => [key, storedMember(raw, key)]);
}

function membersOf(instance: Instance): Member[] {
  if (isLibrary(instance)) return [];
  return [
    ...entriesOf(instance.props),
    ...entriesOf(ownProvides(instance)),
    ...stateOf(instance).map(({ name, source }): Member => [name, source]),
  ];
}

/** What a page keeps outside its app: storage, cookies, and the tags that a backend writes. */
function learnStored(): void {
  for (const { name, content } of document.getElementsByTagName("meta")) {
    if (isSecretKey(name, content)) learnSecret(content);
  }
  try {
    scrubAndLearn(document.cookie);
    for (const storage of [localStorage, sessionStorage]) {
      for (const key of Object.keys(storage).slice(0, MAX_STORED)) {
        if (!key.startsWith("vuesonde:")) learnStoredText(key, storage[key]);
      }
    }
  } catch {
    // Storage is blocked.
  }
}
