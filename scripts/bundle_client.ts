import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@babel/parser";
import { minify } from "terser";
import { run } from "./run.ts";

const repo = join(import.meta.dirname!, "..");

/** The name by which the client tells its own stack frames from the app's, however it was loaded. */
const NAME = "vuesonde-client.js";

/**
 * Bundles the client's two scripts, which share one copy of each module that both use.
 *
 * The bundler shares through an ES module, but only a classic script can run ahead of the app. So
 * the shared chunk is folded into the first script, which leaves its exports on a global for the
 * second. The global is named for the build, so scripts of two releases cannot be mixed.
 */
export async function bundleClient(): Promise<{ client: string; answers: string }> {
  const out = await Deno.makeTempDir();
  const read = (name: string) => Deno.readTextFileSync(join(out, name));
  const write = (name: string, code: string) => Deno.writeTextFileSync(join(out, name), code);
  const bundle = (...args: string[]) =>
    run(Deno.execPath(), ["bundle", "--quiet", "--platform=browser", "--minify", ...args], repo);
  try {
    await bundle("--code-splitting", `--outdir=${out}`, "client/main.ts", "client/answers.ts");
    const chunk = [...Deno.readDirSync(out)].find(({ name }) => name.startsWith("chunk"))!.name;
    const names = exportsOf(read(chunk));
    const build = createHash("sha256").update(read(chunk)).digest("hex").slice(0, 8);
    const shared = `globalThis[Symbol.for("vuesonde:${build}")]`;
    // An export's name may be a keyword, so each gets a name of ours on the way.
    const values = `[${names.map((_, index) => `v${index}`)}]`;
    const imports = names.map((name, index) => `${name} as v${index}`);
    const exports = names.map((name, index) => `v${index} as ${name}`);

    write(
      "first.js",
      `import {${imports}} from "./${chunk}"; import "./main.js"; ${shared} ??= ${values};`,
    );
    await bundle("--format=iife", `--output=${join(out, "client.js")}`, join(out, "first.js"));
    write(chunk, `const ${values} = ${shared}; export {${exports}};`);
    await bundle(`--output=${join(out, "second.js")}`, join(out, "answers.js"));
    // The first script blocks the page, and so is worth a slower minifier. Inlining would put
    // closures into the code that runs at every write.
    const { code } = await minify(read("client.js"), {
      compress: { reduce_funcs: false, passes: 2 },
    });
    return { client: signed(`${code}\n`), answers: signed(read("second.js")) };
  } finally {
    await Deno.remove(out, { recursive: true });
  }
}

/** Bundles a script of `client/bundlers/`, which a plugin puts beside the bundler's own run time. */
export function bundleCompanion(name: string, format: "iife" | "esm"): Promise<string> {
  return bundleAlone(`client/bundlers/${name}.ts`, format);
}

/** Bundles each file of `client/libraries/`, under the name by which `loadScript` asks for it. */
export async function bundleLibraries(): Promise<[name: string, code: string][]> {
  const files = readdirSync(join(repo, "client/libraries")).sort();
  return await Promise.all(files.map(async (file): Promise<[string, string]> => [
    file.replace(/\.ts$/, ".js"),
    signed((CHANGES[file] ?? String)(await bundleAlone(`client/libraries/${file}`, "esm"))),
  ]));
}

/** What is changed in a library's bundle. */
const CHANGES: Partial<Record<string, (code: string) => string>> = {
  // It finds where an ellipsis falls by writing to the page's own text, and has no option against
  // that. It also gets globals of its own, which `client/picture/draw.ts` sets.
  "snapdom.ts"(code) {
    const start = /if\(![\w$]+\)(?=return\(\)=>\{\};let [\w$]+=\[\],[\w$]+=200;)/g;
    if (code.match(start)?.length !== 1) throw new Error("snapdom's ellipsis pass has changed.");
    const globals = "{console,fetch,MutationObserver}";
    return `let ${globals}=globalThis;export function useGlobals(own){(${globals}=own)}` +
      code.replace(start, "if(1)");
  },
};

async function bundleAlone(entry: string, format: "iife" | "esm"): Promise<string> {
  const output = await Deno.makeTempFile({ suffix: ".js" });
  try {
    const flags = ["--quiet", "--platform=browser", "--minify", `--format=${format}`];
    await run(Deno.execPath(), ["bundle", ...flags, `--output=${output}`, entry], repo);
    return Deno.readTextFileSync(output);
  } finally {
    await Deno.remove(output);
  }
}

function exportsOf(code: string): string[] {
  return parse(code, { sourceType: "module" }).program.body
    .flatMap((node) => node.type === "ExportNamedDeclaration" ? node.specifiers : [])
    .map(({ exported }) => exported.type === "Identifier" ? exported.name : exported.value);
}

/**
 * Names a script, and puts it on the ignore list of a source map. DevTools then passes over our
 * frames, and names the app's own line beside a `console.warn`.
 */
function signed(code: string): string {
  const mappings = code.split("\n").map(() => "AAAA").join(";");
  const map = btoa(JSON.stringify({ version: 3, sources: [NAME], mappings, ignoreList: [0] }));
  return `${code}//# sourceURL=${NAME}\n//# sourceMappingURL=data:application/json;base64,${map}\n`;
}
