import { z } from "zod";
import { GESTURES } from "../../protocol/steps.ts";
import { keepEmulation } from "../browser/emulate.ts";
import { checkBrowserAllowed, checkProject, devServerUrl, visit } from "../browser/open.ts";
import { messageOf } from "../log.ts";
import { componentLine, definePageTool, offset } from "../mcp/page_tool.ts";
import type { Entry } from "../run/outcome.ts";
import { Ran } from "../ran/mod.ts";
import { runLines, stepLines } from "../run/reply.ts";
import { Runner } from "../run/runner.ts";
import { startRecorder, testPath } from "../run/saving/mod.ts";
import { faultOf, STEP, type Step } from "../run/steps.ts";

/** Some clients give up on a call after 60 s. */
const RUN_MS = 48_000;
const MAX_STEPS = 40;
const STEP_WAIT_MS = 5000;
/** One gesture is asked for after a look at the page, so its target should be there. */
const GESTURE_WAIT_MS = 500;
const MAX_MOCK_BODY = 100_000;

const text = z.string().optional();

export const screen = definePageTool({
  name: "vue_page",
  description: "The text and controls on screen, with @handles for any selector. Only for when " +
    "the source does not give you a selector.",
  effect: "read",
  input: { selector: text, offset },
  run: (args, page) => page.read("screen", args),
  render: ({ lines, next }, _, files) => [
    ...lines.length ? [] : ["No text or control is on screen. vue_diagnose may say why."],
    ...lines.map((line) =>
      "text" in line ? `  ${line.text}` : componentLine(line.component, files)
    ),
    ...next ? [`… more: call again with offset=${next}, or pass a selector`] : [],
  ],
});

export const interact = definePageTool({
  name: "vue_interact",
  description: "One step of vue_run, with all that followed.",
  effect: "page",
  input: { selector: text, action: z.enum(GESTURES), value: text, dialog: text },
  async run(step, page, context) {
    page.endWithin(RUN_MS);
    const runner = await Runner.on(page, context, GESTURE_WAIT_MS);
    const fault = faultOf(step) ?? runner.refusalOf(step);
    if (fault) throw new Error(fault);
    const outcome = await runner.do(step);
    const lines = stepLines(outcome, await runner.findings(), page.files);
    if (outcome.failed) throw new Error(lines.join("\n"));
    return lines;
  },
  render: (lines) => lines,
});

/** A model should be able to write a right run from this and the source alone. */
const RUN_DESCRIPTION = `\
Reproduces a bug or proves a fix in ONE call: opens url (a path, once open; sign-in is kept), acts as a person, and checks. Steps wait by themselves. A failure says why.
Example steps: [{"action":"fill","selector":"label=Email","value":"a@b.c"},{"action":"click","selector":"text=Save"},{"action":"expect","selector":".row","what":"count","value":"3"}]
selector, from the source: CSS, text=Save, label=Email, role=button[name=Save], A >> B, A >> nth=0.
value: the text, key (Control+a), option, path, file, ms or JS; drag: selector or dx,dy; scroll: dx,dy, top, bottom; resize: 390x844; emulate: dark, print, offline.
expect's what: text (default; all of it), contains, visibility (visible; hidden, also if absent), count, value, url, focus, style.NAME, or an attribute (disabled: true).
dialog: accept. No arguments: reloads and repeats the last run. save: x.spec.ts, as a Playwright test.`;

export const run = definePageTool({
  name: "vue_run",
  description: RUN_DESCRIPTION,
  effect: "page",
  input: {
    url: text,
    steps: z.array(STEP).min(1).max(MAX_STEPS).optional(),
    screenshot: z.boolean().optional(),
    save: text,
    verbose: z.boolean().optional(),
  },
  async open({ url, steps, save }, context) {
    if (save !== undefined) await testPath(save, context);
    if (!url) return undefined;
    checkSteps(steps, faultOf);
    checkBrowserAllowed(context, "url");
    return await visit(devServerUrl(url), context);
  },
  async run({ url, steps: given, screenshot, save, verbose }, page, context) {
    const { runs, progress } = context;
    const repeats = !given && !url;
    if (repeats && !runs.last) throw new Error("There is no run to repeat yet. Pass steps.");
    page.endWithin(RUN_MS);
    const runner = await Runner.on(page, context, STEP_WAIT_MS);
    const { own } = runner.driver;
    const steps = repeats ? runs.last!.steps : given ?? [];
    checkSteps(steps, (step) => faultOf(step) ?? runner.refusalOf(step));
    if (save && !own) throw new Error("save needs our own browser, to try its locators. Pass url.");
    if (save && !steps.length) {
      throw new Error("save needs steps. Without url, it takes the last run's.");
    }
    const entries: Entry[] = [];
    const ran = new Ran(own, page, context, { hasLoaded: Boolean(url) || repeats, verbose });
    const report = async (closing: string[] = []) => {
      const after = [...await ran.lines(entries.at(-1)), ...closing];
      return runLines(
        { entries, findings: await runner.findings(), files: page.files, after },
        { steps: steps.length, verbose, told: runs.told ??= new Set() },
      );
    };
    if (url) {
      entries.push(await runner.arrive("Opened.", given && "gesture"));
      await checkProject(page.tab.id, context);
    } else if (repeats) entries.push(await runner.startAgain(runs.last!));
    if (given) {
      const opened = url && devServerUrl(url);
      const address = opened
        ? opened.pathname + opened.search + opened.hash
        : (await page.read("position", {})).address;
      runs.last = { address, steps, restore: own && keepEmulation(own) };
    }
    if (entries[0]?.failed) throw new Error((await report()).join("\n"));
    const recorder = save
      ? await startRecorder(save, runs.last!, runner, page, context)
      : undefined;
    for (const [index, step] of steps.entries()) {
      progress(`Step ${index + 1} of ${steps.length}: ${step.action}`);
      const rest = steps.slice(index + 1);
      const work = () => ran.step(step, rest[0], () => runner.do(step, rest));
      const outcome = await (recorder?.record(step, work) ?? work());
      if (step.action === "save_session" && !outcome.failed) runs.session = step.value;
      // A handle ends with its page load, and the run is to outlast that.
      step.selector = outcome.target?.lasting ?? step.selector;
      step.value = outcome.destination?.lasting ?? step.value;
      // What came while it waited in vain may be the cause.
      if (outcome.failed && !outcome.aftermath) entries.push(...await runner.finish());
      entries.push({ ...outcome, number: index + 1 });
      if (outcome.failed) {
        throw new Error((await report(save ? ["Nothing was saved."] : [])).join("\n"));
      }
    }
    entries.push(...await runner.finish(), ...runner.news().map((summary) => ({ summary })));
    if (steps.length) entries.push({ summary: `Done: ${steps.length} of ${steps.length} steps.` });
    const saved = await recorder?.save().catch(async (error) => {
      throw new Error((await report([messageOf(error)])).join("\n"));
    }) ?? [];
    if (!screenshot) return { lines: await report(saved) };
    const { lines, image } = await (await import("../picture/mod.ts")).screenshot({}, page, context)
      .catch(async (error) => {
        throw new Error((await report([...saved, `No picture: ${messageOf(error)}`])).join("\n"));
      });
    return { lines: await report([...saved, ...lines]), image };
  },
  render: ({ lines }) => lines,
  image: ({ image }) => image,
});

function checkSteps(steps: Step[] = [], faultOf: (step: Step) => string | undefined): void {
  for (const [index, step] of steps.entries()) {
    const fault = faultOf(step);
    if (fault) throw new Error(`Step ${index + 1}: ${fault} Nothing was done.`);
  }
}

export const mockRequest = definePageTool({
  name: "vue_mock_request",
  description: "Fails, delays (ms) or answers requests whose URL contains url, until vue_restore.",
  effect: "page",
  input: {
    url: z.string().min(1).max(2000),
    method: z.string().regex(/^[a-z]{1,20}$/i, "expected a method such as POST").optional(),
    status: z.int().min(200).max(599).optional(),
    body: z.string().max(MAX_MOCK_BODY).optional(),
    delay: z.int().min(0).max(600_000).optional(),
    fail: z.boolean().optional(),
  },
  async run({ method, ...rule }, page) {
    const answers = rule.status !== undefined || rule.body !== undefined;
    if (rule.fail && answers) throw new Error("A request that fails has no status or body.");
    if (!rule.fail && !answers && !rule.delay) throw new Error("Pass status, body, delay or fail.");
    const statusText = (await import("node:http")).STATUS_CODES[rule.status ?? 200];
    return await page.change("mock", { ...rule, statusText, method: method?.toUpperCase() });
  },
  render: (
    { id, text },
  ) => [`From now on, mocked: ${text}.`, `change ${id}: vue_restore takes it back.`],
});
