/** The compiler reads more files than it checks. These are its rules for passing over one. */
import { dirname, join, resolve } from "node:path";
import { reasonOf } from "../error.ts";
import { installedAbove } from "./program.ts";
import type { CompilerOptions } from "./type_compiler.ts";
import type { Workspace } from "../files/workspace.ts";

export const DECLARATION = /\.d(\.\w+)?\.[mc]?ts$/;

/** The part of `vueCompilerOptions` that decides whether a template is checked. */
export interface VueOptions {
  plugins?: unknown[];
  skipTemplateCodegen?: boolean;
}

/** Why the compiler passes over all or part of a file that it has read, if it does. */
export async function whySkipped(
  workspace: Workspace,
  path: string,
  options: CompilerOptions & VueOptions,
): Promise<string | undefined> {
  if (options.noCheck) return "noCheck is on";
  if (options.skipLibCheck && DECLARATION.test(path)) return "skipLibCheck skips declaration files";
  try {
    const text = await workspace.readText(path);
    return path.endsWith(".vue")
      ? await whyComponent(text, options)
      : whyScripts([{ content: text, isTyped: !/\.[mc]?jsx?$/.test(path) }], options);
  } catch (error) {
    return `whether the compiler checks it is unknown: ${reasonOf(error)}`;
  }
}

/** `--showConfig` leaves these out, so they are read from `config` and from those that it extends. */
export async function vueOptionsOf(
  workspace: Workspace,
  config: string,
  seen = new Set<string>(),
): Promise<VueOptions> {
  if (seen.has(config)) return {};
  seen.add(config);
  const { parse } = await import("jsonc-parser");
  const own = parse(await workspace.readText(config).catch(() => "")) ?? {};
  const options = {};
  for (const base of [own.extends ?? []].flat().map(String)) {
    const name = base.endsWith(".json") ? base : `${base}.json`;
    const installed = base.startsWith(".") ? undefined : installedAbove(dirname(config), name);
    const path = resolve(installed ? join(installed, "node_modules") : dirname(config), name);
    Object.assign(options, await vueOptionsOf(workspace, path, seen));
  }
  const { plugins, skipTemplateCodegen } = { ...options, ...own.vueCompilerOptions };
  return {
    ...plugins && { plugins },
    ...skipTemplateCodegen !== undefined && { skipTemplateCodegen },
  };
}

async function whyComponent(text: string, options: CompilerOptions & VueOptions) {
  if (text.trim() === "") return undefined;
  const { errors, template, scripts } = (await import("../languages/vue.ts")).blocks(text);
  if (errors.length > 0) return `Vue cannot parse it: ${errors[0].message.split("\n")[0]}`;
  const typed = scripts.map(({ content, lang }) => ({
    content,
    isTyped: /^tsx?$/.test(lang ?? ""),
  }));
  const why = whyScripts(typed, options);
  if (why || !template) return why;
  if (template.src || scripts.some(({ src }) => src)) {
    return "vue-tsc skips the template of a component whose block has src";
  }
  if (options.skipTemplateCodegen) return "skipTemplateCodegen skips the template";
  const { lang = "html" } = template;
  if (lang !== "html" && !JSON.stringify(options.plugins ?? []).includes(lang)) {
    return `vue-tsc skips a template in ${lang} that has no plugin in vueCompilerOptions`;
  }
}

function whyScripts(
  scripts: { content: string; isTyped: boolean }[],
  { checkJs }: CompilerOptions,
) {
  const pragmas = scripts.map(({ content }) => pragmaOf(content));
  if (pragmas.includes("nocheck")) return "it has @ts-nocheck";
  if (!checkJs && scripts.some(({ isTyped }, i) => !isTyped && !pragmas[i])) {
    return "it is JavaScript, and checkJs is off. Turn that on in the config, or start the script " +
      "with // @ts-check";
  }
}

/** The last `@ts-check` or `@ts-nocheck` in a line comment ahead of all code. */
function pragmaOf(script: string): string | undefined {
  return script.matchAll(
    /\s*(?:#!.*|\/\/\/?[ \t]*@ts-(check|nocheck)(?![^\s:]).*|\/\/.*|\/\*[^]*?\*\/)/giy,
  )
    .map(([, pragma]) => pragma?.toLowerCase()).filter(Boolean).toArray().at(-1);
}
