/** Finds out why a file does not build, by building it as a page's request would. */
import { parse } from "node:path";
import type { CompileError } from "../protocol/mod.ts";
import { compileError, lineWith } from "./compile_error.ts";
import type { Environment, Module } from "./vite_graph.ts";

/** Vite's own parser of JavaScript, which only a plugin's hooks are given. */
export type Parse = (code: string) => unknown;

interface ViteError {
  message: string;
  code?: string;
  frame?: string;
  id?: string;
  pos?: number;
  loc?: { file?: string; line?: number };
}

/** The error in building a module. Where a page has already asked for it, the result is cached. */
export async function buildError(
  client: Environment,
  module: Module,
  check?: Parse,
): Promise<CompileError | undefined> {
  try {
    const built = await client.transformRequest(module.url);
    // Vite passes plain JavaScript on unparsed, and the browser reports its faults with no line.
    if (built && check && /\.m?js$/.test(module.id!)) return syntaxError(built.code, module, check);
  } catch (thrown) {
    const { message, code, frame = "", id = module.id!, loc } = thrown as ViteError;
    // These codes are of a dependency scan or a restart, which both end in a reload.
    if (/^ERR_(OUTDATED|CLOSED)/.test(String(code))) return;
    // Babel counts the lines of a `<script>` block, and names no file.
    return compileError(`${message}\n${frame}`, loc?.file ?? id, loc?.file ? loc.line : undefined);
  }
}

function syntaxError(code: string, { file }: Module, check: Parse): CompileError | undefined {
  try {
    check(code);
  } catch (error) {
    const { message, pos, loc } = error as ViteError;
    // Vite rewrites imports in place, so the lines are still the file's. Ours comes after them all.
    const before = code.slice(0, pos).replace(/\n;\(globalThis\[Symbol.*$/, "");
    return compileError(message, file!, pos === undefined ? loc?.line : before.split("\n").length);
  }
}

/** Vite answers a request for a deleted file with 404, and reports nothing. */
export async function stillImported(
  client: Environment,
  file: string,
  modules: Module[],
): Promise<CompileError | undefined> {
  const importers = () =>
    modules.flatMap(({ importers }) => [...importers]).filter((it) => it.id && it.file !== file);
  // An importer forgets what its glob matched once it is built again.
  await Promise.allSettled(importers().map(({ url }) => client.transformRequest(url)));
  const { base, name } = parse(file);
  for (const importer of importers()) {
    const line = importer.file && lineWith(importer.file, `/${name}`);
    if (line) {
      return { message: `${base} is deleted, but still imported.`, file: importer.file!, line };
    }
  }
}
