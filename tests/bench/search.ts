import assert from "node:assert/strict";
import { aptInstall } from "../../scripts/toolchain.ts";
import { project } from "../support/editor.ts";
import { startServer } from "../support/mcp.ts";
import { compare, interleave, timed } from "./measure.ts";

const IGNORED = "node_modules\ndist\ndist-ssr\ncoverage\nlogs\n*.log\n*.local\n.DS_Store\n.idea\n" +
  ".vscode/*\n!.vscode/extensions.json\n*.tsbuildinfo\n*.sw?\n/cypress/videos/\n";

/** About 3 KB. One file in 250 holds what is searched for. */
const source = (i) =>
  Array.from(
    { length: 60 },
    (_, n) => `export const value${n} = computed(() => items[${i}].price);\n`,
  )
    .join("") + (i % 250 === 0 ? `useCheckout(${i});\n` : "");

const ripgrep = (args, cwd) => new Deno.Command("rg", { args, cwd, stdin: "null" }).output();

export async function* search() {
  const installed = await Promise.try(ripgrep, ["--version"]).catch(() => aptInstall("ripgrep"));
  assert(installed, "Install ripgrep, so that rg is on the PATH.");
  using files = project({ ".gitignore": IGNORED, "dist/index.js": "useCheckout(0);\n" });
  for (let i = 0; i < 10_000; i++) {
    files.write(`src/area${i % 25}/part${i % 500}/${i}.ts`, source(i));
  }
  await using server = await startServer({ root: files.root });

  for (const [text, regex] of [["useCheckout(", false], ["use[A-Z]\\w+\\(\\d+", true]]) {
    const args = ["--line-number", "--no-require-git", ...regex ? [] : ["--fixed-strings"], text];
    const samples = await interleave(
      { rounds: 11, warmUp: 2 },
      () =>
        timed(
          () => server.ok("search_files", { text, regex }),
          (reply) => assert.equal(JSON.parse(reply).matches.length, 40),
        ),
      () =>
        timed(
          () => ripgrep(args, files.root),
          ({ stdout }) => assert.equal(stdout.filter((byte) => byte === 10).length, 40),
        ),
    );
    const work = `Search of 10,000 files for ${regex ? "a regex" : "text"}`;
    yield compare(work, samples, { beside: "ripgrep", atMost: 5 });
  }
}
