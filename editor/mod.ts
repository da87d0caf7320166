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
export { isEnvFile } from "./files/credentials.ts";
export { PLACEHOLDER } from "./edits/drafts.ts";
export { ConflictError, EditorError, MissingError, UnreadableError } from "./error.ts";
export { type FileMasking, MAX_LEARNT_BYTES } from "./files/masking.ts";
export type { Diff, DiffRow } from "./edits/preview.ts";
export {
  projectFiles,
  searchFiles,
  type SearchMatch,
  type SearchRequest,
  type SearchResult,
} from "./search/project.ts";
export { gitFilesOutside } from "./files/repository.ts";
export type * from "./results.ts";
export { type Excerpt, fitting, type Row } from "./search/rows.ts";
export type { LineMatches } from "./search/literal.ts";
export { Editor } from "./session.ts";
export type {
  FunctionPlace,
  SyntaxPolicies,
  SyntaxPolicy,
  SyntaxVerdict,
} from "./checks/syntax.ts";
export { type TestResult, TestRunner, type TestRunnerOptions } from "./checks/test_runner.ts";
export type { TestRequest } from "./checks/test_request.ts";
export { TypeChecker, type TypeRequest, type TypeResult } from "./checks/type_checker.ts";
export type { Unchecked } from "./checks/type_coverage.ts";
export type { TypeProblem } from "./checks/type_output.ts";
export { type Entry, Workspace } from "./files/workspace.ts";
export type { Access, WorkspaceOptions } from "./files/gate.ts";
