import assert from "node:assert/strict";
import { join } from "node:path";
import { startServer } from "../support/mcp.ts";
import { compare, figure, interleave, median, memoryOf, spread, timed } from "./measure.ts";
import { startFilesystem } from "./peers.ts";

const BESIDE = "server-filesystem";

const repeat = (length, piece) => Array.from({ length }, (_, i) => piece(i)).join("");
const prose = (i) => `Line ${i + 1} of a long text, as plain as the rest.\n`;

const typescript = (i) =>
  `export function total${i}(items: Item[], rate = 0.2): number {
  let sum = 0;
  for (const { price, quantity } of items) {
    if (quantity > ${i}) continue;
    sum += price * quantity;
  }
  // Tax comes last.
  return Math.round(sum * (1 + rate));
}

`;

const python = (i) =>
  `def total${i}(items: list[Item], rate: float = 0.2) -> int:
    """Adds up an order."""
    amount = 0
    for item in items:
        if item.quantity > ${i}:
            continue
        amount += item.price * item.quantity
    return round(amount * (1 + rate))


`;

const markup = (i) =>
  `  <section v-if="items.length > ${i}" class="order">
    <h2 :title="title">Order {{ total${i}(items) }}</h2>
    <p v-for="item in items" :key="item.id" @click="pick(item)">{{ item.name }}</p>
    <button :disabled="!ready">Pay</button>
  </section>
`;

/** 1,000 lines each. One holds `mark_0`, which the edits count up. */
const SOURCES = {
  txt: `${repeat(500, prose)}mark_0\n${repeat(499, prose)}`,
  py: repeat(100, python).replace("> 50:", "> mark_0:"),
  ts: repeat(100, typescript).replace("> 50)", "> mark_0)"),
  vue: `<script setup lang="ts">\n${repeat(50, typescript).replaceAll("export ", "")}</script>

<template>\n${repeat(99, markup)}</template>\n`.replace("> 25)", "> mark_0)"),
};

function temporaryFolder() {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "vuesonde-bench-" }));
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** Writes a file, and gives a sampler that times `edit` on its mark and then checks every byte. */
function editing(path, text, edit) {
  Deno.writeTextFileSync(path, text);
  return (round) =>
    timed(() => edit(path, `mark_${round}`, `mark_${round + 1}`), () => {
      const expected = text.replace("mark_0", `mark_${round + 1}`);
      assert(Deno.readTextFileSync(path) === expected, `${path} does not hold the edit`);
    });
}

const replacing = (server) => (filepath, old_text, new_text) =>
  server.ok("replace_text", { filepath, old_text, new_text, apply: true });

const overwriting = (server, line) => async (filepath, _old, text) => {
  const { id } = JSON.parse(await server.ok("select", { filepath, start: line, end: line }));
  const { edit_id } = JSON.parse(await server.ok("overwrite", { id, new_lines: [text] }));
  await server.ok("confirm", { edit_id });
};

export async function* edit() {
  using root = temporaryFolder();
  await using ours = await startServer({ root: root.path });
  await using theirs = await startFilesystem(root.path);
  const text = repeat(100_000, (i) => i === 49_999 ? "mark_0\n" : prose(i));
  const [replaced, overwritten, beside] = await interleave(
    { rounds: 21, warmUp: 3 },
    editing(join(root.path, "a.txt"), text, replacing(ours)),
    editing(join(root.path, "b.txt"), text, overwriting(ours, 50_000)),
    editing(
      join(root.path, "c.txt"),
      text,
      (path, oldText, newText) => theirs.ok("edit_file", { path, edits: [{ oldText, newText }] }),
    ),
  );
  const [work, target] = ["One-line edit of 100,000 lines", { beside: BESIDE, atMost: 0.25 }];
  yield compare(`${work}, by \`replace_text\``, [replaced, beside], target);
  yield compare(
    `${work}, by \`select\`, \`overwrite\`, \`confirm\``,
    [overwritten, beside],
    target,
  );
}

export async function* read() {
  using root = temporaryFolder();
  await using ours = await startServer({ root: root.path });
  await using theirs = await startFilesystem(root.path);
  const path = join(root.path, "long.txt");
  const text = repeat(100_000, prose);
  const wanted = text.split("\n").slice(50_000, 50_050);
  const readOurs = () =>
    timed(
      () => ours.ok("read", { filepath: path, start: 50_001, end: 50_050 }),
      (reply) => assert.deepEqual(JSON.parse(reply).lines.map(([, line]) => line), wanted),
    );
  // It has no range. Its `head` reaches those lines too, but several times slower than the whole.
  const readTheirs = () =>
    timed(
      () => theirs.ok("read_text_file", { path }),
      (reply) => assert.deepEqual(reply.split("\n").slice(50_000, 50_050), wanted),
    );
  const changing = (sample) => (round) => {
    Deno.writeTextFileSync(path, `${text}${round}\n`);
    return sample();
  };
  const [work, target] = ["50 lines from the middle of 100,000", { beside: BESIDE, atMost: 0.05 }];
  const rounds = { rounds: 21, warmUp: 3 };
  yield compare(
    `${work}, just changed`,
    await interleave(rounds, changing(readOurs), changing(readTheirs)),
    target,
  );
  yield compare(`${work}, read before`, await interleave(rounds, readOurs, readTheirs), target);
}

export async function* checked() {
  using root = temporaryFolder();
  await using server = await startServer({ root: root.path });
  const kinds = Object.keys(SOURCES);
  const pathOf = (kind) => join(root.path, `orders.${kind}`);
  const [plain, ...others] = await interleave(
    { rounds: 41, warmUp: 3 },
    ...kinds.map((kind) => editing(pathOf(kind), SOURCES[kind], replacing(server))),
  );
  for (const [index, kind] of kinds.slice(1).entries()) {
    const breaking = { filepath: pathOf(kind), old_text: "> mark_", new_text: "> > mark_" };
    assert.match((await server.call("replace_text", breaking)).text, /syntax error/);
    yield compare(`Checked edit of 1,000 lines of .${kind}`, [others[index], plain], {
      beside: "our .txt edit",
      atMost: 10,
    });
  }
}

export async function* huge() {
  using root = temporaryFolder();
  const half = repeat(1_000_000, (i) => prose(i).padStart(50));
  const text = `${half}mark_0\n${half}`;
  const size = text.length / 1e6;
  const [peaks] = await interleave({ rounds: 3 }, async () => {
    await using server = await startServer({ root: root.path });
    const sample = editing(join(root.path, "huge.txt"), text, replacing(server));
    for (let round = 0; round < 3; round++) await sample(round);
    return memoryOf(server.pid, "VmHWM");
  });
  yield {
    work: "Peak memory over three edits of a 100 MB file",
    ours: spread(peaks, "MB"),
    beside: `its size: ${figure(size)} MB`,
    result: `${figure(median(peaks) / size)}×`,
    target: "≤ 3×",
    holds: median(peaks) <= 3 * size,
  };
}
