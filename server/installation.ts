import { fileURLToPath } from "node:url";

/** The plugins, by the last part of their import path. */
export type PluginName = "vite" | "rsbuild" | "webpack" | "nuxt";

/** How this copy got onto the machine. It decides how to start it, and how to import its plugins. */
export interface Installation {
  form: "checkout" | "npm" | "jsr" | "url" | "binary";
  /** The folder that holds the main module, `mod.ts` or the npm package's `mod.js`. */
  base: URL;
}

/** Reads the form off this module's own address. */
export function installation(
  url: string = import.meta.url,
  standalone: boolean = Deno.build.standalone,
): Installation {
  const base = new URL("../", url);
  if (standalone) return { form: "binary", base };
  if (base.protocol !== "file:") return { form: base.host === "jsr.io" ? "jsr" : "url", base };
  // Only the npm package is JavaScript. There, this module is part of a file in `dist/npm`.
  if (url.endsWith(".js")) return { form: "npm", base: new URL("../../", url) };
  return { form: "checkout", base };
}

/** What a bundler's config imports. Where this copy has no file to offer, it is the npm package. */
export function pluginSpecifier(
  plugin: PluginName,
  { form, base }: Installation = installation(),
): string {
  if (form === "jsr") return `@vuesonde/vuesonde/${plugin}`;
  // Node itself loads webpack's config, and cannot run our TypeScript.
  if (form !== "checkout" || plugin === "webpack") return `vuesonde/${plugin}`;
  return fileURLToPath(new URL(`plugins/${plugin}.ts`, base)).replaceAll("\\", "/");
}
