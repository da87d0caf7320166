/** What an {@linkcode Editor} takes and gives back. */
import type { FileMasking } from "./files/masking.ts";
import type { Diff } from "./edits/preview.ts";
import type { Excerpt } from "./search/rows.ts";
import type { FunctionPlace, SyntaxPolicies, SyntaxVerdict } from "./checks/syntax.ts";

/** How an editor behaves. */
export interface EditorOptions {
  /** The most lines in a selection. Defaults to 50. */
  maxSelectLines?: number;
  /** The most lines in a skim. Defaults to 500. */
  skimMaxLines?: number;
  /** By default an edit that breaks Python is refused, and one that breaks the rest is warned of. */
  syntax?: SyntaxPolicies;
  /** For an editor that strangers share: it has no current file, and every call names what it means. */
  shared?: boolean;
  /** Turns the placeholders in an edit back into secrets. Results are not masked here. */
  masking?: FileMasking;
}

/** Names a file for one call. Without `path`, the call means the current file. */
export interface Target {
  /** Absolute, or relative to the workspace's base. */
  path?: string;
}

/** Names a selection or a pending edit. Without `id`, the call means the newest. */
export interface HandleTarget extends Target {
  /** From the selection or the preview. */
  id?: string;
}

/** What {@linkcode Editor.replaceText} is to do. */
export interface Replacement extends Target {
  /** Literal, except that a line break matches any line ending. */
  oldText: string;
  /** Its line breaks take the form of those in the file. */
  newText: string;
  /** Replaces every occurrence. Otherwise there must be exactly one. */
  all?: boolean;
  /** Writes at once, unless the syntax check objects. */
  apply?: boolean;
}

/** One of the edits of {@linkcode Editor.replaceInFiles}. */
export interface FileReplacement extends Omit<Replacement, "apply"> {
  /** Absolute, or relative to the workspace's base. */
  path: string;
}

/** Is given a file's real path, and awaited, just before that file is written or removed. */
export type BeforeWrite = (realPath: string) => void | Promise<void>;

/** Facts about the file that a result comes from. */
export interface FileFacts {
  /** As it was named. */
  path: string;
  /** A final terminator adds no line. */
  totalLines: number;
  /** Such as `utf-8` or `cp949`. */
  encoding: string;
  /** False if the encoding is a guess. Then only ASCII can be written until it is named. */
  encodingCertain: boolean;
}

/** A file that became the current one. */
export interface Opened extends FileFacts {
  /** Whether that dropped another file's selection or pending edit. */
  dropped: boolean;
}

/** Lines `start` to `end`, or as many of them as fit in a reply. */
export interface Passage extends FileFacts, Excerpt {
  /** The first line, counted from 1. */
  start: number;
  /** The last line, whether or not it fits. */
  end: number;
}

/** Lines that {@linkcode Editor.overwrite} can replace. In an empty file, `end` is 0. */
export interface Selected extends Passage {
  /** Names the selection in later calls. */
  id: string;
}

/** A function's lines. */
export interface FoundFunction extends Passage {
  /** The function that it lies directly in, if any. */
  parent?: string;
  /** The other functions of that name. */
  others: FunctionPlace[];
}

/** An edit of the old lines `start` to `end`. */
export interface Preview extends FileFacts {
  /** The first old line that is touched. */
  start: number;
  /** The last old line that is touched. */
  end: number;
  /** What changes, with three lines of context. */
  diff: Diff;
  /** What the syntax check made of it. */
  syntax: SyntaxVerdict;
  /** What to confirm. Absent if the edit was refused for its syntax, or is written already. */
  editId?: string;
  /** Present if it is written already. */
  written?: Written;
  /** How many occurrences {@linkcode Editor.replaceText} replaces. */
  replacements?: number;
  /** A likely slip in the new text that is no syntax error. It stops nothing. */
  warning?: string;
}

/** Edits of several files, which are confirmed, written and undone as one. */
export interface Previews extends Pick<Preview, "editId" | "written"> {
  /** One for each file, in the order that they were first named. */
  files: Preview[];
}

/** A write that was made. */
export interface Written {
  /** As it was named. Of several files, the first. */
  path: string;
  /** All of its files. */
  paths: string[];
  /** False if it was too large for the undo history. */
  undoable: boolean;
  /** After a deletion: a file whose own deletion cannot be undone after one more. */
  expiring?: string;
}

/** A new file, which is now the current one. */
export interface Created extends Opened {
  /** Its placeholder line, if it was given no content. */
  selection?: Selected;
  /** What the syntax check made of its content. */
  syntax: SyntaxVerdict;
  /** A likely slip in its content that is no syntax error. */
  warning?: string;
}

/** A write that was taken back. */
export interface Undone {
  /** As it was named when it was written. */
  path: string;
  /** All of its files, of which `path` is the first. */
  paths: string[];
  /** What that write was. */
  kind: "edit" | "create" | "delete";
  /** What undoing an edit of one file changed. */
  diff?: Diff;
}
