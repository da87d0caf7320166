import { z } from "zod";
import {
  type BeforeWrite,
  type Diff,
  EditorError,
  PLACEHOLDER,
  type Preview,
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
import { verdictOnWrite } from "../verdict/follow.ts";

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
  let file: string | undefined;
  const reply = await change((realPath) => {
    context.signal.throwIfAborted();
    file = realPath;
  });
  return { ...reply, file, page: file && await verdictOnWrite(file, context) };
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
      const message = `Undid the last ${undone.kind}: '${undone.path}' ${outcome[undone.kind]}.`;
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
      const message = `File '${deleted.path}' was successfully deleted.${undoNote(deleted)}`;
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
      const { path, selection, syntax, dropped } = await context.editor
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
        warning: syntax.error,
      };
    }),
});

function previewReply(preview: Preview): object {
  const { path, start, end, syntax, written, editId, replacements } = preview;
  const keys = { ...diffKeys(preview.diff), start, end, replacements, ...encodingKeys(preview) };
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
