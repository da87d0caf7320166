/** Set by `deno task test:wide`, which runs the cases that the usual run has no time for. */
export const WIDE = Deno.env.has("WIDE");
