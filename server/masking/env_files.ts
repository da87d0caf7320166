/** The secrets in a project's env files, which a page or a test may hold under any name. */
import { join } from "node:path";
import { parseEnv } from "node:util";
import { isEnvFile, Workspace } from "../../editor/mod.ts";
import { isSecretKey } from "../../protocol/secrets/names.ts";
import { scrub } from "../../protocol/secrets/text.ts";
import { isRandom, isToken } from "../../protocol/secrets/values.ts";
import { isTelling } from "./known.ts";
import { secretsIn } from "./literals.ts";

const MAX_FOLDERS = 300;
const MAX_DEPTH = 3;
const MAX_BYTES = 200_000;
/** How long the list of folders is trusted. Their files are looked at for every call. */
const FOLDERS_MS = 1000;
const SKIPPED = /^(node_modules|src|dist|public|\.(?!env|config).*)$/;

/** The value of such a name is a secret, however it looks. */
const HOLDER = /(pass(word|wd|phrase)?|pwd|secret|token|(api|secret|private)_?key)_?\d*$/i;
/** That of such a name is none, however random it looks. */
const ID = /(id|sha|hash|commit|version|revision|bucket|name|prefix|slug|address)$/i;
/** Another variable, a route, a stage, or the name of a header or of a storage key. */
const NO_SECRET =
  /^(\$\{[^}]*\}|\$[A-Z_]+|\/[a-z/-]*|development|production|Authorization|[A-Za-z]{0,8}[_-]?([Tt]oken|[Aa]pi-?[Kk]ey))$/;

/** Reads the env files below the roots, and again when they change. No reply may quote them. */
export class EnvFiles {
  readonly #workspace: Workspace;
  /** Keeps to the roots. A file that the user protects is one whose secrets must be masked. */
  #gate?: Workspace;
  #folders: string[] = [];
  #last = Promise.resolve<string[]>([]);
  #listedAt = -Infinity;
  readonly #files = new Map<string, { stamp: string; secrets: string[] }>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** The secrets of every env file that can be read. Callers are answered in their order. */
  secrets(): Promise<string[]> {
    return this.#last = this.#last.then(() => this.#read());
  }

  async #read(): Promise<string[]> {
    if (performance.now() - this.#listedAt > FOLDERS_MS) {
      this.#folders = this.#workspace.roots.filter((root) => this.#workspace.exists(root))
        .flatMap(foldersFrom);
      this.#listedAt = performance.now();
    }
    const paths = this.#folders.flatMap(envFilesIn);
    return (await Promise.all(paths.map((path) => this.#secretsOf(path).catch(() => [])))).flat();
  }

  async #secretsOf(path: string): Promise<string[]> {
    const { isFile, size, mtime, ctime } = Deno.statSync(path);
    if (!isFile || size > MAX_BYTES) return [];
    const stamp = `${size} ${mtime?.getTime()} ${ctime?.getTime()}`;
    if (this.#files.get(path)?.stamp !== stamp) {
      const { roots } = this.#workspace;
      this.#gate ??= new Workspace({
        roots,
        protectedPaths: [],
        defaultProtection: false,
        sealed: [],
        readOnly: true,
      });
      const secrets = secretsInEnv(path, await this.#gate.readText(path));
      this.#files.set(path, { stamp, secrets });
    }
    return this.#files.get(path)!.secrets;
  }
}

/** A root, and the nearest folders below it that hold env files. */
function foldersFrom(root: string): string[] {
  const queue = [{ folder: root, depth: 0 }];
  const found = [];
  for (const { folder, depth } of queue) {
    const entries = entriesOf(folder);
    if (!depth || entries.some(isEnvEntry)) found.push(folder);
    for (const { name, isDirectory } of depth < MAX_DEPTH ? entries : []) {
      if (!isDirectory || SKIPPED.test(name) || queue.length === MAX_FOLDERS) continue;
      queue.push({ folder: join(folder, name), depth: depth + 1 });
    }
  }
  return found;
}

function envFilesIn(folder: string): string[] {
  return entriesOf(folder).filter(isEnvEntry)
    .map(({ name }) => join(folder, name));
}

function isEnvEntry({ name, isDirectory }: Deno.DirEntry): boolean {
  return !isDirectory && isEnvFile(name.toLowerCase());
}

function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

/** Each secret as it is, and as JSON and a URL spell it. */
function secretsInEnv(path: string, text: string): string[] {
  const found = /\.(json|ya?ml|toml)$/i.test(path)
    ? secretsIn(path, text, new Set()).map(({ value }) => value).filter(isTelling)
    : Object.entries(parseEnv(text)).flatMap(([name, value = ""]) => secretsOf(name, value));
  // Vite takes `\$` for a dollar sign that starts no variable.
  return found.flatMap((it) => [it, it.replaceAll("\\$", "$")])
    .flatMap((it) => [it, JSON.stringify(it).slice(1, -1), encodeURIComponent(it.toWellFormed())]);
}

function secretsOf(name: string, value: string): string[] {
  if (NO_SECRET.test(value)) return [];
  if (value.includes("PRIVATE KEY")) return value.split(/\\n|\s/).filter((it) => it.length > 15);
  // A short word, such as `postgres`, would be masked in all its other uses.
  if (HOLDER.test(name)) return isTelling(value) || /^(.{9,}|\d{6,})$/.test(value) ? [value] : [];
  const isKey = isRandom(value) && (/key|salt/i.test(name) || isSecretKey(name, value));
  const isNameless = isToken(value) && /^[\w+/=.~-]{16,}$/.test(value) && !ID.test(name);
  const found = isKey || isNameless ? [value] : [];
  scrub(value, (inner) => void (isTelling(inner) && found.push(inner)));
  return found;
}
