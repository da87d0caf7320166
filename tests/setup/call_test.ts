/** What `vuesonde call` does without a page. node_only_test.ts has it ask one. */
import assert from "node:assert/strict";
import { execute, vuesonde } from "../support/cli.ts";
import { project } from "../support/editor.ts";
import { freePort, MOD } from "../support/mcp.ts";

Deno.test("call prints one reply, and its exit code says how the call went", async (t) => {
  using files = project({ "a.txt": "it's one\n" });
  const cwd = files.root;
  const flags = [`--bridge-port=${freePort()}`];
  for (
    const [args, expectedCode, expected] of [
      [[], 0, /^vue_explain \{.*what\?[^]*^Only over MCP, .*: .*select, overwrite, confirm.*undo/m],
      [["skim", '{"filepath":"a.txt"}'], 0, /it's one/],
      [["skim", '{"filepath":"b.txt"}'], 1, /b\.txt/],
      [["select", "{}"], 1, /^select needs one process across calls.*Use replace_text/],
      [["new_file", '{"filepath":"b.txt"}', "--read-only"], 1, /no tool "new_file"/],
      [["skim", "{filepath:", "a.txt}"], 2, /one JSON object, in quotes/],
      [["skim", "a.txt"], 2, /not JSON/],
      [["skim", "[]"], 2, /must be a JSON object/],
    ]
  ) {
    await t.step(`call ${args.join(" ")}`, async () => {
      const { code, stdout, stderr } = await vuesonde(["call", ...args, ...flags], { cwd });
      assert.match(code === 2 ? stderr : stdout, expected);
      assert.equal(code, expectedCode);
    });
  }

  await t.step("arguments from stdin", async () => {
    const change = { filepath: "a.txt", old_text: "it's", new_text: '"is"', apply: true };
    files.write("change.json", JSON.stringify(change));
    const line = '"$0" run -A "$1" call replace_text - --tools=editor < change.json';
    await execute(["sh", "-c", line, Deno.execPath(), MOD], { cwd });
    assert.equal(files.text("a.txt"), '"is" one\n');
  });

  await t.step("the port is that of the project's MCP config", async () => {
    const port = freePort();
    await vuesonde(["init", "claude-code", "--write", `--bridge-port=${port}`], { cwd });
    assert.match(
      (await vuesonde(["call", "vue_status"], { cwd })).stdout,
      new RegExp(`\\b${port}\\b`),
    );
  });

  await t.step("the hook never objects, even to a bad flag", async () => {
    const { code, stdout } = await vuesonde(["hook", "--nonsense"], { cwd });
    assert.deepEqual([code, stdout], [0, ""]);
  });
});
