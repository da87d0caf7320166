/**
 * From the code that runs to the source that was written. Maps are read here, not in the server:
 * they run to megabytes, and the server fetches no URL that a page names.
 */
import type { Place } from "../../protocol/mod.ts";
import { fetchDirect } from "../connection/endpoint.ts";
import { inRemote, remoteAt } from "../adapters/federation.ts";

interface Script {
  code: string;
  sources: string[];
  /** The map's `mappings`. Empty when the script has no map. */
  mappings: string;
}

const MAX_CACHED = 100;
const THIRD_PARTY =
  /node_modules|\/@vite\/|\/@id\/|\/\.?vite\/deps|vuesonde[-/]client|\/lib-\w+\.js|webpack\/runtime/;

/** The app's own scripts: the newest URL of each, by path. */
const loaded = new Map<string, string>();
const scripts = new Map<string, Promise<Script | undefined>>();
/** What a dev server that serves file by file puts before each path. */
let base = "/";

/** Follows the scripts that the page loads. The browser's own list stops at 250. */
export function watchScripts(): void {
  new PerformanceObserver((list) => {
    for (const { name, initiatorType } of list.getEntries() as PerformanceResourceTiming[]) {
      const { pathname } = new URL(name);
      if (!/^(script|link|other)$/.test(initiatorType) || /type=style/.test(name)) continue;
      if (pathname.endsWith("/@vite/client")) base = pathname.slice(0, -"@vite/client".length);
      if (THIRD_PARTY.test(name) || !/\.([cm]?[jt]sx?|vue)$/.test(pathname)) continue;
      loaded.set(pathname, name);
      // An edit moves every line of a bundle that keeps its URL, so its map is fetched early.
      if (pathname.endsWith(".js") && isHotBundle()) setTimeout(() => load(name), 300);
    }
  }).observe({ type: "resource", buffered: true });
}

let hotBundle = false;
function isHotBundle(): boolean {
  return hotBundle ||= Object.keys(globalThis).some((key) => /^(web|rs)packHotUpdate/.test(key));
}

/** Where the app's own code first appears in a stack trace. */
export async function locateStack(stack: string): Promise<Place | undefined> {
  for (
    const [, url, line, column] of stack.matchAll(
      /((?:https?|webpack-internal):\/\/\S+):(\d+):(\d+)\)?$/gm,
    )
  ) {
    const place = await locatePosition(url, Number(line), Number(column));
    if (place) return place;
  }
}

/** The source of a position in a script, both counted from 1; nothing for a package's code. */
async function locatePosition(
  url: string,
  line: number,
  column: number,
): Promise<Place | undefined> {
  if (THIRD_PARTY.test(url)) return;
  const file = sourcePath(url, url);
  // The dev server has only the newest version of a file, whose lines are other lines.
  const replaced = (loaded.get(new URL(url).pathname) ?? url) !== url && !scripts.has(url) &&
    version(url) < version(loaded.get(new URL(url).pathname)!);
  const script = replaced || !url.startsWith("http") ? undefined : await load(url);
  if (!script) return { file };
  if (!script.mappings) return { file, line: file.endsWith(".js") ? line : undefined };
  const place = trace(script, line - 1, column - 1);
  // Code that a compiler added has no line, but in a one-file module it still has a file.
  if (!place) return script.sources.length === 1 ? { file: script.sources[0] } : undefined;
  return THIRD_PARTY.test(place.file) ? undefined : place;
}

function version(url: string): number {
  return Number(/[?&]t=(\d+)/.exec(url)?.[1] ?? 0);
}

/**
 * Where a function was written, found by its text in the app's scripts.
 * @param likely The scripts to try first.
 */
export async function locateFunction(fn: unknown, likely: RegExp): Promise<Place | undefined> {
  const text = String(fn);
  const urls = [...loaded.values()].reverse().sort((a, b) =>
    Number(likely.test(b)) - Number(likely.test(a))
  );
  const deadline = performance.now() + 2000;
  for (const url of urls) {
    if (performance.now() > deadline) return;
    const code = (await load(url))?.code ?? "";
    const index = code.indexOf(text);
    if (index < 0) continue;
    const lines = code.slice(0, index).split("\n");
    const place = await locatePosition(url, lines.length, lines.at(-1)!.length + 1);
    // Two functions with one text cannot be told apart.
    return place && code.includes(text, index + 1) ? { file: place.file } : place;
  }
}

function load(url: string): Promise<Script | undefined> {
  const script = scripts.get(url) ?? fetchScript(url).catch(() => undefined);
  scripts.delete(url);
  scripts.set(url, script);
  if (scripts.size > MAX_CACHED) scripts.delete(scripts.keys().next().value!);
  return script;
}

async function fetchScript(url: string): Promise<Script> {
  const get = async (url: string) => {
    const response = await fetchDirect(url, { signal: AbortSignal.timeout(3000) });
    if (!response.ok) throw new Error(response.statusText);
    return response.text();
  };
  const text = await get(url);
  const at = text.lastIndexOf("//# sourceMappingURL=");
  if (at < 0) return { code: text, sources: [], mappings: "" };
  const link = /=(\S+)/.exec(text.slice(at))![1];
  const inline = link.startsWith("data:");
  const mapUrl = inline ? url : new URL(link, url).href;
  // A CSP may forbid fetching a `data:` URL.
  const map = JSON.parse(
    inline ? decodeBase64(link.slice(link.indexOf(",") + 1)) : await get(mapUrl),
  );
  const sources = (map.sources as string[]).map((source) => sourcePath(source, mapUrl));
  return { code: text.slice(0, at), sources, mappings: map.mappings };
}

function decodeBase64(text: string): string {
  return new TextDecoder().decode(Uint8Array.from(atob(text), (char) => char.charCodeAt(0)));
}

/** A map's source as a path: absolute, or relative to the project. */
function sourcePath(source: string, mapUrl: string): string {
  return inRemote(bundlerPath(source, mapUrl), remoteAt(mapUrl));
}

function bundlerPath(source: string, mapUrl: string): string {
  if (/^(\/|[a-z]:[\\/])/i.test(source)) return source;
  if (/^(web|rs)pack[\w-]*:/.test(source)) {
    return source.replace(/^.*?\/\/[^/]*\/(\.\/)?|\?.*/g, "");
  }
  const { pathname, protocol } = new URL(source, mapUrl);
  const path = decodeURIComponent(pathname);
  const inside = path.slice(protocol === "file:" ? 0 : path.startsWith(base) ? base.length : 1);
  return inside.replace(/^@fs/, "").replace(/^\/(?=[a-z]:)/i, "");
}

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** Reads the mappings up to one position, counted from 0. Every field is a delta from the last. */
function trace({ mappings, sources }: Script, line: number, column: number): Place | undefined {
  const fields = [0, 0, 0, 0, 0];
  let found: Place | undefined;
  for (
    let i = 0, row = 0, field = 0, value = 0, shift = 0;
    i <= mappings.length && row <= line;
    i++
  ) {
    const char = mappings[i] ?? ";";
    if (char === "," || char === ";") {
      if (row === line && field > 3 && (!found || fields[0] <= column)) {
        found = { file: sources[fields[1]], line: fields[2] + 1, column: fields[3] };
      }
      field = 0;
      if (char === ";") [row, fields[0]] = [row + 1, 0];
      continue;
    }
    const digit = BASE64.indexOf(char);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    fields[field++] += value & 1 ? -(value >>> 1) : value >>> 1;
    value = shift = 0;
  }
  return found;
}
