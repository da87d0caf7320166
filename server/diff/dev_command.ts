/** Finds a project's own dev command, and makes it serve on a port of ours. */

/** A package's scripts, by name. */
export type Scripts = Record<string, string | undefined>;

/** A command for a shell. */
export interface DevCommand {
  line: string;
  /** Where Vite would look for its config, when the command runs Vite on {@linkcode VITE_CONFIG}. */
  vite?: { file?: string; root?: string };
}

/** A config of ours around the project's, from the folder that the command runs in. */
export const VITE_CONFIG = "node_modules/.vuesonde.config.mjs";

/** The dev servers that take `--host` and `--port`, after any variables and wrappers. */
const SERVER = new RegExp(
  String.raw`(?:^|[\s/])(?:(vite(?:\.js)?(?: dev| serve)?|vp dev)|nux[ti](?:\.mjs)?(?: dev)?|` +
    String
      .raw`rsbuild(?: dev)?|(?:webpack|rspack|vue-cli-service) (?:serve|dev)|webpack-dev-server)` +
    String.raw`(?=\s|$)(?! (?:build|preview|optimize|prepare|generate|typecheck|cleanup)\b)`,
);
const ADDRESS_FLAGS =
  / (?:--(?:host|port|open|no-open|strictPort|public|tunnel|qr)|-[po])(?:=\S*| (?!-)\S+)?(?= |$)/g;
const CONFIG_FLAG = / (?:--config|-c)[ =]("[^"]*"|\S+)/;

/** The script that starts the dev server, with what its package manager would run before it. */
export function devScript(scripts: Scripts): string | undefined {
  const name = ["dev", "serve", "start"].find((name) => typeof scripts[name] === "string");
  return name && [scripts[`pre${name}`], scripts[name]].filter(Boolean).join(" && ");
}

/**
 * Rewrites a command so that its dev server listens on loopback at `port`. Of programs that run
 * side by side, such as an API beside Vite, only the dev server is kept. A command that names no
 * known server stays as it is, and has to obey the variable `PORT`.
 */
export function devCommand(
  command: string,
  scripts: Scripts,
  { port, wrapsVite }: { port: number; wrapsVite: boolean },
): DevCommand {
  const steps = stepsTo(command, scripts, 5);
  if (!steps) return { line: command };
  const last = steps.pop()!;
  const { 0: program, 1: isVite, index } = SERVER.exec(last)!;
  let args = last.slice(index + program.length).replace(ADDRESS_FLAGS, "");
  let vite: DevCommand["vite"];
  if (isVite && wrapsVite && !steps.some((step) => step.startsWith("cd "))) {
    const [file, root] = [CONFIG_FLAG, /^ ("[^"]*"|[^-\s]\S*)/]
      .map((pattern) => pattern.exec(args)?.[1].replace(/["']/g, ""));
    vite = { file, root };
    args = `${args.replace(CONFIG_FLAG, "")} --config ${VITE_CONFIG}`;
  }
  const address = `--host 127.0.0.1 --port ${port}${isVite ? " --strictPort" : ""}`;
  const server = `${last.slice(0, index)}${program}${args} ${address}`;
  // A step that frees the usual port would end the user's own server.
  return { line: [...steps.filter((step) => !/kill/.test(step)), server].join(" && "), vite };
}

/** The steps of a command up to its dev server, which may be in a script that it names. */
function stepsTo(command: string, scripts: Scripts, depth: number): string[] | undefined {
  const steps = command.split("&&").map((step) => step.trim());
  for (const [i, step] of [...steps.entries()].reverse()) {
    const beside = /^\S*(concurrently|run-p|npm-run-all)\b/.test(step)
      ? step.match(/(?<=")[^"]*(?="(?:\s|$))|(?<=')[^']*(?='(?:\s|$))|[^\s"']+/g)!
      : step.split(/ & /);
    for (const part of beside.map((part) => part.trim())) {
      const found = SERVER.test(part) && !(part in scripts) ? [part] : depth &&
        namedScripts(part, scripts).map((it) => stepsTo(it, scripts, depth - 1)).find(Boolean);
      if (found) return [...steps.slice(0, i), ...found];
    }
  }
}

/** The scripts that `npm run dev:web`, `pnpm dev:web`, `npm:dev:*` or `dev:web` stands for. */
function namedScripts(part: string, scripts: Scripts): string[] {
  const [, name, rest] = /^(?:(?:p?npm|yarn|bun)(?: run |[ :]))?(\S+)(.*)$/s.exec(part) ?? [];
  if (!name) return [];
  const pattern = new RegExp(`^${name.split(/\*+/).map(RegExp.escape).join(".*")}$`);
  return Object.keys(scripts).filter((key) => pattern.test(key))
    .map((key) => scripts[key] + rest.replace(/^ --(?= )/, ""));
}
