/**
 * vuesonde: an MCP server that lets a coding agent ask a live Vue 3 app, edit its source safely,
 * and hear what the page made of the edit.
 *
 * @example Run it from your own script
 * ```ts ignore
 * import { main } from "@vuesonde/vuesonde";
 *
 * await main(["--root", "/home/me/shop"]);
 * ```
 *
 * @module
 */
import { main } from "./server/cli.ts";

export { main };

if (import.meta.main) await main(Deno.args);
