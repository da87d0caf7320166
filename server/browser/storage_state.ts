/** Reads the file in which Playwright keeps a signed-in session. */
import { z } from "zod";

const STORAGE_STATE = z.object({
  cookies: z.array(z.object({
    name: z.string(),
    value: z.string(),
    domain: z.string(),
    path: z.string().default("/"),
    expires: z.number().optional(),
    httpOnly: z.boolean().optional(),
    secure: z.boolean().optional(),
    sameSite: z.enum(["Strict", "Lax", "None"]).optional(),
  })).optional(),
  origins: z.array(z.object({
    origin: z.string(),
    localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  })).optional(),
}).refine(({ cookies, origins }) => cookies || origins, "it has neither cookies nor origins");

/** Cookies, and the local storage of each origin. */
export type StorageState = z.output<typeof STORAGE_STATE>;

/** Throws what is wrong with the text, and never quotes it: it is full of secrets. */
export function parseStorageState(text: string): StorageState {
  const fault = (reason: string) =>
    new Error(`storage_state is not a Playwright storage-state file: ${reason}.`);
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    throw fault("it is not JSON");
  }
  const { data, error } = STORAGE_STATE.safeParse(json);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw fault(path.length ? `${path.join(".")}: ${message}` : message);
}
