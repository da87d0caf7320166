import { DEFAULT_PORT } from "../server/protocol.ts";

/** Where the page's socket goes. */
export interface Endpoint {
  url: string;
  /** The project's folder, when a plugin has told it. */
  root?: string;
}

/** Taken before the app can wrap it, so that our requests stay out of the app's logs and mocks. */
export const fetchDirect: typeof fetch = fetch.bind(globalThis);

const source = (document.currentScript as HTMLScriptElement | null)?.src;

/** Finds the bridge that served this script. Rejects while none is running. */
export async function locateBridge(): Promise<Endpoint | undefined> {
  const { host } = new URL(source || `http://127.0.0.1:${DEFAULT_PORT}`);
  // Chrome delays a socket by seconds after a run of failed ones, so a request goes first.
  await fetchDirect(`http://${host}/hello`, { mode: "no-cors", cache: "no-store" });
  return { url: `ws://${host}/page` };
}
