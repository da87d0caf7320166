/** Compiles an app of a few files for the fast tier, as a dev server would: nothing is inlined. */
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { build } from "rolldown";
import { LINES } from "../fixtures/lines.js";
import { FIXTURES } from "./app.ts";

export const ORIGIN = "http://localhost:5173";

/** The packages of which a page must have one copy. */
const SHARED = /^(vue|pinia|vue-router)$/;
const define = {
  "process.env.NODE_ENV": '"development"',
  __VUE_OPTIONS_API__: "true",
  __VUE_PROD_DEVTOOLS__: "false",
  __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
};

/** One CommonJS module, as a script that evaluates to its function. */
async function compile(path, options) {
  const { output: [{ code, imports }] } = await build({
    ...options,
    platform: "browser",
    transform: { define },
    logLevel: "silent",
    write: false,
    output: {
      format: "cjs",
      // A dev server leaves variables as they were written.
      minify: false,
      exports: "named",
      codeSplitting: false,
      ...options.output,
    },
  });
  const script = new Script(`((exports, require) => {${code}\n})`, { filename: ORIGIN + path });
  return { path, code, imports, script };
}

const packages = new Map();

function compilePackage(name, line) {
  const key = `${line} ${name}`;
  const input = LINES[line][name] ?? name;
  if (!packages.has(key)) {
    packages.set(
      key,
      compile(`/node_modules/.vite/deps/${name}.js`, {
        cwd: FIXTURES,
        // The build of Vue that has the template compiler.
        input: name === "vue" ? `${input}/dist/vue.esm-bundler.js` : input,
        external: (id, importer) => Boolean(importer) && SHARED.test(id),
      }),
    );
  }
  return packages.get(key);
}

/** Splits a single-file component into three modules, so that each keeps its own source map. */
async function singleFileComponents(line) {
  // This build imports nothing, where the other would be given Deno's copy of the compiler.
  const home = LINES[line].vue ? `${LINES[line].vue}/node_modules/` : "";
  const compiler = await import(
    pathToFileURL(
      `${FIXTURES}/node_modules/${home}@vue/compiler-sfc/dist/compiler-sfc.esm-browser.js`,
    )
  );
  return {
    name: "vue",
    resolveId: (id) => /\.vue\?/.test(id) ? id : null,
    load(id) {
      const [, filename, part] = /^(.+\.vue)(?:\?(\w+))?$/.exec(id) ?? [];
      if (!filename) return null;
      const { descriptor, errors } = compiler.parse(Deno.readTextFileSync(filename), { filename });
      if (errors.length) throw errors[0];
      const { template, vapor } = descriptor;
      const script = (descriptor.script ?? descriptor.scriptSetup) &&
        compiler.compileScript(descriptor, { id: filename });
      if (part === "script") {
        const code = script?.content ?? `export default { __vapor: ${Boolean(vapor)} }`;
        return { code, map: script?.map, moduleType: "ts" };
      }
      if (part === "template") {
        if (!template) return "export const render = undefined";
        const { code, map } = compiler.compileTemplate({
          id: filename,
          filename,
          vapor,
          source: template.content,
          inMap: template.map,
          compilerOptions: { bindingMetadata: script?.bindings, expressionPlugins: ["typescript"] },
        });
        return { code, map, moduleType: "ts" };
      }
      return `import component from ${JSON.stringify(`${id}?script`)};
        import { render } from ${JSON.stringify(`${id}?template`)};
        Object.assign(component, render && { render }, { __file: ${JSON.stringify(id)} });
        export default component;`;
    },
  };
}

/**
 * The modules of the app whose entry is `src/main.js`, by name. The app's own is `main`.
 * `src/packages/kit.js` is served as the package `kit`.
 */
export async function bundleApp(root, line) {
  const main = await compile("/src/main.js", {
    cwd: root,
    input: `${root}/src/main.js`,
    external: /^[^./\0]/,
    treeshake: false,
    plugins: [await singleFileComponents(line)],
    output: {
      dir: `${root}/src`,
      sourcemap: "inline",
      sourcemapPathTransform: (path) => path.replace(/\?\w+$/, ""),
    },
  });
  const modules = new Map([["main", main]]);
  for (const { imports } of modules.values()) {
    for (const name of imports) {
      if (modules.has(name)) continue;
      const input = `${root}/src/packages/${name}.js`;
      const own = existsSync(input) &&
        compile(`/node_modules/.vite/deps/${name}.js`, { input, external: /^[^./]/ });
      modules.set(name, await (own || compilePackage(name, line)));
    }
  }
  return modules;
}
