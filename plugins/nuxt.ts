/**
 * The module for Nuxt 4. It does nothing outside `nuxt dev`, and nothing to server-side rendering.
 *
 * ```ts ignore
 * export default defineNuxtConfig({ modules: ["vuesonde/nuxt"] });
 * ```
 *
 * @module
 */
import type { Options } from "./options.ts";
import { vuesonde as vitePlugin } from "./vite.ts";

export type { Options };

interface Nuxt {
  options: { dev: boolean; vuesonde?: Options };
  hook(
    name: "vite:extendConfig",
    extend: (config: { plugins: unknown[] }, side: { isClient: boolean }) => void,
  ): void;
}

/**
 * Connects the pages of Nuxt's dev server to vuesonde. Nuxt calls it.
 * @param options Given beside the module's name, or under the key `vuesonde` of the Nuxt config.
 * @param nuxt The Nuxt instance.
 */
export function vuesonde(options: Options | undefined, nuxt: unknown): void {
  const { options: config, hook } = nuxt as Nuxt;
  if (!config.dev) return;
  const plugin = vitePlugin({ ...config.vuesonde, ...options });
  hook("vite:extendConfig", ({ plugins }, { isClient }) => {
    if (isClient) plugins.push(plugin);
  });
}

export default vuesonde;
