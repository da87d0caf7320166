/** V8's block coverage: how often each function and each block of the app's scripts has run. */
import type { CDPSession } from "playwright-core";

/** A part of a script, and how often it has run. */
export interface Range {
  startOffset: number;
  endOffset: number;
  count: number;
}

/** The first range of a function is the whole of it, and the others are its blocks. */
export interface FunctionCounts {
  functionName: string;
  ranges: Range[];
  /** False where V8 has counted only the calls. */
  isBlockCoverage: boolean;
}

export interface ScriptCounts {
  scriptId: string;
  url: string;
  functions: FunctionCounts[];
}

const PACKAGE =
  /node_modules|\/@vite\/|\/@id\/|\/deps\/[^?]*\?v=|\/js\/lib-[\w-]+\.js|chunk-vendors/;

/** Whether a script is the client's. */
export function isOurScript(url: string): boolean {
  return /vuesonde-client|\/__vuesonde\//.test(url);
}

/** With no source maps, webpack names a module by its file, and then its loaders as a query. */
export function withoutLoaders(url: string): string {
  return url.replace(/\?\.\.?\/.*/, "");
}

/** Whether a script may hold code of the app's. In a webpack request, the file follows its loaders. */
export function mayBeApp(url: string): boolean {
  return /^(https?|(web|rs)pack[\w-]*):/.test(url) && !isOurScript(url) &&
    !PACKAGE.test(withoutLoaders(url).replace(/^.*!/, ""));
}

/** Call it before the load, or V8 counts no blocks. It lasts through reloads. */
export async function startCounting(session: CDPSession): Promise<void> {
  await session.send("Profiler.enable");
  await session.send("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}

/** What has run since the last call, or since the page loaded. */
export async function takeCounts(session: CDPSession): Promise<ScriptCounts[]> {
  const { result } = await session.send("Profiler.takePreciseCoverage");
  return result.filter(({ url }) => mayBeApp(url));
}

/** Makes a function that tells how often the code at an offset has run. */
export function counter(ranges: Range[]): (offset: number) => number {
  // Ranges nest, and the innermost has the count.
  const sorted = ranges.toSorted((a, b) =>
    b.startOffset - a.startOffset || a.endOffset - b.endOffset
  );
  return (offset) =>
    sorted.find((it) => it.startOffset <= offset && offset < it.endOffset)?.count ?? 0;
}
