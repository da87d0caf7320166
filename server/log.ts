/** Tells the person one line. It goes to stderr, because stdout carries the protocol. */
export function warn(message: string): void {
  console.error(`vuesonde: ${message}`);
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
