import { z } from "zod";
import { fitting, type Passage, searchFiles as search } from "../../editor/mod.ts";
import {
  defineEditorTool,
  DROPPED,
  encodingKeys,
  filepath,
  truncation,
} from "../mcp/editor_tool.ts";
import { messageOf } from "../log.ts";
import { defineTool } from "../mcp/tool.ts";

const WIDE_LIMIT = 64_000;
const LISTING_BYTES = 16_000;
const OTHER_MATCHES_BYTES = 3_000;

export const setFile = defineTool({
  name: "set_file",
  description: "Makes a text file the current one, for tools that get no filepath.",
  effect: "read",
  harmless: true,
  input: {
    filepath: z.string(),
    encoding: z.string().optional().describe("Only if a reply doubts it, e.g. cp949"),
  },
  async run({ filepath, encoding }, { editor }) {
    return { ...await editor.open(filepath, encoding), shared: editor.options.shared };
  },
  render: ({ path, encoding, encodingCertain, dropped, shared }) =>
    [
      `File set to: '${path}'`,
      encodingCertain && encoding !== "utf-8" && `Its encoding is ${encoding}.`,
      !encodingCertain &&
      `Its encoding is in doubt; ${encoding} is a guess. ASCII edits are safe. ` +
        "For any other, call set_file again with encoding.",
      dropped && DROPPED,
      shared && "This connection has no session, so pass filepath to every call all the same.",
    ].filter(Boolean).join("\n"),
  renderError: (error) => `Error: ${messageOf(error)}`,
});

export const skim = defineEditorTool({
  name: "skim",
  description: "The first lines of a file, numbered, and how many it has.",
  effect: "read",
  limit: WIDE_LIMIT,
  input: { filepath },
  async run({ filepath: path }, { editor }) {
    const passage = await editor.skim({ path });
    const { rows, totalLines } = passage;
    return {
      lines: rows,
      total_lines: totalLines,
      max_select_lines: editor.options.maxSelectLines,
      ...encodingKeys(passage),
      ...truncation(
        rows.length < totalLines &&
          `File has ${totalLines} total lines. Only showing first ${rows.length} lines. ` +
            "Use read for a range, or find_line to search.",
        cutHint(passage),
      ),
    };
  },
});

export const read = defineEditorTool({
  name: "read",
  description: "Numbered lines start to end: from 1, inclusive.",
  effect: "read",
  limit: WIDE_LIMIT,
  input: {
    start: z.int(),
    end: z.int(),
    filepath,
    column: z.int().optional().describe("Where a cut line goes on"),
  },
  async run({ start, end, filepath: path, column }, { editor }) {
    const passage = await editor.read(start, end, { path, column });
    return {
      lines: passage.rows,
      start_line: start,
      end_line: passage.end - passage.omitted,
      ...passageKeys(passage),
    };
  },
});

export const select = defineEditorTool({
  name: "select",
  description: "Selects lines start to end (from 1, inclusive) for overwrite, and gives their id.",
  effect: "read",
  input: { start: z.int(), end: z.int(), filepath },
  async run({ start, end, filepath: path }, { editor }) {
    const selected = await editor.select(start, end, { path });
    const what = selected.end === 0 ? "the empty file" : `lines ${start} to ${selected.end}`;
    return {
      status: "success",
      lines: selected.rows.map(([, text]) => text),
      start,
      end: selected.end,
      id: selected.id,
      line_count: selected.end - start + 1,
      message: `Selected ${what} for overwrite.`,
      ...passageKeys(selected),
    };
  },
});

export const findLine = defineEditorTool({
  name: "find_line",
  description: "The lines of a file that hold search_text: literal, case-sensitive.",
  effect: "read",
  input: {
    search_text: z.string(),
    filepath,
    start: z.int().optional().describe("First line to search"),
  },
  async run({ search_text, filepath: path, start }, { editor }) {
    const found = await editor.findLine(search_text, { path, start });
    const { rows, total } = found;
    return {
      status: "success",
      matches: rows,
      total_matches: total,
      .../[\r\n][^\n]/.test(search_text) &&
        { hint: "Each line is searched alone. Search for one line of that text." },
      ...encodingKeys(found),
      ...truncation(
        rows.length < total &&
          `${total - rows.length} more matches are cut. Search for more specific text, or go on ` +
            `with start=${rows.at(-1)![0] + 1}.`,
        found.elided && "Long lines show only the text around the match; read gives the rest.",
      ),
    };
  },
});

export const findFunction = defineEditorTool({
  name: "find_function",
  description: "The exact lines of a function or Class.method, in Python, JS, TS or Vue.",
  effect: "read",
  input: { function_name: z.string(), filepath },
  async run({ function_name, filepath: path }, { editor }) {
    const found = await editor.findFunction(function_name, { path });
    const others = fitting(
      found.others.map(({ name, start, end }) => ({ name, start_line: start, end_line: end })),
      OTHER_MATCHES_BYTES,
    );
    const unlisted = found.others.length - others.length;
    return {
      status: "success",
      lines: found.rows,
      start_line: found.start,
      end_line: found.end,
      ...found.parent !== undefined && { is_nested: true, parent_function: found.parent },
      ...others.length > 0 && { other_matches: others },
      ...passageKeys(found, unlisted > 0 && `${unlisted} more matches are cut. Use Class.method.`),
    };
  },
});

export const listdir = defineEditorTool({
  name: "listdir",
  description: "The names in a folder, sorted.",
  effect: "read",
  input: { dirpath: z.string(), offset: z.int().min(0).default(0) },
  async run({ dirpath, offset }, { editor }) {
    const names = (await editor.list(dirpath)).slice(offset);
    const filenames = fitting(names, LISTING_BYTES);
    const left = names.length - filenames.length;
    return {
      filenames,
      path: dirpath,
      ...truncation(
        left > 0 && `${left} more names are cut. Go on with offset=${offset + filenames.length}.`,
      ),
    };
  },
});

export const searchFiles = defineEditorTool({
  name: "search_files",
  description: "The project's lines that hold text, case-sensitive. " +
    "Skips what git ignores, and node_modules.",
  effect: "read",
  input: {
    text: z.string(),
    regex: z.boolean().default(false).describe("JavaScript's; start with (?i) to ignore case"),
    glob: z.string().optional().describe("e.g. *.{vue,ts}"),
    dirpath: z.string().optional(),
    offset: z.int().min(0).default(0),
  },
  async run({ dirpath: folder, ...request }, { workspace, signal, masking }) {
    const found = await search(workspace, { ...request, folder, signal, masking });
    const { matches, total, searched, skipped, stopped } = found;
    const next = request.offset + matches.length;
    return {
      status: "success",
      matches: matches.map(({ path, line, text }) => ({ filepath: path, line, text })),
      total_matches: total,
      files_searched: searched,
      ...searched === 0 && { hint: "No file was searched. Check glob and dirpath." },
      ...truncation(
        next < total && `${total - next} more matches are cut. Go on with offset=${next}.`,
        stopped && "The search was stopped after 30 s. Narrow it with dirpath or glob.",
        !!found.indexUnread &&
          "git's index could not be read, so tracked files that .gitignore names were left out. " +
            "An ignored folder is searched when it is the dirpath.",
        skipped.length > 0 &&
          `Not searched, being over 8 MB, binary or unreadable: ${
              fitting(skipped, 500).join(", ")
            } ` +
            `(${skipped.length} in all). find_line searches a large file.`,
      ),
    };
  },
});

function passageKeys(passage: Passage, hint?: string | false): object {
  const { end, omitted } = passage;
  const rest = omitted > 0 &&
    `${omitted} more lines are cut. read(start=${end - omitted + 1}, end=${end}) gives them.`;
  return { ...encodingKeys(passage), ...truncation(rest, cutHint(passage), hint) };
}

function cutHint({ cut }: Passage): string | undefined {
  return cut &&
    `Line ${cut.line} is cut; read(start=${cut.line}, end=${cut.line}, column=${cut.column}) ` +
      "goes on. Change it with replace_text, not overwrite.";
}
