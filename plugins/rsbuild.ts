/**
 * The plugin for Rsbuild. It does nothing in a build or a preview.
 *
 * ```ts ignore
 * import { vuesonde } from "vuesonde/rsbuild";
 *
 * export default defineConfig({ plugins: [pluginVue(), vuesonde()] });
 * ```
 *
 * @module
 */
import { Builds } from "./builds.ts";
import { type Compiler, follow } from "./compiler.ts";
import { type Options, readOptions } from "./options.ts";
import { Routes } from "./routes.ts";

export type { Options };

/** An Rsbuild plugin. */
export interface RsbuildPlugin {
  /** Always `vuesonde`. */
  name: string;
  /** Called by Rsbuild, with its plugin API. */
  setup(api: unknown): void;
}

interface Api {
  context: { action?: string; rootPath: string };
  getRsbuildConfig(): { server?: { host?: unknown } };
  modifyRspackConfig(
    modify: (config: { plugins?: unknown[] }, utils: { target: string }) => void,
  ): void;
  onBeforeStartDevServer(
    start: (event: { server: { middlewares: { use(middleware: unknown): void } } }) => void,
  ): void;
  onCloseDevServer(close: () => void): void;
}

/** Connects the pages of Rsbuild's dev server to vuesonde. */
export function vuesonde(options: Options = {}): RsbuildPlugin {
  const settings = readOptions(options);
  return {
    name: "vuesonde",
    setup(api: Api) {
      // `apply: "serve"` would take in the preview of a production build too.
      if (api.context.action !== "dev") return;
      const builds = new Builds(api.context.rootPath);
      const routes = new Routes(builds.saves, settings, [api.getRsbuildConfig().server?.host]);
      api.modifyRspackConfig((config, { target }) => {
        if (target !== "web") return;
        (config.plugins ??= []).push({ apply: (compiler: Compiler) => follow(compiler, builds) });
      });
      api.onBeforeStartDevServer(({ server }) => {
        server.middlewares.use(routes.middleware);
      });
      api.onCloseDevServer(() => routes.close());
    },
  };
}

export default vuesonde;
