/** The README's set-up, on a machine with Node alone, and all that `init` writes put to use. */
import assert from "node:assert/strict";
import { startDevServer } from "../../scripts/dev_server.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { openTab, until } from "../support/app.ts";
import { execute } from "../support/cli.ts";
import { project } from "../support/editor.ts";
import { freePort } from "../support/mcp.ts";
import { connect, gitUrl, NO_DENO_PATH, withoutDeno } from "./support.ts";

const QUESTION = { selector: "button", what: "text" };
const ANSWER = /count = 1\b[^]*src\/components\/HelloWorld\.vue:\d+/;
const COMPONENT = "app/src/components/HelloWorld.vue";

Deno.test("from create-vite to a first answer in two commands", async (t) => {
  using files = project();
  await using stack = new AsyncDisposableStack();
  const cwd = files.path("app");
  const port = freePort();
  const shell = (line, folder = cwd) =>
    execute(["sh", "-c", line], {
      cwd: folder,
      env: { PATH: NO_DENO_PATH, CLAUDE_PROJECT_DIR: cwd },
    });
  const call = (words) => shell(`node_modules/.bin/vuesonde call ${words} --bridge-port=${port}`);
  assert.notEqual((await shell("command -v deno", "/")).code, 0);

  const template = ["app", "--template", "vue", "--no-interactive"];
  await withoutDeno(["npx", "-y", "create-vite@9.4.1", ...template], files.root);
  const url = `git+${await gitUrl(files.path("origin"))}`;
  await withoutDeno(["npm", "install", "-D", "--prefer-offline", url], cwd);
  const init = `npx --no vuesonde init --write --skill --hook --bridge-port=${port}`;
  const { stderr } = await shell(init);
  assert.match(stderr, /^ {2}\+import \{ vuesonde \} from 'vuesonde\/vite'$/m);

  const vite = ["node_modules/vite/bin/vite.js", `--port=${freePort()}`];
  const dev = stack.use(await startDevServer({ args: vite, cwd }));
  const page = await openTab(stack.use(await launchBrowser()), dev.url);
  await page.click("button");

  await t.step("the skill's command answers with no server running", async () => {
    const skill = files.text("app/.claude/skills/vuesonde/SKILL.md");
    const line = /^ +(.* call vue_explain) '.*'(.*)$/m.exec(skill);
    const { code, stdout } = await shell(`${line[1]} '${JSON.stringify(QUESTION)}'${line[2]}`);
    assert.match(stdout, ANSWER);
    assert.equal(code, 0);
  });

  const entry = JSON.parse(files.text("app/.mcp.json")).mcpServers.vuesonde;
  const server = stack.use(await connect(entry, cwd));
  await until(() => server.ask("vue_status"), /^tab /);

  await t.step("the written config gives a true answer, inside Deno's scopes", async () => {
    assert.match(await server.ask("vue_explain", QUESTION), ANSWER);
    const { stdout } = await shell(`ps -o args= -p ${server.pid} --ppid ${server.pid}`);
    assert(stdout.includes(` --allow-net=127.0.0.1 `) && !stdout.includes(" -A "), stdout);
    assert.equal(server.stderr(), "");
  });

  await t.step("what it wrote can be committed, and a second run changes nothing", async () => {
    const written = [
      ".mcp.json",
      ".claude/settings.json",
      ".claude/skills/vuesonde/SKILL.md",
      "vite.config.js",
    ];
    const texts = () => written.map((name) => files.text(`app/${name}`));
    const before = texts();
    for (const text of before) assert.doesNotMatch(text, /(?<!_DIR\\)["' =]\/\w/);
    assert.doesNotMatch((await shell(init)).stderr, /Created|Updated/);
    assert.deepEqual(texts(), before);
    const { stdout } = await shell("node_modules/.bin/vuesonde init cursor");
    assert.deepEqual(JSON.parse(stdout).mcpServers.vuesonde.args, [
      "${workspaceFolder}/node_modules/vuesonde/bin.js",
      "--sandbox",
      "--root=${workspaceFolder}",
      "--allow-browser",
    ]);
  });

  await t.step("doctor finds the port by itself", async () => {
    const { code, stdout } = await shell("node_modules/.bin/vuesonde doctor");
    assert.equal(code, 0, stdout);
  });

  await t.step("a write from the shell gets the page's verdict", async () => {
    const change = { filepath: `../${COMPONENT}`, old_text: "Count is", new_text: "Sum is" };
    const preview = await call(`replace_text '${JSON.stringify(change)}'`);
    assert.match(preview.stderr, /Nothing was written/);
    const { stdout } = await call(`replace_text '${JSON.stringify({ ...change, apply: true })}'`);
    assert.equal(JSON.parse(stdout).page.outcome, "updated");
    assert.match(await page.textContent("button"), /Sum is/);
  });

  await t.step("the hook is silent on a sound edit, and reports a broken one", async () => {
    const [{ command }] =
      JSON.parse(files.text("app/.claude/settings.json")).hooks.PostToolUse[0].hooks;
    const edit = (name, from, to) => {
      files.write(name, files.text(name).replace(from, to));
      const input = JSON.stringify({ tool_input: { file_path: files.path(name) } });
      return shell(`echo '${input}' | ${command}`, `${cwd}/src`);
    };
    for (const name of [COMPONENT, "app/README.md", "origin/README.md"]) {
      const { code, stdout } = await edit(name, /Sum is|^#/, "Total is");
      assert.deepEqual([code, stdout], [0, ""], name);
    }
    const { code, stdout } = await edit(COMPONENT, "{{ count }}", "{{ count.a.b }}");
    const { hookEventName, additionalContext } = JSON.parse(stdout).hookSpecificOutput;
    assert.match(additionalContext, /runtime_error.*reading 'b'.*HelloWorld\.vue/);
    assert.deepEqual([code, hookEventName], [0, "PostToolUse"]);
  });

  await t.step("ending the command ends its Deno", async () => {
    const { stdout } = await shell(`ps -o pid=,comm= -p ${server.pid} --ppid ${server.pid}`);
    const [, deno] = /(\d+) deno/.exec(stdout);
    Deno.kill(server.pid, "SIGTERM");
    await until(async () => (await shell(`ps -o pid= -p ${deno}`)).stdout, /^$/);
  });
});
