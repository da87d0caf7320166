import type { Params, RenderGroup, Renders } from "../../protocol/mod.ts";
import { allInstances, findInstance, uidOf } from "../source/components.ts";
import { findSites, nameOfSite } from "../facts/timeline/sites.ts";
import { cursorAt, lastSeq, readCursor } from "../record/log.ts";
import { type Render, rendersSince } from "../record/renders.ts";
import type { View } from "../facts/view.ts";
import { noteOf } from "../patches/renders.ts";
import { findRoots, onDevRuntime } from "../vue/roots.ts";
import type { Instance } from "../vue/types.ts";

/** Causes are named from this many of a component's latest renders. */
const SAMPLE = 200;

export async function renders(
  { uid, since }: Params<"renders">,
  view: View,
  limit = 10,
): Promise<Renders> {
  const notes: string[] = [];
  const instance = uid ? findInstance(uid) : undefined;
  const cursor = cursorAt(lastSeq());
  const { renders: all, dropped } = rendersSince(readCursor(since, notes));
  const wanted = all.filter(({ subject }) =>
    instance ? subject === noteOf(instance) : !subject.kind.library
  );
  if (!all.length && !findRoots().some((root) => onDevRuntime(root.instance))) {
    notes.push("Renders cannot be seen here: a production build of Vue does not report them.");
  }
  const byKind = [...Map.groupBy(wanted, ({ subject }) => subject.kind).values()].sort((a, b) =>
    b.length - a.length
  );
  const listed = byKind.slice(0, limit);
  await findSites(
    listed.flatMap((group) => group.slice(-SAMPLE).flatMap(({ sites }) => sites ?? [])),
  );
  const mounted = new Map((listed.length ? allInstances() : []).map((it) => [noteOf(it), it]));
  return {
    groups: listed.map((group) => summarize(group, mounted, view, instance ? 20 : 3)),
    moreGroups: byKind.length - listed.length,
    library: instance ? 0 : all.length - wanted.length,
    dropped,
    cursor,
    notes,
  };
}

function summarize(
  group: Render[],
  mounted: Map<unknown, Instance>,
  view: View,
  maxCauses: number,
): RenderGroup {
  const subjects = [...Map.groupBy(group, ({ subject }) => subject)];
  const [subject] = subjects.reduce((most, each) => each[1].length > most[1].length ? each : most);
  const { kind } = subject;
  const busiest = mounted.get(subject);
  const sample = group.slice(-SAMPLE);
  // Causes that differ only in their values, their row or their instance count as one.
  const causes = Map.groupBy(sample.flatMap((render) => causesOf(render, view)), ([key]) => key);
  return {
    name: kind.name,
    uid: busiest && uidOf(busiest),
    file: kind.library ? undefined : kind.file,
    instances: subjects.length,
    count: group.length,
    sampled: sample.length,
    ownMs: group.reduce((sum, { ownMs }) => sum + ownMs, 0),
    causes: [...causes.values()].sort((a, b) => b.length - a.length).slice(0, maxCauses)
      .map((same) => ({ text: same.at(-1)![1](), count: same.length })),
    moreCauses: Math.max(0, causes.size - maxCauses),
  };
}

function causesOf({ sites = [], props }: Render, view: View): [key: string, text: () => string][] {
  const states = new Map(sites.map((site): [string, () => string] => {
    const path = nameOfSite(site);
    return [path.replace(/#\w+|\d+/g, ""), () => `state ${view.text(path, 100)}`];
  }));
  const passed = (props ?? []).map((change): [string, () => string] => {
    const { prop, novelty, before, after } = change;
    const show = (value: unknown) => view.show(value, { budget: 30, keys: [prop] });
    return novelty
      ? [prop + novelty, () => `prop ${prop}: ${novelty}`]
      : [prop, () => `prop ${prop}: ${show(before)} -> ${show(after)}`];
  });
  const fallback = props
    ? "its parent re-rendered and passed new slots, or no changed prop"
    : "forced, by a hot update or $forceUpdate, or by state that cannot be seen";
  return states.size || passed.length ? [...states, ...passed] : [[fallback, () => fallback]];
}
