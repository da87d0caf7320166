/** editor-mcp's contract: names, arguments, result keys, message fragments and state rules. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { project, serverOn } from "../support/editor.ts";

const FIVE = "one\ntwo  \nthree\n한글\nfive\n";
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i + 1}\n`).join("");

Deno.test("the workflow", async (t) => {
  using files = project();
  await using server = await serverOn(files);
  const { ok, refuses } = server;

  await t.step("lists editor-mcp's tools in its order, then our own", async () => {
    const { tools } = await server.client.listTools();
    assert.equal(
      tools.map(({ name }) => name).join(" "),
      "set_file skim read select overwrite confirm cancel delete_file new_file find_line listdir " +
        "find_function set_python_path run_tests replace_text undo " +
        "replace_in_files search_files check_types",
    );
    assert(JSON.stringify(tools).length <= 8000);
  });

  await t.step("gives its advice as instructions and as a prompt", async () => {
    const { prompts: [{ name }] } = await server.client.listPrompts();
    const { messages: [{ content }] } = await server.client.getPrompt({ name });
    assert.match(content.text, /smallest edit/);
    assert.match(server.client.getInstructions(), /^replace_text edits/);
    assert(content.text.length <= 800);
  });

  await t.step("needs a file first", async () => {
    const calls = {
      skim: {},
      read: { start: 1, end: 1 },
      select: { start: 1, end: 1 },
      overwrite: { new_lines: [] },
      delete_file: {},
      find_line: { search_text: "a" },
      find_function: { function_name: "a" },
      replace_text: { old_text: "a", new_text: "b" },
    };
    for (const [name, args] of Object.entries(calls)) {
      await refuses(name, args, /No file path is set/);
    }
    await refuses("set_file", { filepath: "none.txt" }, /^Error: File not found at 'none.txt'/);
    await refuses("confirm", {}, /No pending changes to apply/);
    await refuses("cancel", {}, /No pending changes to discard/);
    await refuses("undo", {}, /Nothing to undo/);
  });

  await t.step("skims and reads", async () => {
    files.write("a.txt", FIVE);
    const filepath = files.path("a.txt");
    assert.equal(await ok("set_file", { filepath }), `File set to: '${filepath}'`);
    assert.deepEqual(await ok("skim"), {
      lines: [[1, "one"], [2, "two  "], [3, "three"], [4, "한글"], [5, "five"]],
      total_lines: 5,
      max_select_lines: 50,
    });
    assert.deepEqual(await ok("read", { start: "4", end: 99 }), {
      lines: [[4, "한글"], [5, "five"]],
      start_line: 4,
      end_line: 5,
    });
    await refuses("read", { start: 0, end: 1 }, /start must be at least 1/);
    await refuses("read", { start: 7, end: 9 }, /start=7 cannot be greater than end=5.* 5 lines/);
    const long = await ok("skim", { filepath: files.write("long.txt", numbered(501)) });
    assert.deepEqual([long.lines.length, long.total_lines, long.truncated], [500, 501, true]);
    assert.match(long.hint, /501.*500.*read.*find_line/);
  });

  await t.step("finds lines, with their final LF", async () => {
    assert.deepEqual(await ok("find_line", { search_text: "t" }), {
      status: "success",
      matches: [[2, "two  \n"], [3, "three\n"]],
      total_matches: 2,
    });
    assert.equal((await ok("find_line", { search_text: "" })).total_matches, 5);
    assert.equal((await ok("find_line", { search_text: "e" })).total_matches, 3);
    assert.equal((await ok("find_line", { search_text: "ONE" })).total_matches, 0);
    assert.deepEqual((await ok("find_line", { search_text: "ne\n" })).matches, [[1, "one\n"]]);
    const across = await ok("find_line", { search_text: "one\ntwo" });
    assert.deepEqual([across.status, across.matches], ["success", []]);
    assert.match(across.hint, /one line/);
  });

  await t.step("selects, with ids that extend editor-mcp's", async () => {
    await refuses("overwrite", { new_lines: [] }, /No selection has been made/);
    assert.match((await ok("select", { start: 1, end: 1 })).id, /^L1-2c[0-9a-f]{10}$/);
    assert.match((await ok("select", { start: 2, end: 2 })).id, /^L2-f2[0-9a-f]{10}$/);
    const { id, message: _, ...rest } = await ok("select", { start: 4, end: 999 });
    assert.match(id, /^L4-5-32[0-9a-f]{10}$/);
    assert.deepEqual(rest, {
      status: "success",
      lines: ["한글", "five"],
      start: 4,
      end: 5,
      line_count: 2,
    });
    await refuses("select", { start: 0, end: 1 }, /start must be at least 1/);
    await refuses("select", { start: 6, end: 6 }, /start cannot be greater than end/);
    const tooMany = { start: 1, end: 51, filepath: "long.txt" };
    await refuses("select", tooMany, /Cannot select more than 50 lines at once.*51/);
  });

  await t.step("previews, cancels and confirms", async () => {
    const preview = await server.preview("long.txt", 5, 6, { lines: ["a\nb\n", "line 6"] });
    assert.match(preview.message, /^Changes ready to apply/);
    assert.deepEqual([preview.status, preview.start, preview.end], ["preview", 5, 6]);
    assert.deepEqual(preview.diff_lines, [
      ...[[2, "line 2"], [3, "line 3"], [4, "line 4"], ["-5", "line 5"], ["-6", "line 6"]],
      ...[["+5", "a"], ["+6", "b"], ["+7", "line 6"], [7, "line 7"], [8, "line 8"], [9, "line 9"]],
    ]);
    assert.match((await ok("cancel")).message, /Action cancelled/);
    await refuses("confirm", {}, /No pending changes/);
    assert.equal(files.text("long.txt"), numbered(501));

    await ok("overwrite", { new_lines: ["first try"] });
    await ok("overwrite", { new_lines: ["x"] });
    await ok("select", { start: 1, end: 1 });
    assert.match((await ok("confirm")).message, /Changes applied successfully/);
    assert.equal(files.text("long.txt"), numbered(501).replace("line 5\nline 6\n", "x\n"));
    await refuses("confirm", {}, /No pending changes/);
    await refuses("overwrite", { new_lines: [] }, /No selection has been made/);
  });

  await t.step("takes new_lines in every honest form, and no other", async () => {
    for (const form of [["x"], { lines: ["x"] }, '["x"]', '{"lines":["x"]}']) {
      await server.edit(files.write("b.txt", "a\nb\n"), 1, 1, form);
      assert.equal(files.text("b.txt"), "x\nb\n");
    }
    await server.edit("b.txt", 1, 1, [""]);
    assert.equal(files.text("b.txt"), "\nb\n");
    await server.edit("b.txt", 1, 1, { lines: [] });
    assert.equal(files.text("b.txt"), "b\n");
    await ok("select", { start: 1, end: 1 });
    for (const new_lines of [{ line: ["x"] }, {}, { lines: "xy" }, [[4, "x"]], [1], "x", null]) {
      await refuses("overwrite", { new_lines }, /new_lines/);
    }
    await refuses("confirm", {}, /No pending changes/);
  });

  await t.step("creates a file with a placeholder, or with content", async () => {
    const { id, message: _, file, ...rest } = await ok("new_file", { filepath: "x/y/new.js" });
    const text = "# NEW_FILE - REMOVE THIS HEADER";
    assert.match(id, /^L1-ce/);
    assert.equal(file, files.path("x/y/new.js"));
    assert.deepEqual(rest, {
      status: "success",
      text,
      current_file_path: "x/y/new.js",
      selected_start: 1,
      selected_end: 1,
    });
    assert.equal(files.text("x/y/new.js"), text);
    assert.match((await ok("overwrite", { new_lines: ["# no"] })).error, /JavaScript syntax/);
    await ok("overwrite", { new_lines: ["let a;"] });
    await ok("confirm");
    assert.equal(files.text("x/y/new.js"), "let a;\n");

    await ok("new_file", { absolute_file_path: files.write("c.txt", ""), content: "a\r\nb" });
    assert.equal(files.text("c.txt"), "a\r\nb");
    await refuses("new_file", { filepath: "b.txt", content: "x" }, /Cannot create new file/);
    await refuses("new_file", { filepath: "x" }, /Cannot create new file/);
    await refuses("new_file", { filepath: "b.txt/z" }, /Error creating file/);
    await refuses("new_file", {}, /filepath/);
    assert.deepEqual((await ok("skim")).lines, [[1, "a"], [2, "b"]]);
  });

  await t.step("deletes, and forgets the pending edit", async () => {
    await server.preview("c.txt", 1, 1, ["z"]);
    assert.match((await ok("delete_file")).message, /c\.txt.*successfully deleted/);
    await refuses("confirm", {}, /No pending changes/);
    await refuses("skim", {}, /No file path is set/);
    await refuses("delete_file", { filepath: "c.txt" }, /'c\.txt'.*does not exist/);
    await refuses("delete_file", { filepath: "x" }, /a folder/);
    assert(!existsSync(files.path("c.txt")));
  });

  await t.step("starts the error for an unreadable file as editor-mcp does", async () => {
    const calls = [
      ["skim", {}, "Error reading file"],
      ["read", { start: 1, end: 1 }, "Error reading file"],
      ["overwrite", { new_lines: [] }, "Error reading file"],
      ["select", { start: 1, end: 1 }, "Error selecting lines"],
      ["find_line", { search_text: "x" }, "Error searching file"],
      ["find_function", { function_name: "x" }, "Error finding function"],
      ["confirm", {}, "Error writing to file"],
    ];
    await server.preview(files.write("gone.py", "x = 1\n"), 1, 1, ["x = 2"]);
    files.write("gone.py", "\0");
    for (const [name, args, prefix] of calls) {
      await refuses(name, args, new RegExp(`^${prefix}: 'gone.py' is a binary file`));
    }
    Deno.removeSync(files.path("gone.py"));
    const missing = `File not found at 'gone.py': '${files.path("gone.py")}' does not exist.`;
    for (const [name, args, prefix] of calls) {
      assert.equal((await server.fails(name, args)).error, `${prefix}: ${missing}`);
    }
    assert.equal(await server.fails("set_file", { filepath: "gone.py" }), `Error: ${missing}`);
  });

  await t.step("new_file takes no folder for a file", async () => {
    await refuses("new_file", { filepath: "folder/" }, /^Cannot create new file.*names a folder/);
    assert(!existsSync(files.path("folder")));
    await refuses("new_file", { filepath: "x" }, /^Cannot create new file.*another name/);
  });

  await t.step("takes a request of over 10 MB", async () => {
    const content = `${"x".repeat(999)}\n`.repeat(11_000);
    await ok("new_file", { filepath: "large.txt", content });
    assert(files.text("large.txt") === content);
  });

  await t.step("lists a folder", async () => {
    for (const name of ["d/b", "d/.a", "d/c/x"]) files.write(name, "");
    assert.deepEqual(await ok("listdir", { dirpath: "d" }), {
      filenames: [".a", "b", "c"],
      path: "d",
    });
    assert.equal((await refuses("listdir", { dirpath: "d/b" }, /not a directory/)).path, "d/b");
    await refuses("listdir", { dirpath: "none" }, /^Unexpected error/);
  });

  await t.step("runs calls that are sent back to back in their order", async () => {
    files.write("e.txt", "a\n");
    const replies = await Promise.all([
      ok("set_file", { filepath: "e.txt" }),
      ok("select", { start: 1, end: 1 }),
      ok("overwrite", { new_lines: ["b"] }),
      ok("confirm"),
      ok("skim"),
    ]);
    assert.deepEqual(replies[4].lines, [[1, "b"]]);
  });

  await t.step("opening another file drops what was pending, and harms neither", async () => {
    files.write("B.txt", "b\n");
    const { edit_id } = await server.preview(files.write("A.txt", "a\n"), 1, 1, ["new"]);
    assert.doesNotMatch(await ok("set_file", { filepath: "./A.txt" }), /dropped/);
    assert.match(await ok("set_file", { filepath: "B.txt" }), /dropped/);
    await refuses("confirm", {}, /No pending changes/);
    await refuses("overwrite", { new_lines: ["new"] }, /No selection/);
    await refuses("confirm", { edit_id, filepath: "B.txt" }, /No pending changes/);
    await ok("confirm", { edit_id });
    assert.deepEqual([files.text("A.txt"), files.text("B.txt")], ["new\n", "b\n"]);
    await refuses("confirm", { edit_id }, /No pending changes/);
  });

  await t.step("ids keep interleaved conversations apart", async () => {
    const [p, q] = [files.write("p.txt", "same\np\n"), files.write("q.txt", "same\nq\n")];
    const selections = [];
    for (const filepath of [p, q]) {
      selections.push(await ok("select", { filepath, start: 2, end: 2 }));
    }
    const edits = [];
    for (const { id } of selections) edits.push(await ok("overwrite", { id, new_lines: [id] }));
    for (const { edit_id } of edits) await ok("confirm", { edit_id });
    assert.deepEqual([p, q].map(files.text), selections.map(({ id }) => `same\n${id}\n`));
    assert.deepEqual((await ok("skim")).lines, [[1, "b"]]);

    await refuses("overwrite", { id: "L1-000000000000", new_lines: [] }, /select/);
    await ok("select", { filepath: p, start: 1, end: 1 });
    const { id } = await ok("select", { filepath: q, start: 1, end: 1 });
    await refuses("overwrite", { id, new_lines: [] }, /p\.txt.*q\.txt.*filepath/);
    await ok("select", { filepath: files.write("s.txt", "same\n"), start: 1, end: 1 });
    await refuses("overwrite", { id, new_lines: [] }, /q\.txt.*s\.txt.*filepath/);
    assert.match((await ok("overwrite", { id, filepath: p, new_lines: [] })).message, /p\.txt/);
    await ok("replace_text", { old_text: "b", new_text: "c" });
    await ok("replace_text", { filepath: q, old_text: "same", new_text: "c" });
    await refuses("confirm", {}, /two files.*edit_id/);
  });

  await t.step("replace_text shows only what changes, and is literal", async () => {
    const filepath = files.write("r.txt", numbered(30));
    await ok("set_file", { filepath });
    const preview = await ok("replace_text", {
      old_text: "9\nline 10\nline 11",
      new_text: "9\n$& $1\nline 11",
    });
    assert.deepEqual(preview.diff_lines.slice(3, 7), [
      [9, "line 9"],
      ["-10", "line 10"],
      ["+10", "$& $1"],
      [11, "line 11"],
    ]);
    assert.equal(files.text(filepath), numbered(30));
    await ok("confirm");
    assert.equal(files.text(filepath), numbered(30).replace("line 10", () => "$& $1"));

    const twice = { old_text: "0\n", new_text: "0\nmore\n" };
    await refuses("replace_text", twice, /2 times, at lines 20, 30/);
    const all = await ok("replace_text", { ...twice, all: true, apply: true });
    assert.deepEqual([all.status, all.replacements], ["success", 2]);
    assert.deepEqual(all.diff_lines.filter(([n]) => typeof n === "string"), [
      ["+21", "more"],
      ["+32", "more"],
    ]);
    await refuses("replace_text", { old_text: "", new_text: "x" }, /old_text is empty/);
    await refuses("replace_text", { old_text: "more", new_text: "\ud800", all: true }, /surrogate/);
    await refuses("replace_text", { old_text: "more", new_text: "\0", all: true }, /NUL/);
    const overlapping = { filepath: files.write("o.txt", "aaa"), old_text: "aa", new_text: "b" };
    await refuses("replace_text", overlapping, /2 times/);
  });

  await t.step("replace_text shows the nearest text when there is no match", async () => {
    const filepath = files.write(
      "n.txt",
      "let sum = 0;\nif (ready) {\n\treturn total(items);\n}\n",
    );
    const old_text = "if (ready) {\n  return total(item);";
    const { nearest } = await refuses(
      "replace_text",
      { filepath, old_text, new_text: "" },
      /not found/,
    );
    assert.deepEqual(nearest, [[2, "if (ready) {"], [3, "\treturn total(items);"]]);
  });

  await t.step("undoes a delete, edits and a create, newest first", async () => {
    const filepath = "u/v/w.sh";
    await ok("new_file", { filepath, content: "1\n" });
    await server.edit(filepath, 1, 1, ["2"]);
    await server.edit(filepath, 1, 1, ["3"]);
    Deno.chmodSync(files.path(filepath), 0o750);
    await ok("delete_file");
    await ok("undo");
    assert.equal(files.text(filepath), "3\n");
    assert.equal(Deno.statSync(files.path(filepath)).mode & 0o777, 0o750);
    await server.edit("e.txt", 1, 1, ["later"]);
    assert.deepEqual((await ok("undo", { filepath })).diff_lines, [["-1", "3"], ["+1", "2"]]);
    await ok("undo", { filepath });
    assert.equal(files.text(filepath), "1\n");
    await ok("undo", { filepath });
    assert(!existsSync(files.path("u")));
    assert.equal(files.text("e.txt"), "later\n");
  });

  await t.step("undo never destroys later work", async () => {
    files.write("e.txt", "someone else's\n");
    await refuses("undo", {}, /changed since/);
    await ok("delete_file", { filepath: "e.txt" });
    files.write("e.txt", "new again\n");
    await refuses("undo", {}, /changed since/);
    assert.equal(files.text("e.txt"), "new again\n");
  });

  await t.step("said once that it may not read its variables", () => {
    assert.match(server.stderr(), /^vuesonde: .*count as unset.*PROTECTED_PATHS.*\n$/);
  });
});

Deno.test("MAX_SELECT_LINES, SKIM_MAX_LINES and --read-only", async () => {
  using files = project({ "a.txt": FIVE });
  const env = { MAX_SELECT_LINES: " 2 ", SKIM_MAX_LINES: "3" };
  await using server = await serverOn(files, { env, args: ["--read-only"] });
  const { tools } = await server.client.listTools();
  assert.equal(
    tools.map(({ name }) => name).join(" "),
    "set_file skim read select find_line listdir find_function search_files",
  );
  assert.doesNotMatch(server.client.getInstructions(), /replace_text/);
  const { lines, max_select_lines } = await server.ok("skim", { filepath: "a.txt" });
  assert.deepEqual([lines.length, max_select_lines], [3, 2]);
  await server.refuses("select", { filepath: "a.txt", start: 1, end: 3 }, /more than 2 lines/);
  await assert.rejects(server.call("delete_file", { filepath: "a.txt" }), /Unknown tool/);
  await assert.rejects(
    serverOn(files, { env: { MAX_SELECT_LINES: "abc" } }),
    /vuesonde: MAX_SELECT_LINES must be a whole number.*\n$/,
  );
});
