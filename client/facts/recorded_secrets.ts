/** Learns the secrets that were sent, received or stored, so that they stay masked under any name. */
import { isToken } from "../../protocol/secrets/values.ts";
import { consoleCalls } from "../record/console.ts";
import { payloads } from "../record/payloads.ts";
import { requests } from "../record/requests.ts";
import { storageCalls } from "../record/storage.ts";
import { learnSecret, scrubAndLearn } from "../values/known_secrets.ts";
import { learnSecrets } from "../values/secret_search.ts";
import { isObject } from "../vue/reactivity.ts";

const MAX_MEMBERS = 2000, MAX_PARSED = 50_000;
/** A key under which a random text is an id or a digest. */
const IDENTIFIES = /(^|[\W_]|uu)id$|[a-z]I[dD]$|hash|version|commit|build|etag|rev|cursor|sha/;

const examined = new WeakSet<object>();

/** Looks through what the logs have gained since the last call. */
export function learnRecordedSecrets(): void {
  const isNew = (entry: object) => !examined.has(entry) && examined.add(entry);
  for (const { url, sent } of [...requests.entries].filter(isNew)) {
    scrubAndLearn(url);
    learnData("sent", dataIn(sent));
  }
  for (const { key, value, before } of [...storageCalls.entries].filter(isNew)) {
    for (const text of [before, value]) if (typeof text === "string") learnStoredText(key, text);
  }
  for (const { args } of [...consoleCalls.entries].filter(isNew)) learnData("logged", args);
  // A reply is kept as a text until the app parses it.
  for (const [{ body }] of payloads) if (!isObject(body) || isNew(body)) learnData("body", body);
}

/** Looks through what a storage holds under a key. A token by itself is a secret under most keys. */
export function learnStoredText(key: string, text: string): void {
  const data = text.length > MAX_PARSED ? text.slice(0, MAX_PARSED / 5) : dataIn(text);
  const isBare = typeof data === "string" && /^[\w.~+/=|:-]+$/.test(data) && isToken(data);
  if (isBare && !IDENTIFIES.test(key) && !IDENTIFIES.test(key.toLowerCase())) learnSecret(data);
  learnData(heldName(key), data);
}

function learnData(name: string, data: unknown): void {
  if (typeof data === "string") scrubAndLearn(data);
  learnSecrets({ [name]: data }, MAX_MEMBERS);
}

/** A text that may be JSON, as the data that it is: only then do its keys tell the secrets. */
export function dataIn(text: unknown): unknown {
  if (typeof text !== "string" || !/^\s*[[{"]/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** What a storage key says that it holds. Apps name the key of a token `token-key`. */
export function heldName(key: string): string {
  return key.replace(/(?<=token)[\W_]?key$/i, "");
}
