/** What a page's Module Federation runtime knows: its remotes, their modules, and failed loads. */

export interface Container {
  name: string;
  options: { remotes: { name: string; entry?: string }[] };
  moduleCache: Map<string, { lib?: { get(expose: string): Promise<() => unknown> } }>;
  remoteHandler: { idToRemoteMap?: Record<string, { name: string; expose: string }> };
}

interface Federation {
  /** The host comes first. */
  __INSTANCES__?: Container[];
  __GLOBAL_PLUGIN__?: object[];
  __SHARE__?: Record<string, Record<string, Record<string, Record<string, { lib?(): unknown }>>>>;
}

/** A bundler's record of one loaded chunk: its ids, and its modules. */
type Chunk = [unknown, Record<string, unknown>];

export const globals = globalThis as { __FEDERATION__?: Federation; __VMOK__?: Federation };
export const failures = new Map<string, { remote?: string; reason: string }>();
const chunkTexts = new WeakMap<Chunk, string>();

/** Kept at hand: it is asked for each instance, and a global that is missing is slow to look up. */
export const runtime: { federation?: Federation } = {};

export function containers(): Container[] {
  return runtime.federation?.__INSTANCES__ ?? [];
}

/** Whether the page uses Module Federation. */
export function isFederated(): boolean {
  return containers().length > 0;
}

/** The remote whose chunks alone hold these texts; `""` if the host's alone do. */
export function bundleWith(texts: string[]): string | undefined {
  const holds = (chunk: Chunk) => {
    if (!chunkTexts.has(chunk)) chunkTexts.set(chunk, Object.values(chunk[1] ?? {}).join());
    return texts.every((text) => chunkTexts.get(chunk)!.includes(text));
  };
  const found = containers().filter(({ name }) =>
    ["chunk_", "webpackChunk", "rspackChunk"].some((prefix) =>
      (globalThis as unknown as Record<string, Chunk[]>)[prefix + name]?.some(holds)
    )
  );
  if (found.length === 1) return found[0] === containers()[0] ? "" : found[0].name;
}

/** A remote's relative path starts from another project, so it is given a form that names no file here. */
export function inRemote(path: string, remote?: string): string {
  return remote && !/^(\/|\w:)/.test(path) ? `remote:${remote}/${path}` : path;
}
