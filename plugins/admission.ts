import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { isLoopbackHost } from "../protocol/mod.ts";

/**
 * Who is asking. `local`: a page on this machine. `forwarded`: a page that came in through a
 * container's port. `remote`: another device. `stranger`: another site, or a rebound DNS name.
 */
export type Caller = "local" | "forwarded" | "remote" | "stranger";

/**
 * Judges a request by its Host, its Origin and its peer.
 * @param hosts The names that count as ours beside loopback ones. A leading dot makes a suffix.
 */
export function callerOf({ headers, socket }: IncomingMessage, hosts: readonly string[]): Caller {
  const isOurs = (name: string) =>
    isLoopbackHost(name) ||
    hosts.some((host) => host.startsWith(".") ? `.${name}`.endsWith(host) : name === host);
  const host = hostnameOf(`http://${headers[":authority"] ?? headers.host ?? ""}`);
  // An address cannot be rebound, as a name can.
  if (!isOurs(host) && !isIP(host.replace(/^\[|\]$/g, ""))) return "stranger";
  if (headers.origin === undefined) {
    if (/^(cross|same)-site$/.test(String(headers["sec-fetch-site"]))) return "stranger";
  } else {
    // Through a tunnel any Origin can be forged, so there only the tunnel's own is believed.
    const origin = hostnameOf(headers.origin);
    if (origin !== host && !(isLoopbackHost(host) && isOurs(origin))) return "stranger";
  }
  const { remoteAddress: peer = "", localAddress } = socket;
  if (peer === localAddress || /^(::1$|(::ffff:)?127\.)/.test(peer)) return "local";
  return isOurs(host) ? "forwarded" : "remote";
}

function hostnameOf(url: string): string {
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url).hostname : "";
}
