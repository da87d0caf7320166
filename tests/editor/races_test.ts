/** Other writers, crashes and full disks. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { Workspace } from "../../editor/mod.ts";
import { editorOn, project, serverOn } from "../support/editor.ts";

Deno.test("other writers", async (t) => {
  using files = project();
  await using server = await serverOn(files);
  const { ok, refuses } = server;

  await t.step("a change after select is refused, even if the same text slid in", async () => {
    await ok("set_file", { filepath: files.write("a.txt", "a\n}\n}\n") });
    await ok("select", { start: 3, end: 3 });
    files.write("a.txt", "new\na\n}\n}\n");
    const reply = await refuses("overwrite", { new_lines: ["x"] }, /id verification failed/);
    assert.deepEqual(reply.lines, [[3, "}"]]);
  });

  await t.step("a change after the preview is refused, though size and time are kept", async () => {
    await server.preview(files.write("a.txt", "a\nb\n"), 1, 1, ["x"]);
    const { mtime } = Deno.statSync(files.path("a.txt"));
    Deno.utimeSync(files.path(files.write("a.txt", "a\nc\n")), mtime, mtime);
    await refuses("confirm", {}, /changed since the preview/);
    assert.equal(files.text("a.txt"), "a\nc\n");
    Deno.removeSync(files.path("a.txt"));
    await refuses("confirm", {}, /does not exist/);
    assert(!existsSync(files.path("a.txt")));
  });

  await t.step("a link that now leads to a twin is refused", async () => {
    for (const name of ["one", "twin"]) files.write(name, "a\n");
    Deno.symlinkSync("one", files.path("link"));
    await server.preview("link", 1, 1, ["x"]);
    Deno.removeSync(files.path("link"));
    Deno.symlinkSync("twin", files.path("link"));
    await refuses("confirm", {}, /changed since the preview/);
    assert.deepEqual(["one", "twin"].map(files.text), ["a\n", "a\n"]);
  });

  const slots = (word, count) => Array.from({ length: count }, (_, i) => `<${word} ${i}>\n`);
  const fill = (caller, filepath, i) =>
    caller.ok("replace_text", {
      filepath,
      old_text: `<old ${i}>`,
      new_text: `<new ${i}>`,
      apply: true,
    });

  await t.step("ten edits at once all land", async () => {
    const filepath = files.write("ten.txt", slots("old", 10).join(""));
    await Promise.all(slots("", 10).map((_, i) => fill(server, filepath, i)));
    assert.equal(files.text(filepath), slots("new", 10).join(""));
  });

  await using other = await serverOn(files);
  for (const linked of [false, true]) {
    await t.step(`two servers lose no edit${linked ? " to a hard-linked file" : ""}`, async () => {
      const filepath = files.write(`two/${linked}`, slots("old", 100).join(""));
      if (linked) Deno.linkSync(files.path(filepath), files.path("alias"));
      await Promise.all(slots("", 100).map((_, i) => fill(i % 2 ? server : other, filepath, i)));
      assert.equal(files.text(filepath), slots("new", 100).join(""));
    });
  }

  await t.step("of two confirms from one version, exactly one succeeds", async () => {
    for (let round = 0; round < 20; round++) {
      const filepath = files.write("two/both", "a\nb\n");
      await Promise.all(
        [server, other].map((side, i) => side.preview(filepath, i + 1, i + 1, ["x"])),
      );
      const [first, second] = await Promise.all([server.call("confirm"), other.call("confirm")]);
      assert.notEqual(first.isError, second.isError);
      assert.equal(files.text(filepath), first.isError ? "a\nx\n" : "x\nb\n");
    }
    assert.deepEqual(files.names("two"), ["both", "false", "true"]);
  });
});

Deno.test("a write that comes in at the last moment is kept", async () => {
  using files = project({ "a.txt": "a\n" });
  const editor = editorOn(files);
  await editor.replaceText({ path: "a.txt", oldText: "a", newText: "b" });
  await assert.rejects(
    editor.confirm({}, () => void files.write("a.txt", "theirs\n")),
    /someone else/,
  );
  assert.deepEqual([files.text("a.txt"), files.names()], ["theirs\n", ["a.txt"]]);
});

Deno.test("a disk that fills part-way through several files leaves all as they were", async () => {
  using files = project({ a: "old", z: "old" });
  Deno.linkSync(files.path("z"), files.path("twin"));
  const gate = { roots: [files.root], protectedPaths: [], defaultProtection: true, sealed: [] };
  function* content() {
    yield Buffer.from("new");
    if (files.text("z") === "new") throw new Error("No space left on device");
  }
  const expected = Buffer.from("old");
  await assert.rejects(
    new Workspace(gate).replaceAll(["a", "z"].map((path) => ({ path, expected, content }))),
    /No space left.*have been put back/,
  );
  assert.deepEqual(files.names().map(files.text), ["old", "old", "old"]);
});

for (const linked of [false, true]) {
  const kind = linked ? "a hard-linked file" : "a file";

  Deno.test(`when a write fails halfway, ${kind} is as it was`, async () => {
    using files = project({ "work/a.txt": "old content\n" });
    if (linked) Deno.linkSync(files.path("work/a.txt"), files.path("alias"));
    const gate = { roots: [files.root], protectedPaths: [], defaultProtection: true, sealed: [] };
    function* untilTheDiskIsFull() {
      yield Buffer.from("new content, and much longer");
      throw new Error("No space left on device");
    }
    await assert.rejects(
      new Workspace(gate).replace("work/a.txt", files.bytes("work/a.txt"), untilTheDiskIsFull),
      /No space left/,
    );
    assert.deepEqual([files.text("work/a.txt"), files.names("work")], ["old content\n", ["a.txt"]]);
  });
}
