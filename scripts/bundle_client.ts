import { createHash } from "node:crypto";
import { join } from "node:path";
import { run } from "./run.ts";

const repo = join(import.meta.dirname!, "..");

/** The name by which the client tells its own stack frames from the app's, however it was loaded. */
const SOURCE_URL = "//# sourceURL=vuesonde-client.js\n";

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
  const bundle = (...args: string[]) =>
    run(Deno.execPath(), ["bundle", "--quiet", "--platform=browser", "--minify", ...args], repo);
  try {
    await bundle("--code-splitting", `--outdir=${out}`, "client/main.ts", "client/answers.ts");
    const [statement, names, chunk] = /^import\{(.+?)\}from"(.+?)";/.exec(read("answers.js"))!;
    const build = createHash("sha256").update(read(chunk)).digest("hex").slice(0, 8);
    const shared = `globalThis[Symbol.for("vuesonde:${build}")]`;

    const entry = `import * as shared from "${chunk}"; import "./main.js"; ${shared} ??= shared;`;
    Deno.writeTextFileSync(join(out, "entry.js"), entry);
    await bundle("--format=iife", `--output=${join(out, "client.js")}`, join(out, "entry.js"));

    const imports = `const{${names.replaceAll(" as ", ":")}}=${shared};`;
    return {
      client: read("client.js") + SOURCE_URL,
      answers: imports + read("answers.js").slice(statement.length) + SOURCE_URL,
    };
  } finally {
    await Deno.remove(out, { recursive: true });
  }
}

/** Bundles a script of `client/bundlers/`, which a plugin puts beside the bundler's own run time. */
export async function bundleCompanion(name: string, format: "iife" | "esm"): Promise<string> {
  const output = await Deno.makeTempFile({ suffix: ".js" });
  try {
    const flags = ["--quiet", "--platform=browser", "--minify", `--format=${format}`];
    const entry = `client/bundlers/${name}.ts`;
    await run(Deno.execPath(), ["bundle", ...flags, `--output=${output}`, entry], repo);
    return Deno.readTextFileSync(output);
  } finally {
    await Deno.remove(output);
  }
}
