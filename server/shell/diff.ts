/** `vuesonde diff`: a comparison from a terminal or CI. */
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { isLoopbackHost } from "../../protocol/mod.ts";
import { devServerUrl } from "../browser/open.ts";
import { readSession } from "../browser/session_file.ts";
import { closeBase, startBase, startWorkingTree } from "../diff/base.ts";
import { rootOf } from "../diff/app.ts";
import { changesSince } from "../diff/changes.ts";
import { compare } from "../diff/mod.ts";
import { checkReportPath, isFault, writeReport } from "../diff/report.ts";
import { differenceText, headLines, isCompared, limitLines } from "../diff/words.ts";
import { messageOf } from "../log.ts";
import type { Services } from "../mcp/tool.ts";
import { commandContext } from "./context.ts";

const OPTIONS = {
  "base": { type: "string" },
  "report": { type: "string" },
  "url": { type: "string" },
  "dev": { type: "string" },
  "route": { type: "string", multiple: true },
  "allow-request": { type: "string", multiple: true },
  "storage-state": { type: "string" },
} as const;

/** The command's own options, and the server's flags. Whoever types it has allowed the browser. */
export function diffArguments(args: readonly string[]) {
  const { tokens } = parseArgs({ args: [...args], options: OPTIONS, strict: false, tokens: true });
  const isOwn = new Set(
    tokens.flatMap((token) =>
      token.kind === "option" && token.name in OPTIONS
        ? [token.index, token.index + Number(!token.inlineValue)]
        : []
    ),
  );
  const { values } = parseArgs({ args: args.filter((_, i) => isOwn.has(i)), options: OPTIONS });
  return { options: values, flags: [...args.filter((_, i) => !isOwn.has(i)), "--allow-browser"] };
}

/** Prints what differs. Returns 1 for a new error or finding, and throws if nothing could be compared. */
export async function diff(
  args: readonly string[],
  open: (flags: readonly string[]) => Services,
): Promise<number> {
  const { options, flags } = diffArguments(args);
  const context = commandContext(open(flags), "diff");
  const { config, workspace, masking } = context;
  if (config.readOnly) throw new Error("diff runs the project's code, which --read-only forbids.");
  const masked = (text: string) => masking?.mask(text) ?? text;
  context.progress = (message) => console.error(masked(message));
  await masking?.learnEnv();
  await using stack = new AsyncDisposableStack();
  stack.defer(closeBase);
  try {
    const { base, dev: command, route: routes, "allow-request": allowRequests } = options;
    const report = options.report && resolve(options.report);
    if (report) await checkReportPath(report, context);
    if (routes?.some((path) => !/^\/(?![/\\])/.test(path))) {
      throw new Error("--route takes a path, such as /cart.");
    }
    const session = options["storage-state"];
    const state = session ? await readSession(resolve(session), workspace) : undefined;
    let url = options.url && devServerUrl(options.url).href;
    const root = await rootOf(context);
    const { commit, files } = await changesSince(root, base);
    if (files.length) {
      context.progress(
        `Starting ${url ? "" : "the working tree and "}the base, ${commit.slice(0, 7)}`,
      );
      const [own] = await Promise.all([
        url
          ? undefined
          : startWorkingTree(root, command).then((it) => stack.adopt(it, () => it.close())),
        startBase({ root, commit, command }),
      ]);
      url ??= own!.url;
    }
    // With no change, no page is opened.
    const app = {
      url: url ??= "http://127.0.0.1/",
      root,
      isFresh: !options.url,
      storageState: state && movedTo(new URL(url), state),
    };
    const asked = { base, command, routes, allowRequests, pictures: Boolean(report) };
    const result = await compare(app, asked, context);
    const lines = [
      ...headLines(result),
      ...result.differences.map(differenceText),
      ...limitLines(result),
    ];
    console.log(masked(lines.join("\n")));
    if (report) console.log(await writeReport(report, result, context));
    if (result.differences.some(isFault)) return 1;
    if (result.pages.length && !result.pages.some(isCompared)) {
      throw new Error("No page could be compared.");
    }
    return 0;
  } catch (error) {
    throw new Error(masked(messageOf(error)));
  }
}

/** A session was saved on the user's own port, and a server that we start has another. */
function movedTo(
  { origin, hostname }: URL,
  { cookies, origins }: Awaited<ReturnType<typeof readSession>>,
) {
  const local = cookies.filter(({ domain }) => isLoopbackHost(domain) && domain !== hostname);
  const [first] = origins.some((it) => it.origin === origin) ? [] : origins;
  return {
    cookies: [...cookies, ...local.map((cookie) => ({ ...cookie, domain: hostname }))],
    origins: first ? [...origins, { ...first, origin }] : origins,
  };
}
