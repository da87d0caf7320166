import type { Config } from "../config.ts";
import type { Tool } from "../mcp/tool.ts";
import { checkEdit } from "./check_edit.ts";
import { callAction, patchStore, restore, setState } from "./changes.ts";
import { componentTree, findComponents, highlight } from "./components.ts";
import { dependencyGraph, explain } from "./explain.ts";
import { navigate, renders, timeline } from "./history.ts";
import { diagnose } from "./diagnose.ts";
import { diff } from "./diff.ts";
import { open } from "./open.ts";
import { interact, mockRequest, run, screen } from "./run.ts";
import {
  findFunction,
  findLine,
  listdir,
  read,
  searchFiles,
  select,
  setFile,
  skim,
} from "./reading.ts";
import { route } from "./router.ts";
import { screenshot } from "./screenshot.ts";
import { inspectComponent, storeState } from "./state.ts";
import { status } from "./status.ts";
import { cssTokens } from "./styles.ts";
import { checkTypes, runTests, setPythonPath } from "./testing.ts";
import {
  cancel,
  confirm,
  deleteFile,
  newFile,
  overwrite,
  replaceInFiles,
  replaceText,
  undo,
} from "./writing.ts";

/** The tools that ask the page, in the order that they are listed. */
export const VUE_TOOLS: readonly Tool[] = [
  status,
  screen,
  screenshot,
  run,
  diff,
  diagnose,
  explain,
  componentTree,
  findComponents,
  inspectComponent,
  setState,
  storeState,
  patchStore,
  callAction,
  restore,
  route,
  navigate,
  highlight,
  dependencyGraph,
  timeline,
  renders,
  interact,
  mockRequest,
  open,
  checkEdit,
  cssTokens,
];

/** The tools that work on files. */
export const EDITOR_TOOLS: readonly Tool[] = [
  setFile,
  skim,
  read,
  select,
  overwrite,
  confirm,
  cancel,
  deleteFile,
  newFile,
  findLine,
  listdir,
  findFunction,
  setPythonPath,
  runTests,
  replaceText,
  undo,
  replaceInFiles,
  searchFiles,
  checkTypes,
];

/** The tools that a configuration lists. The list never changes while the server runs. */
export function toolsFor({ tools, readOnly }: Config): Tool[] {
  return [...tools === "editor" ? [] : VUE_TOOLS, ...tools === "vue" ? [] : EDITOR_TOOLS]
    .filter(({ effect }) => !readOnly || effect === "read");
}
