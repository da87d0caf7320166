/** Runs an agent's code in the page, as the console would. The page masks and shortens its result. */
import type { Page } from "../mcp/page.ts";
import { EXPOSED, type OwnTab } from "./tab.ts";

/** Code that has not returned by then is stopped, so that it leaves no frozen tab. */
const RUNNING_MS = 5000;

/** Gives the result as a reply shows it, and rejects with what the code threw. */
export async function evaluate(
  tab: OwnTab,
  page: Page,
  code: string,
  handle?: string,
): Promise<string> {
  const devtools = await tab.devtools();
  const element = handle ? `${EXPOSED}.element(${JSON.stringify(handle)})` : "undefined";
  // As in the console, what looks like an object is one, and not a block.
  const source = /^\s*(\{[^]*\}|(async\s+)?function\b[^]*\})\s*$/.test(code) ? `(${code}\n)` : code;
  const objectGroup = "vuesonde";
  const startedAt = Date.now();
  const run = (source: string) =>
    devtools.send("Runtime.evaluate", {
      expression: `{ const element = ${element};\n${source}\n}`,
      replMode: true,
      timeout: RUNNING_MS,
      objectGroup,
    }).catch((error) => {
      if (Date.now() - startedAt < RUNNING_MS) throw error;
      throw new Error(`The code had not returned after ${RUNNING_MS / 1000} s, and was stopped.`);
    });
  try {
    let { result, exceptionDetails } = await run(source);
    // Code that does not parse has not run.
    if (exceptionDetails?.exception?.description === "SyntaxError: Illegal return statement") {
      ({ result, exceptionDetails } = await run(`(async () => {${code}\n})()`));
    }
    const { objectId, value, unserializableValue } = exceptionDetails?.exception ?? result;
    const exposed = await devtools.send("Runtime.evaluate", { expression: EXPOSED, objectGroup });
    await devtools.send("Runtime.callFunctionOn", {
      objectId: exposed.result.objectId,
      functionDeclaration: "function (value) { this.evaluated = value }",
      arguments: [{ objectId, value, unserializableValue }],
    });
    const { shown, threw } = await page.change("evaluated", { code, selector: handle });
    if (threw || exceptionDetails) throw new Error(`The code threw ${shown}`);
    return shown;
  } finally {
    devtools.send("Runtime.releaseObjectGroup", { objectGroup }).catch(() => {});
  }
}
