/** The one browser that this process keeps, on one page of a dev server. */
import { randomBytes, randomInt } from "node:crypto";
import { isLoopbackHost } from "../../protocol/mod.ts";
import { TAB_KEY } from "../../protocol/steps.ts";
import { Chromium } from "./chromium.ts";
import type { StorageState } from "./storage_state.ts";

/** What to open, and how. */
export interface Opening {
  url: URL;
  viewport: { width: number; height: number };
  state: StorageState;
  program?: string;
}

/** A browser whose page has begun to load. */
export interface Opened {
  browser: Chromium;
  /** The name under which its tab will connect. */
  tab: string;
}

/** A request for a document, which the browser holds until we decide. */
interface Paused {
  requestId: string;
  frameId: string;
  request: { url: string };
}

/** Calls take turns, so that no browser is left without an owner. */
let latest: Promise<Opened | undefined> = Promise.resolve(undefined);

/** Opens a browser in place of the last one. */
export function openBrowser(opening: Opening): Promise<Opened> {
  const opened = latest.then(async (last) => {
    await last?.browser.close();
    const browser = await Chromium.launch(opening.program);
    try {
      return { browser, tab: await openPage(browser, opening) };
    } catch (error) {
      await browser.close();
      throw error;
    }
  });
  latest = opened.catch(() => undefined);
  return opened;
}

async function openPage(browser: Chromium, { url, viewport, state }: Opening): Promise<string> {
  // A context of its own keeps cookies and storage off the disk.
  const { browserContextId } = await browser.send<{ browserContextId: string }>(
    "Target.createBrowserContext",
  );
  const { targetId } = await browser.send<{ targetId: string }>("Target.createTarget", {
    url: "about:blank",
    browserContextId,
  });
  const { sessionId } = await browser.send<{ sessionId: string }>("Target.attachToTarget", {
    targetId,
    flatten: true,
  });
  const send = <T>(method: string, params: object = {}) =>
    browser.send<T>(method, params, sessionId);
  const answer = (method: string, params: object) => void send(method, params).catch(() => {});

  let seeding = true;
  browser.on("Fetch.requestPaused", ({ requestId, frameId, request }: Paused) => {
    if (seeding) answer("Fetch.fulfillRequest", { requestId, responseCode: 200, body: "" });
    else if (frameId !== targetId || isLoopbackHost(new URL(request.url).hostname)) {
      answer("Fetch.continueRequest", { requestId });
    } else answer("Fetch.failRequest", { requestId, errorReason: "Aborted" });
  });
  // Nobody could answer a dialog here, and the page would wait for ever.
  browser.on("Page.javascriptDialogOpening", ({ type }: { type: string }) => {
    answer("Page.handleJavaScriptDialog", { accept: type === "beforeunload" });
  });
  await Promise.all([
    send("Page.enable"),
    send("Fetch.enable", { patterns: [{ resourceType: "Document" }] }),
    send("Emulation.setDeviceMetricsOverride", {
      ...viewport,
      deviceScaleFactor: 1,
      mobile: false,
    }),
    send("Emulation.setFocusEmulationEnabled", { enabled: true }),
    browser.send("Browser.setDownloadBehavior", { behavior: "deny", browserContextId }),
    browser.send("Storage.setCookies", { cookies: state.cookies ?? [], browserContextId }),
  ]);

  // Storage can be written only from a page of its origin, so an empty one is shown first.
  await send("Page.navigate", { url: `${url.origin}/vuesonde-blank` });
  const store = (isLocalStorage: boolean, key: string, value: string) =>
    send("DOMStorage.setDOMStorageItem", {
      storageId: { securityOrigin: url.origin, isLocalStorage },
      key,
      value,
    });
  const tab = `t${randomBytes(3).toString("hex")}`;
  await send("DOMStorage.enable");
  await store(false, TAB_KEY, `${tab} ${randomInt(4000)}`);
  const items = state.origins?.find(({ origin }) => origin === url.origin)?.localStorage ?? [];
  for (const { name, value } of items) await store(true, name, value);
  await send("DOMStorage.disable");

  seeding = false;
  const { errorText } = await send<{ errorText?: string }>("Page.navigate", { url: url.href });
  if (errorText) {
    const advice = errorText.endsWith("ABORTED")
      ? "It leads off this machine, or is not a page."
      : "Is the dev server running there?";
    throw new Error(`${url.origin}${url.pathname} did not load (${errorText}). ${advice}`);
  }
  await send("Page.resetNavigationHistory").catch(() => {});
  return tab;
}
