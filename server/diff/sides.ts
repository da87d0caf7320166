/** Keeps the two versions in step, and holds a second run of the base against the first. */
import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { screenshot } from "../picture/mod.ts";
import {
  type Delta,
  deltasOf,
  type IncidentDelta,
  incidentDeltasOf,
  withoutNoise,
} from "./deltas.ts";
import { type Finding, findingsOf } from "./findings.ts";
import type { Move } from "./moves.ts";
import type { ComparedPage } from "./result.ts";
import { type Chance, type Seen, Side, type Stage, type Version } from "./side.ts";

/** A side after a move. */
export interface Arrived extends Seen {
  failure: string | void;
  /** When the move was made. */
  at: number;
  /** What the app is still at work on. */
  open: string[];
}

/** A move that has been made. */
export interface Made {
  move: Move;
  chance: Chance;
}

/** What differs after a move. */
export interface Contrast {
  old: Arrived;
  fresh: Arrived;
  deltas: Delta[];
  incidents: IncidentDelta[];
  findings: Map<string, Finding>;
  noise: number;
}

/** The control's clock is ahead by a second and by a minute, so that a time on screen differs. */
const CONTROL_AHEAD_MS = 61_000;
const MAX_LOOKS = 4, MAX_LEAD_MS = 10_000;

/** Both versions, from one load on. */
export class Sides {
  /** The moves so far. The control repeats them only once something differs. */
  readonly history: Made[] = [];
  #control?: { side: Side; done: number };
  /** The findings that the base is known to have. */
  #known = new Set<string>();
  /** The changes that the control has shown to be no noise. */
  #real = new Set<string>();

  private constructor(
    readonly base: Side,
    readonly current: Side,
    private readonly openControl: (chance: Chance) => Promise<Side>,
    private readonly start: Chance,
  ) {}

  static async open(stage: Stage, old: Version, fresh: Version): Promise<Sides> {
    const chance = { time: Date.now(), seed: randomInt(2 ** 31) };
    const [base, current] = await Promise.all([
      Side.open("base", stage, old, chance),
      Side.open("current", stage, fresh, chance),
    ]);
    return new Sides(base, current, (chance) => Side.open("control", stage, old, chance), chance);
  }

  /** Whether either has been loaded anew since its first load, as a dev server may make it. */
  get reloaded(): boolean {
    return this.base.loads > 1 || this.current.loads > 1;
  }

  /** Makes a move on both sides. */
  make(move: Move): Promise<[old: Arrived, fresh: Arrived]> {
    const { history, start } = this;
    const chance = history.length ? { time: Date.now(), seed: start.seed + history.length } : start;
    history.push({ move, chance });
    return Promise.all([arrive(this.base, move, chance), arrive(this.current, move, chance)]);
  }

  /** What differs after the last move, for good and not by chance. */
  async contrast(old: Arrived, fresh: Arrived): Promise<Contrast> {
    let deltas = deltasOf(old.look, fresh.look);
    let incidents = incidentDeltasOf(old.look, fresh.look);
    // One edit often makes the same change on many pages, and that is checked on the first.
    const isInDoubt = () =>
      incidents.length > 0 || deltas.some((it) => !this.#real.has(likenessOf(it)));
    // One side may only be late, or in the midst of an animation that a script drives.
    for (let looks = 1; looks < MAX_LOOKS && isInDoubt(); looks++) {
      const last = summaryOf(deltas, incidents);
      // By then, each timer that has run on the side that came first has run on the other.
      await sleep(Math.min(Math.abs(old.at - fresh.at), MAX_LEAD_MS));
      [old, fresh] = await Promise.all([lookAgain(old), lookAgain(fresh)]);
      deltas = deltasOf(old.look, fresh.look);
      incidents = incidentDeltasOf(old.look, fresh.look);
      if (summaryOf(deltas, incidents) === last) break;
    }
    const findings = await findingsOf(this.current);
    await this.#dropKnown(findings, this.base);
    const found = deltas.length + incidents.length + findings.size;
    if (!isInDoubt() && !findings.size) {
      return { old, fresh, deltas, incidents, findings, noise: 0 };
    }

    const control = await this.#catchUp();
    await this.#dropKnown(findings, control.side);
    const unsteady = [
      ...incidentDeltasOf(old.look, control.look),
      ...incidentDeltasOf(control.look, old.look),
    ];
    incidents = incidents.filter(({ mark }) => !unsteady.some((it) => it.mark === mark));
    deltas = withoutNoise(deltas, deltasOf(old.look, control.look));
    for (const delta of deltas) this.#real.add(likenessOf(delta));
    const noise = found - deltas.length - incidents.length - findings.size;
    return { old, fresh, deltas, incidents, findings, noise };
  }

  /** Masked pictures of both, unless one cannot be taken. */
  async pictures(): Promise<ComparedPage["pictures"]> {
    const take = async ({ page, context, own }: Side) => {
      const { image, shown } = await screenshot({ fullPage: true }, page, context, own);
      return { ...image, ...shown };
    };
    return await Promise.all([take(this.base), take(this.current)])
      .then(([before, after]) => ({ before, after }), () => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([this.base, this.current, this.#control?.side].map((side) => side?.close()));
  }

  async #dropKnown(findings: Map<string, Finding>, side: Side): Promise<void> {
    if (findings.keys().some((key) => !this.#known.has(key))) {
      for (const key of (await findingsOf(side)).keys()) this.#known.add(key);
    }
    for (const key of this.#known) findings.delete(key);
  }

  /** Brings the control to where the base is, by the same way, since an app remembers its way. */
  async #catchUp(): Promise<Seen> {
    const otherwise = ({ time, seed }: Chance) => ({ time: time + CONTROL_AHEAD_MS, seed: ~seed });
    const control = this.#control ??= {
      side: await this.openControl(otherwise(this.start)),
      done: 0,
    };
    const { side } = control;
    for (const { move, chance } of this.history.slice(control.done)) {
      await repeat(side, { move, chance: otherwise(chance) });
      control.done++;
    }
    return { side, look: await side.look() };
  }
}

/** Makes a move on one more side, and waits for what follows. Gives the reason if it fails. */
export async function repeat(side: Side, { move, chance }: Made): Promise<string | void> {
  await side.begin(move.path, chance);
  const failure = await move.make(side);
  await side.rest();
  return failure;
}

async function arrive(side: Side, move: Move, chance: Chance): Promise<Arrived> {
  await side.begin(move.path, chance);
  return await lookAgain({ side, failure: await move.make(side), at: Date.now() });
}

async function lookAgain(arrived: Omit<Arrived, "open" | "look">): Promise<Arrived> {
  return { ...arrived, open: await arrived.side.rest(), look: await arrived.side.look() };
}

function summaryOf(deltas: Delta[], incidents: IncidentDelta[]): string {
  const settled = deltas.map(({ kind, site, mark }) => kind === "size" ? site : mark);
  return JSON.stringify([settled, incidents]);
}

/** The same for the same change to an element of the same kind, on any page. */
function likenessOf({ change, before, after }: Delta): string {
  const { component, tag, firstClass } = (before ?? after)!;
  return [change, component, tag, firstClass].join();
}
