import { ANSWER_TIMEOUT_MS, type KnownTab, TabLost } from "./bridge/mod.ts";
import { projectFolders } from "./config.ts";
import { pluginSpecifier } from "./installation.ts";
import type { Method, Params, Result } from "./protocol.ts";
import { PageFiles } from "./source/files.ts";
import type { ToolContext } from "./tool.ts";

const MAX_ATTEMPTS = 5;

/** Which tab a call means. */
export interface TabChoice {
  tab?: string;
  /** A component id or a change id. It starts with its page load's name, so it can pick the tab. */
  handle?: string;
  /** A change is never guessed between tabs. */
  changes: boolean;
}

/** The tab that one tool call talks to. */
export class Page {
  readonly files: PageFiles;

  private constructor(public tab: KnownTab, private readonly context: ToolContext) {
    this.files = new PageFiles(context.config, context.workspace, tab.root);
  }

  /** Picks the tab, waiting out a reload or a take-over. Throws what to do when there is none. */
  static async open(choice: TabChoice, context: ToolContext): Promise<Page> {
    const { bridge, signal } = context;
    // Pages come and go as they like, and must not be able to keep a call waiting.
    const deadline = Date.now() + ANSWER_TIMEOUT_MS;
    for (;;) {
      await bridge.ready(signal);
      const { tabs, gatheringUntil } = bridge.roster;
      const candidates = choose(tabs, choice, context);
      const [best] = candidates;
      const rivals = choice.changes ? candidates : candidates.slice(0, 1);
      const sure = best && (choice.tab || (!choice.changes && isOurs(best, context) !== false));
      const until = Math.min(
        deadline,
        Math.max(sure ? 0 : gatheringUntil, ...rivals.map((tab) => tab.awayUntil ?? 0)),
      );
      if (until > Date.now()) await bridge.roster.changed(until, signal);
      else if (!best) throw new Error(noTabAdvice(context, choice.tab));
      else if (rivals.length === 1) return new Page(best, context);
      else {
        const list = rivals.map(tabLine).join("\n");
        throw new Error(`Nothing changed: this could mean several tabs. Pass one as tab.\n${list}`);
      }
    }
  }

  /** Asks a question, again if the tab reloads or the bridge changes hands meanwhile. */
  read<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return this.#send(method, params, false);
  }

  /** Makes a change. Once it may have reached the page, it is never sent again. */
  change<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return this.#send(method, params, true);
  }

  async #send<M extends Method>(method: M, params: unknown, once: boolean): Promise<Result<M>> {
    const { bridge, config: { showSecrets }, signal } = this.context;
    for (let attempt = 1;; attempt++) {
      try {
        const reply = await bridge.call({ tab: this.tab.id, method, params, showSecrets }, signal);
        this.tab = { ...this.tab, url: String(reply.url).slice(0, 200) };
        if (reply.error !== undefined) throw new Error(String(reply.error));
        return reply.result as Result<M>;
      } catch (error) {
        if (!(error instanceof TabLost)) throw error;
        const retry = error.reason === "absent" || (error.reason === "closed" && !once);
        if (!retry || attempt === MAX_ATTEMPTS) throw new Error(lostAdvice(error, once));
        // The roster hears of the loss a moment after we do.
        await bridge.roster.changed(Date.now() + 100, signal);
        this.tab = (await Page.open({ tab: this.tab.id, changes: once }, this.context)).tab;
      }
    }
  }
}

/** A tab as replies name it. */
export function tabLine({ id, url }: KnownTab): string {
  return `tab ${id} ${url}`;
}

/** Whether a tab shows this project; `undefined` when it gives no sign either way. */
export function isOurs(tab: KnownTab, { config, workspace }: ToolContext): boolean | undefined {
  const sign = tab.root ?? tab.file;
  if (!sign || !projectFolders(config).length) return undefined;
  return new PageFiles(config, workspace).touchesProject(sign);
}

/** The tabs that a call could mean, best first. */
export function choose(tabs: KnownTab[], choice: TabChoice, context: ToolContext): KnownTab[] {
  if (choice.tab) return tabs.filter(({ id }) => id === choice.tab?.replace(/^tab /, ""));
  const handle = choice.handle?.split("#").at(-1);
  const preferences = [
    (tab: KnownTab) => Boolean(handle?.startsWith(tab.load)),
    (tab: KnownTab) => isOurs(tab, context) === true,
    (tab: KnownTab) => !tab.framed,
  ];
  return preferences.reduce(
    (left, prefers) => left.some(prefers) ? left.filter(prefers) : left,
    tabs.filter((tab) => isOurs(tab, context) !== false),
  ).sort((a, b) => b.focusedAt - a.focusedAt);
}

/** Why there is no tab to ask, and what to do about it. */
export function noTabAdvice(context: ToolContext, wanted?: string): string {
  const { config, bridge: { roster } } = context;
  const tabs = roster.tabs.filter((tab) => !tab.awayUntil).slice(0, 10);
  if (wanted) {
    const next = tabs.length ? "Pass one of these, or leave tab out:" : "Open the app again.";
    const closed = `No tab ${JSON.stringify(wanted)} is connected: it was closed, or is misspelt.`;
    return [`${closed} ${next}`, ...tabs.map(tabLine)].join("\n");
  }
  return [
    "No tab of this project is connected. Start the dev server and open the app in a browser.",
    `The app needs the vuesonde plugin (import { vuesonde } from "${pluginSpecifier("vite")}"; ` +
    `also rsbuild, webpack, nuxt) on port ${config.bridgePort}, or ` +
    `<script src="http://127.0.0.1:${config.bridgePort}/client.js"></script>.`,
    ...roster.refusals,
    ...tabs.length
      ? [
        "These tabs show other projects. If one is this project, pass it as tab, or fix --root or --path-map:",
      ]
      : [],
    ...tabs.map((tab) => `${tabLine(tab)} (${tab.root ?? tab.file})`),
  ].join("\n");
}

function lostAdvice({ reason }: TabLost, once: boolean): string {
  const cause = {
    absent: "The tab keeps disconnecting.",
    closed: "The tab reloaded, closed or lost the bridge before it answered.",
    timeout: `The tab did not answer in ${ANSWER_TIMEOUT_MS / 1000} s: it is frozen, paused in ` +
      "the debugger, or showing a dialog. Resume or reload it.",
    busy: "The tab has too many unanswered calls. Wait, or reload it.",
  }[reason];
  return once && (reason === "closed" || reason === "timeout")
    ? `${cause} Whether the change was applied is unknown: read the state before trying again.`
    : `${cause} Then call again, or see vue_status.`;
}
