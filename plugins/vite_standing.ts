/** Compares the stamps that a page has run with a file on the disk. */
import type { Intake, Run } from "../protocol/mod.ts";
import { contentOf } from "./disk.ts";
import type { Case, Standing } from "./saves.ts";
import { blockOf, essenceOf, type Part, type SfcCompiler, textOf } from "./sfc_blocks.ts";
import { holdersOf, isStyle, type Module, reach } from "./vite_graph.ts";
import type { Stamps } from "./vite_stamps.ts";

/** A statement at the top level of a module that makes something which there must be only one of. */
const MAKES_STATE =
  /^(?:export default|(?:export )?(?:const|let|var) [^=\n]+=) *(?:shallowRef|ref|shallowReactive|reactive|create(?:Router|Store|Pinia|I18n|GlobalState|Context|InjectionState)|mitt|Symbol)[<(]/m;
/** Vite knows a call of `accept` by this spelling alone. */
const ACCEPTS = /\bimport\.meta\.hot[?!]?\s*\.accept/;

/** What one page runs of the modules of one dev server. */
export class PageModules {
  #stamps: Stamps;
  #compiler?: SfcCompiler;
  #saved: Case;
  #runs: Record<string, Run>;
  #links: URL[];

  constructor(stamps: Stamps, compiler: SfcCompiler | undefined, saved: Case) {
    this.#stamps = stamps;
    this.#compiler = compiler;
    this.#saved = saved;
    const [{ runs = {}, links = [] } = {}] = saved.question.code ?? [];
    this.#runs = runs;
    this.#links = links.filter((link) => URL.canParse(link)).map((link) => new URL(link));
  }

  /**
   * @param own The modules that are made from the file.
   * @param dependents The modules whose build reads it, as a style sheet does a Sass partial.
   */
  standing(own: Module[], dependents: Module[]): Standing {
    const source = contentOf(this.#saved.file);
    const parts = this.#liveParts(own);
    const readers = dependents.filter((module) => this.#runOf(module));
    const live = [...parts, ...readers];
    if (!live.length) return this.#withoutStamps([...own, ...dependents]);

    const hasTemplateModule = parts.some(({ id }) => blockOf(id!)?.type === "template");
    const isCurrent = parts.every((module) => this.#holds(module, source, hasTemplateModule)) &&
      readers.every((module) => this.#isBuiltSinceSave(module));
    if (!isCurrent) return { is: "old" };

    const holders = (module: Module) => holdersOf(module).filter((it) => this.#runOf(it));
    const keepsOldExports = live.some((module) =>
      reach(holders(module), holders).some((it) => this.#runOf(it)!.at < this.#runOf(module)!.since)
    );
    if (keepsOldExports) return { is: "old" };

    const at = Math.max(...live.map((module) => {
      const { since, template } = this.#runOf(module)!;
      return template?.at ?? since;
    }));
    const path = reach(live, holders);
    const modules = path.map(({ id }) => this.#stamps.nameOf(id!));
    const twice = at ? this.#runningTwice(path, at) : undefined;
    const accepted = at ? this.#acceptedByApp(path, at) : undefined;
    return { is: "current", intake: { from: at, to: at, modules, twice, accepted } };
  }

  /** Where the update ended at an `accept` that is in the app's source, and not added by a plugin. */
  #acceptedByApp(path: Module[], at: number): Intake["accepted"] {
    const accepts = ({ id }: Module) =>
      !isStyle(id) && !blockOf(id!) && ACCEPTS.test(this.#stamps.latest(id!)?.source ?? "");
    return Object.fromEntries(path.flatMap((module) => {
      const importer = [...module.importers].find((it) =>
        !isStyle(it.id) && (this.#runOf(it)?.at ?? Infinity) < at &&
        (it.acceptedHmrDeps.has(module)
          ? accepts(it)
          : !holdersOf(module).includes(it) && accepts(module))
      );
      if (!importer || isStyle(module.id)) return [];
      return [[this.#stamps.nameOf(module.id!), { file: module.file!, importer: importer.file! }]];
    }));
  }

  #runOf({ id }: Module): Run | undefined {
    const name = id && this.#stamps.nameOf(id);
    return name && Object.hasOwn(this.#runs, name) ? this.#runs[name] : undefined;
  }

  /** Those of a file's modules that have run, and have not been replaced by another since. */
  #liveParts(own: Module[]): Module[] {
    // A plugin's extract of a component, such as its route, does not run again with each edit.
    const isComponent = own.some(({ id }) => id!.endsWith(".vue"));
    const ran = own.filter((module) => this.#runOf(module))
      .filter(({ id }) => !isComponent || id!.endsWith(".vue") || blockOf(id!));
    const main = ran.find(({ id }) => id!.endsWith(".vue"));
    // A block's module has another id once the block has other attributes.
    return ran.filter((it) => !main || it === main || main.importedModules.has(it));
  }

  /** Whether what the page runs of a module is what this content of its file would give. */
  #holds(module: Module, source: string | undefined, hasTemplateModule: boolean): boolean {
    const { stamp, template } = this.#runOf(module)!;
    const agrees = (stamp: string, part?: Part) => {
      const { source: ran, block } = this.#stamps.version(module.id!, stamp) ?? {};
      if (source === undefined) return false;
      if (ran === source) return true;
      if (!part || !this.#compiler) return false;
      if (block !== undefined && block === textOf(this.#compiler, source, part)) return true;
      return ran !== undefined &&
        essenceOf(this.#compiler, ran, part) === essenceOf(this.#compiler, source, part);
    };
    if (!module.id!.endsWith(".vue")) return agrees(stamp, blockOf(module.id!));
    return agrees(stamp, { type: "main" }) &&
      (hasTemplateModule || agrees(template?.stamp ?? stamp, { type: "template" }));
  }

  /** A stamp covers the module's output, so the page has what any build with that stamp gave. */
  #isBuiltSinceSave(module: Module): boolean {
    const version = this.#stamps.version(module.id!, this.#runOf(module)!.stamp);
    return version !== undefined && version.at >= this.#saved.savedAt;
  }

  /** A linked sheet and a worker hand in no stamp, so they are judged by when they were fetched. */
  #withoutStamps(modules: Module[]): Standing {
    const { savedAt, loadedAt } = this.#saved;
    const fetched = modules.flatMap((module) => {
      const at = this.#fetchedAt(module);
      return at ? { at, builtAt: this.#stamps.latest(module.id!)?.at ?? 0 } : [];
    });
    if (!fetched.length) return { is: modules.length ? "absent" : "unused" };
    if (fetched.some(({ at, builtAt }) => Math.min(at, builtAt) < savedAt)) return { is: "old" };
    const at = Math.max(0, savedAt - loadedAt);
    return { is: "current", intake: { from: at, to: at, modules: [] } };
  }

  #fetchedAt(module: Module): number | undefined {
    const { loadedAt } = this.#saved;
    if (module.type === "css") {
      const path = encodeURI(module.url.replace(/\?.*/, ""));
      const link = this.#links.findLast(({ pathname }) => pathname.endsWith(path));
      return link && (Number(link.searchParams.get("t")) || loadedAt);
    }
    const above = reach([module], ({ importers }) => importers);
    if (above.some(({ id }) => id?.includes("worker_file"))) return loadedAt;
  }

  /**
   * In a circle of imports Vite runs a module again for the changed code alone, and leaves the
   * first copy with its other importers.
   */
  #runningTwice(path: Module[], at: number): Intake["twice"] {
    const reran = ({ importedModules }: Module) =>
      [...importedModules].filter((it) => this.#runOf(it)?.again && !it.isSelfAccepting);
    const isTwice = (module: Module) => {
      const run = this.#runOf(module)!;
      const source = this.#stamps.version(module.id!, run.stamp)?.source ?? "";
      return run.at >= at && MAKES_STATE.test(source) &&
        holdersOf(module).some((holder) => (this.#runOf(holder)?.at ?? Infinity) < run.at);
    };
    const imported = path.flatMap(reran);
    const direct = imported.find(isTwice);
    // Pinia goes on using a store's first copy, and so the first copy of all that it imports.
    const isStore = ({ id }: Module) =>
      /\bdefineStore\(/.test(this.#stamps.latest(id!)?.source ?? "");
    const found = direct ?? reach(imported, (it) => isStore(it) ? [] : reran(it)).find(isTwice);
    return found && { file: found.file!, direct: found === direct };
  }
}
