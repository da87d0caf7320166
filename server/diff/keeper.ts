/**
 * The keeper: a Node process that makes the base's copy, runs a dev command, and takes both away
 * when its stdin closes, as it does however we end. Being a process of its own, it also needs none
 * of Deno's permissions to make links in a temporary folder.
 *
 * Its functions are sent as text, so they use only each other and their arguments.
 */
import type * as ChildProcess from "node:child_process";
import type * as Fs from "node:fs";
import type * as Os from "node:os";
import type * as Path from "node:path";
import type Process from "node:process";

/** What the keeper is to do. */
export interface Orders {
  /** The folder of the working tree in which the command would run. */
  cwd: string;
  line: string;
  env: Record<string, string>;
  /** Has it run in a copy of a commit instead. */
  copy?: Copy;
}

/** What goes into a copy. Paths start from `top`. */
export interface Copy {
  top: string;
  commit: string;
  /** Files and folders that git does not hold, taken from the working tree. */
  borrowed: string[];
  /** Files of ours, with their text. */
  files: Record<string, string>;
}

/** A file of the copy that is to be as it is in the working tree, or gone if it is gone there. */
export interface Mixed {
  path: string;
  /** Only its start is to be so: this many lines of the commit give way to so many new ones. */
  upTo?: [before: number, after: number];
}

/** What the keeper prints once it has mixed files into the copy. */
export const MIXED = "vuesonde: mixed\n";

interface Node {
  child: typeof ChildProcess;
  fs: typeof Fs;
  os: typeof Os;
  path: typeof Path;
  process: typeof Process;
}

/**
 * The keeper's program. It reads its orders as a line of JSON, prints the top of the copy as
 * another, and then passes on the command's output. Each further line lists the files to mix in.
 */
export function keeperScript(): string {
  const node = `{ child: require("child_process"), fs: require("fs"), os: require("os"),
    path: require("path"), process }`;
  const functions = [keep, makeFolder, makeCopy, checkOut, linkPackages, mixer, listenOnLoopback];
  return `${functions.join("\n")}
    let mix;
    require("readline").createInterface(process.stdin)
      .on("line", (line) => {
        if (!mix) return mix = ${keep.name}(JSON.parse(line), ${node});
        mix(JSON.parse(line));
        process.stdout.write(${JSON.stringify(MIXED)});
      })
      .on("close", () => process.exit());`;
}

function keep({ cwd, line, env, copy }: Orders, node: Node): (files: Mixed[]) => void {
  const { child, fs, path, process } = node;
  const isWindows = process.platform === "win32";
  const folder = makeFolder(node);
  let server: ChildProcess.ChildProcess | undefined = undefined;
  process.on("exit", () => {
    try {
      if (server && isWindows) child.spawnSync("taskkill", ["/pid", `${server.pid}`, "/t", "/f"]);
      else if (server) process.kill(-server.pid!, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
  process.on("uncaughtException", ({ message }) => {
    console.error(message);
    process.exit(1);
  });
  // Under a git hook, these would lead every git command to the user's own index.
  for (const name of ["DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR"]) {
    delete process.env[`GIT_${name}`];
  }

  const top = copy && makeCopy(copy, folder, node);
  if (top) cwd = path.join(top, path.relative(copy.top, cwd));
  console.log(JSON.stringify(top ?? cwd));
  const programs = [];
  for (let dir = cwd; dir !== path.dirname(dir); dir = path.dirname(dir)) {
    programs.push(path.join(dir, "node_modules", ".bin"));
  }
  const preload = path.join(folder, "loopback.cjs");
  fs.writeFileSync(preload, `(${listenOnLoopback})(require("net").Server.prototype)`);
  Object.assign(process.env, env, {
    PATH: [...programs, process.env.PATH].join(path.delimiter),
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(preload)}`,
    TMPDIR: folder,
  });
  // Vite ends when its stdin does, so that stays open.
  server = child.spawn(line, { cwd, shell: true, detached: !isWindows, stdio: ["pipe", 1, 1] });
  server.on("exit", (code) => process.exit(code ?? 1));
  return top ? mixer(copy.top, top, node) : () => {};
}

/** A private folder, named after this process. Those of keepers that were killed are removed. */
function makeFolder({ fs, os, path, process }: Node): string {
  const temporary = fs.realpathSync(os.tmpdir());
  for (const name of fs.readdirSync(temporary)) {
    const pid = /^vuesonde-base-(\d+)-\w{6}$/.exec(name)?.[1];
    try {
      if (pid) process.kill(Number(pid), 0);
    } catch (error) {
      if ((error as { code?: string }).code !== "ESRCH") continue;
      fs.rm(path.join(temporary, name), { recursive: true, force: true }, () => {});
    }
  }
  return fs.mkdtempSync(path.join(temporary, `vuesonde-base-${process.pid}-`));
}

/** Returns the top of the copy. It lies as deep as the original, which may use packages above it. */
function makeCopy({ top, commit, borrowed, files }: Copy, folder: string, node: Node): string {
  const { fs, path } = node;
  const inCopy = (original: string) => path.join(folder, original.replace(":", ""));
  const tracked = checkOut(top, commit, inCopy(top), node);
  for (const name of borrowed) {
    const from = path.join(top, name);
    let budget = 100e6;
    const filter = (file: string) =>
      path.basename(file) !== "node_modules" && (budget -= fs.lstatSync(file).size + 10e3) > 0;
    try {
      fs.cpSync(from, inCopy(from), { recursive: true, force: false, dereference: true, filter });
    } catch {
      // A socket, or a file that is gone or not ours. If the app needs it, its server will say so.
    }
  }
  const packages = new Set(tracked.filter((file) => path.basename(file) === "package.json"));
  const folders = new Set([...packages].map((file) => path.dirname(file)));
  for (let dir = top; !folders.has(path.parse(top).root); dir = path.dirname(dir)) folders.add(dir);
  for (const dir of folders) linkPackages(path.join(dir, "node_modules"), top, inCopy, node);
  for (const [name, text] of Object.entries(files)) {
    const file = inCopy(path.join(top, name));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: "wx" });
  }
  return inCopy(top);
}

/**
 * Writes a commit's files, with the filters and line endings of the user's repository, and returns
 * the paths of their originals. The copy is a repository that reads the user's objects, since many
 * a config asks git for a version.
 */
function checkOut(top: string, commit: string, copy: string, node: Node): string[] {
  const { child, fs, path, process } = node;
  const own = (name: string) => path.join(copy, ".git", name);
  const git = (cwd: string, args: string[], env = process.env) =>
    child.execFileSync("git", args, { cwd, env, encoding: "utf8", maxBuffer: 1e9, stdio: "pipe" });
  const users = (name: string) =>
    path.resolve(top, git(top, ["rev-parse", "--git-path", name]).trim());
  fs.mkdirSync(copy, { recursive: true });
  git(copy, ["init", "--template=", `--object-format=${commit.length > 40 ? "sha256" : "sha1"}`]);
  fs.writeFileSync(own("objects/info/alternates"), users("objects"));
  fs.writeFileSync(own("HEAD"), `${commit}\n`);
  const tags = git(top, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]);
  fs.writeFileSync(own("packed-refs"), tags);
  if (fs.existsSync(users("shallow"))) fs.copyFileSync(users("shallow"), own("shallow"));
  const settings = ["splitIndex", "sparseCheckout", "fsmonitor"].map((it) => `core.${it}=false`);
  const flags = [...settings, `core.hooksPath=${own("hooks")}`].flatMap((it) => ["-c", it]);
  const write = (...args: string[]) =>
    git(top, [...flags, `--work-tree=${copy}`, ...args], {
      ...process.env,
      GIT_INDEX_FILE: own("index"),
    });
  write("read-tree", "--no-recurse-submodules", commit);
  try {
    write("checkout-index", "--all");
  } catch (error) {
    // A partial clone may be unable to get a file. That is no matter if the working tree lacks it too.
    const missing = git(copy, ["ls-files", "-dz"]).split("\0").slice(0, -1);
    if (missing.some((name) => fs.existsSync(path.join(top, name)))) throw error;
  }

  return git(copy, ["ls-files", "-sz"]).split("\0").slice(0, -1).flatMap((row) => {
    const [, mode, id, name] = /^(\d+) (\w+) \d\t(.*)$/s.exec(row)!;
    const original = path.join(top, name);
    const isSubmodule = mode === "160000" && fs.existsSync(path.join(original, ".git"));
    return isSubmodule ? checkOut(original, id, path.join(copy, name), node) : original;
  });
}

/**
 * Links each installed package by itself, so that the caches among them stay apart, and so that a
 * package of the workspace leads to the copy's code.
 */
function linkPackages(from: string, top: string, inCopy: (path: string) => string, node: Node) {
  const { fs, path } = node;
  if (!fs.existsSync(from)) return;
  fs.mkdirSync(inCopy(from), { recursive: true });
  for (const name of fs.readdirSync(from)) {
    const entry = path.join(from, name);
    const isHidden = name.startsWith(".") && name !== ".bin";
    if (isHidden || !fs.existsSync(entry) || fs.existsSync(inCopy(entry))) continue;
    if (name.startsWith("@")) {
      linkPackages(entry, top, inCopy, node);
      continue;
    }
    const real = fs.realpathSync(entry);
    const steps = path.relative(top, real).split(path.sep);
    const isOwn = steps[0] !== ".." && !steps.includes("node_modules");
    if (!isOwn) fs.symlinkSync(real, inCopy(entry), "junction");
    else if (fs.existsSync(inCopy(real))) fs.symlinkSync(inCopy(real), inCopy(entry), "junction");
  }
}

/** Gives a function that mixes some files into the copy, and puts back all others that it has. */
function mixer(top: string, copy: string, { fs, path }: Node): (files: Mixed[]) => void {
  const originals = new Map<string, string | undefined>();
  const kindOf = (file: string) => fs.lstatSync(file, { throwIfNoEntry: false });
  // Latin-1 keeps every byte.
  const read = (file: string) =>
    kindOf(file)?.isFile() ? fs.readFileSync(file, "latin1") : undefined;
  const linesOf = (text = "") => text.split(/(?<=\n)/);
  // A link may lead out of the copy, to the user's own files.
  const isOwn = (folder: string): boolean =>
    folder === copy || (folder.startsWith(copy) && isOwn(path.dirname(folder)) &&
      kindOf(folder)?.isDirectory() !== false);
  return (files) => {
    for (const name of new Set([...files.map((file) => file.path), ...originals.keys()])) {
      const file = path.join(copy, name);
      if (!isOwn(path.dirname(file)) || kindOf(file)?.isFile() === false) continue;
      if (!originals.has(name)) originals.set(name, read(file));
      const [mixed, original] = [files.find((each) => each.path === name), originals.get(name)];
      let text = mixed ? read(path.join(top, name)) : original;
      if (mixed?.upTo) {
        const [before, after] = mixed.upTo;
        text = [...linesOf(text).slice(0, after), ...linesOf(original).slice(before)].join("");
      }
      if (text === read(file)) continue;
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (text === undefined) fs.rmSync(file);
      else fs.writeFileSync(file, text, "latin1");
    }
  };
}

/** Runs first in the command's processes: a server of the project's own takes no `--host`. */
function listenOnLoopback(server: { listen(...args: unknown[]): unknown }): void {
  const { listen } = server;
  const local = (host: unknown) => /^(localhost|::1)$/.test(`${host}`) ? host : "127.0.0.1";
  server.listen = function (first, ...rest) {
    if (first && typeof first === "object" && "port" in first) {
      first = { ...first, host: local((first as { host?: string }).host) };
    } else if (/^\d+$/.test(`${first}`)) {
      rest.unshift(local(/string|undefined/.test(typeof rest[0]) && rest.shift()));
    }
    return listen.call(this, first, ...rest);
  };
}
