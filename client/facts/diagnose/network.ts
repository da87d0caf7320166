/** Replies that came in the wrong order, and failures that the page kept to itself. */
import type { Fault } from "../../../protocol/mod.ts";
import type { Entry } from "../../record/log.ts";
import type { MountEntry } from "../../record/mounts.ts";
import { openRequests, requests } from "../../record/requests.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { fileOf } from "../../vue/component.ts";
import { isObject } from "../../vue/reactivity.ts";
import { causesOf } from "../timeline/causes.ts";
import { placeOf, placesIn } from "../timeline/places.ts";
import { raceOf } from "../timeline/races.ts";
import { mattersAlone } from "../timeline/relevance.ts";
import { changeAfter } from "../timeline/resources.ts";
import { findPropertiesOf, nameOfProperty } from "../timeline/properties.ts";
import { requestName } from "../timeline/describe_request.ts";
import { isSameFile } from "./leaks.ts";
import type { Scope } from "./scope.ts";

export async function* races(scope: Scope): AsyncGenerator<Fault<"races">> {
  for (const write of [...writes.entries].reverse()) {
    const race = raceOf(write);
    const isSame = write.difference?.whole && !write.difference.fields.length;
    if (!race || isSame || !scope.includes(write)) continue;
    await findPropertiesOf([write]);
    if (!mattersAlone(write)) continue;
    yield {
      ...scope.about(nameOfProperty(write.property)),
      place: await placeOf(write),
      late: await scope.event(race.late),
      lost: await scope.event(race.newer ?? race.overwritten),
    };
  }
}

export async function* overtaken(scope: Scope): AsyncGenerator<Fault<"overtaken">> {
  const inputOf = (entry: Entry) => causesOf(entry).find(({ kind }) => kind === "input");
  for (const read of requests.entries) {
    const change = read.reply && scope.includes(read.reply) ? changeAfter(read) : undefined;
    const isRace = change && change.start < read.start && read.reply!.start < change.reply!.start;
    // A poll overtakes a change now and then, and its next turn mends that.
    if (!isRace || !inputOf(read) || inputOf(read) !== inputOf(change)) continue;
    yield {
      subject: requestName(read, scope.view),
      place: (await placesIn(change.stack, 4)).at(-1),
      change: await scope.event(change.reply!),
    };
  }
}

export async function* failures(scope: Scope): AsyncGenerator<Fault<"failures">> {
  const all = [...requests.entries];
  for (const request of all) {
    const { reply, method, url } = request;
    if (!reply || openRequests.has(request) || reply.seq <= scope.since) continue;
    const { status = 0, failure } = reply;
    const isAborted = failure !== undefined && /abort/i.test(scope.view.show(failure));
    if ((status < 400 && failure === undefined) || isAborted) continue;
    // Asking who is signed in, when nobody is, fails by design.
    if ((status === 401 && method === "GET") || method === "HEAD") continue;
    const isRetried = all.some((later) =>
      later.start > request.start && later.url === url && later.method === method
    );
    const effects = scope.entries.filter((entry) =>
      entry.start > reply.start && (causesOf(entry).includes(reply) || entry.tick === reply.tick)
    );
    const place = await placeOf(request);
    if (isRetried || !place || effects.some(tellsTheUser)) continue;
    const sender = scope.own.find(({ type }) => isSameFile(place.file, fileOf(type)));
    if (!scope.includes(reply) && !scope.covers(sender)) continue;
    yield { subject: requestName(request, scope.view), place, reply: await scope.event(reply) };
  }
}

/** Clearing a flag or emptying a list is what a page does after a success too. */
function tellsTheUser(entry: Entry): boolean {
  if (entry.kind === "mount") return /^(mounted|called)$/.test((entry as MountEntry).what);
  if (entry.kind !== "write") return entry.kind === "route";
  const { after } = entry as WriteEntry;
  return isObject(after) ? !Array.isArray(after) || after.length > 0 : Boolean(after);
}
