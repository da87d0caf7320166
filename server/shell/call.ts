/** `vuesonde call TOOL [JSON]`: one tool call from a shell. */
import { Buffer } from "node:buffer";
import { text as readAll } from "node:stream/consumers";
import type { Config } from "../config.ts";
import { messageOf } from "../log.ts";
import type { Image, Services, Tool, ToolContext } from "../mcp/tool.ts";
import { commandContext } from "./context.ts";

type Args = Record<string, unknown>;

const IN_ONE_CALL = 'Use replace_text with "apply": true';

/** The tools whose effect lives in the server's process, and what to do without one. */
const NEEDS_SERVER: Readonly<Record<string, string>> = {
  set_file: "Pass filepath to each call",
  select: IN_ONE_CALL,
  overwrite: IN_ONE_CALL,
  confirm: IN_ONE_CALL,
  cancel: "A preview ends with its command, so there is nothing to cancel",
  undo: "Make the opposite edit",
  delete_file: "Nothing could undo it here: delete the file with the shell",
  set_python_path: "Set PYTHON_VENV",
  vue_open: "Pass url to vue_run",
};

/**
 * Prints the reply on stdout, or without a name the list of tools. Returns the exit code.
 * @param interrupted Cancels the call, so that a test run's processes end with the command.
 */
export async function call(
  [name, json = "{}", ...extra]: readonly string[],
  tools: readonly Tool[],
  services: Services,
  interrupted: () => Promise<void>,
): Promise<number> {
  if (name === undefined) {
    console.log(listing(tools));
    return 0;
  }
  if (extra.length) throw new Error(`call takes one JSON object, in quotes: call ${name} '{…}'.`);
  const tool = tools.find((tool) => tool.name === name);
  if (!tool) {
    console.log(`There is no tool ${JSON.stringify(name)}. "vuesonde call" lists them.`);
    return 1;
  }
  const args = parseArguments(json === "-" ? await readAll(Deno.stdin.readable) : json);
  const instead = serverNeed(name, args);
  if (instead) {
    console.log(
      `${name} needs one process across calls, and each "vuesonde call" is a new one. ` +
        `${instead}, or use the MCP server.`,
    );
    return 1;
  }
  const cancellation = new AbortController();
  interrupted().then(() => cancellation.abort());
  const context = commandContext(services, "call", cancellation.signal);
  const previews = "apply" in tool.schema.properties && String(args.apply) !== "true";
  if (tool.effect === "disk" && !previews) await meetTabs(context);
  const { text, image, isError } = await tool.call(args, context);
  console.log(text);
  if (image) console.log(`image ${await saved(image, services.config)}`);
  if (previews && !isError) {
    console.error('Nothing was written. To write it, call again with "apply": true.');
  }
  return Number(isError);
}

/** Writes an image to a new file, which only the user can read. Returns its path. */
async function saved({ data, mimeType }: Image, { secretFolder }: Config): Promise<string> {
  const name = { prefix: "vuesonde-", suffix: mimeType === "image/png" ? ".png" : ".jpg" };
  // Under the permissions that `init` writes, our own folder may be the only one to be had.
  const path = await Deno.makeTempFile(name).catch((error) => {
    if (!secretFolder) throw error;
    return Deno.makeTempFile({ ...name, dir: secretFolder });
  });
  await Deno.writeFile(path, Buffer.from(data, "base64"));
  return path;
}

function serverNeed(name: string, args: Args): string | undefined {
  if (name === "vue_run" && args.steps == null && args.url == null) return "Pass the steps again";
  return NEEDS_SERVER[name];
}

/** A write is judged by the tabs that are known, and a new process knows none yet. */
async function meetTabs({ bridge, config, signal }: ToolContext): Promise<void> {
  if (config.tools === "editor") return;
  // Without a bridge the write still happens, as it does over MCP.
  await bridge.ready(signal).catch(() => {});
  const { roster } = bridge;
  while (!roster.tabs.length && Date.now() < roster.gatheringUntil) {
    await roster.changed(roster.gatheringUntil, signal);
  }
}

function parseArguments(json: string): Args {
  let args: unknown;
  try {
    args = JSON.parse(json);
  } catch (error) {
    throw new Error(
      `the arguments are not JSON: ${messageOf(error)}. Put the object in single quotes, ` +
        "or pass - and send it on stdin.",
    );
  }
  if (typeof args === "object" && args !== null && !Array.isArray(args)) return args as Args;
  throw new Error(`the arguments must be a JSON object, such as '{"selector":"#pay"}'.`);
}

function listing(tools: readonly Tool[]): string {
  const usable = tools.filter(({ name }) => !NEEDS_SERVER[name]);
  const refused = tools.filter(({ name }) => NEEDS_SERVER[name]).map(({ name }) => name);
  const entries = usable.map(({ name, description, schema: { properties, required } }) => {
    const names = Object.keys(properties).map((key) => required?.includes(key) ? key : `${key}?`);
    return `${name} {${names.join(", ")}}\n  ${description}`;
  });
  const note = `\nOnly over MCP, since they need one process across calls: ${refused.join(", ")}.`;
  return [...entries, ...refused.length ? [note] : []].join("\n");
}
