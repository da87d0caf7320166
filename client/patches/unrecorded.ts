/** Every patch and hook reads this first, and only passes the call on while it is off. */
export const recording = { on: true };

/** Runs synchronous code of which nothing may reach a log. Calls may nest. */
export function unrecorded<T>(run: () => T): T {
  const was = recording.on;
  recording.on = false;
  try {
    return run();
  } finally {
    recording.on = was;
  }
}
