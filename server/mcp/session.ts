import { Editor, TestRunner, type Workspace } from "../../editor/mod.ts";
import type { Config } from "../config.ts";
import type { KeptRun } from "../run/steps.ts";

/** What one client has to itself. */
export interface Session {
  editor: Editor;
  tests: TestRunner;
  /** The run that `vue_run` repeats, and the tab that `vue_open` opened. */
  runs: { last?: KeptRun; tab?: string };
}

/** A fresh session. A `shared` one serves all the clients that cannot be told apart. */
export function openSession(config: Config, workspace: Workspace, shared = false): Session {
  const { maxSelectLines, skimMaxLines, syntax, python, allowTests, http } = config;
  return {
    editor: new Editor(workspace, { maxSelectLines, skimMaxLines, syntax, shared }),
    tests: new TestRunner(workspace, {
      python,
      vitest: allowTests,
      // A failing test may well print its environment.
      env: http?.token ? { VUESONDE_HTTP_TOKEN: "" } : {},
    }),
    runs: {},
  };
}
