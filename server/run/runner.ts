/** Does steps in a tab, through the reloads and navigations that they cause. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Aftermath, Params, Refusal, Target } from "../../protocol/mod.ts";
import { MASK } from "../../protocol/secrets/text.ts";
import { winningRule } from "../css/mod.ts";
import { findingsOn, type Question, questionAbout } from "../diagnose/mod.ts";
import { messageOf } from "../log.ts";
import type { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import type { Step } from "./steps.ts";

/** How long a page that began to unload has to go. After a download or a mailto: link it stays. */
const LEAVING_MS = 5000;
/** A dev server that has just started may take this long to serve an app's modules. */
const MOUNTING_MS = 25_000;

const DONE = {
  click: "Clicked",
  fill: "Filled",
  press: "Pressed the key on",
  select: "Selected in",
  check: "Set",
  hover: "Hovered over",
};

/** What came of one step. */
export interface Outcome {
  /** What was done, or why it was not. */
  summary: string;
  failed?: boolean;
  /** The cause of a failure. */
  details?: string[];
  aftermath?: Aftermath;
  /** The aftermath is of a new page load. */
  loaded?: boolean;
  target?: Target;
}

/** Does one step at a time in one tab. */
export class Runner {
  /** Up to where the timeline has been reported. */
  #cursor?: string;
  /** The start of the first step that ended with work still open. */
  #unfinished?: string;
  /** The start of the steps that have not been diagnosed. */
  #begun?: string;
  #hasFailed = false;
  #findings = new Set<string>();

  /** @param waitMs How long a step waits for its target or its expected value. */
  constructor(
    private readonly page: Page,
    private readonly context: ToolContext,
    private readonly waitMs: number,
  ) {}

  /** Never rejects: a failure is an outcome. `more` says that other steps follow. */
  async do(step: Step, more: boolean): Promise<Outcome> {
    try {
      // What the page knows ends with it.
      if (step.action === "reload") await this.findings();
      const outcome = await this.#do({ ...step, value: this.#unmasked(step) }, more);
      const { aftermath, loaded, failed } = outcome;
      if (failed) this.#hasFailed = true;
      if (loaded) this.#unfinished = undefined;
      this.#begun ??= aftermath?.since;
      if (more && aftermath?.open.length) this.#unfinished ??= aftermath.since;
      this.#cursor = aftermath?.timeline.cursor ?? this.#cursor;
      return outcome;
    } catch (error) {
      const { aborted, reason } = this.page.signal;
      return { summary: messageOf(aborted ? reason : error), failed: true };
    }
  }

  /** What came late of steps that did not wait for it. */
  async finish(): Promise<Aftermath | undefined> {
    if (!this.#unfinished) return undefined;
    // The steps are done, and their report must not be lost to a wait that runs out of time.
    return await this.page.read("aftermath", { since: this.#cursor!, begun: this.#unfinished })
      .catch(() => undefined);
  }

  /** What looks wrong on the way of the steps so far. An error is in their effects already. */
  async findings(): Promise<string[]> {
    const since = this.#begun;
    this.#begun = undefined;
    // A step runs no render on the side, unless that may explain its failure.
    if (since) await this.#diagnose({ since, acted: true, replay: this.#hasFailed });
    return [...this.#findings].filter((finding) => !finding.startsWith("! Uncaught"));
  }

  /** A step may type a password that a file has shown as a placeholder, but never a placeholder. */
  #unmasked({ action, value }: Step): string | undefined {
    const { masking } = this.context;
    if (!masking || value === undefined || action !== "fill") return value;
    const real = masking.unmask(value);
    if (!real.includes(MASK)) return real;
    throw new Error("value holds the placeholder of a masked secret, so nothing was typed.");
  }

  async #diagnose(question: Question): Promise<void> {
    for (const each of await findingsOn(question, this.page, this.context)) {
      this.#findings.add(each);
    }
  }

  /** Loads an address anew, and waits for its app. */
  async load(address: string): Promise<Outcome> {
    await this.page.change("load", { address });
    await this.page.reloaded();
    return await this.arrive(`Loaded ${address}.`, true);
  }

  /** Waits for a page that has just connected to mount its app, and to settle. */
  async arrive(summary: string, more = false): Promise<Outcome> {
    const until = Date.now() + MOUNTING_MS;
    let mounted;
    // The page itself gives up 2 s after its load event, which lazy modules may outlast.
    for (let tries = 0; tries < 6 && Date.now() < until; tries++) {
      if ((mounted = await this.page.read("mounted", {}))) break;
      await sleep(500, undefined, { signal: this.page.signal });
    }
    const aftermath = await this.page.read("aftermath", { since: "0", more });
    this.#begun = aftermath.since;
    return {
      summary: mounted ? summary : `${summary} No Vue app has mounted.`,
      aftermath,
      loaded: true,
    };
  }

  async #do({ action, selector, value, what }: Step, more: boolean): Promise<Outcome> {
    const { page, waitMs } = this;
    if (action === "reload") {
      await page.reload();
      return await this.arrive("Reloaded.", more);
    }
    if (action === "goto" || action === "back") {
      return await this.#act(
        { action, value, more },
        action === "back" ? "Went back." : "Navigated.",
      );
    }
    const since = action === "wait" && (this.#cursor ?? (await page.read("position", {})).cursor);
    if (since && !selector) {
      await sleep(Number(value), undefined, { signal: page.signal });
      return { summary: `Waited ${value} ms.`, aftermath: await page.read("aftermath", { since }) };
    }
    const target = await page.read("target", { action, selector, what, value, waitMs });
    if ("reason" in target) {
      return {
        summary: target.reason,
        failed: true,
        details: await this.#explain(target, selector!),
      };
    }
    if (action === "expect") {
      return { summary: `${target.label} has the expected ${what ?? "text"}.`, target };
    }
    if (action === "wait") {
      const aftermath = await page.read("aftermath", { since: since as string });
      return { summary: `${target.label} is there.`, aftermath, target };
    }
    const done = `${DONE[action]} ${target.label}.`;
    return { ...await this.#act({ action, selector: target.handle, value, more }, done), target };
  }

  async #act(params: Params<"act">, done: string): Promise<Outcome> {
    const { aftermath, notes, failure } = await this.page.change("act", params);
    const summary = [done, ...notes, failure ?? []].flat().join(" ");
    if (aftermath || failure) return { summary, aftermath, failed: Boolean(failure) };
    if (await this.page.nextLoad(LEAVING_MS)) {
      return await this.arrive(`${summary} The page was loaded anew.`, params.more);
    }
    return await this.page.read("position", {}).then(
      () => ({ summary: `${summary} The page began to leave, and is still there.` }),
      (error) => ({
        summary: `${summary} The page began to leave, for one without vuesonde or behind a dialog.`,
        details: [messageOf(error)],
        failed: true,
      }),
    );
  }

  async #explain({ about, style }: Refusal, selector: string): Promise<string[]> {
    const { page, context } = this;
    const missing = /^(?:text=|label=)["']?(.+?)["']?$|^(#[\w-]+)$/.exec(selector.trim());
    const question = about !== "missing" ? about : missing && { missing: missing[1] ?? missing[2] };
    const asked = Promise.allSettled([
      style && winningRule(page, context.workspace, style.selector, style.property),
      question &&
      import("../evidence/mod.ts").then((mod) => mod.explain(question, page, context)),
    ]);
    if (question) await this.#diagnose(questionAbout(question));
    // The refusal stands by itself where its cause cannot be found.
    const answers = await asked;
    return answers.flatMap((answer) => answer.status === "fulfilled" && answer.value || []);
  }
}
