/**
 * From the code that runs to the source that was written. Maps are read here, not in the server:
 * they run to megabytes, and the server fetches no URL that a page names.
 */
import { AnyMap, decodedMappings, type TraceMap, traceSegment } from "@jridgewell/trace-mapping";
import type { Place, Site } from "../../protocol/mod.ts";
import { inRemote } from "../vue/federation.ts";
import { remoteAt } from "./remotes.ts";
import {
  isFetched,
  isHotBundle,
  isThirdParty,
  mapLinkOf,
  scriptUrls,
  served,
  textAt,
} from "./scripts.ts";
import { type StackFrame } from "./frames.ts";

/** A position in a script, counted from 1. */
type Position = Pick<StackFrame, "url" | "line" | "column">;

interface Script {
  code: string;
  lines?: string[];
  map?: TraceMap;
  /** The path of each of the map's sources. A package's is absent. */
  sources: (string | undefined)[];
  /** The line of the file for each line of the map's source, where the two differ. */
  moved?: (number | undefined)[];
}

const MAX_PARSED = 200;
const SEARCH_MS = 2000;
const parsed = new Map<string, Promise<Script>>();

/** The source of a position in a script; nothing for a package's code. */
export async function locateFrame({ url, line, column }: Position): Promise<Place | undefined> {
  const file = sourcePath(url, url);
  const { code, map, sources, moved } = await scriptAt(url);
  if (!map) return { file, line: code && file.endsWith(".js") ? line : undefined };
  const segment = traceSegment(map, line - 1, column - 1) ?? decodedMappings(map)[line - 1]?.[0];
  if (segment && segment.length > 1) {
    const [, index, sourceLine, sourceColumn] = segment as [number, number, number, number];
    const source = sources[index];
    const line = moved ? moved[sourceLine] : sourceLine + 1;
    return source ? { file: source, line, column: sourceColumn } : undefined;
  }
  // Code that a compiler added has no line, but in a one-file module it still has a file.
  return sources.length === 1 && sources[0] ? { file: sources[0] } : undefined;
}

/** The line of the running code at a position, with some that follow it. */
export async function codeAt({ url, line }: Position, lines = 1): Promise<string> {
  const script = await scriptAt(url);
  return (script.lines ??= script.code.split("\n")).slice(line - 1, line - 1 + lines).join("\n");
}

/** The names that the running code has at a position: `order.total` at a read, `money()` at a call. */
export async function namesAt({ url, line, column }: Position): Promise<string> {
  const text = await codeAt({ url, line, column });
  const before = /[\p{L}\d_$.?]*$/u.exec(text.slice(Math.max(0, column - 121), column - 1))![0];
  const after = /^\??\.?[\p{L}\d_$]*/u.exec(text.slice(column - 1, column + 60))![0];
  // `unref(rows)` is a read of `rows`. webpack writes it `(0, vue.unref)(rows)`.
  const unwrapped = [...text.matchAll(/\b(?:unref|toValue)\)?\(([\w$]+)\)/g)]
    .find(({ index, 0: call }) => index < column && column <= index + call.length)?.[1];
  if (unwrapped) return unwrapped;
  const isCall = /^(\?\.)?\(/.test(text.slice(column - 1 + after.length));
  return (before + after).replaceAll("?", "").replace(/^\.+|\.+$/g, "") + (isCall ? "()" : "");
}

/**
 * Which of its file's calls of `createVNode` is at a position. Vue's JSX compiler maps such a call
 * to wherever the last expression ended, but it writes them in the order of their tags.
 */
export async function jsxCallAt(position: Position): Promise<Site["jsx"]> {
  const call = /(?:\b_|\.)createVNode\)?\(((?:[\w$.]+\(|\(0,.*?\)\()?["'\w$.:-]*)/g;
  const { map, code } = await scriptAt(position.url);
  if (!map || !(await codeAt(position)).includes("createVNode")) return undefined;
  const calls = code.split("\n").flatMap((text, line) =>
    [...text.matchAll(call)].map(({ index: from, 0: whole, 1: type }) => ({
      source: traceSegment(map, line, from + 1)?.[1],
      isHere: line === position.line - 1 && from < position.column &&
        position.column <= from + whole.length - type.length,
      type,
    }))
  );
  const own = calls.find(({ isHere }) => isHere);
  const all = calls.filter(({ source = own?.source }) => source === own?.source);
  return own && { index: all.indexOf(own), count: all.length, type: own.type };
}

/**
 * Where a function was written, found by its text in the app's scripts.
 * @param likely The scripts to try first.
 */
export async function locateFunction(fn: unknown, likely: RegExp): Promise<Place | undefined> {
  const text = String(fn);
  const urls = [...scriptUrls.values()].reverse()
    .sort((a, b) => Number(likely.test(b)) - Number(likely.test(a)));
  const deadline = performance.now() + SEARCH_MS;
  for (const url of urls) {
    if (performance.now() > deadline) return;
    const code = await textAt(url);
    const index = code.indexOf(text);
    if (index < 0) continue;
    const lines = code.slice(0, index).split("\n");
    const place = await locateFrame({ url, line: lines.length, column: lines.at(-1)!.length + 1 });
    // Two functions with one text cannot be told apart.
    return place && code.includes(text, index + 1) ? { file: place.file } : place;
  }
}

/** The source files of the app that this page has loaded. */
export async function loadedFiles(): Promise<string[]> {
  const lists = await Promise.all([...scriptUrls.values()].map(async (url) => {
    if (!isHotBundle()) return [sourcePath(url, url)];
    const { code, sources } = await scriptAt(url);
    const evaluated = [...code.matchAll(/# sourceURL=(webpack[^\\\s]+)/g)].map(([, name]) => name);
    return [...sources, ...evaluated.map((name) => sourcePath(name, url))];
  }));
  return [...new Set(lists.flat().filter((file) => file && !isThirdParty(file)) as string[])];
}

function scriptAt(url: string): Promise<Script> {
  if (isReplaced(url)) return Promise.resolve({ code: "", sources: [] });
  // A module that is run by `eval` keeps its name from one build to the next.
  const key = url.startsWith("http") ? url : url + scriptUrls.size;
  const script = parsed.get(key) ?? readScript(url).catch(() => ({ code: "", sources: [] }));
  parsed.delete(key);
  parsed.set(key, script);
  if (parsed.size > MAX_PARSED) parsed.delete(parsed.keys().next().value!);
  return script;
}

/** The dev server has only the newest version of a file, whose lines are other lines. */
function isReplaced(url: string): boolean {
  if (!url.startsWith("http") || isFetched(url)) return false;
  const version = (address = "") => Number(/[?&]t=(\d+)/.exec(address)?.[1] ?? 0);
  const newest = scriptUrls.get(new URL(url).pathname + (/type=\w+/.exec(url) ?? ""));
  return version(url) < version(newest);
}

async function readScript(url: string): Promise<Script> {
  const code = url.startsWith("http") ? await textAt(url) : await evaluatedModule(url);
  const link = mapLinkOf(code);
  if (!link) return { code, sources: [] };
  const inline = link.startsWith("data:");
  const mapUrl = inline ? url : new URL(link, url).href;
  // A CSP may forbid fetching a `data:` URL.
  const map = new AnyMap(
    inline ? decodeBase64(link.slice(link.indexOf(",") + 1)) : await textAt(mapUrl),
  );
  const root = map.sourceRoot ? map.sourceRoot.replace(/\/?$/, "/") : "";
  const sources = map.sources.map((source, index) => {
    const path = sourcePath(root + (source ?? ""), mapUrl);
    return map.ignoreList?.includes(index) || isThirdParty(path) ? undefined : path;
  });
  return { code, map, sources, moved: await movedLines(url, map) };
}

/**
 * A plugin may rewrite a component before Vue's plugin splits it. The map of a script that is served
 * apart then leads to the rewritten text, and only that of the component itself to the file.
 */
async function movedLines(url: string, map: TraceMap): Promise<Script["moved"]> {
  const main = /^http.*\?(.*&)?vue&type=script/.test(url) && scriptUrls.get(new URL(url).pathname);
  const [rewritten, written] = [map, main ? (await scriptAt(main)).map : undefined]
    .map((each) => each?.sourcesContent?.length === 1 ? each.sourcesContent[0] : undefined);
  if (!rewritten || !written || rewritten === written) return undefined;
  const [from, to] = [rewritten, written].map((text) => text.split(/\r?\n/));
  const added = from.length - to.length;
  const first = from.findIndex((text, index) => text !== to[index]);
  const last = from.findLastIndex((text, index) => text !== to[index - added]);
  return from.map((text, index) => {
    if (index < first || index > last) return index < first ? index + 1 : index - added + 1;
    return to.includes(text) && to.indexOf(text) === to.lastIndexOf(text)
      ? to.indexOf(text) + 1
      : undefined;
  });
}

/** The code of a module that a bundle holds as one string, under webpack's `eval` devtools. */
async function evaluatedModule(name: string): Promise<string> {
  for (const url of [...scriptUrls.values()].reverse()) {
    const bundle = await textAt(url);
    const at = [`sourceURL=${name}\\n`, `sourceURL=${name}"`].map((end) => bundle.indexOf(end))
      .find((index) => index >= 0);
    if (at === undefined) continue;
    const line = bundle.slice(bundle.lastIndexOf("\n", at), bundle.indexOf("\n", at));
    return JSON.parse(line.slice(line.indexOf('"'), line.lastIndexOf('"') + 1));
  }
  return "";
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
    // The host is the package's name, which may have a scope.
    return source.replace(/^.*!|^[^/]*\/\/(@[^/]+\/)?[^/]*\//, "").replace(/^\.\/|\?.*/g, "");
  }
  const { pathname, protocol } = new URL(
    source,
    mapUrl.startsWith("http") ? mapUrl : location.href,
  );
  const path = decodeURIComponent(pathname);
  const { base } = served;
  const inside = path.slice(protocol === "file:" ? 0 : path.startsWith(base) ? base.length : 1);
  return inside.replace(/^@fs/, "").replace(/^\/(?=[a-z]:)/i, "");
}
