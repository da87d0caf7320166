/** Tells the user's own bridge from anything else that may hold its port. */
import { createHmac, randomUUID } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readFileSync, statSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { type Hello, proofText } from "../protocol/mod.ts";

/** The only address that a bridge listens on. */
export const BRIDGE_HOST = "127.0.0.1";

const HELLO_TIMEOUT_MS = 2000;
const MAX_HELLO_LENGTH = 8192;
const SECRET_FILE = join(".vuesonde", "token");

/** Who holds a port. A `stranger` calls itself vuesonde, and does not know the user's secret. */
export type Holder = "ours" | "stranger" | "none";

/**
 * Has whatever listens on the port prove that it knows the secret, which is never sent.
 * @param root The project's folder. Its owner counts as the user too, as under `sudo`.
 */
export async function holderOf(port: number, root: string): Promise<Holder> {
  const nonce = randomUUID();
  const hello = await greet(port, nonce).catch(() => undefined);
  if (hello?.name !== "vuesonde") return "none";
  const text = proofText(port, String(hello.instance), nonce);
  const proves = (read: () => string | undefined) => {
    try {
      const secret = read()?.trim() ?? "";
      return secret.length >= 32 &&
        createHmac("sha256", secret).update(text).digest("hex") === hello.proof;
    } catch {
      return false;
    }
  };
  const isOurs =
    proves(() => readFileSync(join(process.env.HOME ?? homedir(), SECRET_FILE), "utf8")) ||
    proves(() => readPrivate(String(hello.secretFile), root));
  return isOurs ? "ours" : "stranger";
}

async function greet(port: number, nonce: string): Promise<Partial<Hello> | undefined> {
  const target = { host: BRIDGE_HOST, port, path: `/hello?nonce=${nonce}`, agent: false };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    get({ ...target, signal: AbortSignal.timeout(HELLO_TIMEOUT_MS) }, resolve).on("error", reject);
  });
  let text = "";
  for await (const chunk of response.setEncoding("utf8")) {
    if ((text += chunk).length > MAX_HELLO_LENGTH) return;
  }
  return JSON.parse(text);
}

/** The secret in another home folder, if only the user can read it. Windows cannot tell that. */
function readPrivate(path: string, root: string): string | undefined {
  if (!process.getuid || process.platform === "win32" || !path.endsWith(`/${SECRET_FILE}`)) return;
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stats = fstatSync(file);
    const isUsers = [process.getuid(), statSync(root).uid].includes(stats.uid);
    const isPrivate = isUsers && (stats.mode & 0o077) === 0 && stats.nlink === 1;
    const text = isPrivate && stats.isFile() && stats.size < 100 ? readFileSync(file, "utf8") : "";
    return /^[\da-f]{64}\s*$/.test(text) ? text : undefined;
  } finally {
    closeSync(file);
  }
}
