/** A refusal or failure whose message names the cause and, where there is one, the way out. */
export class EditorError extends Error {
  override name = "EditorError";

  /** Facts that go with the message, such as the lines that are in the file now. */
  readonly details: Readonly<Record<string, unknown>>;

  constructor(message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.details = details;
  }
}

/** The message of anything thrown. */
export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
