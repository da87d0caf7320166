import { env } from "node:process";
import { DEFAULT_PORT, type PageOptions } from "../protocol/mod.ts";

/** What every plugin takes. */
export interface Options extends Partial<PageOptions> {
  /** The bridge's port: the server's `--bridge-port`. Defaults to `VUESONDE_PORT`, then 7663. */
  port?: number;
  /**
   * Host names, beside loopback ones and the dev server's own `allowedHosts`, under which the app
   * is opened: `shop.test`, or `.test` for a whole suffix.
   */
  hosts?: string[];
}

/** Fills in the defaults. Throws when an option makes no sense. */
export function readOptions(options: Options): Required<Options> {
  const { port: given = env.VUESONDE_PORT || DEFAULT_PORT, hosts = [], ...others } = options;
  const { network = true, replay = true, ...rest } = others;
  const [unknown] = Object.keys(rest);
  if (unknown) {
    throw new Error(
      `vuesonde has no option "${unknown}". It takes port, hosts, network and replay.`,
    );
  }
  for (const [name, value] of Object.entries({ network, replay })) {
    if (typeof value === "boolean") continue;
    throw new Error(`vuesonde's ${name} must be true or false, not ${JSON.stringify(value)}.`);
  }
  const port = Number(given);
  if (!Number.isInteger(port) || port < 1 || port > 65535) {
    throw new Error(`vuesonde's port must be a whole number from 1 to 65535, not "${given}".`);
  }
  if (!Array.isArray(hosts) || !hosts.every((host) => /^[\w.-]+$/.test(host))) {
    throw new Error(`vuesonde's hosts must be a list of names, such as ["shop.test"].`);
  }
  return { port, hosts, network, replay };
}
