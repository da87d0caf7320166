/**
 * The plugin for webpack 5, Vue CLI 5 and Rspack. It does nothing outside their dev server.
 *
 * ```ts ignore
 * import { vuesonde } from "vuesonde/webpack";
 *
 * export default { plugins: [new VueLoaderPlugin(), vuesonde()] };
 * ```
 *
 * @module
 */
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { EventEmitter } from "node:events";
import { env } from "node:process";
import { Builds } from "./builds.ts";
import { type Compiler, follow } from "./compiler.ts";
import { type Options, readOptions } from "./options.ts";
import { Routes } from "./routes.ts";

export type { Options };

/** Node announces here each connection that a server of this process accepts. */
const CONNECTIONS = "net.server.socket";

/** A webpack or Rspack plugin. */
export interface WebpackPlugin {
  /** Called by the bundler, with its compiler. */
  apply(compiler: unknown): void;
}

/** Connects the pages of webpack's or Rspack's dev server to vuesonde. */
export function vuesonde(options: Options = {}): WebpackPlugin {
  const settings = readOptions(options);
  return {
    apply(compiler: Compiler) {
      const { mode, target, devServer } = compiler.options;
      // Each dev server sets its variable.
      const serving = env.WEBPACK_SERVE || env.RSPACK_SERVE;
      if (!serving || mode === "production" || /\bnode|worker/.test(`${target}`)) return;
      const builds = new Builds(compiler.context);
      follow(compiler, builds);
      const routes = new Routes(builds.saves, settings, [devServer?.host, devServer?.allowedHosts]);
      // A compiler is never told of its dev server, and Vue CLI ignores `options.devServer`.
      const connected = (message: unknown) =>
        routes.serveOn((message as { socket: { server: EventEmitter } }).socket.server);
      subscribe(CONNECTIONS, connected);
      compiler.hooks.watchClose.tap("vuesonde", () => {
        unsubscribe(CONNECTIONS, connected);
        routes.close();
      });
    },
  };
}

export default vuesonde;
