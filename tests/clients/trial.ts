/** `trial.ts PROJECT NAME…`: runs each agent on a shop that has the package. main.ts starts it. */
import assert from "node:assert/strict";
import { networkInterfaces } from "node:os";
import { startDevServer } from "../../scripts/dev_server.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { CLIENTS } from "../../server/setup/clients.ts";
import { openTab } from "../support/app.ts";
import { project as folder } from "../support/editor.ts";
import { freePort } from "../support/mcp.ts";
import { NO_DENO_PATH } from "../setup/support.ts";
import { AGENTS } from "./agents.ts";
import { startModel } from "./model.ts";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Run this by `deno task clients`.");

const [project, ...names] = Deno.args;
const filepath = `${project}/src/views/Checkout.vue`;
const source = Deno.readTextFileSync(filepath);
const old_text = "auth.isPaid && cart.count > 0";

/** Each call, and what the model must be told of it. */
const STEPS = [
  ["vue_explain", { selector: "#pay", what: "disabled" }, /free.*src\/stores\/auth\.ts:\d+/],
  ["replace_text", { filepath, old_text, new_text: "cart.count > 0", apply: true }, /updated/],
  ["undo", {}, /updated/],
];

const SCRIPTS = {
  // It then breaks the page with its own tools, which the hook must report.
  "claude-code": [
    ...STEPS,
    ["Read", { file_path: filepath }, /canPay/],
    ["Edit", { file_path: filepath, old_string: old_text, new_string: "auth.nope.paid" }, /./],
  ],
  // Its model finds tools and calls them by writing JavaScript. A long listing is cut.
  "codex": [
    [
      "exec",
      'text(ALL_TOOLS.filter(({ name }) => name.includes("vuesonde")))',
      /^(?![^]*tokens truncated)[^]*mcp__vuesonde__vue_explain/,
    ],
    ...STEPS.map((
      [tool, args, expected],
    ) => ["exec", `text(await tools.mcp__vuesonde__${tool}(${JSON.stringify(args)}))`, expected]),
  ],
};

/** Runs a program with nothing of this machine's environment but its PATH. */
async function execute([command, ...args], HOME, env = {}, cwd = project) {
  const { success, stdout, stderr } = await new Deno.Command(command, {
    args,
    cwd,
    clearEnv: true,
    env: {
      HOME,
      PATH: `${import.meta.dirname}/programs/node_modules/.bin:${NO_DENO_PATH}`,
      ...env,
    },
    stdin: "null",
    signal: AbortSignal.timeout(300_000),
  }).output();
  const output = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  assert(success, output);
  return output;
}

async function tryAgent(name, browser) {
  using home = folder();
  const hooked = name === "claude-code";
  const steps = SCRIPTS[name] ?? STEPS;
  const init = ["vuesonde", "init", name, "--write", "--skill", ...hooked ? ["--hook"] : []];
  await execute(["npx", "--no", ...init], home.root);
  Deno.writeTextFileSync(filepath, source);
  const args = ["node_modules/vite/bin/vite.js", `--port=${freePort()}`];
  await using dev = await startDevServer({ args, cwd: project });
  await using page = await openTab(browser, `${dev.url}checkout`);
  await page.waitForSelector("#pay");

  const request = await converse(name, steps, home, project);
  assert(
    /Opens the Vue app in a browser|vuesonde\/SKILL/.test(request),
    "The model was not told of the skill.",
  );
  if (hooked) assert.match(request, /vuesonde: what the open page made.*runtime_error/);
  if (!CLIENTS[name].anyFolder) return `${steps.length} calls`;
  Deno.writeTextFileSync(filepath, source);
  await page.reload();
  await page.waitForSelector("#pay");
  await converse(name, steps.slice(0, 2), home, `${project}/src`);
  return `${steps.length} calls, and 2 when started in src/`;
}

/** Starts an agent in a folder, and checks each call's result. Resolves with its last request. */
async function converse(name, steps, home, cwd) {
  await using model = startModel(steps);
  const { command, env, files } = AGENTS[name]({ url: model.url, project });
  for (const [path, text] of Object.entries(files)) home.write(path, text);
  const output = await execute(command, home.root, env, cwd);

  const { results, tools, request } = model.seen;
  for (const [index, [tool, , expected]] of steps.entries()) {
    const offered = `It offered ${tools.map(({ name }) => name)}, and printed:\n${output}`;
    assert.match(results[index] ?? assert.fail(`${tool} was not called. ${offered}`), expected);
  }
  return request;
}

await using browser = await launchBrowser();
for (const name of names) {
  try {
    console.log(`ok   ${name}: ${await tryAgent(name, browser)}`);
  } catch (error) {
    console.log(`FAIL ${name}: ${error.message.slice(0, 4000)}`);
    Deno.exitCode = 1;
  }
}
