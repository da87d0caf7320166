import { installation } from "./installation.ts";
import { messageOf, warn } from "./log.ts";

/** One call of a tool. */
export interface Usage {
  tool: string;
  args: Record<string, unknown>;
  /** The reply's text. It is stored as JSON if it is an object's, else as a JSON string. */
  reply: string;
  currentFile?: string;
  requestId: string;
  clientId?: string;
}

/** As much of `@duckdb/node-api` as is used. Importing its types would download it for everyone. */
interface DuckDb {
  DuckDBInstance: {
    create(path: string, options: Record<string, string>): Promise<{
      connect(): Promise<{
        run(sql: string, values?: (string | null)[]): Promise<unknown>;
        closeSync(): void;
      }>;
      closeSync(): void;
    }>;
  };
}

type Row = (string | null)[];

/** The 1.x line writes files that editor-mcp's DuckDB can still open. */
export const DUCKDB_VERSION = "1.5.6-r.1";

/** A later DuckDB, which a user may install beside the npm package, must write such files too. */
const OPTIONS = { storage_compatibility_version: "v1.0.0" };

const CREATE = `CREATE TABLE IF NOT EXISTS tool_usage (tool_name VARCHAR, args JSON, response JSON,
  timestamp TIMESTAMP, current_file VARCHAR, request_id VARCHAR, client_id VARCHAR)`;
const INSERT = `INSERT INTO tool_usage
  (tool_name, args, response, timestamp, current_file, request_id, client_id) VALUES `;

const BATCH_ROWS = 500;
const BATCH_DELAY_MS = 500;
/** How long another process may hold the file before the person is told, or the exit goes ahead. */
const PATIENCE_MS = 8_000;
const MAX_WAITING_CHARACTERS = 32 * 1024 * 1024;

/**
 * Appends calls to editor-mcp's `tool_usage` table, off the path of the calls themselves.
 *
 * An open DuckDB file locks every other process out, so it is opened for each batch and closed
 * again, and rows wait in memory while someone else has it.
 */
export class UsageLog {
  readonly #path: string;
  readonly #duckdb: Promise<DuckDb | undefined>;
  readonly #waiting: Row[] = [];
  #waitingSize = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #flushed: Promise<void> = Promise.resolve();
  #told = false;
  #failure: string | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#duckdb = load(path).catch((error) => void this.#tell(messageOf(error)));
  }

  /** Never throws, and never waits. */
  record({ tool, args, reply, currentFile, requestId, clientId }: Usage): void {
    const response = isJsonObject(reply) ? reply : JSON.stringify(reply);
    const json = [JSON.stringify(args), response].map(withoutLoneSurrogates);
    const row = [tool, ...json, localTime(), currentFile, requestId, clientId]
      .map((value) => value?.toWellFormed() ?? null);
    if (this.#waitingSize > MAX_WAITING_CHARACTERS) return this.#tell("too many rows are waiting");
    this.#waiting.push(row);
    this.#waitingSize += sizeOf(row);
    this.#schedule();
  }

  /** Why calls are not being recorded, if they are not. It tries a file that exists. Never rejects. */
  async problem(): Promise<string | undefined> {
    const duckdb = await this.#duckdb;
    if (duckdb && sizeOnDisk(this.#path)) {
      await (this.#flushed = this.#flushed.then(() => this.#append(duckdb)).catch((error) => {
        if (!isLocked(error)) this.#tell(messageOf(error));
      }));
    }
    return this.#failure && `Usage statistics are not recorded in ${this.#path}: ${this.#failure}`;
  }

  /** Writes the rows that are waiting. Never rejects. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#flushed = this.#flushed.then(() => this.#drain());
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => this.flush(), BATCH_DELAY_MS);
  }

  async #drain(): Promise<void> {
    const duckdb = await this.#duckdb;
    const deadline = Date.now() + PATIENCE_MS;
    for (let failures = 0; duckdb && this.#waiting.length > 0;) {
      try {
        await this.#append(duckdb);
      } catch (error) {
        const locked = isLocked(error);
        // A server that is killed as it creates the file leaves it empty, which DuckDB refuses.
        if (!locked && failures === 1 && sizeOnDisk(this.#path) === 0) {
          await Deno.remove(this.#path).catch(() => {});
        }
        // Two servers that create the file at once can also see each other's half of it.
        if (locked ? Date.now() < deadline : ++failures < 3) {
          await new Promise((resolve) => setTimeout(resolve, 20 + Math.random() * 100));
          continue;
        }
        this.#tell(messageOf(error));
        if (locked) return this.#schedule();
        break;
      }
    }
    this.#forget(this.#waiting.length);
  }

  async #append({ DuckDBInstance }: DuckDb): Promise<void> {
    const isNew = !sizeOnDisk(this.#path);
    const database = await DuckDBInstance.create(this.#path, OPTIONS);
    try {
      // It quotes files that other users may not be allowed to read.
      if (isNew) await Deno.chmod(this.#path, 0o600).catch(() => {});
      const connection = await database.connect();
      try {
        await connection.run(CREATE);
        while (this.#waiting.length > 0) {
          const rows = this.#waiting.slice(0, BATCH_ROWS);
          const places = rows.map(() => "(?, ?, ?, ?::TIMESTAMP, ?, ?, ?)").join(", ");
          await connection.run(INSERT + places, rows.flat());
          this.#forget(rows.length);
        }
        this.#failure = undefined;
      } finally {
        connection.closeSync();
      }
    } finally {
      database.closeSync();
    }
  }

  #forget(count: number): void {
    for (const row of this.#waiting.splice(0, count)) this.#waitingSize -= sizeOf(row);
  }

  #tell(reason: string): void {
    this.#failure = /newer version of DuckDB/.test(reason)
      ? "a newer DuckDB made that file. Set STATS_DB_PATH to another, or move the file away."
      : reason.split("\n")[0];
    if (this.#told) return;
    this.#told = true;
    warn(`cannot record usage statistics in ${this.#path}: ${this.#failure}`);
  }
}

async function load(path: string): Promise<DuckDb> {
  // Native code is not held to Deno's scopes, so they are asked on its behalf.
  const needs: Deno.PermissionDescriptor[] = [
    { name: "ffi" },
    { name: "env" },
    { name: "read" },
    { name: "write", path },
  ];
  const lacking = needs.filter((need) => Deno.permissions.querySync(need).state !== "granted");
  if (lacking.length > 0) {
    throw new Error(`it needs ${lacking.map(({ name }) => `--allow-${name}`).join(" ")}`);
  }
  // Deno downloads what a literal specifier names at start-up, wanted or not.
  const name = "@duckdb/node-api";
  const release = [name, DUCKDB_VERSION].join("@");
  // A module in node_modules is resolved as Node would, which knows no `npm:`.
  const packaged = installation().form === "npm";
  const specifier = packaged ? name : ["npm", release].join(":");
  try {
    return await import(specifier);
  } catch (error) {
    if (!packaged) throw error;
    throw new Error(
      `it needs node_modules/${name}: run npm install -D ${release}. ${messageOf(error)}`,
    );
  }
}

function isLocked(error: unknown): boolean {
  return /\block\b|another process/i.test(messageOf(error));
}

function sizeOnDisk(path: string): number | undefined {
  try {
    const { isFile, size } = Deno.statSync(path);
    return isFile ? size : undefined;
  } catch {
    return undefined;
  }
}

function isJsonObject(text: string): boolean {
  try {
    return text.startsWith("{") && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

/** DuckDB refuses JSON that holds one. `JSON.stringify` escapes no surrogate that has its pair. */
function withoutLoneSurrogates(json: string): string {
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => escape.length > 2 ? "\ufffd" : escape);
}

function localTime(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, -1);
}

function sizeOf(row: Row): number {
  return row.reduce((sum, value) => sum + (value?.length ?? 0), 0);
}
