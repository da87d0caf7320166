/** Reads and writes the file in which Playwright keeps a signed-in session. No reply may quote it. */
import { dirname } from "node:path";
import { z } from "zod";
import type { Workspace } from "../../editor/mod.ts";
import { isLoopbackHost } from "../../protocol/mod.ts";
import type { OwnTab } from "./tab.ts";

/** Playwright checks the rest. These are the fields that a file written by hand leaves out. */
const STORAGE_STATE = z.object({
  cookies: z.array(z.looseObject({
    name: z.string(),
    value: z.string(),
    domain: z.string(),
    path: z.string().default("/"),
    expires: z.number().default(-1),
    httpOnly: z.boolean().default(false),
    secure: z.boolean().default(false),
    sameSite: z.enum(["Strict", "Lax", "None"]).default("Lax"),
  })).optional(),
  origins: z.array(z.looseObject({
    origin: z.url(),
    localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  })).optional(),
}).refine(({ cookies, origins }) => cookies || origins, "it has neither cookies nor origins");

/** The cookies of a file, and its storage for the origins that our browser may visit. */
export async function readSession(
  path: string,
  workspace: Workspace,
): Promise<Required<z.output<typeof STORAGE_STATE>>> {
  const fault = (reason: string) =>
    new Error(`storage_state is not a Playwright storage-state file: ${reason}.`);
  const text = await workspace.readCredentials(path);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw fault("it is not JSON");
  }
  const { data, error } = STORAGE_STATE.safeParse(json);
  if (error) {
    const [{ path, message }] = error.issues;
    throw fault(path.length ? `${path.join(".")}: ${message}` : message);
  }
  const { cookies = [], origins = [] } = data;
  return { cookies, origins: origins.filter((it) => isLoopbackHost(new URL(it.origin).hostname)) };
}

/** Saves the session of a tab, and says what it holds. */
export async function saveSession(
  { page }: OwnTab,
  path: string,
  workspace: Workspace,
): Promise<string> {
  const real = workspace.resolveSession(path);
  if (await gitWouldTrack(real, workspace.base)) {
    throw new Error(
      `Nothing was saved: git would track ${path}, and a session holds secrets. Name a file ` +
        "that git ignores, such as node_modules/.cache/session.json.",
    );
  }
  const state = await page.context().storageState({ indexedDB: true });
  const unsaved = await page.evaluate("sessionStorage.length")
    ? " The page's sessionStorage cannot be saved."
    : "";
  if (!state.cookies.length && !state.origins.length) {
    throw new Error(
      `Nothing was saved: the page has no cookie, local storage or IndexedDB.${unsaved}`,
    );
  }
  await workspace.writeSession(path, JSON.stringify(state, null, 2));
  return `Saved the session to ${workspace.shorten(real)}, for vue_open's storage_state.${unsaved}`;
}

/** Only git knows all that it ignores: the user's own list lies outside the project. */
async function gitWouldTrack(path: string, base: string): Promise<boolean> {
  const { code, stderr } = await new Deno.Command("git", {
    args: ["-c", "core.fsmonitor=false", "check-ignore", "--quiet", "--", path],
    cwd: path.startsWith(base) ? base : dirname(path),
    env: { LC_ALL: "C" },
    signal: AbortSignal.timeout(10_000),
  }).output();
  const complaint = new TextDecoder().decode(stderr).trim();
  if (code <= 1 || /not a git repository/.test(complaint)) return code === 1;
  throw new Error(`Nothing was saved: git cannot tell whether it ignores that file. ${complaint}`);
}
