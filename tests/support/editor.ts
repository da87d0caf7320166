import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { Editor, Workspace } from "../../editor/mod.ts";
import { vuesonde } from "./cli.ts";
import { startServer } from "./mcp.ts";

/** A temporary folder with these files in it. Text is written as UTF-8. */
export function project(contents = {}) {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "vuesonde-" }));
  const path = (name) => join(root, name);
  const files = {
    root,
    path,
    write(name, content) {
      Deno.mkdirSync(dirname(path(name)), { recursive: true });
      Deno.writeFileSync(path(name), Buffer.from(content));
      return name;
    },
    bytes: (name) => Buffer.from(Deno.readFileSync(path(name))),
    text: (name) => files.bytes(name).toString(),
    names: (name = ".") => [...Deno.readDirSync(path(name))].map((entry) => entry.name).sort(),
    [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }),
  };
  for (const [name, content] of Object.entries(contents)) files.write(name, content);
  return files;
}

/** The library's editor on a project. */
export function editorOn({ root }, options = {}) {
  const gate = { roots: [root], protectedPaths: [], defaultProtection: true, sealed: [] };
  return new Editor(new Workspace(gate), options);
}

/**
 * The real server on a project, with replies parsed and held to their size limits. By default it
 * may do nothing but read and write there.
 */
export async function serverOn({ root }, { args = [], ...options } = {}) {
  const server = await startServer({
    root,
    args: ["--tools=editor", ...args],
    permissions: options.env ? ["-A"] : [`--allow-read=${root}`, `--allow-write=${root}`],
    ...options,
  });
  const parsing = (call) => async (name, args) => {
    const text = await call(name, args);
    assert(Buffer.byteLength(text) <= (name === "skim" || name === "read" ? 64_000 : 24_000));
    return name === "set_file" ? text : JSON.parse(text);
  };
  const [ok, fails] = [server.ok, server.fails].map(parsing);
  return {
    ...server,
    ok,
    fails,
    /** The message of a call that must fail, which must match `pattern`. */
    async refuses(name, args, pattern) {
      const reply = await fails(name, args);
      assert.match(reply.error ?? reply, pattern);
      return reply;
    },
    /** Opens, selects and overwrites. Returns the preview. */
    async preview(filepath, start, end, new_lines) {
      await ok("set_file", { filepath });
      await ok("select", { start, end });
      return JSON.parse((await server.call("overwrite", { new_lines })).text);
    },
    /** The whole workflow. Returns the preview. */
    async edit(filepath, start, end, new_lines) {
      const preview = await this.preview(filepath, start, end, new_lines);
      assert.equal(preview.status, "preview", JSON.stringify(preview));
      await ok("confirm");
      return preview;
    },
  };
}

/** The Deno flags that `init` gives a server on this project. */
export async function permissionsOfInit({ root }, flags = [], env = {}) {
  const { stdout } = await vuesonde(["permissions", "--root", root, ...flags], { env });
  return stdout.trim().split("\n");
}

/** Every tool that takes a path must refuse this one, and show nothing of it. */
export async function refusesEverywhere(server, filepath, pattern) {
  const calls = {
    set_file: { filepath },
    skim: { filepath },
    read: { filepath, start: 1, end: 1 },
    select: { filepath, start: 1, end: 1 },
    overwrite: { filepath, new_lines: [] },
    find_line: { filepath, search_text: "" },
    find_function: { filepath, function_name: "f" },
    replace_text: { filepath, old_text: "DUMMY", new_text: "x", apply: true },
    replace_in_files: { edits: [{ filepath, old_text: "DUMMY", new_text: "x" }], apply: true },
    new_file: { filepath },
    delete_file: { filepath },
    undo: { filepath },
    listdir: { dirpath: filepath },
    search_files: { dirpath: filepath, text: "DUMMY" },
  };
  for (const [name, args] of Object.entries(calls)) await server.refuses(name, args, pattern);
}

/** Repeatable random choices (mulberry32). */
export function seeded(seed) {
  const next = () => {
    let t = seed = seed + 0x6d2b79f5 | 0;
    t = Math.imul(t ^ t >>> 15, t | 1);
    t ^= t + Math.imul(t ^ t >>> 7, t | 61);
    return ((t ^ t >>> 14) >>> 0) / 2 ** 32;
  };
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  const pick = (items) => items[int(0, items.length - 1)];
  return { int, pick, list: (low, high, make) => Array.from({ length: int(low, high) }, make) };
}

/** Debian's interpreter, or the one that VUESONDE_TEST_PYTHON names. It must have pytest. */
export function python() {
  const path = Deno.env.get("VUESONDE_TEST_PYTHON") ?? "/usr/bin/python3";
  let works = false;
  try {
    works = new Deno.Command(path, { args: ["-c", "import pytest"] }).outputSync().success;
  } catch {
    // Reported below.
  }
  assert(
    works,
    `${path} cannot import pytest. Install python3-pytest, or set VUESONDE_TEST_PYTHON.`,
  );
  return path;
}
