/** The npm packages that go into the server's bundle, and the notices that must go with them. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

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

/** The packages that the server imports, and all that they depend on. */
export async function serverPackages(): Promise<NpmPackage[]> {
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", "mod.ts"],
    cwd: join(import.meta.dirname!, ".."),
    stderr: "inherit",
  }).output();
  const { modules, npmPackages }: Graph = JSON.parse(new TextDecoder().decode(stdout));
  const ids = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of ids) npmPackages[id].dependencies.forEach((id) => ids.add(id));
  return [...ids].sort().map((id) => npmPackages[id]);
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
