/** The npm packages that go into ours, and the notices that must go with them. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const repo = join(import.meta.dirname!, "..");

/** A package in Deno's cache. */
export interface NpmPackage {
  name: string;
  version: string;
  localPath: string;
  dependencies: string[];
}

/** What `deno info --json` prints. `npmPackages` has the whole lock file, used or not. */
interface Graph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, NpmPackage>;
}

/** The packages that the server and the page's scripts import, and all that they depend on. */
export async function shippedPackages(): Promise<NpmPackage[]> {
  const libraries = readdirSync(join(repo, "client/libraries")).map((it) =>
    `client/libraries/${it}`
  );
  const graphs = await Promise.all(["mod.ts", "client/answers.ts", ...libraries].map(graphOf));
  const all: Graph["npmPackages"] = Object.assign({}, ...graphs.map((it) => it.npmPackages));
  const ids = new Set(
    graphs.flatMap(({ modules }) => modules.flatMap((it) => it.npmPackage ?? [])),
  );
  for (const id of ids) all[id].dependencies.forEach((id) => ids.add(id));
  return [...ids].sort().map((id) => all[id]);
}

async function graphOf(entry: string): Promise<Graph> {
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", entry],
    cwd: repo,
    stderr: "inherit",
  }).output();
  return JSON.parse(new TextDecoder().decode(stdout));
}

/** Each package's licence, as it ships it. Throws if one has none. */
export function licenseText(packages: readonly NpmPackage[]): string {
  return packages.map(({ name, version, localPath }) => {
    const texts = readdirSync(localPath).sort()
      .filter((file) => /^(licen[cs]e|notice|copying|third.?party)/i.test(file))
      .map((file) => readFileSync(join(localPath, file), "utf8").trim());
    if (!texts.length) throw new Error(`${name} has no licence file, and so cannot be bundled.`);
    return [`${"=".repeat(80)}\n${name} ${version}`, ...texts].join("\n\n");
  }).join("\n\n") + "\n";
}
