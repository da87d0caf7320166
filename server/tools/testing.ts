import { z } from "zod";
import { EditorError, fitting } from "../../editor/mod.ts";
import { learnFromOutput } from "../masking/output.ts";
import { defineEditorTool, truncation } from "../mcp/editor_tool.ts";

const TIMEOUT_SECONDS = 300;
const TYPE_ERRORS_BYTES = 6_000;
const UNCHECKED_BYTES = 3_000;
const UNCHECKED_NAMES = 5;

const timeout = z.number().positive().max(3600).optional().describe("Seconds; 300");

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
  description: "Runs pytest, Vitest or Playwright, if the user has turned that on.",
  effect: "exec",
  input: {
    test_path: z.string().optional(),
    test_name: z.string().optional().describe("Name filter"),
    verbose: z.boolean().default(false),
    collect_only: z.boolean().default(false),
    runner: z.enum(["pytest", "vitest", "playwright"]).optional(),
    python_path: z.string().optional(),
    timeout,
  },
  run: (args, context) =>
    context.long.tests.answer(args, context, async (signal) => {
      const { editor, tests, progress } = context;
      const request = {
        path: args.test_path,
        name: args.test_name,
        verbose: args.verbose,
        collectOnly: args.collect_only,
        runner: args.runner,
        pythonPath: args.python_path ?? tests.pythonPath,
        timeoutSeconds: args.timeout ?? TIMEOUT_SECONDS,
      };
      // The tests must see the edits that were sent ahead of them.
      await editor.idle();
      // A line of output could hold a secret that is known only once the run has named its file.
      const onProgress = (seconds: number) =>
        progress(`The tests have run for ${Math.round(seconds)} s`);
      const run = await tests.run({ ...request, signal, onProgress });
      await learnFromOutput(`${run.stdout}\n${run.stderr}`, context);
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
      if (run.fault) return { status: "failure", message: run.fault, ...keys };
      if (!run.timedOut) return { status: run.code === 0 ? "success" : "failure", ...keys };
      throw new EditorError(
        `The tests timed out after ${request.timeoutSeconds} s and were stopped. ` +
          "Run fewer, or raise timeout.",
        { status: "error", ...keys },
      );
    }),
});

export const checkTypes = defineEditorTool({
  name: "check_types",
  description: "Errors from the project's vue-tsc or tsc, new ones first, if the user has " +
    "turned tests on. Finds typos in templates that the page runs without a word.",
  effect: "exec",
  harmless: true,
  input: { filepath: z.string().optional(), timeout },
  run: (args, context) =>
    context.long.types.answer(args, context, async (signal) => {
      if (!context.config.allowTests) {
        throw new EditorError(
          "Checking types is off, because the checker and its plugins are the project's own code, " +
            "and run outside every file restriction. The user can turn it on: start the server " +
            "with --allow-tests.",
        );
      }
      await context.editor.idle();
      const { filepath: path, timeout: timeoutSeconds = TIMEOUT_SECONDS } = args;
      const run = await context.types.run({ path, timeoutSeconds, signal });
      const all = run.errors.map(({ path, isNew, ...error }) => {
        return { filepath: path, ...error, new: isNew || undefined };
      });
      const errors = fitting(all, TYPE_ERRORS_BYTES);
      await learnFromOutput(errors.map((it) => `${it.filepath} ${it.message}`).join("\n"), context);
      const unchecked = run.unchecked.map(({ reason, paths }) => {
        const more = paths.length - UNCHECKED_NAMES;
        return {
          files: paths.slice(0, UNCHECKED_NAMES),
          more: more > 0 ? more : undefined,
          reason,
        };
      });
      const notChecked = fitting(unchecked, UNCHECKED_BYTES);
      const isWhole = run.unchecked.every(({ incidental }) => incidental);
      const cut = [
        errors.length < all.length && `${all.length - errors.length} more errors are cut.`,
        notChecked.length < unchecked.length && "More files were not checked.",
      ].filter(Boolean);
      return {
        status: all.length > 0 ? "failure" : isWhole ? "success" : "incomplete",
        note: run.note,
        errors,
        // Finding none in some of the files does not make it 0.
        total_errors: isWhole ? run.total : run.total || undefined,
        errors_elsewhere: run.total - all.length || undefined,
        ...run.fixed !== undefined &&
          { new_errors: all.filter((error) => error.new).length, fixed_errors: run.fixed },
        files_checked: run.checked,
        not_checked: unchecked.length > 0 ? notChecked : undefined,
        checker: run.checker,
        script: run.script,
        configs: run.configs,
        duration: Math.round(run.seconds * 1000) / 1000,
        ...truncation(cut.length > 0 && `${cut.join(" ")} Pass a file or a folder as filepath.`),
      };
    }),
});
