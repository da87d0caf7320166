/** Decides which of a run's reads are worth a trial, and links those that the value follows. */
import type { Fact } from "../../protocol/mod.ts";
import { isLibrary } from "../vue/component.ts";
import { isObject, toRaw } from "../vue/reactivity.ts";
import type { Computed, Instance } from "../vue/types.ts";
import { entrancesAbove, keyGiven, MERGED, PRESENCE } from "./bindings.ts";
import { Carriers, type Leaf } from "./carriers.ts";
import { isByApp, isForApp, isScalar } from "./inputs.ts";
import type { Read } from "./reads.ts";
import type { Session } from "./session.ts";
import type { Outcome, Sources } from "./sources.ts";
import { waysFrom } from "./ways.ts";
import { isVNode } from "../vue/tree.ts";

/** Finds and links the reads that a value is seen to follow. */
export function linkCarriers(
  sources: Sources,
  session: Session,
  fact: Fact,
  outcome: Outcome,
  anyInfluence: boolean,
): Leaf[] {
  const { run, span, pick, value, context, name } = outcome;
  if (!anyInfluence && (typeof value === "boolean" || !isScalar(value) || MERGED.test(name))) {
    return [];
  }
  // The operands of a template's expression are known without a trial.
  const operands = new Set(
    anyInfluence && outcome.isTemplate && !outcome.part.keys.length
      ? span.reads.filter(isByApp)
      : [],
  );
  const before = run.seen.reads.slice(0, span.end).filter((read) => !operands.has(read))
    .reverse();
  const same = isObject(value) && before.find((read) => toRaw(read.value) === toRaw(value));
  if (same) return (sources.link(fact, same, context, { carries: true }), [same]);

  let objects: Set<unknown> | undefined;
  const given = () =>
    objects ??= new Set([
      ...[
        ...waysFrom(
          entrancesAbove(context.instance).slice(0, 3).map(({ vnode }) => [0, vnode.props]),
          3,
        ),
      ].map(([raw]) => raw),
      ...before.flatMap(({ value }) => isVNode(value) && value.props || []),
    ]);
  const search = new Carriers(
    {
      run,
      pick,
      hasTime: session.hasTime,
      open: (computed) =>
        isLibrarys(session, computed, context.instance) ? session.getter(computed) : undefined,
      isApps: ({ target, isPlain }) =>
        !isPlain || outcome.isTemplate || span.reads.some(isForApp) ||
        Boolean(session.ownerOf(target) ?? session.names.of(target)) || given().has(target),
      isRoute: ({ target, key }) => key === "matched" && session.names.of(target)?.kind === "route",
      // Another page or another row would take any vnode away, and is no reason for this one.
      matters: (read) =>
        !isDefault(session, read) &&
        (name !== PRESENCE || typeof read.value === "boolean" && read.value),
    },
    before,
    value,
  );
  const mayAlter = session.replays && !run.seen.effects.length;
  let found: Leaf[] = [];
  if (!mayAlter) {
    found = search.alike().slice(0, 1).filter((leaf) => `${leaf.value}` === `${value}`.trim());
  } else if (!MERGED.test(name)) found = search.confirmAlike();
  // A word of the library's own, such as a prefix, is only a part of the answer.
  const isPartial = found.every((leaf) =>
    `${leaf.value}` !== `${value}`.trim() && !session.ownerOf(leaf.target) &&
    !session.names.of(leaf.target) && !given().has(leaf.target)
  );
  if (mayAlter && isPartial && anyInfluence) {
    found = [...new Set([...found, ...search.choosers(!MERGED.test(name))])];
  }
  // What picks the field is part of the answer, as a table's column is.
  if (mayAlter && found.length === 1 && !outcome.isTemplate) {
    found.push(...search.selectorsOf(found[0]));
  }
  search.finish();

  if (!session.hasTime()) session.graph.unknown(fact, "out of time");
  for (const leaf of found) {
    const reads = leaf.within ? [leaf.within.seen.reads, ...context.reads] : context.reads;
    const basis = mayAlter ? "observed" : "inferred";
    sources.link(fact, leaf, { ...context, reads }, { basis, carries: true });
  }
  return found;
}

function isDefault(session: Session, { target, key }: Read): boolean {
  const owner = session.ownerOf(target);
  return owner !== undefined && isLibrary(owner) && !keyGiven(owner.vnode!, String(key));
}

function isLibrarys(session: Session, computed: Computed, instance: Instance): boolean {
  if (session.names.of(computed)) return false;
  return !session.getter(computed, instance).seen.reads.slice(0, 3).some(isByApp);
}
