import { z } from "zod";
import { EditorError } from "../../editor/mod.ts";
import { defineEditorTool, truncation } from "../mcp/editor_tool.ts";

export const setPythonPath = defineEditorTool({
  name: "set_python_path",
  description: "Sets PYTHONPATH for later run_tests calls.",
  // It chooses which code the next run imports.
  effect: "exec",
  harmless: true,
  input: { path: z.string() },
  run({ path }, { editor, tests }) {
    if (editor.options.shared) {
      throw new EditorError(
        "This connection has no session to keep that in. Pass python_path to run_tests.",
      );
    }
    tests.pythonPath = path;
    return { status: "success", message: "PYTHONPATH is set for later runs of pytest." };
  },
});

export const runTests = defineEditorTool({
  name: "run_tests",
  description: "Runs pytest or Vitest, if the user has turned that on.",
  effect: "exec",
  input: {
    test_path: z.string().optional(),
    test_name: z.string().optional().describe("Name filter"),
    verbose: z.boolean().default(false),
    collect_only: z.boolean().default(false),
    runner: z.enum(["pytest", "vitest"]).optional(),
    python_path: z.string().optional(),
    timeout: z.number().positive().max(3600).default(300).describe("Seconds; 300"),
  },
  async run(args, { editor, tests, signal, progress }) {
    const request = {
      path: args.test_path,
      name: args.test_name,
      verbose: args.verbose,
      collectOnly: args.collect_only,
      runner: args.runner,
      pythonPath: args.python_path ?? tests.pythonPath,
      timeoutSeconds: args.timeout,
    };
    // The tests must see the edits that were sent ahead of them.
    await editor.idle();
    const run = await tests.run({
      ...request,
      signal,
      onProgress: (_, message) => progress(message),
    });
    const keys = {
      returncode: run.code,
      stdout: run.stdout,
      stderr: run.stderr,
      duration: run.seconds,
      command: run.command.join(" ").slice(0, 1000),
      ...truncation(
        run.linesLost > 0 &&
          `${run.linesLost} lines of output are cut. Run fewer tests with test_path or test_name.`,
      ),
    };
    if (!run.timedOut) return { status: run.code === 0 ? "success" : "failure", ...keys };
    throw new EditorError(
      `The tests timed out after ${args.timeout} s and were stopped. Run fewer, or raise timeout.`,
      { status: "error", ...keys },
    );
  },
});
