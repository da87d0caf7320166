/**
 * A line editor that never damages a file: bytes outside an edit stay as they are, an edit is tied
 * to the version that it was made from, and a write is whole or does not happen.
 *
 * ```ts
 * import { Editor, Workspace } from "@vuesonde/vuesonde/editor";
 *
 * const root = await Deno.makeTempDir();
 * const editor = new Editor(
 *   new Workspace({ roots: [root], protectedPaths: [], defaultProtection: true, sealed: [] }),
 * );
 * await editor.create("price.ts", "export const vat = 0.19;\n");
 * await editor.select(1, 1);
 * const { diff, syntax } = await editor.overwrite(["export const vat = 0.2;"]);
 * console.log(diff.rows);
 * if (!syntax.error) await editor.confirm();
 * ```
 *
 * @module
 */
export { isEnvFile } from "./credentials.ts";
export { PLACEHOLDER } from "./drafts.ts";
export { ConflictError, EditorError, MissingError, UnreadableError } from "./error.ts";
export { type FileMasking, MAX_LEARNT_BYTES } from "./masking.ts";
export type { Diff, DiffRow } from "./preview.ts";
export {
  projectFiles,
  searchFiles,
  type SearchMatch,
  type SearchRequest,
  type SearchResult,
} from "./project_search.ts";
export { gitFilesOutside } from "./repository.ts";
export type * from "./results.ts";
export { type Excerpt, fitting, type Row } from "./rows.ts";
export type { LineMatches } from "./search.ts";
export { Editor } from "./session.ts";
export type { FunctionPlace, SyntaxPolicies, SyntaxPolicy, SyntaxVerdict } from "./syntax.ts";
export {
  type TestRequest,
  type TestResult,
  TestRunner,
  type TestRunnerOptions,
} from "./test_runner.ts";
export { TypeChecker, type TypeRequest, type TypeResult } from "./type_checker.ts";
export type { Unchecked } from "./type_coverage.ts";
export type { TypeProblem } from "./type_output.ts";
export { type Access, type Entry, Workspace, type WorkspaceOptions } from "./workspace.ts";
