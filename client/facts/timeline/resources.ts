/** Which requests are about the same thing, as far as their addresses tell. */
import { type RequestEntry, requests } from "../../record/requests.ts";

function pathOf({ url }: RequestEntry): string {
  return url.split(/[?#]/)[0].replace(/\/$/, "");
}

/** Whether a request has changed what another one reads, or an item of it. */
export function changes(change: RequestEntry, read: RequestEntry): boolean {
  const [changed, wanted] = [change, read].map(pathOf);
  // A POST below an address is often a search or a report, and changes nothing there.
  const isAbout = change.method === "POST"
    ? changed === wanted
    : /^(PUT|PATCH|DELETE)$/.test(change.method) &&
      [changed, changed.replace(/\/[^/]*$/, "")].includes(wanted);
  return read.method === "GET" && isAbout && change.reply?.status! < 300;
}

/** Whether the address of a request has been asked for again after a position. */
function isRepeatedAfter(read: RequestEntry, seq: number): boolean {
  return requests.entries.values().some((each) =>
    each.start > seq && each.method === "GET" && pathOf(each) === pathOf(read)
  );
}

/** The last change that a reply cannot have seen, unless its address has been fetched since. */
export function changeAfter(read: RequestEntry): RequestEntry | undefined {
  const change = [...requests.entries].findLast((each) =>
    changes(each, read) && each.reply!.start > read.start
  );
  return change && !isRepeatedAfter(read, change.reply!.start) ? change : undefined;
}
