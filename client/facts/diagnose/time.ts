/** Faults that only the order of events shows. */
import type { Sightings } from "../../../protocol/mod.ts";
import { type Callback, lateCallbacks, liveCallbacks } from "../../record/callbacks.ts";
import type { EmitEntry } from "../../record/emits.ts";
import type { Entry } from "../../record/log.ts";
import { type MountEntry, mounts } from "../../record/mounts.ts";
import { isGone } from "../../record/owner.ts";
import { problemsSince } from "../../record/problems.ts";
import { openRequests, requests } from "../../record/requests.ts";
import { navigations, pendingTurnings } from "../../record/routes.ts";
import { type WatchEntry, watcherRuns } from "../../record/watchers.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { causesOf, isCallbackRun } from "../timeline/causes.ts";
import { placeOf, placesIn } from "../timeline/places.ts";
import { raceOf } from "../timeline/races.ts";
import { mattersAlone } from "../timeline/relevance.ts";
import { changeAfter } from "../timeline/resources.ts";
import { findSitesOf, nameOfSite } from "../timeline/sites.ts";
import { loopsIn } from "../timeline/story.ts";
import { outcomeWords, requestName, seconds } from "../timeline/words.ts";
import { fileOf } from "../../vue/component.ts";
import { isObject } from "../../vue/reactivity.ts";
import type { Scope } from "./scope.ts";
import { isCalledByApp } from "../../source/frames.ts";

/** A chain that ends by itself, as loading a list page by page does, is seldom longer. */
const ENDLESS = 20;
/** A shorter one counts while it is still turning. */
const STILL_TURNING = { turns: 8, ms: 1000 };

export async function* races(scope: Scope): AsyncGenerator<Sightings["races"]> {
  const { view } = scope;
  for (const write of [...writes.entries].reverse()) {
    const race = raceOf(write);
    const harmless = write.difference?.whole && !write.difference.fields.length;
    if (!race || harmless || !scope.includes(write)) continue;
    await findSitesOf([write]);
    if (!mattersAlone(write)) continue;
    const { late: { request }, newer, overwritten } = race;
    yield {
      ...scope.sighting(nameOfSite(write.site)),
      place: await placeOf(write),
      late: `${requestName(request, view)}, sent at ${seconds(request)}`,
      lost: newer
        ? `what came from ${requestName(newer.request, view)}, sent at ${seconds(newer.request)}`
        : `a write made at ${seconds(overwritten)}`,
    };
  }
}

export async function* overtaken(scope: Scope): AsyncGenerator<Sightings["overtaken"]> {
  const inputOf = (entry: Entry) => causesOf(entry).find(({ kind }) => kind === "input");
  for (const read of requests.entries) {
    const change = read.reply && scope.includes(read.reply) ? changeAfter(read) : undefined;
    const isRace = change && change.start < read.start && read.reply!.start < change.reply!.start;
    // A poll overtakes a change now and then, and its next turn mends that.
    if (!isRace || !inputOf(read) || inputOf(read) !== inputOf(change)) continue;
    yield {
      ...scope.sighting(requestName(read, scope.view)),
      place: (await placesIn(change.stack, 4)).at(-1),
      change: `${requestName(change, scope.view)} -> ${outcomeWords(change.reply!, scope.view)}`,
    };
  }
}

export async function* loops(scope: Scope): AsyncGenerator<Sightings["loops"]> {
  // The router gives up on a loop without ending the navigation.
  const stopped = problemsSince(scope.since).findLast(({ key }) => /infinite redirect/i.test(key));
  const unended = stopped && { ...stopped, kind: "route" as const, turnings: pendingTurnings() };
  for (const navigation of [...navigations.entries, ...unended ? [unended] : []]) {
    const { turnings, seq } = navigation;
    if (
      turnings.length < 10 || seq <= scope.since || new Set(turnings.map(({ at }) => at)).size > 5
    ) continue;
    const steps = [...new Map(turnings.map((turning) => [turning.at, turning])).values()].map((
      { at, who, verdict },
    ) => ({ text: scope.view.text(`at ${at}, ${who} gives `) + scope.view.show(verdict) }));
    yield {
      ...scope.sighting(turnings.at(-1)!.at),
      place: await placeOf(navigation),
      redirects: true,
      turns: turnings.length,
      steps,
    };
  }

  const overflowed = problemsSince(scope.since).some(({ key }) =>
    key.includes("Maximum recursive updates")
  );
  const recent = scope.entries.filter(({ seq }) => seq > scope.since);
  if (overflowed) return yield* overflow(scope, recent);
  const told = new Set<Entry>();
  for (const loop of loopsIn(recent).filter(([first]) => first.kind === "watch")) {
    const last = loop.at(-1)!;
    const turns = loop.reduce((sum, { count }) => sum + count, 0);
    const turning = turns >= STILL_TURNING.turns &&
      performance.now() - last.time < STILL_TURNING.ms;
    if (loop.some((entry) => told.has(entry)) || !(turns >= ENDLESS || turning)) {
      continue;
    }
    const chains = loop.map((entry) => causesOf(entry, 16));
    const chain = chains.findLast((causes) => causes.some((cause) => loop.includes(cause))) ?? [];
    const round = chain.slice(0, chain.findIndex((cause) => loop.includes(cause)) + 1).reverse();
    for (const entry of chains.flat()) told.add(entry);
    // A loop that waits for a timer is polling, or an animation.
    if (
      round.some(({ kind }) => kind === "timer") ||
      !round.some((entry) => scope.includes({ ...entry, seq: last.seq }))
    ) continue;
    yield* loopOf(scope, round, turns);
  }
}

/** A loop through a prop has no chain of causes, but what ran until Vue gave up is a part of it. */
async function* overflow(scope: Scope, recent: Entry[]): AsyncGenerator<Sightings["loops"]> {
  const alike = Map.groupBy(
    recent.filter(({ kind }) => /^(watch|write|emit)$/.test(kind)),
    (entry) =>
      (entry as WatchEntry).source ?? (entry as WriteEntry).site?.identity ??
        (entry as EmitEntry).event,
  );
  const turnsOf = (entries: Entry[]) => entries.reduce((sum, { count }) => sum + count, 0);
  const parts = [...alike.values()].filter((entries) => turnsOf(entries) >= ENDLESS);
  const round = parts.map((entries) => entries.at(-1)!).sort((a, b) => a.start - b.start);
  if (round.some((entry) => scope.includes(entry))) yield* loopOf(scope, round, turnsOf(parts[0]));
}

async function* loopOf(
  scope: Scope,
  round: Entry[],
  turns: number,
): AsyncGenerator<Sightings["loops"]> {
  const steps = await Promise.all(round.slice(0, 8).map((entry) => scope.tell(entry)));
  const place = steps.find((step) => step.place?.line)?.place;
  if (place) {
    yield {
      ...scope.sighting(`${place.file}:${place.line}`),
      place,
      redirects: false,
      turns,
      steps,
    };
  }
}

export async function* leaks(scope: Scope): AsyncGenerator<Sightings["leaks"]> {
  const departures = [...mounts.entries].filter(({ what }) => what === "unmounted");
  const isMeant = (left: MountEntry | undefined, ran?: Entry) =>
    scope.whole || scope.params.acted
      ? (ran?.seq ?? left?.seq ?? Infinity) > scope.since
      : ran
      ? scope.includes(ran)
      : false;
  const effectOf = (isRun: (cause: Entry) => boolean) =>
    scope.entries.findLast((entry) =>
      /^(write|request|storage|action)$/.test(entry.kind) && causesOf(entry, 3).some(isRun)
    );

  const left = [...new Set([...lateCallbacks, ...liveCallbacks])].filter(isLeftBehind);
  for (const callback of left) {
    const { owner, kind, what, detail, lateRuns, stack } = callback;
    const [place] = await placesIn(stack, 1);
    // A composable may set up one listener for the whole app, in whichever component calls it first.
    const isOwn = isSameFile(place?.file, owner!.kind.file);
    const twins = [...liveCallbacks, ...lateCallbacks].some((other) =>
      other !== callback && other.detail === detail &&
      other.stack?.split("\n", 4).join() === stack?.split("\n", 4).join()
    );
    const effect = effectOf((cause) =>
      isCallbackRun(cause) && cause.callback === callback && cause.late
    );
    const departure = departures.findLast((entry) => entry.owner.kind === owner!.kind);
    if (!place || !(isOwn || twins) || !isMeant(departure, effect)) continue;
    yield {
      ...scope.sighting(
        kind === "listener" ? `a listener for ${detail}` : `a ${what} of ${detail} ms`,
      ),
      place,
      owner: owner!.kind.name,
      runs: lateRuns,
      effect: effect && await scope.tell(effect),
    };
  }

  // Vue stops a component's watchers, but not one that was made after an `await` or in a callback.
  const runs = Map.groupBy(
    [...watcherRuns.entries].filter(({ first, source }) => !first && !source.owner && source.stack),
    ({ source }) => source,
  );
  for (const [source, all] of departures.length ? runs : []) {
    const [place] = await placesIn(source.stack, 1);
    const departure = departures.findLast(({ owner, seq }) =>
      isSameFile(place?.file, owner.kind.file) && seq < all.at(-1)!.seq
    );
    if (!departure) continue;
    const alive = scope.everyOwn().filter(({ type }) =>
      isSameFile(place?.file, fileOf(type))
    ).length;
    const late = all.filter(({ seq }) => seq > departure.seq);
    const siblings = [...runs].filter(([other, its]) =>
      other.stack === source.stack && its.at(-1)!.burst === all.at(-1)!.burst
    ).length;
    if (siblings <= alive || !isMeant(departure, late.at(-1))) continue;
    const effect = effectOf((cause) => late.includes(cause as never));
    yield {
      ...scope.sighting("a watcher"),
      place,
      owner: departure.owner.kind.name,
      runs: late.reduce((sum, { count }) => sum + count, 0),
      effect: effect && await scope.tell(effect),
    };
  }
}

/** One last timeout is no leak, and a listener on an element goes with the element. */
function isLeftBehind({ owner, kind, what, detail, lateRuns, stack }: Callback): boolean {
  if (!owner || owner.kind.library || !isGone(owner) || !isCalledByApp(stack)) return false;
  if (kind === "listener") return / on (window|document|body|html)$/.test(String(detail));
  return what === "setInterval" || lateRuns > 3;
}

function isSameFile(a: string | undefined, b: string | undefined): boolean {
  return Boolean(a && b) && (a!.endsWith(b!) || b!.endsWith(a!));
}

export async function* failures(scope: Scope): AsyncGenerator<Sightings["failures"]> {
  const { view } = scope;
  const all = [...requests.entries];
  for (const request of all) {
    const { reply, method, url } = request;
    if (!reply || openRequests.has(request) || reply.seq <= scope.since) continue;
    const outcome = outcomeWords(reply, view);
    const failed = reply.status! >= 400 || (reply.failure !== undefined && !/abort/i.test(outcome));
    // Asking who is signed in, when nobody is, fails by design.
    if (!failed || (reply.status === 401 && method === "GET") || method === "HEAD") continue;
    const retried = all.some((later) =>
      later.start > request.start && later.url === url && later.method === method
    );
    const effects = scope.entries.filter((entry) =>
      entry.start > reply.start && (causesOf(entry).includes(reply) || entry.burst === reply.burst)
    );
    const place = await placeOf(request);
    if (retried || !place || effects.some(tellsTheUser)) continue;
    const asker = scope.own.find(({ type }) => isSameFile(place.file, fileOf(type)));
    if (!scope.includes(reply) && !scope.covers(asker)) continue;
    yield { ...scope.sighting(requestName(request, view)), place, outcome };
  }
}

/** Clearing a flag or emptying a list is what a page does after a success too. */
function tellsTheUser(entry: Entry): boolean {
  if (entry.kind === "mount") return /^(mounted|called)$/.test((entry as MountEntry).what);
  if (entry.kind !== "write") return entry.kind === "route";
  const { after } = entry as WriteEntry;
  return isObject(after) ? !Array.isArray(after) || after.length > 0 : Boolean(after);
}
