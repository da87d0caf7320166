/** The text of a saved test, around its steps. */
import type { MockRule } from "../../../protocol/mod.ts";
import { literal } from "./locators.ts";

/** What a test is made of. Its steps are code already. */
export interface TestParts {
  title: string;
  origin: string;
  viewport: { width: number; height: number };
  /** Code that gives the path of a storage-state file. */
  session?: string;
  mocks: MockRule[];
  /** The environment variables that stand for secrets. */
  variables: string[];
  steps: string[];
}

/** A test that clicks before the app has hydrated, or checks before a reply, proves nothing. */
const SETTLED = `const pending = new Set();
page.on("request", (request) => {
  if (/^(fetch|xhr|script)$/.test(request.resourceType())) pending.add(request);
});
page.on("response", (response) => pending.delete(response.request()));
page.on("requestfailed", (request) => pending.delete(request));
/** Waits until the app has mounted, drawn the replies to its requests, and ended its transitions. */
const settled = () =>
  expect(async () => {
    expect(pending.size).toBe(0);
    await page.waitForFunction(() => [...document.querySelectorAll("*")].some((it) => "__vue_app__" in it));
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    expect(pending.size).toBe(0);
    expect(await page.locator("[class*=-leave-active]").count()).toBe(0);
  }).toPass({ intervals: [50] });`;

/** It is both JavaScript and TypeScript. */
export function testText({ title, origin, viewport, session, mocks, variables, steps }: TestParts) {
  const needs = variables.map((name) => `expect(process.env.${name}, "Set ${name}").toBeTruthy();`);
  const body = [SETTLED, needs.join("\n"), ...mocks.map(mockCode), steps.join("\n")].filter(
    Boolean,
  );
  const namesFiles = session || steps.some((line) => line.includes(NEAR));
  return [
    ...namesFiles ? ['import { join } from "node:path";'] : [],
    'import { expect, test } from "@playwright/test";',
    "",
    "test.use({",
    `  baseURL: ({ baseURL }, use) => use(baseURL ?? ${literal(origin)}),`,
    `  viewport: { width: ${viewport.width}, height: ${viewport.height} },`,
    ...origin.startsWith("https") ? ["  ignoreHTTPSErrors: true,"] : [],
    ...session ? [`  storageState: ({}, use) => use(${session}),`] : [],
    "});",
    "",
    `test(${literal(title)}, async ({ page }) => {`,
    ...body.join("\n\n").split("\n").map((line) => line && `  ${line}`),
    "});",
    "",
  ].join("\n");
}

const NEAR = 'join(test.info().file, "..", ';

/** Code for the path of a file, from the test's own folder. */
export function pathCode(relative: string): string {
  return `${NEAR}${literal(relative.replaceAll("\\", "/"))})`;
}

/** As in the page, only `fetch` and XHR are mocked, and the latest rule wins. */
function mockCode({ url, method, status, body, delay, fail }: MockRule): string {
  const type = /^\s*[[{"]/.test(body ?? "") ? "application/json" : "text/plain";
  const reply = `{ status: ${Number(status ?? 200)}, contentType: "${type}", body: ${
    literal(body ?? "")
  } }`;
  const isSent = status === undefined && body === undefined;
  return [
    `await page.route((url) => url.href.includes(${literal(url)}), async (route, request) => {`,
    "  if (!/^(fetch|xhr)$/.test(request.resourceType())) return route.fallback();",
    ...method ? [`  if (request.method() !== ${literal(method)}) return route.fallback();`] : [],
    ...delay
      ? [
        "  pending.delete(request);",
        `  await new Promise((done) => setTimeout(done, ${Number(delay)}));`,
      ]
      : [],
    `  await route.${fail ? "abort()" : isSent ? "continue()" : `fulfill(${reply})`};`,
    "});",
  ].join("\n");
}
