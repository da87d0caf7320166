/** Which lines of the app's source have run, from V8's block coverage and the source maps. */
import { Buffer } from "node:buffer";
import { AnyMap, decodedMappings } from "@jridgewell/trace-mapping";
import type { CDPSession, Page } from "playwright-core";
import { counter, startCounting, takeCounts } from "./counts.ts";

/** How much of a line's code has run. */
export type Ran = "all" | "part" | "none";

/** A place in a script that comes from a line of the source. */
interface MappedOffset {
  offset: number;
  file: string;
  line: number;
}

/** What has run in the pages that it follows, added up. */
export class Coverage {
  #session?: CDPSession;
  #scripts = new Map<string, Promise<MappedOffset[]>>();
  /** For each file and line, whether each place that comes from it has run. */
  #files = new Map<string, Map<number, Map<string, boolean>>>();

  /** @param isWanted Tells by its URL whether a script is worth reading. */
  constructor(private readonly isWanted: (url: string) => boolean = () => true) {}

  /** Follows a page in place of the last. Call it before the load, or V8 counts no blocks. */
  async follow(page: Page): Promise<void> {
    this.#session = await page.context().newCDPSession(page);
    await startCounting(this.#session);
  }

  /** Forgets what has run since the last `take`. */
  async skip(): Promise<void> {
    if (this.#session) await takeCounts(this.#session);
  }

  /** Adds what has run since the last `take` or `skip`. */
  async take(): Promise<void> {
    const result = this.#session ? await takeCounts(this.#session) : [];
    await Promise.all(result.map(async ({ url, functions }) => {
      if (!url.startsWith("http") || !this.isWanted(url)) return;
      if (!this.#scripts.has(url)) this.#scripts.set(url, this.#read(url).catch(() => []));
      const countAt = counter(functions.flatMap(({ ranges }) => ranges));
      for (const { offset, file, line } of await this.#scripts.get(url)!) {
        const lines = this.#files.get(file) ?? new Map<number, Map<string, boolean>>();
        const places = lines.get(line) ?? new Map<string, boolean>();
        const place = `${url} ${offset}`;
        places.set(place, places.get(place) || countAt(offset) > 0);
        this.#files.set(file, lines.set(line, places));
      }
    }));
  }

  /** The files that have been loaded, as their maps name them: by a path on disk, or that of a URL. */
  get files(): string[] {
    return [...this.#files.keys()];
  }

  /** The lines of one of `files` that have code. */
  linesOf(file: string): Map<number, Ran> {
    const ranOf = (places: boolean[]): Ran =>
      !places.includes(false) ? "all" : places.includes(true) ? "part" : "none";
    const lines = [...this.#files.get(file) ?? []];
    return new Map(lines.map(([line, places]) => [line, ranOf([...places.values()])]));
  }

  /** The page fetches it, since the server asks no URL that a page names; but unseen by the app. */
  async #textAt(url: string): Promise<string> {
    const session = this.#session!;
    const { frameTree: { frame } } = await session.send("Page.getFrameTree");
    const world = await session.send("Page.createIsolatedWorld", {
      frameId: frame.id,
      worldName: "vuesonde",
    });
    const { result } = await session.send("Runtime.evaluate", {
      expression: `fetch(${JSON.stringify(url)}).then((reply) => reply.text())`,
      contextId: world.executionContextId,
      awaitPromise: true,
    });
    return String(result.value);
  }

  async #read(url: string): Promise<MappedOffset[]> {
    const code = await this.#textAt(url);
    const link = [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
    if (!link) return [];
    const isInline = link.startsWith("data:");
    const mapUrl = isInline ? url : new URL(link, url).href;
    const map = new AnyMap(
      isInline ? Buffer.from(link.split(",")[1], "base64").toString() : await this.#textAt(mapUrl),
    );
    const files = map.sources.map((source) => fileOf(source ?? "", mapUrl));
    const rows = code.split("\n");
    let start = 0;
    return decodedMappings(map).flatMap((segments, index) => {
      const [row = "", offset] = [rows[index], start];
      start += row.length + 1;
      return segments.flatMap(([column, source, line]) =>
        // A bracket that ends a block lies in no branch, and a comment is no code.
        line === undefined || !/^[\w$"'`]/.test(row[column] ?? "") || /^\s*(\/[/*]|\*)/.test(row)
          ? []
          : { offset: offset + column, file: files[source!], line: line + 1 }
      );
    });
  }
}

function fileOf(source: string, mapUrl: string): string {
  if (/^(\/|[a-z]:[\\/])/i.test(source)) return source.replaceAll("\\", "/");
  return decodeURIComponent(new URL(source, mapUrl).pathname);
}
