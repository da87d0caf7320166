import type { OnRequest } from "../patches/fetch.ts";
import { nextSeq } from "./log.ts";

/** The requests that have no reply yet. */
export const openRequests: Set<{ seq: number; method: string; url: string }> = new Set();

/** Records a request, and what becomes of it. */
export const recordRequest: OnRequest = ({ method, url }) => {
  const request = { seq: nextSeq(), method, url };
  const open = () => void openRequests.add(request);
  const close = () => void (openRequests.delete(request) && nextSeq());
  open();
  return { replied: close, reading: open, read: close, failed: close };
};
