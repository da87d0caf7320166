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
import { type Options, readOptions } from "./options.ts";
import { FOLDER, Routes } from "./routes.ts";
import { type CompilerOptions, withTemplateTags } from "./template_tags.ts";
import { pageScript, type UpdatingServer, ViteUpdates } from "./vite_updates.ts";

export type { Options };

const VITE_CLIENT = /\/[^/]*vite[^/]*\/dist\/client\/client\.mjs$/;

/** A Vite plugin. Its hooks are left out, so that the type fits every version of Vite. */
export interface VitePlugin {
  /** Always `vuesonde`. */
  name: string;
}

interface Config {
  base: string;
  plugins: { name: string; api?: { options?: VueOptions } }[];
  server: { host?: unknown; allowedHosts?: unknown };
}

interface VueOptions {
  template?: { compilerOptions?: CompilerOptions };
}

interface DevServer extends UpdatingServer {
  middlewares: { use(middleware: Routes["middleware"]): void };
}

/** Connects the pages of Vite's dev server to vuesonde. */
export function vuesonde(options: Options = {}): VitePlugin {
  const settings = readOptions(options);
  let config: Config;
  /** A restart may use this plugin again, and starts the new server before it closes the old. */
  const running: Routes[] = [];
  let updates: ViteUpdates | undefined;
  const lastHook = { order: "post", handler: () => updates?.dispatched() };
  const plugin = {
    name: "vuesonde",
    // Vitest runs a dev server with the app's own config, and its pages are not the app.
    apply: (_: unknown, { command, isPreview }: { command: string; isPreview?: boolean }) =>
      command === "serve" && !isPreview && !env.VITEST,

    configResolved(resolved: Config) {
      config = resolved;
      const api = config.plugins.find(({ name }) => name === "vite:vue")?.api;
      if (!api?.options) return;
      const { template } = api.options;
      const compilerOptions = withTemplateTags(template?.compilerOptions);
      api.options = { ...api.options, template: { ...template, compilerOptions } };
    },

    configureServer: {
      order: "pre",
      handler(server: DevServer) {
        const { host, allowedHosts } = config.server;
        updates = new ViteUpdates(server);
        const routes = new Routes(updates.saves, settings, [host, allowedHosts]);
        running.push(routes);
        server.middlewares.use(routes.middleware);
      },
    },

    buildStart(this: { parse(code: string): unknown }) {
      if (updates) updates.parse = (code) => this.parse(code);
    },

    load: { order: "pre", handler: (id: string) => updates?.loading(id) },

    transformIndexHtml: () => [{
      tag: "script",
      attrs: { src: `${config.base}${FOLDER}/client.js` },
      injectTo: "head-prepend",
    }],

    // HTML that a backend renders never passes the hook above, but it does load Vite's own client.
    transform: {
      // After Vite's analysis of imports, which would look for ours on the disk.
      order: "post",
      filter: { id: VITE_CLIENT },
      handler(code: string, id: string) {
        if (!VITE_CLIENT.test(id)) return;
        const ours = `import "./${FOLDER}/client.mjs";\n${pageScript(config.base)}`;
        return { code: `${code}\n${ours}`, map: null };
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

export default vuesonde;
