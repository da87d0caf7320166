/** One comparison, from the start of the base to the last page. */
import { plainMessage } from "../browser/errors.ts";
import type { ToolContext } from "../mcp/tool.ts";
import type { KeptRun } from "../run/steps.ts";
import { PageFiles } from "../source/files.ts";
import { Account } from "./account.ts";
import type { App } from "./app.ts";
import { type Base, startBase } from "./base.ts";
import { Causes } from "./causes.ts";
import type { ChangedFile, Changes } from "./changes.ts";
import { loadMove, type Move, pageMove, runMoves } from "./moves.ts";
import { INERT } from "./reach.ts";
import type { ComparedPage, Comparison, Difference } from "./result.ts";
import { Routes } from "./routes.ts";
import { Side } from "./side.ts";
import { type Arrived, type Made, Sides } from "./sides.ts";
import { contextOfBase, setStage } from "./stage.ts";
import { FAILURE, faultsOf, lookFor, OUTCOME, type Visit } from "./trial.ts";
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

/** Code and data, other than the configs for which a dev server restarts by itself. */
const MAY_BE_STALE =
  /^(?!(.*\/)?((vite|nuxt|rsbuild)\.config\.|package\.json$)).*\.([cm]?[jt]s|json5?|ya?ml|toml)$/;

/** A comparison under way. It ends early when the signal of its context aborts. */
export class Comparing {
  /** Rejects if no page could be compared, with the reason. */
  readonly done: Promise<void>;
  /** Resolves once every page has been compared. The search for causes comes after that. */
  readonly compared: Promise<void>;
  hasAllPages = false;
  #compared = Promise.withResolvers<void>();
  #doing?: string = "starting the base";
  #pages: ComparedPage[] = [];
  #planned = 0;
  #notes: string[];
  #names: PageFiles;
  #causes?: Causes;
  /** The changed files that some module imports, where that is known. */
  #modules: string[] = [];
  /** The errors that either side has had on any page. */
  #faults = new Set<string>();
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
    this.#names = new PageFiles(context.config, context.workspace, app.root);
    this.compared = this.#compared.promise;
    this.done = this.#compare().then(() => void (this.#doing = undefined));
  }

  /** All that is known by now. */
  get result(): Comparison {
    const differences = this.#account?.differences((item) => this.#causes?.of(item)) ?? [];
    const { hasAllPages } = this;
    return {
      changes: this.changes,
      doing: this.#doing,
      hasAllPages,
      pages: [...this.#pages],
      planned: this.#planned,
      differences,
      unproven: hasAllPages ? this.#proof.unproven(differences) : [],
      stale: hasAllPages && !this.app.isFresh ? this.#stale(differences) : [],
      notes: this.#notes,
    };
  }

  /** Whether a file is known to be part of the app itself. */
  readonly #isModule = (file: ChangedFile) =>
    this.#proof.hasLoaded(file) || this.#modules.includes(file.path);

  /** A changed file as replies name it. One outside the roots keeps the path that git gave it. */
  readonly #nameOf = (path: string) => {
    const name = this.#names.location(path);
    return name.endsWith(")") ? path : name;
  };

  /** The changed files that only the dev server can be reading, and that have shown no effect. */
  #stale(differences: Difference[]): string[] {
    const causes = differences.flatMap(({ cause }) => Array.isArray(cause) ? cause : []);
    return this.changes.files
      .filter((file) => MAY_BE_STALE.test(file.path) && !INERT.test(file.path))
      .flatMap((file) => this.#isModule(file) ? [] : this.#nameOf(file.path))
      .filter((name) => !causes.some(({ path }) => path === name));
  }

  async #compare(): Promise<void> {
    const { app, changes, asked, context, context: { signal } } = this;
    if (!changes.files.length) return;
    const { root } = app;
    const base = await startBase({ root, commit: changes.commit, command: asked.command, signal });
    // A comparison that was ended in the midst of a trial may have yet to put the files back.
    await base.mix([]);
    const account = this.#account = new Account(changes, base.started);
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
      await this.#sides?.close();
      this.#planned = this.#pages.length;
      this.hasAllPages = true;
      this.#doing = "finding the causes";
      this.#compared.resolve();
      await this.#causes?.seek(account.items, base, (sought) => {
        context.progress(`Finding the causes on ${sought[0].visit.path}`);
        return lookFor(sought, this.#faults, (chance) => Side.open("control", stage, old, chance));
      }, signal);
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
    this.#modules = routes?.modules ?? [];
    for await (const each of routes ?? new Set(named)) {
      this.#planned = Math.max(this.#pages.length + 1, before + (routes?.planned ?? named!.length));
      if (each === path) continue;
      this.#isSpoilt ||= routerBase === null;
      const move = pageMove(each, url, routerBase ?? "");
      await this.#attempt(move, () => this.#route(move));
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
    else await this.#attempt(first, () => this.#route(first, both));
    return fresh.look.mounted ? { routerBase, path } : undefined;
  }

  /** A page that fails is told as a gap. */
  async #attempt(move: Move, compare: () => Promise<ComparedPage>): Promise<void> {
    this.#doing = `comparing ${move.path}`;
    this.context.progress(`${this.#pages.length + 1} of ${this.#planned}: ${move.path}`);
    const page = await compare().catch((error): ComparedPage => {
      this.context.signal.throwIfAborted();
      this.#isSpoilt = true;
      const gap = `not compared: ${plainMessage(error)}`;
      return { path: move.path, gap, held: [], noise: 0, pushed: 0 };
    });
    this.#pages.push(page);
    this.#causes = new Causes(this.changes.files, this.#isModule, this.#nameOf);
  }

  /** Compares a page, and once more if that fails, as it does when a dev server reloads it. */
  async #route(move: Move, arrived?: [Arrived, Arrived]): Promise<ComparedPage> {
    try {
      return await this.#page(move, arrived ?? await this.#arrive(move, true));
    } catch {
      this.context.signal.throwIfAborted();
      this.#isSpoilt = true;
      return await this.#page(move, await this.#arrive(move, true));
    }
  }

  async #page(move: Move, [old, fresh]: [Arrived, Arrived]): Promise<ComparedPage> {
    const { path } = fresh.look;
    const landed = path !== move.path && path === old.look.path ? path : undefined;
    // An error in a hook can stop Vue's scheduler, so that this side draws no other page.
    const [before, after] = [old, fresh].map(({ look }) =>
      look.incidents.flatMap(({ kind, id }) => kind === "error" ? id : []).join()
    );
    const isBroken = before !== after ||
      [old, fresh].some(({ look }) => look.broken || !look.mounted);
    const [load, ...later] = this.#sides!.history;
    const page = !isBroken && this.#pages.some((it) => it.path === landed && !it.gap)
      ? await this.#passOver(move, fresh)
      : await this.#tell(move, [load, ...later.slice(-1)], old, fresh);
    this.#isSpoilt = isBroken || this.#sides!.history.length >= MAX_HISTORY;
    return { ...page, landed };
  }

  async #step(move: Move, isFirst: boolean): Promise<ComparedPage> {
    const [old, fresh] = isFirst ? await this.#arrive(move, false) : await this.#sides!.make(move);
    const failure = fresh.failure ?? old.failure;
    const moves = [...this.#sides!.history];
    if (!failure) return await this.#tell(move, moves, old, fresh);
    if (!old.failure) {
      const subject = `The run's ${move.path} now fails: ${failure}`;
      const visit = { path: move.path, moves, old: old.look, fresh: fresh.look };
      this.#account!.add(subject, { kind: "error", subject, mark: FAILURE }, visit);
    }
    const where = !old.failure ? "now" : fresh.failure ? "on both sides" : "in the base";
    this.#isSpoilt = true;
    const gap = `the run ends here, since the step fails ${where}${
      old.failure ? `: ${failure}` : ""
    }`;
    return { ...await this.#passOver(move, fresh), gap };
  }

  /** A move whose page is not compared. What it ran has run all the same. */
  async #passOver({ path }: Move, { side }: Arrived): Promise<ComparedPage> {
    await this.#proof.take(side);
    return { path, held: [...side.held], noise: 0, pushed: 0 };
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

  async #tell(
    { path }: Move,
    moves: Made[],
    before: Arrived,
    after: Arrived,
  ): Promise<ComparedPage> {
    const account = this.#account!;
    await this.#proof.take(after.side);
    const { old, fresh, deltas, incidents, findings, noise } = await this.#sides!.contrast(
      before,
      after,
    );
    const held = [...new Set([...fresh.side.held, ...old.side.held])];
    const page: ComparedPage = { path, held, noise, pushed: 0 };
    const [open] = [...fresh.open, ...old.open];
    if (open) page.gap = `compared while it was still waiting for ${open}`;
    if (old.look.cut || fresh.look.cut) page.gap = "so large that only its start was compared";
    if (!old.look.mounted) page.gap = "the base mounted no app there";

    const end = { path: fresh.look.path, mounted: fresh.look.mounted };
    const visit: Visit = { path, moves, old: old.look, fresh: end };
    for (const fault of [old, fresh].flatMap(({ side, look }) => faultsOf(side, look))) {
      this.#faults.add(fault);
    }
    await account.addIncidents(visit, incidents, old, fresh);
    await account.addFindings(visit, findings, fresh.side);
    if (old.look.mounted && !end.mounted) {
      const subject = "The app no longer mounts";
      account.add(subject, { kind: "error", subject, mark: OUTCOME }, visit);
    } else if (old.look.path !== end.path && deltas.length) {
      const subject = `Ends at ${end.path}, and did at ${old.look.path}`;
      account.add(subject, { kind: "address", subject, mark: OUTCOME }, visit);
    } else if (old.look.mounted) {
      // A change of size is told only where nothing else can account for it.
      const causes = deltas.filter(({ follows }) => !follows);
      const measured = deltas.filter(({ kind }) => kind === "style");
      const told = [causes, measured, deltas].find((some) => some.length) ?? [];
      const { noise, untold } = await account.addElements(visit, told, old.side, fresh.side);
      page.noise += noise;
      page.pushed = deltas.length - told.length;
      if (untold) page.gap = `${untold} more differences were not looked into`;
    }
    if (this.asked.pictures && account.items.some(({ pages }) => pages.has(path))) {
      page.pictures = await this.#sides!.pictures();
    }
    // Finding an element's tag may run a render on the side.
    await this.#proof.coverage.skip();
    return page;
  }
}
