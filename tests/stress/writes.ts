/** Writes that are killed half-way, and writes that race. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { Workspace } from "../../editor/mod.ts";
import { project, seeded, serverOn } from "../support/editor.ts";

/** Several chunks long. An edit of the first line moves all of it, so a torn file shows. */
const BODY = Array.from({ length: 250_000 }, (_, i) => `line ${i}\n`).join("");
const [OLD, NEW] = [`old\n${BODY}`, `new and longer\n${BODY}`];
const filepath = "file.txt";
const EDIT = ["replace_text", {
  filepath,
  old_text: "old",
  new_text: "new and longer",
  apply: true,
}];

/** Each way to write: what leads up to it, the call that is killed, and what may be left. */
const WRITES = [
  { call: EDIT, whole: [OLD, NEW] },
  { call: EDIT, whole: [OLD, NEW], linked: true },
  { first: EDIT, call: ["undo", {}], whole: [NEW, OLD] },
  { first: EDIT, call: ["undo", {}], whole: [NEW, OLD], linked: true },
  { call: ["new_file", { filepath, content: NEW }], whole: [undefined, NEW], absent: true },
  { first: ["delete_file", { filepath }], call: ["undo", {}], whole: [undefined, OLD] },
];

/** Kills a server `kills` times, each a moment after it has begun to change the disk. */
export async function killsDuringWrites({ seed, kills }) {
  const random = seeded(seed);
  const figures = { kills, leftOld: 0, leftNew: 0, tornAndRecovered: 0 };
  const plans = Array.from({ length: kills }, (_, i) => ({
    ...WRITES[i % WRITES.length],
    // The copies of a linked file come first, so half of its kills wait for the file itself.
    trigger: WRITES[i % WRITES.length].linked ? random.pick(["", filepath]) : "",
    pause: random.pick([0, 0, 1, 2, 4, 8, 16]),
  })).values();
  await Promise.all([0, 1].map(async () => {
    for (const plan of plans) figures[await killOnce(plan)]++;
  }));
  return figures;
}

async function killOnce({ first, call, whole: [before, after], linked, absent, trigger, pause }) {
  using files = project(absent ? {} : { [filepath]: OLD });
  if (linked) Deno.linkSync(files.path(filepath), files.path("twin.txt"));
  await using server = await serverOn(files);
  if (first) await server.ok(...first);
  const gone = new Promise((resolve) => server.client.onclose = resolve);
  using watcher = Deno.watchFs(files.root);
  const begun = (async () => {
    for await (const { kind, paths } of watcher) {
      if (kind !== "access" && paths.some((path) => path.endsWith(trigger))) break;
    }
  })();
  const reply = server.call(...call).catch(() => undefined);
  await Promise.race([begun, reply]);
  if (pause) await delay(pause);
  Deno.kill(server.pid, "SIGKILL");
  await gone;

  const textOf = (name) => existsSync(files.path(name)) ? files.text(name) : undefined;
  const now = textOf(filepath);
  const answer = await reply;
  assert(!answer?.isError, answer?.text);
  assert(!answer || now === after, `${call[0]} succeeded, and its write is lost`);
  assert(!linked || textOf("twin.txt") === now, "the hard link was broken");
  const isTorn = now !== before && now !== after;
  assert(linked || !isTorn, `a killed ${call[0]} left ${now?.length} bytes, neither old nor new`);

  const gate = { roots: [files.root], protectedPaths: [], defaultProtection: true, sealed: [] };
  await new Workspace(gate).recover();
  const end = textOf(filepath);
  assert(end === before || (end === after && now === after), "it is not whole after recovery");
  assert(!answer || end === after, "recovery took back a write that had succeeded");
  assert(files.names().every((name) => name.endsWith(".txt")), "temporary files are left");
  return isTorn ? "tornAndRecovered" : end === before ? "leftOld" : "leftNew";
}

/** Two servers add lines to one file. It must end with exactly those that were confirmed. */
export async function twoWriters({ seed, edits }) {
  using files = project({ "plain.txt": "END\n", "linked.txt": "END\n" });
  Deno.linkSync(files.path("linked.txt"), files.path("twin.txt"));
  const confirmed = { "plain.txt": ["END"], "linked.txt": ["END"] };
  let refused = 0;
  await using one = await serverOn(files);
  await using two = await serverOn(files);
  for (const [filepath, lines] of Object.entries(confirmed)) {
    await Promise.all([one, two].map(async (server, n) => {
      const random = seeded(seed + n);
      for (let i = 0; i < edits / 4; i++) {
        const [line, apply] = [`${n}-${i}`, random.pick([true, false])];
        const edit = { filepath, old_text: "END", new_text: `${line}\nEND`, apply };
        let { text, isError } = await server.call("replace_text", edit);
        if (!apply && !isError) ({ text, isError } = await server.call("confirm"));
        if (isError) assert.match(text, /has changed since|changed by someone else/);
        if (isError) refused++;
        else lines.push(line);
      }
    }));
    assert.deepEqual(files.text(filepath).trim().split("\n").sort(), lines.sort());
    assert(lines.length > 1, "no edit was confirmed");
  }
  assert.deepEqual(files.names(), ["linked.txt", "plain.txt", "twin.txt"]);
  return { confirmed: edits - refused, refused };
}
