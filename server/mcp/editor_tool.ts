import { z } from "zod";
import { EditorError, type FileFacts } from "../../editor/mod.ts";
import { messageOf } from "../log.ts";
import { defineTool, type Tool, type ToolDefinition } from "./tool.ts";

/** The optional argument that names a file in place of the current one. */
export const filepath = z.string().optional();

/** Said when a new current file ends what was under way in the last one. */
export const DROPPED = "Any selection or pending edit in the other file was dropped.";

const MASKED = "Each <masked:…> stands for a secret. Copy it exactly into an edit, and the " +
  "file gets the real text.";

/** An editor tool answers with an object, so it needs no `render`. */
export type EditorToolDefinition<Shape extends z.ZodRawShape> = Omit<
  ToolDefinition<Shape, object>,
  "render" | "renderError" | "remark" | "mask"
>;

/** Defines a tool that replies as editor-mcp does: compact JSON, with `error` for a failure. */
export function defineEditorTool<Shape extends z.ZodRawShape>(
  definition: EditorToolDefinition<Shape>,
): Tool {
  return defineTool<Shape, object>({
    ...definition,
    render: (result) => JSON.stringify(result),
    remark: (text, remark) => JSON.stringify({ ...JSON.parse(text), remark }),
    mask(text, masking) {
      const masked = masking.maskJson(text);
      return masked === text ? text : JSON.stringify({ ...JSON.parse(masked), masked: MASKED });
    },
    renderError(error) {
      // A message can quote an argument of any length, and JSON that is cut is no longer JSON.
      const message = messageOf(error);
      const short = message.length > 1500
        ? `${message.slice(0, 900)}…${message.slice(-600)}`
        : message;
      return JSON.stringify({ error: short, ...error instanceof EditorError && error.details });
    },
  });
}

/** The keys that name a file's encoding. Plain UTF-8 goes without saying. */
export function encodingKeys({ encoding, encodingCertain }: FileFacts): object {
  if (encodingCertain) return encoding === "utf-8" ? {} : { encoding };
  const encoding_note = `The encoding is in doubt; ${encoding} is a guess. ` +
    "To write anything but ASCII, first call set_file with encoding.";
  return { encoding, encoding_note };
}

/** The keys that say that a reply is cut, and how to get the rest. */
export function truncation(...hints: (string | false | undefined)[]): object {
  const hint = hints.filter(Boolean).join(" ");
  return hint ? { truncated: true, hint } : {};
}
