/** The bridge: the listener that pages connect to, and the link by which each process calls it. */
export { Bridge, TabLost } from "./link.ts";
export { ANSWER_TIMEOUT_MS } from "./control.ts";
export type { Tab } from "./control.ts";
export type { KnownTab } from "./roster.ts";
