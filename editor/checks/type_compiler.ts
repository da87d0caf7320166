/** Questions to a project's own `vue-tsc` or `tsc`. None of them makes it write a file. */
import { dirname, join } from "node:path";
import { EditorError } from "../error.ts";
import { execute, installedAbove, notInstalled } from "./program.ts";
import { crashReason, readOutput, type TypeProblem } from "./type_output.ts";
import { configAt, type Invocation } from "./type_scripts.ts";

/** The compiler options that decide which files are checked, and where their declarations go. */
export interface CompilerOptions {
  checkJs?: boolean;
  noCheck?: boolean;
  skipLibCheck?: boolean;
  outDir?: string;
  declarationDir?: string;
}

/** A config as the compiler resolves it, and what checking it gave. */
export interface Project {
  config: string;
  options: CompilerOptions;
  references: string[];
  /** The files that the compiler read. */
  files: string[];
  problems: TypeProblem[];
  /** The errors, in syntax or in the config, at which it stopped before looking at types. */
  stoppers: TypeProblem[];
}

const SCRIPTS = { "vue-tsc": "vue-tsc/bin/vue-tsc.js", tsc: "typescript/bin/tsc" } as const;
type Name = keyof typeof SCRIPTS;
const CANNOT_WRITE = "TS5033";
/** Only the checking of types gives these. */
const SEMANTIC = /^TS(23|25|70)\d\d$/;
const MAX_OUTPUT = 100_000_000;

/** The compiler that is installed for a folder. All its runs share one time limit. */
export class Compiler {
  readonly name: Name;
  /** How long it has run. */
  seconds = 0;
  readonly #folder: string;
  readonly #limits;

  /** @throws {EditorError} if there is none. */
  constructor(
    folder: string,
    limits: { env: Record<string, string>; timeoutSeconds: number; signal?: AbortSignal },
  ) {
    this.#folder = folder;
    this.#limits = limits;
    const [name] = this.#installed();
    if (!name) throw notInstalled("vue-tsc or typescript", folder);
    this.name = name;
  }

  /** Checks one config, and not those that it refers to. */
  async check(invocation: Invocation): Promise<Project> {
    const { config, flags } = invocation;
    const ask = (...words: string[]) =>
      this.#ask(invocation, ["--project", config, ...flags, "--pretty", "false", ...words]);
    const shown = await ask("--showConfig");
    const { compilerOptions: options = {}, references = [], files, include } = jsonIn(shown.output);
    const project = {
      config,
      options,
      references: references.map(({ path }) => configAt(dirname(config), path)),
    };
    if (references.length > 0 && !files?.length && !include?.length) {
      return { ...project, files: [], problems: [], stoppers: [] };
    }

    // An incremental project keeps a record even under --noEmit, and vue-tsc trusts an old one after
    // its own options have changed. Nothing can be read or written below a file.
    const noTrace = ["--noEmit", "--incremental", "--tsBuildInfoFile", join(config, "none")];
    const quiet = [...noTrace, "--emitDeclarationOnly", "false", "--generateTrace", "null"];
    const { problems, files: read } = await ask(...quiet, "--listFiles");
    // A listing reports what would stop the check, but for missing globals, which have no place.
    const isThrough = problems.every(({ path }) => path) &&
      (problems.length === 0 || problems.some(({ code }) => SEMANTIC.test(code)));
    const stoppers = isThrough ? [] : [
      ...(await ask(...quiet, "--listFilesOnly")).problems,
      ...problems.filter(({ path }) => !path),
    ];
    return { ...project, files: read, problems, stoppers };
  }

  /** Whether a build would leave the declarations of `config` as they are. */
  async isBuilt(config: string): Promise<boolean> {
    const words = ["--build", config, "--dry", "--pretty", "false"];
    // Neither compiler accepts what the other has built.
    for (const name of this.#installed()) {
      const { code, output } = await this.#run(name, { cwd: dirname(config), env: {} }, words);
      const isFresh = /is up to date|would update timestamps/.test(output);
      if (code === 0 && isFresh && !output.includes("would build")) return true;
    }
    return false;
  }

  #installed(): Name[] {
    return (["vue-tsc", "tsc"] as const).filter((name) =>
      installedAbove(this.#folder, SCRIPTS[name])
    );
  }

  async #ask(invocation: Invocation, words: string[]) {
    const { code, output, errors } = await this.#run(this.name, invocation, words);
    const { problems, files } = readOutput(output, invocation.cwd);
    if (code > 2 || (code !== 0 && problems.length === 0)) {
      const reason = crashReason(errors || output) || `It ended with the code ${code}.`;
      const cause = await this.#mismatch();
      throw new EditorError(`${this.name} failed, so nothing is known. ${cause}${reason}`);
    }
    return { output, files, problems: problems.filter(({ code }) => code !== CANNOT_WRITE) };
  }

  async #run(name: Name, { cwd, env }: Pick<Invocation, "cwd" | "env">, args: string[]) {
    const { timeoutSeconds, signal } = this.#limits;
    const script = join(
      installedAbove(this.#folder, SCRIPTS[name])!,
      "node_modules",
      SCRIPTS[name],
    );
    const [stdout, stderr] = [new Text(), new Text()];
    const run = await execute(
      { words: ["node", script, ...args], cwd, env: { ...env, ...this.#limits.env } },
      { stdout, stderr, timeoutSeconds: timeoutSeconds - this.seconds, signal },
    );
    this.seconds += run.seconds;
    if (run.timedOut) {
      throw new EditorError(`${name} timed out after ${timeoutSeconds} s and was stopped.`);
    }
    return { code: run.code, output: stdout.text, errors: stderr.text };
  }

  /** vue-tsc rewrites TypeScript's source as it loads it, so it fits only some versions. */
  async #mismatch(): Promise<string> {
    if (this.name !== "vue-tsc") return "";
    const [own, typescript] = await Promise.all(["vue-tsc", "typescript"].map(async (name) => {
      const manifest = `${name}/package.json`;
      const folder = installedAbove(this.#folder, manifest);
      return folder &&
        jsonIn(await Deno.readTextFile(join(folder, "node_modules", manifest))).version;
    }));
    if (!own || !typescript) return "";
    return parseInt(typescript) >= 7
      ? `vue-tsc ${own} needs the JavaScript compiler, which TypeScript ${typescript} no longer ` +
        "has. Install typescript@6 in its place. "
      : `This is vue-tsc ${own} on TypeScript ${typescript}. `;
  }
}

class Text {
  text = "";

  write(more: string): void {
    if (this.text.length < MAX_OUTPUT) this.text += more;
  }
}

/** A printed config or a manifest. A config with errors is not printed, and gives nothing. */
function jsonIn(output: string): {
  compilerOptions?: CompilerOptions;
  references?: { path: string }[];
  files?: string[];
  include?: string[];
  version?: string;
} {
  try {
    return JSON.parse(output.slice(output.search(/^\{/m)));
  } catch {
    return {};
  }
}
