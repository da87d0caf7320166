/** Which tests to run, and how. */
export interface TestRequest {
  /** A file or folder; for pytest, with `::name` if wanted. */
  path?: string;
  /** pytest's `-k` expression, or for Vitest part of a name or a pattern. */
  name?: string;
  /** Names each test as it runs. */
  verbose?: boolean;
  /** Lists the tests without running them. */
  collectOnly?: boolean;
  /** Needed only when `path` does not tell. */
  runner?: "pytest" | "vitest" | "playwright";
  /** PYTHONPATH for this run. */
  pythonPath?: string;
  /** Defaults to 300. */
  timeoutSeconds?: number;
  /** Ends the run and its processes. */
  signal?: AbortSignal;
  /** Called every second with the latest line of output. */
  onProgress?: (seconds: number, line: string) => void;
}
