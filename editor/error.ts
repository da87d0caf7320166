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

/** There is no such file. */
export class MissingError extends EditorError {
  /** The name of the class. */
  override name = "MissingError";
}

/** Runs `action`. A failure of the system gets `prefix`; our own refusals already explain themselves. */
export async function explaining<T>(prefix: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof EditorError) throw error;
    throw new EditorError(`${prefix}: ${reasonOf(error)}`);
  }
}
