/**
 * A line editor that never damages a file.
 *
 * @module
 */
export { EditorError } from "./error.ts";
export { type Access, Workspace, type WorkspaceOptions } from "./workspace.ts";
