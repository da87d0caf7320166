/** One comparison, from the start of the base to the last page. */
import { plainMessage } from "../browser/errors.ts";
import type { ToolContext } from "../mcp/tool.ts";
import type { KeptRun } from "../run/steps.ts";
import { Account } from "./account.ts";
import { type Base, startBase } from "./base.ts";
import { Causes } from "./places.ts";
import type { Changes } from "./changes.ts";
import { loadMove, type Move, pageMove, runMoves } from "./moves.ts";
import type { ComparedPage, Comparison, Unproven } from "./result.ts";
import { Routes } from "./routes.ts";
import { type Arrived, Sides } from "./sides.ts";
import { type App, contextOfBase, setStage } from "./stage.ts";
import { Proof } from "./unproven.ts";

/** What to compare. */
export interface Asked {
  /** In place of those that the changed files reach. */
  routes?: string[];
  run?: KeptRun;
  /** Parts of the URLs that may be sent though they could write. */
  allowRequests?: string[];
  /** Takes a picture of both sides of each page that differs. */
  pictures?: boolean;
  /** Starts the base, in place of the project's dev script. */
  command?: string;
}

/** After so many pages the sides are loaded anew, which bounds what the control must repeat. */
const MAX_HISTORY = 20;
const MAX_TRIES = 3;

const startedBetween = new WeakMap<Base, [number, number]>();

/** A comparison under way. It ends early when the signal of its context aborts. */
export class Comparing {
  /** Rejects if no page could be compared, with the reason. */
  readonly done: Promise<void>;
  #doing?: string = "starting the base";
  #pages: ComparedPage[] = [];
  #planned = 0;
  #notes: string[];
  #unproven: Unproven[] = [];
  #account?: Account;
  #proof!: Proof;
  #openSides!: () => Promise<Sides>;
  #sides?: Sides;
  /** Whether the next move needs new sides. */
  #isSpoilt = true;
  /** Where a fresh load has led instead of to its route, so that no earlier page is to blame. */
  #landings = new Set<string>();

  constructor(
    private readonly app: App,
    private readonly changes: Changes,
    private readonly asked: Asked,
    private readonly context: ToolContext,
  ) {
    this.#notes = [...changes.notes];
    this.done = this.#compare().then(() => void (this.#doing = undefined));
  }

  /** All that is known by now. */
  get result(): Comparison {
    return {
      changes: this.changes,
      doing: this.#doing,
      pages: [...this.#pages],
      planned: this.#planned,
      differences: this.#account?.differences ?? [],
      unproven: this.#unproven,
      notes: this.#notes,
    };
  }

  async #compare(): Promise<void> {
    const { app, changes, asked, context, context: { signal } } = this;
    if (!changes.files.length) return;
    const began = Date.now();
    const { root } = app;
    const base = await startBase({ root, commit: changes.commit, command: asked.command, signal });
    if (!startedBetween.has(base)) startedBetween.set(base, [began, Date.now()]);
    this.#account = new Account(
      (side) => new Causes(side, changes, this.#proof.isIdle),
      startedBetween.get(base)!,
    );
    this.#proof = await Proof.of(changes.files, root, context);
    const stage = await setStage(app, changes, asked.allowRequests ?? [], context);
    const close = () => stage.browser.close().catch(() => {});
    signal.addEventListener("abort", close);
    try {
      signal.throwIfAborted();
      const old = {
        context: contextOfBase(base, root, changes.commit, context),
        server: new URL(base.url).origin,
      };
      this.#openSides = () => Sides.open(stage, old, { context, coverage: this.#proof.coverage });
      if (asked.run) await this.#compareRun(runMoves(asked.run, stage.origin));
      if (asked.routes?.length !== 0) await this.#comparePages(base);
      this.#planned = this.#pages.length;
      this.#unproven = this.#proof.unproven(this.#account.differences);
    } finally {
      signal.removeEventListener("abort", close);
      await close();
    }
  }

  async #compareRun(moves: Move[]): Promise<void> {
    this.#planned = moves.length;
    for (const [index, move] of moves.entries()) {
      await this.#attempt(move, () => this.#step(move, !index));
      if (this.#isSpoilt) break;
    }
    this.#isSpoilt = true;
  }

  async #comparePages(base: Base): Promise<void> {
    const { app: { url, root, tab }, changes, asked: { routes: named }, context: { workspace } } =
      this;
    const before = this.#pages.length;
    this.#planned = before + (named?.length ?? 1);
    // A load is the dearest part of all, and named routes need none to find the router.
    const known = named && await tab?.read("routerBase", {}).catch(() => null);
    const start = typeof known === "string"
      ? { routerBase: known, path: "" }
      : await this.#compareFirst();
    if (!start) {
      return void this.#notes.push("No other page was compared, since the app does not mount.");
    }

    const { routerBase, path } = start;
    this.#doing = "choosing the pages";
    const sides = () => [this.#sides!.current.page, this.#sides!.base.page];
    const routes = named
      ? undefined
      : await Routes.choose({ root, changes, base, workspace, url, path, sides, tab });
    for await (const each of routes ?? new Set(named)) {
      this.#planned = Math.max(this.#pages.length + 1, before + (routes?.planned ?? named!.length));
      if (each === path) continue;
      this.#isSpoilt ||= routerBase === null;
      const move = pageMove(each, url, routerBase ?? "");
      await this.#attempt(move, async () => this.#page(move, await this.#arrive(move, true)));
    }
    this.#notes.push(...routes?.notes ?? []);
  }

  /** The app must be loaded somewhere to tell its routes. Gives nothing if it does not mount. */
  async #compareFirst(): Promise<{ routerBase: string | null; path: string } | undefined> {
    this.#doing = "loading both versions";
    const first = loadMove(this.app.url);
    const both = await this.#arrive(first, false).catch((error) => {
      this.context.signal.throwIfAborted();
      throw new Error(`The app did not load (${plainMessage(error)}). Is its dev server running?`);
    });
    const [old, fresh] = both;
    const routerBase = await fresh.side.page.read("routerBase", {});
    const path = first.path = (old.look.mounted ? old : fresh).look.path;
    if (fresh.look.mounted && this.asked.routes?.includes(path) === false) this.#isSpoilt = true;
    else await this.#attempt(first, () => this.#page(first, both));
    return fresh.look.mounted ? { routerBase, path } : undefined;
  }

  /** A page that fails is told as a gap. */
  async #attempt(move: Move, compare: () => Promise<ComparedPage>): Promise<void> {
    const began = Date.now();
    this.#doing = `comparing ${move.path}`;
    this.context.progress(`${this.#pages.length + 1} of ${this.#planned}: ${move.path}`);
    const page = await compare().catch((error): ComparedPage => {
      this.context.signal.throwIfAborted();
      this.#isSpoilt = true;
      const gap = `not compared: ${plainMessage(error)}`;
      return { path: move.path, gap, held: [], noise: 0, pushed: 0, ms: 0 };
    });
    this.#pages.push({ ...page, ms: Date.now() - began });
  }

  async #page(move: Move, [old, fresh]: [Arrived, Arrived]): Promise<ComparedPage> {
    const page = await this.#tell(move, old, fresh);
    // An error in a hook can stop Vue's scheduler, so that this side draws no other page.
    const [before, after] = [old, fresh].map(({ look }) =>
      look.incidents.flatMap(({ kind, id }) => kind === "error" ? id : []).join()
    );
    const isBroken = before !== after ||
      [old, fresh].some(({ look }) => look.broken || !look.mounted);
    if (fresh.look.path !== move.path && old.look.path === fresh.look.path) {
      page.landed = fresh.look.path;
    }
    this.#isSpoilt = isBroken || this.#sides!.history.length >= MAX_HISTORY;
    return page;
  }

  async #step(move: Move, isFirst: boolean): Promise<ComparedPage> {
    const [old, fresh] = isFirst ? await this.#arrive(move, false) : await this.#sides!.make(move);
    const failure = fresh.failure ?? old.failure;
    if (!failure) return await this.#tell(move, old, fresh);
    await this.#proof.take(fresh.side);
    if (!old.failure) {
      const subject = `The run's ${move.path} now fails: ${failure}`;
      this.#account!.add(subject, { kind: "error", subject, reach: "outside" }, move.path);
    }
    const where = !old.failure ? "now" : fresh.failure ? "on both sides" : "in the base";
    this.#isSpoilt = true;
    const gap = `the run ends here, since the step fails ${where}${
      old.failure ? `: ${failure}` : ""
    }`;
    return { path: move.path, gap, held: [...fresh.side.held], noise: 0, pushed: 0, ms: 0 };
  }

  /** Makes a move, and again from a fresh load if a reload or an earlier page may have spoilt it. */
  async #arrive(move: Move, isRoute: boolean): Promise<[Arrived, Arrived]> {
    for (let tries = 1;; tries++) {
      if (this.#isSpoilt) {
        await this.#sides?.close();
        this.#sides = await this.#openSides();
      }
      const sides = this.#sides!;
      const both = await sides.make(move);
      const strays = both.map(({ look }) => look.path).filter((path) =>
        isRoute && path !== move.path
      );
      if (sides.history.length === 1) strays.forEach((path) => this.#landings.add(path));
      this.#isSpoilt = tries < MAX_TRIES &&
        (sides.reloaded || strays.some((path) => !this.#landings.has(path)));
      if (!this.#isSpoilt) return both;
    }
  }

  async #tell({ path }: Move, before: Arrived, after: Arrived): Promise<ComparedPage> {
    const account = this.#account!;
    await this.#proof.take(after.side);
    const { old, fresh, deltas, incidents, findings, noise } = await this.#sides!.contrast(
      before,
      after,
    );
    const held = [...new Set([...fresh.side.held, ...old.side.held])];
    const page: ComparedPage = { path, held, noise, pushed: 0, ms: 0 };
    const [open] = [...fresh.open, ...old.open];
    if (open) page.gap = `compared while it was still waiting for ${open}`;
    if (old.look.cut || fresh.look.cut) page.gap = "so large that only its start was compared";
    if (!old.look.mounted) page.gap = "the base mounted no app there";

    await account.addIncidents(path, incidents, old, fresh);
    for (const [key, words] of findings) {
      const subject = await words();
      const reach = new Causes(fresh.side, this.changes).isEdited(subject) ? "inside" : "outside";
      account.add(key, { kind: "finding", subject, reach }, path);
    }
    if (old.look.mounted && !fresh.look.mounted) {
      account.add(
        "blank",
        { kind: "error", subject: "The app no longer mounts", reach: "outside" },
        path,
      );
    } else if (old.look.path !== fresh.look.path && deltas.length) {
      const subject = `Ends at ${fresh.look.path}, and did at ${old.look.path}`;
      account.add(subject, { kind: "address", subject, reach: "outside" }, path);
    } else if (old.look.mounted) {
      // A change of size is told only where nothing else can account for it.
      const causes = deltas.filter(({ follows }) => !follows);
      const measured = deltas.filter(({ kind }) => kind === "style");
      const told = [causes, measured, deltas].find((some) => some.length) ?? [];
      const { noise, untold } = await account.addElements(path, told, old.side, fresh.side);
      page.noise += noise;
      page.pushed = deltas.length - told.length;
      if (untold) page.gap = `${untold} more differences were not looked into`;
    }
    const differs = account.differences.some(({ pages }) => pages.some((it) => it.path === path));
    if (this.asked.pictures && differs) page.pictures = await this.#sides!.pictures();
    // An explanation runs renders on the side.
    await this.#proof.coverage.skip();
    return page;
  }
}
