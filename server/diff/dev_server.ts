/** Runs a dev server on loopback, under a keeper that ends it when we go. */
import { type AddressInfo, createServer } from "node:net";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { scrub } from "../../protocol/secrets/text.ts";
import { get } from "./http.ts";
import { keeperScript, MIXED, type Mixed, type Orders } from "./keeper.ts";

/** A dev server of ours. */
export interface DevServer {
  /** Its origin, with a `/`. */
  url: string;
  /** The folder that it runs in. Deno's permissions may not reach it. */
  folder: string;
  /** Settles when it has ended, and its copy is gone. */
  closed: Promise<unknown>;
  close(): Promise<void>;
  /** Has its copy hold these files of the working tree, and all others as they were. */
  mix(files: Mixed[]): Promise<void>;
}

const STARTING_S = 180;
/** A dev server's watcher has this long. For a file that it notices later, it updates the page. */
const WATCHING_MS = 300;

/** A port on loopback that nothing listens on. */
export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Resolves when the command answers on `port`. Rejects with the end of its output. */
export async function runDevServer(
  { name, port, signal, ...orders }: Omit<Orders, "env"> & {
    /** What an error calls it. */
    name: string;
    port: number;
    signal: AbortSignal;
  },
): Promise<DevServer> {
  const env = {
    PORT: String(port),
    HOST: "127.0.0.1",
    BROWSER: "none",
    NO_COLOR: "1",
    VUESONDE_HTTP_TOKEN: "",
    VUESONDE_NO_TABS: "1",
    // pnpm would take the copy's links for a broken install, and install again.
    pnpm_config_verify_deps_before_run: "false",
    npm_config_verify_deps_before_run: "false",
  };
  const keeper = spawnKeeper();
  const input = keeper.stdin.getWriter();
  const send = (message: unknown) =>
    input.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)).catch(() => {});
  send({ ...orders, env });
  const mixing: (() => void)[] = [];
  let folder = "";
  let output = "";
  const read = async (stream: typeof keeper.stdout) => {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) {
      output += text;
      const [first] = !folder && stream === keeper.stdout && /^".*"\n/m.exec(output) || [];
      if (first) [folder, output] = [JSON.parse(first), output.replace(first, "")];
      for (; output.includes(MIXED); output = output.replace(MIXED, "")) mixing.shift()?.();
      output = output.slice(-20_000);
    }
  };
  const reading = Promise.allSettled([read(keeper.stdout), read(keeper.stderr)]);
  let code: number | undefined;
  const closed = keeper.status.then((status) => code = status.code);
  const close = async () => {
    await input.close().catch(() => {});
    await closed;
    // A process that has left the command's group may hold the pipes open.
    await Promise.race([reading, delay(500, 0, { ref: false })]);
  };
  let [isMixed, mixed] = [false, Promise.resolve()];
  const mix = async (files: Mixed[]) => {
    if (!isMixed && !files.length) return await mixed;
    isMixed = files.length > 0;
    send(files);
    const written = new Promise<void>((resolve) => mixing.push(resolve));
    await (mixed = Promise.race([written, closed]).then(() => delay(WATCHING_MS)));
  };

  const patience = AbortSignal.any([signal, AbortSignal.timeout(STARTING_S * 1000)]);
  while (code === undefined && !patience.aborted) {
    const url = folder && await answering(port, patience);
    if (url) return { url, folder, closed, close, mix };
    await delay(100);
  }
  const how = code === undefined
    ? `did not answer on port ${port} within ${STARTING_S} s`
    : `ended with code ${code}`;
  await close();
  signal.throwIfAborted();
  const lines = scrub(stripVTControlCharacters(output)).replaceAll(`${folder || "\0"}/`, "")
    .split(/[\r\n]+/).filter((line) => line.trim() && !/^\s+at /.test(line));
  throw new Error(
    [
      `${name} did not start: \`${scrub(orders.line)}\` ${how}.`,
      ...lines.slice(-15).map((line) => `  | ${line.length > 240 ? "(a long line)" : line}`),
    ].join("\n"),
  );
}

function spawnKeeper(): Deno.ChildProcess {
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  try {
    // In a group of its own, it outlives a signal that is sent to all of ours.
    const detached = Deno.build.os !== "windows";
    return new Deno.Command("node", { args: ["-e", keeperScript()], detached, ...pipes }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Error("A dev server needs Node, which is not on the server's PATH.");
  }
}

/** The address, once it answers. Nuxt says 503 until it has built. */
async function answering(port: number, signal: AbortSignal): Promise<string | undefined> {
  for (const scheme of ["http", "https"]) {
    const url = `${scheme}://127.0.0.1:${port}/`;
    const reply = await get(url, signal).catch(() => undefined);
    if (reply) return reply.status === 503 ? undefined : url;
  }
}
