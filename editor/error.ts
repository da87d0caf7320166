/** A refusal or failure whose message names the cause and, where there is one, the way out. */
export class EditorError extends Error {
  /** The name of the class. */
  override name = "EditorError";

  /** Facts that go with the message, such as the lines that are in the file now. */
  readonly details: Readonly<Record<string, unknown>>;

  /** `message` is complete without `details`. */
  constructor(message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.details = details;
  }
}

/** The message of anything thrown. */
export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Someone else changed the file after it was read. Nothing was written. */
export class ConflictError extends EditorError {
  /** The name of the class. */
  override name = "ConflictError";
}

/** What is at a path cannot be read as text: it is binary, too large, or not a file. */
export class UnreadableError extends EditorError {
  /** The name of the class. */
  override name = "UnreadableError";
}

/** There is no such file. */
export class MissingError extends UnreadableError {
  /** The name of the class. */
  override name = "MissingError";
}

/**
 * Runs `action`. A failure of the system, or a file that cannot be read, is reported after
 * `prefix`, which editor-mcp's callers match on. Our other refusals stand alone.
 */
export async function explaining<T>(prefix: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    const reason = reasonOf(error);
    const message = reason.startsWith(prefix) ? reason : `${prefix}: ${reason}`;
    if (error instanceof UnreadableError) error.message = message;
    throw error instanceof EditorError ? error : new EditorError(message);
  }
}
