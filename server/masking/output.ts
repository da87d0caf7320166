/** Finds the files whose secrets a test runner or a compiler may have printed. */
import { MAX_LEARNT_BYTES, projectFiles, type Workspace } from "../../editor/mod.ts";
import { isTelling } from "./known.ts";
import type { Masking } from "./mod.ts";

const PATH = /(?<![\w./\\@[\]-])(?:[a-z]:)?[\w./\\@[\]-]+\.(?:vue|[cm]?[jt]sx?|py)\b/gi;
const MAX_NAMES = 200;
const SEARCH_MS = 3000;

/** Learns the files that an output names, and the others that hold an unusual text of it. */
export async function learnFromOutput(
  output: string,
  { workspace, masking }: { workspace: Workspace; masking?: Masking },
): Promise<void> {
  if (!masking) return;
  const learn = async (path: string, isWanted: (text: string) => boolean) => {
    try {
      const real = workspace.resolve(path, "read");
      if (Deno.statSync(real).size > MAX_LEARNT_BYTES) return;
      const text = await workspace.readText(real);
      if (isWanted(text)) masking.learn(real, text);
    } catch {
      // It is no file, no text, or not ours to read.
    }
  };
  for (const path of [...new Set(output.match(PATH))].slice(0, MAX_NAMES)) {
    await learn(path, () => true);
  }
  // A test prints what it has imported, and names only its own file.
  const rest = output.replace(PATH, " ");
  const runs = [...rest.match(/\w{8,}/g) ?? [], ...rest.match(/(?<=["'])[^\s"'…]{6,}/g) ?? []];
  const unusual = [...new Set(runs)].filter(isTelling).map((it) => RegExp.escape(it.slice(0, 16)));
  if (!unusual.length) return;
  const pattern = new RegExp(unusual.join("|"));
  const until = Date.now() + SEARCH_MS;
  for await (const path of projectFiles(workspace)) {
    if (Date.now() > until) break;
    await learn(path, (text) => pattern.test(text));
  }
}
