/**
 * The plugin for Vite 5 to 8. It does nothing in a build or a preview.
 *
 * ```ts ignore
 * import { vuesonde } from "vuesonde/vite";
 *
 * export default defineConfig({ plugins: [vue(), vuesonde()] });
 * ```
 *
 * @module
 */
import { env } from "node:process";
import { VITE_SCRIPT } from "../server/bridge/client.gen.ts";
import { type Options, readOptions } from "./options.ts";
import { FOLDER, Routes } from "./routes.ts";
import type { SfcCompiler } from "./sfc_blocks.ts";
import type { DevServer, Module } from "./vite_graph.ts";
import { ViteUpdates } from "./vite_updates.ts";

export type { Options };

/** In Vite itself, and in the packages that wrap it, such as Vite+. */
const VITE_CLIENT = /\/dist\/(.+\/)?client\/client\.mjs$/;

/** A Vite plugin. Its hooks are left out, so that the type fits every version of Vite. */
export interface VitePlugin {
  /** Always `vuesonde`. */
  name: string;
}

interface Config {
  base: string;
  plugins: { name: string; api?: { options?: { compiler?: SfcCompiler } } }[];
  server: { host?: unknown; allowedHosts?: unknown };
}

interface Server extends DevServer {
  middlewares: { use(middleware: Routes["middleware"]): void };
}

/** Connects the pages of Vite's dev server to vuesonde. */
export function vuesonde(options: Options = {}): VitePlugin {
  const settings = readOptions(options);
  let config: Config;
  /** A restart may use this plugin again, and starts the new server before it closes the old. */
  const running: Routes[] = [];
  let updates: ViteUpdates | undefined;
  let viteClient = "";
  let hasTaggedPage = false;
  const lastHook = {
    order: "post",
    handler: ({ file, modules }: { file: string; modules: Module[] }) =>
      updates?.dispatched(file, modules),
  };
  const plugin = {
    name: "vuesonde",
    // Vitest runs a dev server with the app's own config, and its pages are not the app.
    apply: (_: unknown, { command, isPreview }: { command: string; isPreview?: boolean }) =>
      command === "serve" && !isPreview && !env.VITEST,

    configResolved(resolved: Config) {
      config = resolved;
    },

    configureServer: {
      order: "pre",
      handler(server: Server) {
        const { host, allowedHosts } = config.server;
        // Vue's plugin finds its compiler only when the server starts.
        const vue = config.plugins.find(({ name }) => name === "vite:vue");
        updates = new ViteUpdates(server, () => vue?.api?.options?.compiler);
        const routes = new Routes(updates.saves, settings, [host, allowedHosts]);
        running.push(routes);
        server.middlewares.use(routes.middleware);
      },
    },

    buildStart(this: { parse(code: string): unknown }) {
      if (updates) updates.parse = (code) => this.parse(code);
    },

    load: {
      order: "pre",
      handler(id: string, options?: { ssr?: boolean }) {
        if (!options?.ssr) updates?.loading(id);
      },
    },

    transformIndexHtml() {
      if (!hasTaggedPage) updates?.rebuild(viteClient);
      hasTaggedPage = true;
      const attrs = { src: `${config.base}${FOLDER}/client.js` };
      return [{ tag: "script", attrs, injectTo: "head-prepend" }];
    },

    transform: {
      // After Vite's analysis of imports, which would look for ours on the disk.
      order: "post",
      handler(
        this: { originalCode: string },
        code: string,
        id: string,
        options?: { ssr?: boolean },
      ) {
        if (options?.ssr) return;
        const isViteClient = VITE_CLIENT.test(id) && code.includes("function createHotContext");
        if (isViteClient) viteClient = id;
        const ending = isViteClient
          ? clientEnding(hasTaggedPage)
          : updates?.built(id, this.originalCode, code);
        // No line moves, so the source map stays as it is.
        if (ending) return { code: `${code}\n${ending}`, map: null };
      },
    },

    hotUpdate: lastHook,
    // Vite 5 knows only this name, and later versions ignore it beside the other.
    handleHotUpdate: lastHook,

    closeBundle(this: { environment?: { name: string } }) {
      if ((this.environment?.name ?? "client") === "client") running.shift()?.close();
    },
  };
  return plugin;
}

/**
 * HTML that a backend renders gets no tag, but it does load Vite's own client, which then imports
 * ours. Where pages have the tag, that would fetch it twice, so only a page without it does so.
 */
function clientEnding(hasTaggedPage: boolean): string {
  const path = JSON.stringify(`./${FOLDER}/client.mjs`);
  const script = `{const VUESONDE_CLIENT_URL=new URL(${path},import.meta.url).href;${VITE_SCRIPT}}`;
  return hasTaggedPage ? script : `import ${path};\n${script}`;
}

export default vuesonde;
