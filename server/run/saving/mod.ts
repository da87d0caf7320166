/** Saves a run as a Playwright test. */
import type { Page } from "../../mcp/page.ts";
import type { ToolContext } from "../../mcp/tool.ts";
import type { Runner } from "../runner.ts";
import type { KeptRun } from "../steps.ts";
import type { Recorder } from "./recorder.ts";

/** The real path of a test that may be written. Only what `save` itself wrote is ever replaced. */
export async function testPath(path: string, { workspace, runs }: ToolContext): Promise<string> {
  if (!/\.(spec|test)\.m?[jt]s$/.test(path)) {
    throw new Error("save takes a name that Playwright runs, such as e2e/cart.spec.ts.");
  }
  const real = workspace.resolve(path, "write");
  const earlier = runs.saved?.get(real);
  if (!workspace.exists(real) || (earlier && await workspace.holds(real, earlier))) return real;
  throw new Error(`${path} exists, so nothing was done. Choose another name, or delete it first.`);
}

/** Has the steps that follow written down. The runner's tab must be in our own browser. */
export async function startRecorder(
  path: string,
  run: KeptRun,
  { driver }: Runner,
  page: Page,
  context: ToolContext,
): Promise<Recorder> {
  const { Recorder } = await import("./recorder.ts");
  const recorder = new Recorder(await testPath(path, context), page, driver.own!, context);
  await recorder.begin(run);
  driver.beforeMove = recorder.beforeMove;
  return recorder;
}
