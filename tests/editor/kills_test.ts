/** A server that is killed in mid-write, and the next one. Both have the permissions of `init`. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { permissionsOfInit, project, serverOn } from "../support/editor.ts";

const everything = ({ root }) => readdirSync(root, { recursive: true }).sort();

/** Kills the server at the first event in `folder` that fits, during `call`. */
async function kill(server, call, folder, fits = () => true) {
  const gone = new Promise((resolve) => server.client.onclose = resolve);
  using watcher = Deno.watchFs(folder);
  const reply = server.call(...call).catch(() => {});
  for await (const event of watcher) if (event.kind !== "access" && fits(event)) break;
  Deno.kill(server.pid, "SIGKILL");
  await Promise.all([gone, reply]);
}

/** Like `kill`, but it polls one file, since a watcher's event often comes after the last rename. */
async function killAtChangeOf(server, call, path) {
  const gone = new Promise((resolve) => server.client.onclose = resolve);
  const { size } = Deno.statSync(path);
  let isAnswered = false;
  const reply = server.call(...call).catch(() => {}).finally(() => isAnswered = true);
  for (let polls = 1; !isAnswered && Deno.statSync(path).size === size; polls++) {
    if (polls % 500 === 0) await new Promise(setImmediate);
  }
  Deno.kill(server.pid, "SIGKILL");
  await Promise.all([gone, reply]);
}

Deno.test("a kill during replace_in_files of 200 files", async (t) => {
  using files = project({ "node_modules/vue/index.js": "" });
  const names = Array.from({ length: 200 }, (_, i) => `src/${i % 7}/${i}.txt`).sort();
  const [first, last] = [names[0], names.at(-1)];
  const edits = names.map((filepath) => ({ filepath, old_text: "old", new_text: "newer" }));
  const call = ["replace_in_files", { edits, apply: true }];
  const reset = () => {
    for (const name of names) files.write(name, "old\n");
    // Comparing this one takes a while, which gives the kill its time.
    files.write(names[100], `old\n${"-\n".repeat(4e6)}`);
  };
  const words = (among = names) =>
    [...new Set(among.map((name) => files.text(name).split("\n", 1)[0]))].sort().join();
  reset();
  const clean = everything(files);
  const permissions = await permissionsOfInit(files, ["--tools=editor"]);
  let server = await serverOn(files, { permissions });
  await using _ = { [Symbol.asyncDispose]: () => server.close() };
  const restart = async () => server = await serverOn(files, { permissions });

  /** Leaves some files old and some new. A kill can come too late for that. */
  async function killAmongRenames() {
    for (let tries = 0; tries < 60; tries++, await restart()) {
      reset();
      await killAtChangeOf(server, call, files.path(first));
      if (words() === "newer,old") return;
    }
    assert.fail("No kill fell among the renames.");
  }

  await t.step("ends as none, with nothing left", async () => {
    await killAmongRenames();
    await restart();
    assert.deepEqual([words(), everything(files)], ["old", clean]);
  });

  await t.step("ends as all, if the user has gone on in a file that was written", async () => {
    await killAmongRenames();
    files.write(first, "newer\nmine\n");
    await restart();
    assert.deepEqual([words(), everything(files)], ["newer", clean]);
    assert.equal(files.text(first), "newer\nmine\n");
  });

  await t.step("leaves both alone, and says so, if they have edited one of each", async () => {
    await killAmongRenames();
    files.write(first, "newer\nmine\n");
    files.write(last, "old\nmine\n");
    await restart();
    assert.deepEqual([words(names.slice(1)), everything(files)], ["old", clean]);
    assert.deepEqual([first, last].map(files.text), ["newer\nmine\n", "old\nmine\n"]);
    await server.ok("listdir", { dirpath: "." });
    assert.match(
      server.stderr(),
      RegExp(`200 files was taken back, except in '.*${first}', which`),
    );
  });

  await t.step("is settled by a server that was running, before it writes", async () => {
    await using other = await serverOn(files, { permissions });
    await killAmongRenames();
    Deno.removeSync(files.path(last));
    await other.ok("new_file", { filepath: last, content: "old\n" });
    assert.deepEqual([words(), everything(files)], ["old", clean]);
    await restart();
  });

  await t.step("leaves nothing when it comes before the renames", async () => {
    Deno.mkdirSync(files.path("node_modules/.vuesonde-tmp"));
    const staging = ({ paths }) => paths[0].endsWith(".3.new");
    await kill(server, call, files.path("node_modules"), staging);
    await restart();
    assert.deepEqual([words().includes(","), everything(files)], [false, clean]);
  });
});

for (const linked of [false, true]) {
  const kind = linked ? "a hard-linked file" : "a file";

  Deno.test(`killed in mid-write, ${kind} ends whole, and its copies are private`, async () => {
    const old = Buffer.alloc(40e6, "old line\n");
    const fresh = Buffer.concat([Buffer.from("new\n"), old.subarray(9)]);
    using files = project({ "big.txt": old, ".git/HEAD": "" });
    Deno.chmodSync(files.path("big.txt"), 0o600);
    if (linked) Deno.linkSync(files.path("big.txt"), files.path("alias"));
    const clean = everything(files);
    await using server = await serverOn(files);
    await server.preview("big.txt", 1, 1, ["new"]);
    Deno.mkdirSync(files.path(".git/.vuesonde-tmp"), { mode: 0o700 });
    const writing = ({ paths }) => paths[0].endsWith(linked ? "big.txt" : ".new");
    await kill(server, ["confirm"], files.root, writing);

    const isWhole = () => [old, fresh].some((bytes) => bytes.equals(files.bytes("big.txt")));
    assert(linked || isWhole());
    for (const name of everything(files).filter((name) => !clean.includes(name))) {
      assert.equal(Deno.statSync(files.path(name)).mode & 0o077, 0, name);
    }
    await using _next = await serverOn(files);
    assert(isWhole());
    assert.deepEqual(everything(files), clean);
    assert.equal(Deno.statSync(files.path("big.txt")).nlink, linked ? 2 : 1);
  });
}

Deno.test("a journal that came with a project cannot reach a protected file", async () => {
  const id = ".vuesonde-tmp/1700000000000-0123abcd";
  const other = ".vuesonde-tmp/1700000000001-0123abcd";
  using files = project({
    ".env": "DUMMY",
    "a.txt": "a",
    [id]: JSON.stringify([{ path: "../.env" }]),
    [`${id}.0.old`]: "other",
    [`${id}.0.writing`]: "DUMMY",
    [other]: JSON.stringify([{ path: "../a.txt" }]),
    [`${other}.0.writing`]: "a",
  });
  Deno.symlinkSync(files.path(".env"), files.path(`${other}.0.old`));
  await using server = await serverOn(files);
  await server.refuses("new_file", { filepath: `${id}.1.old` }, /denied/);
  assert.deepEqual([".env", "a.txt"].map(files.text), ["DUMMY", "a"]);
});
