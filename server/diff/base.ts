/** The base: a commit of the app, served from a temporary copy. */
import { readdir, readFile } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { isEnvFile } from "../../editor/mod.ts";
import {
  type DevCommand,
  devCommand,
  devScript,
  type Scripts,
  VITE_CONFIG,
} from "./dev_command.ts";
import { type DevServer, freePort, runDevServer } from "./dev_server.ts";
import { git, gitList, textAt, topOf } from "./git.ts";

/** A running base. Its `folder` is the copy of `root`, and the paths to mix start there. */
export interface Base extends DevServer {
  /** The ignored files and folders that were taken from the working tree, from `root`. */
  borrowed: string[];
  /** When its dev server was starting. */
  started: [from: number, to: number];
}

/** Which base to start. */
export interface BaseOptions {
  /** The app's folder in the working tree. */
  root: string;
  commit: string;
  /** Takes the place of the project's dev script. */
  command?: string;
  /** Ends the wait. The base goes on starting, for the next call. */
  signal?: AbortSignal;
}

/** Ignored, and of no use to a dev server: hidden folders, installed packages, reports and logs. */
const NOT_BORROWED =
  /(^|\/)(\.(?!certs?\/)[^/]+|node_modules|coverage|target|venv|logs|test-results)\/|(^|\/)node_modules$|\.log$/;
const CONFIG = /^(vite|nuxt)\.config\.[cm]?[jt]s$/;

let warm: { key: string; base: Promise<Base>; stop: AbortController } | undefined;

/**
 * Starts the base, or gives the very same one again while it is still true. A process keeps one
 * base, so asking for another closes it.
 */
export async function startBase(options: BaseOptions): Promise<Base> {
  const { root, commit, command, signal } = options;
  const top = await topOf(root);
  const borrowed = await unversioned(top);
  const envFiles = borrowed.filter((path) => isEnvFile(basename(path)) && !path.endsWith("/"));
  const contents = await git(top, "hash-object", "--no-filters", "--", ...envFiles).catch(() => "");
  const key = JSON.stringify([root, commit, command, envFiles, contents]);
  signal?.throwIfAborted();
  if (warm?.key !== key) {
    closeBase();
    const stop = new AbortController();
    const own = warm = { key, stop, base: start(options, top, borrowed, stop.signal) };
    own.base.then(({ closed }) => closed, () => {}).then(() => warm === own && (warm = undefined));
  }
  const cancelled = Promise.withResolvers<never>();
  const cancel = () => cancelled.reject(signal!.reason);
  signal?.addEventListener("abort", cancel);
  return await Promise.race([warm.base, cancelled.promise])
    .finally(() => signal?.removeEventListener("abort", cancel));
}

/** Ends the base that is warm or starting, if there is one. */
export async function closeBase(): Promise<void> {
  const last = warm;
  warm = undefined;
  last?.stop.abort(new Error("Another base was asked for. Call again."));
  await last?.base.then((base) => base.close(), () => {});
}

async function start(
  { root, commit, command }: BaseOptions,
  top: string,
  borrowed: string[],
  signal: AbortSignal,
): Promise<Base> {
  const name = `The base (${commit.slice(0, 7)})`;
  const { cwd, scripts, script } = await projectAt(root, top, { name, command, commit });
  const port = await freePort();
  const { line, vite } = devCommand(script, scripts, { port, wrapsVite: true });
  const files = vite ? { [relative(top, join(cwd, VITE_CONFIG))]: viteConfig(vite, cwd) } : {};
  const copy = { top, commit, borrowed, files };
  const began = Date.now();
  const server = await runDevServer({ name, cwd, line, port, copy, signal });
  const fromTop = (path: string) => relative(top, join(root, path));
  return {
    ...server,
    started: [began, Date.now()],
    mix: (files) => server.mix(files.map((file) => ({ ...file, path: fromTop(file.path) }))),
    folder: join(server.folder, relative(top, root)),
    borrowed: borrowed.map((path) => relative(root, join(top, path)).replaceAll(sep, "/")),
  };
}

/** Serves the working tree itself, for a command that was given no address. */
export async function startWorkingTree(root: string, command?: string): Promise<DevServer> {
  const name = "The working tree";
  const { cwd, scripts, script } = await projectAt(root, await topOf(root), { name, command });
  const port = await freePort();
  const { line } = devCommand(script, scripts, { port, wrapsVite: false });
  return await runDevServer({ name, cwd, line, port, signal: new AbortController().signal });
}

/** The nearest folder, from `root` up, that says how its dev server starts: in a commit, or now. */
async function projectAt(
  root: string,
  top: string,
  { name, command, commit }: { name: string; command?: string; commit?: string },
): Promise<{ cwd: string; scripts: Scripts; script: string }> {
  for (let cwd = root;; cwd = dirname(cwd)) {
    const [manifest, names] = await Promise.all(
      commit
        ? [textAt(cwd, commit, "package.json"), gitList(cwd, "ls-tree", "--name-only", commit)]
        : [
          readFile(join(cwd, "package.json"), "utf8").catch(() => ""),
          readdir(cwd).catch(() => []),
        ],
    );
    const scripts = scriptsIn(manifest);
    const tools = names.flatMap((name) => CONFIG.exec(name)?.[1] ?? []).sort();
    const script = devScript(scripts) ?? (tools[0] && `${tools[0]} dev`);
    if (script) return { cwd, scripts, script: command ?? script };
    if (cwd !== top && cwd !== dirname(cwd)) continue;
    if (command) return { cwd: root, scripts: {}, script: command };
    throw new Error(
      `${name} has no dev, serve or start script for ${root}. Add one, choose another base, ` +
        "or run `vuesonde diff --dev COMMAND`.",
    );
  }
}

function scriptsIn(manifest = ""): Scripts {
  try {
    return { ...JSON.parse(manifest.trimStart()).scripts };
  } catch {
    return {};
  }
}

/** What no commit holds, and an app may need: env files, certificates and generated code. */
async function unversioned(top: string): Promise<string[]> {
  const list = (...flags: string[]) =>
    gitList(top, "ls-files", "-o", "--exclude-standard", ...flags);
  const [ignored, untracked] = await Promise.all([
    list("--ignored", "--directory"),
    list("-x", "node_modules"),
  ]);
  // A folder is listed too when it is not ignored itself, and only all that it holds is.
  const named = ignored.filter((path, i) =>
    !path.endsWith("/") || !ignored[i + 1]?.startsWith(path)
  );
  return [...named, ...untracked.filter((path) => isEnvFile(basename(path)))]
    .filter((path) => !NOT_BORROWED.test(path));
}

/**
 * The project's config, with a cache of the copy's own. Vite must also be allowed to serve the
 * fonts and images of packages, whose links lead out of the copy.
 */
function viteConfig({ file, root }: NonNullable<DevCommand["vite"]>, cwd: string): string {
  return `import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { loadConfigFromFile, searchForWorkspaceRoot } from "vite";

const { file, root = ".", cwd } = ${JSON.stringify({ file, root, cwd })};
const packages = new Set();
for (let dir = cwd; dir !== dirname(dir); dir = dirname(dir)) {
  const modules = join(dir, "node_modules");
  for (const name of existsSync(modules) ? readdirSync(modules) : []) {
    const real = existsSync(join(modules, name)) ? realpathSync(join(modules, name)) : "";
    packages.add(/^.*?node_modules/.exec(real)?.[0] ?? realpathSync(modules));
  }
}

export default async (env) => {
  const { config = {} } = await loadConfigFromFile(env, file, resolve(root)) ?? {};
  const { fs = {}, hmr } = config.server ?? {};
  const allow = [...fs.allow ?? [searchForWorkspaceRoot(resolve(config.root ?? root))], ...packages];
  // A port that the config names for hot updates is the user's own server's.
  const own = { open: false, origin: undefined, hmr: hmr && { overlay: hmr.overlay ?? true } };
  const server = { ...config.server, ...own, fs: { ...fs, allow } };
  return { ...config, cacheDir: resolve("node_modules/.vite"), server };
};
`;
}
