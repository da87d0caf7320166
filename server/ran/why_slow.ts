/** Says which step kept the page busiest, with the renders and the function that did so. */
import type { Place, RenderGroup } from "../../protocol/mod.ts";
import { isOurScript, mayBeApp, withoutLoaders } from "../browser/counts.ts";
import type { CallFrame, Clock, Sample } from "../browser/profiler.ts";
import { where } from "../history/lines.ts";
import type { Page } from "../mcp/page.ts";
import { type DoneStep, SLOW_MS } from "./period.ts";

/** From here on a step is told of even if nothing stands out in it. */
const VERY_SLOW_MS = 1000;
/** What a function must have taken of the time to be named. */
const LARGE_SHARE = 0.25;
const MANY_RENDERS = 100;
const MAX_FRAMES = 1000;

/** A step during which the page's thread did much. */
export interface BusyStep {
  step: DoneStep;
  start: Clock;
  end: Clock;
}

export async function whySlow(busy: BusyStep[], samples: Sample[], page: Page): Promise<string[]> {
  const timed = busy.map(({ step, start, end }) => {
    const all = samples.filter(({ time }) => start.time <= time && time < end.time);
    const own = all.filter(isAppsWork);
    // The samples are spread over the clock's time, which a busy machine stretches.
    return { step, own, ms: (end.cpu - start.cpu) * own.length / (all.length || 1) };
  });
  for (
    const { step, own, ms } of timed.filter((it) => it.ms >= SLOW_MS).sort((a, b) => b.ms - a.ms)
  ) {
    const reasons = [...await renderLines(step, page), ...await functionLines(own, page)];
    if (!reasons.length && ms < VERY_SLOW_MS) continue;
    const time = ms < 1000 ? `${Math.round(ms / 10) * 10} ms` : `${(ms / 1000).toFixed(1)} s`;
    return [
      `Step ${step.number} was slow: the page's scripts took ${time} of CPU time.`,
      ...(reasons.length ? reasons : ["No one function or component of the app's stands out."])
        .map((line) => `  ${line}`),
    ];
  }
  return [];
}

/** Layout and garbage collection are no script, and a module's first run is the dev server's way. */
function isAppsWork({ stack }: Sample): boolean {
  const scripts = stack.filter(({ url }) => url);
  return scripts.length > 0 && !isOurScript(scripts[0].url) &&
    !scripts.some((frame) => !frame.functionName && !frame.lineNumber && !frame.columnNumber);
}

/** The component that rendered most, if that was often, and why. */
async function renderLines({ outcome }: DoneStep, page: Page): Promise<string[]> {
  const group: RenderGroup | undefined = outcome.aftermath?.renders.groups[0];
  if (!group || group.count < MANY_RENDERS) return [];
  const { name, uid, count, instances, slotsIn, causes: [cause] } = group;
  if (slotsIn) {
    return [`${name}'s slots in ${slotsIn[0]} rendered ${count} times, for ${cause.text}`];
  }
  const who = instances > 1 ? `${instances} ${name} components` : name;
  const often = count > instances ? ` ${count} times` : "";
  const { place } = cause.isPassed && uid
    ? await page.read("componentPlace", { uid }).catch(() => ({ place: undefined }))
    : {};
  return [`${who} rendered${often}, for ${cause.text}${where(place, page.files)}`];
}

/** The function of the app's that took most, with the library code that it called. */
async function functionLines(samples: Sample[], page: Page): Promise<string[]> {
  const keyOf = ({ url, lineNumber, columnNumber }: CallFrame) =>
    `${url} ${lineNumber} ${columnNumber}`;
  const frames = new Map(
    samples.flatMap(({ stack }) => stack).filter(({ url }) => mayBeApp(url)).map((
      it,
    ) => [keyOf(it), it]),
  );
  const places = new Map<string, Place | null>();
  for (const [url, own] of Map.groupBy([...frames.values()].slice(0, MAX_FRAMES), (it) => it.url)) {
    const positions = own.map((it): [number, number] => [it.lineNumber + 1, it.columnNumber + 1]);
    const found = await page.read("sourcePlaces", { url: withoutLoaders(url), positions });
    own.forEach((frame, index) => places.set(keyOf(frame), found[index]));
  }
  const keys = samples.flatMap(({ stack }) => {
    const own = stack.filter((frame) => places.get(keyOf(frame)));
    // A callback such as a sort's has no name, and belongs to the function around it.
    const frame = own.find(({ functionName, url }) => functionName && url === own[0].url) ?? own[0];
    return frame ? keyOf(frame) : [];
  });
  const [most] = [...Map.groupBy(keys, (key) => key).values()].sort((a, b) => b.length - a.length);
  const share = (most?.length ?? 0) / samples.length;
  if (share < LARGE_SHARE) return [];
  const { functionName } = frames.get(most[0])!;
  const place = places.get(most[0])!;
  const isTemplate = /^(_sfc_)?render$/.test(functionName) && place.file.includes(".vue");
  const name = /^[\p{L}\d_$]{1,60}$/u.test(functionName) ? `\`${functionName}\`` : "the function";
  const what = isTemplate
    ? `the render${where({ file: place.file }, page.files)}`
    : name + where(place, page.files);
  return [`${Math.round(share * 20) * 5}% of that time was in ${what}`];
}
