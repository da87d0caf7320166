import { z } from "zod";
import {
  type BeforeWrite,
  type Diff,
  EditorError,
  fitting,
  PLACEHOLDER,
  type Preview,
  type Previews,
  type Written,
} from "../../editor/mod.ts";
import {
  defineEditorTool,
  DROPPED,
  encodingKeys,
  filepath,
  truncation,
} from "../mcp/editor_tool.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { verdictOnWrites } from "../verdict/follow.ts";

const FILES_BYTES = 16_000;

const editTarget = { edit_id: z.string().optional(), filepath };

/** editor-mcp takes `{"lines": [...]}`, though its manual shows the plain list. */
const lineList = z.preprocess((value) => {
  const wrapped = z.strictObject({ lines: z.array(z.unknown()) }).safeParse(value);
  return wrapped.success ? wrapped.data.lines : value;
}, z.array(z.string("each line must be a string"), 'expected a list such as ["one", "two"]'));

/**
 * Every tool that changes a file does so through here. `change` hands `before` to the editor, which
 * awaits it with the file's real path once all checks have passed, just ahead of the write. It is
 * not called when nothing is to be written.
 */
async function write(
  context: ToolContext,
  change: (before: BeforeWrite) => Promise<object>,
): Promise<object> {
  const files: string[] = [];
  const reply = await change((realPath) => {
    context.signal.throwIfAborted();
    files.push(realPath);
  });
  const file = files.length === 1 ? files[0] : undefined;
  return { ...reply, file, page: files.length ? await verdictOnWrites(files, context) : undefined };
}

export const overwrite = defineEditorTool({
  name: "overwrite",
  description: "Previews replacing the selected lines, and checks the syntax. Then call confirm.",
  effect: "disk",
  harmless: true,
  input: {
    new_lines: lineList.describe("Any number, without line numbers; [] deletes"),
    id: z.string().optional().describe("From select"),
    filepath,
  },
  async run({ new_lines, id, filepath: path }, { editor }) {
    return previewReply(await editor.overwrite(new_lines, { id, path }));
  },
});

export const replaceText = defineEditorTool({
  name: "replace_text",
  description: "Previews replacing exact text, which must occur once unless all. " +
    "With apply it writes at once, unless the syntax breaks.",
  effect: "disk",
  input: {
    filepath,
    old_text: z.string(),
    new_text: z.string(),
    all: z.boolean().default(false),
    apply: z.boolean().default(false),
  },
  run: ({ filepath: path, old_text: oldText, new_text: newText, all, apply }, context) =>
    write(context, async (before) => {
      const request = { path, oldText, newText, all, apply };
      return previewReply(await context.editor.replaceText(request, before));
    }),
});

export const replaceInFiles = defineEditorTool({
  name: "replace_in_files",
  description: "replace_text in several files, all or none: one preview, confirm and undo.",
  effect: "disk",
  input: {
    edits: z.array(z.object({
      filepath: z.string(),
      old_text: z.string(),
      new_text: z.string(),
      all: z.boolean().optional(),
    })),
    apply: z.boolean().default(false),
  },
  run: ({ edits, apply }, context) =>
    write(context, async (before) => {
      const requests = edits.map(({ filepath, old_text, new_text, all }) => {
        return { path: filepath, oldText: old_text, newText: new_text, all };
      });
      return previewsReply(await context.editor.replaceInFiles(requests, { apply }, before));
    }),
});

export const confirm = defineEditorTool({
  name: "confirm",
  description: "Writes the previewed edit, unless the file has changed since.",
  effect: "disk",
  input: editTarget,
  run: ({ edit_id: id, filepath: path }, context) =>
    write(context, async (before) => applied(await context.editor.confirm({ id, path }, before))),
});

export const cancel = defineEditorTool({
  name: "cancel",
  description: "Discards the previewed edit. The selection stays.",
  effect: "disk",
  harmless: true,
  input: editTarget,
  async run({ edit_id: id, filepath: path }, { editor }) {
    await editor.cancel({ id, path });
    return { status: "success", message: "Action cancelled." };
  },
});

export const undo = defineEditorTool({
  name: "undo",
  description:
    "Takes back the last edit, new_file or delete_file, unless the file has changed since.",
  effect: "disk",
  input: { filepath },
  run: ({ filepath: path }, context) =>
    write(context, async (before) => {
      const undone = await context.editor.undo({ path }, before);
      const outcome = { edit: "is as it was", create: "is gone again", delete: "is back" };
      const message = undone.paths.length > 1
        ? `Undid the last edit: all ${undone.paths.length} files are as they were.`
        : `Undid the last ${undone.kind}: '${undone.path}' ${outcome[undone.kind]}.`;
      return { status: "success", message, ...undone.diff && diffKeys(undone.diff) };
    }),
});

export const deleteFile = defineEditorTool({
  name: "delete_file",
  description: "Deletes a file; by default the current one.",
  effect: "disk",
  input: { filepath },
  run: ({ filepath: path }, context) =>
    write(context, async (before) => {
      const deleted = await context.editor.delete({ path }, before);
      const message = sentences(
        `File '${deleted.path}' was successfully deleted.`,
        deleted.expiring &&
          `After one more deletion, undo cannot bring back '${deleted.expiring}'.`,
      );
      return { status: "success", message };
    }),
});

export const newFile = defineEditorTool({
  name: "new_file",
  description: "Creates a file and its folders, and makes it current. " +
    "Without content it gets a placeholder line, selected for overwrite.",
  effect: "disk",
  input: {
    filepath,
    content: z.string().optional(),
    absolute_file_path: z.string().optional().describe("Same as filepath"),
  },
  run: ({ filepath, absolute_file_path = filepath, content }, context) =>
    write(context, async (before) => {
      if (absolute_file_path === undefined) throw new EditorError('Missing argument "filepath".');
      if ((filepath ?? absolute_file_path) !== absolute_file_path) {
        throw new EditorError("filepath and absolute_file_path differ. Pass only filepath.");
      }
      const { path, selection, syntax, dropped, warning } = await context.editor
        .create(absolute_file_path, content, before);
      return {
        status: "success",
        current_file_path: path,
        ...selection && { text: PLACEHOLDER, id: selection.id, selected_start: 1, selected_end: 1 },
        message: sentences(
          "File created successfully.",
          selection && "Its placeholder line is selected: overwrite it.",
          syntax.error && "It has a syntax error.",
          syntax.note,
          dropped && DROPPED,
        ),
        warning: syntax.error ?? warning,
      };
    }),
});

function previewReply(preview: Preview): object {
  const { path, start, end, syntax, written, editId, replacements, warning } = preview;
  const keys = {
    ...diffKeys(preview.diff),
    start,
    end,
    replacements,
    warning,
    ...encodingKeys(preview),
  };
  if (written) return { ...applied(written, syntax.note), ...keys };
  if (syntax.refused) {
    const message =
      "Changes were cancelled for a syntax error. Correct the new text and try again.";
    const details = { status: "auto_cancelled", message, ...keys, auto_cancel: true };
    throw new EditorError(syntax.error!, details);
  }
  return {
    status: "preview",
    message: sentences(
      `Changes ready to apply to '${path}'. Call confirm, or cancel.`,
      syntax.error && "Warning: they bring a syntax error.",
      syntax.note,
    ),
    ...keys,
    edit_id: editId,
    ...syntax.error && { error: syntax.error, auto_cancel: false },
  };
}

function previewsReply({ files, editId, written }: Previews): object {
  const remarks = (pick: (file: Preview) => string | undefined) =>
    files.filter(pick).slice(0, 3).map((file) => `'${file.path}': ${pick(file)}`).join("\n") ||
    undefined;
  const error = remarks(({ syntax }) => syntax.error);
  const keys = { ...fileKeys(files), warning: remarks((file) => file.warning ?? file.syntax.note) };
  if (written) return { ...applied(written), ...keys };
  if (!editId) {
    const message = "No file was written, for a syntax error. Correct the new text and try again.";
    throw new EditorError(error!, {
      status: "auto_cancelled",
      message,
      ...keys,
      auto_cancel: true,
    });
  }
  return {
    status: "preview",
    message: sentences(
      "Changes ready to apply; no file is written yet. Call confirm, or cancel.",
      error && "Warning: they bring a syntax error.",
    ),
    ...keys,
    edit_id: editId,
    ...error && { error, auto_cancel: false },
  };
}

/** Each file with its changed lines. Their context would fill the reply. */
function fileKeys(previews: Preview[]): object {
  let isCut = false;
  const entries = previews.map(({ path, replacements, diff }) => {
    const changed = diff.rows.filter(([line]) => typeof line === "string");
    const rows = fitting(changed, FILES_BYTES / previews.length - path.length - 50);
    isCut ||= diff.truncated || rows.length < changed.length;
    return { filepath: path, replacements, diff_lines: rows };
  });
  const files = fitting(entries, FILES_BYTES);
  const hint = `Not every change to the ${previews.length} files is shown. read shows the rest ` +
    "once it is written.";
  return { files, ...truncation((isCut || files.length < entries.length) && hint) };
}

function applied(written: Written, note?: string): object {
  const message = sentences(`Changes applied successfully.${undoNote(written)}`, note);
  return { status: "success", message };
}

function diffKeys({ rows, truncated }: Diff): object {
  const hint = `The diff is cut after ${rows.length} rows. read shows the rest once it is written.`;
  return { diff_lines: rows, ...truncation(truncated && hint) };
}

function undoNote({ undoable }: Written): string {
  return undoable ? "" : " That was over 64 MB, so undo cannot take it back.";
}

function sentences(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}
