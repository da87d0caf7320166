import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { join } from "node:path";
import { proofText } from "../../protocol/mod.ts";

/** The per-user secret that tells our own processes from anything else on the machine. */
export class Secret {
  #key: string;

  /** @param unshared Why no other process knows this secret, when none does. */
  private constructor(text: string, readonly unshared?: string, readonly file?: string) {
    this.#key = text;
  }

  /** Reads or creates the secret. Without its folder it is kept in memory, never dropped. */
  static load(folder: string | undefined): Secret {
    const fresh = crypto.getRandomValues(new Uint8Array(32)).toHex();
    if (!folder) return new Secret(fresh, "HOME is unset or unreadable (--allow-env=HOME)");
    const granted = (["read", "write"] as const).every((name) =>
      Deno.permissions.querySync({ name, path: folder }).state === "granted"
    );
    if (!granted) {
      return new Secret(fresh, `it needs --allow-read=${folder} and --allow-write=${folder}`);
    }
    try {
      return new Secret(readOrCreate(folder, fresh), undefined, join(folder, "token"));
    } catch (error) {
      return new Secret(fresh, (error as Error).message);
    }
  }

  /** Shows a caller that a listener knows the secret. */
  proof(port: number, instance: string, nonce: string): string {
    return this.#sign(proofText(port, instance, nonce));
  }

  /** Shows one listener that a caller knows the secret, which itself is never sent. */
  credential(instance: string): string {
    return this.#sign(JSON.stringify(["credential", instance]));
  }

  #sign(text: string): string {
    return createHmac("sha256", this.#key).update(text).digest("hex");
  }
}

/** Compares in a time that does not depend on where two texts differ. */
export function sameSecret(given: string, expected: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

function readOrCreate(folder: string, fresh: string): string {
  const path = join(folder, "token");
  try {
    const text = Deno.readTextFileSync(path).trim();
    if (text.length < 32) throw new Error(`${path} is damaged: delete it and restart`);
    return text;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A link appears whole or not at all, so processes that start together agree on one secret.
  const draft = join(folder, `token-${crypto.randomUUID()}`);
  Deno.writeTextFileSync(draft, fresh, { createNew: true, mode: 0o600 });
  try {
    Deno.linkSync(draft, path);
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  } finally {
    Deno.removeSync(draft);
  }
  return Deno.readTextFileSync(path).trim();
}
