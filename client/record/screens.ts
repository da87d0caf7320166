/** Keeps the screen as it was before each of the latest hot updates, and before a reload for one. */
import { cancel, later } from "../dom/tasks.ts";
import { type Screen, takeScreen } from "../dom/screen.ts";

/** Updates that follow each other this closely are of one save, as in a checkout. */
const SAME_SAVE_MS = 80;
/** After this, what changes on screen is taken to be the app's doing, and not the update's. */
const EFFECT_MS = 4000;
/** An update that comes later than this after a save is not taken for its own. */
const BUILD_MS = 30_000;
const MAX_SCREENS = 4;

/** A screen, and the time span of the updates that began while it was the last one taken. */
interface Taken {
  screen: Screen;
  from: number;
  to: number;
  /** No update followed it: it shows what the last one led to. */
  isResult?: boolean;
}

/** A screen on its way to the next page, with its time since the epoch. */
export type Handed = Screen & { takenAt: number };

const screens: Taken[] = [];
let endedAt = -Infinity;
let closing: ReturnType<typeof later> | undefined;

function keep(screen: Screen, at: number, isResult?: boolean): void {
  screens.push({ screen, from: at, to: at, isResult });
  if (screens.length > MAX_SCREENS) screens.shift();
}

/** Call it when an update is about to change the page. */
export function beforeUpdate(): void {
  const now = performance.now();
  const last = screens.at(-1);
  if (last && !last.isResult && now - Math.max(endedAt, last.to) < SAME_SAVE_MS) last.to = now;
  else keep(takeScreen(), now);
  afterUpdate();
}

/** Call it when an update has been applied. */
export function afterUpdate(): void {
  endedAt = performance.now();
  cancel(closing);
  closing = later(() => keep(takeScreen(), performance.now(), true), EFFECT_MS);
}

/** The screen to hand to the next page, if an update is the reason why this one goes. */
export function lastScreen(): Handed | undefined {
  const last = screens.at(-1);
  if (last && !last.isResult) return { ...last.screen, takenAt: performance.timeOrigin + last.to };
}

/** Takes over the screen of the page that this one has replaced. */
export function inheritScreen(screen: Handed): void {
  keep(screen, screen.takenAt - performance.timeOrigin);
  addEventListener("load", afterUpdate);
}

/**
 * The screens before and after the updates of a save, if they are still kept.
 * @param from When the save was made. It is negative for one that came before this page.
 * @param to When its last update began.
 */
export function screensAround(from: number, to: number): [Screen, Screen] | undefined {
  const index = screens.findIndex((it) => !it.isResult && it.to >= from);
  if (index < 0 || screens[index].from > Math.min(to, from + BUILD_MS)) return;
  const after = screens.slice(index + 1).find((it) => it.from > to);
  return [screens[index].screen, after?.screen ?? takeScreen()];
}
