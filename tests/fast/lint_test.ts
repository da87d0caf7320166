import assert from "node:assert/strict";
import { join } from "node:path";
import plugin from "../../scripts/lint/mod.ts";

const repo = join(import.meta.dirname, "../..");

/** What the lint says of a file of this repository, if it had this text. */
const lint = (file, text) =>
  Deno.lint.runPlugin(plugin, join(repo, file), text).map(({ id, message }) => `${id}: ${message}`);

Deno.test("the lint refuses an upward import, of a value or a type, early or late", () => {
  const refusal = "vuesonde/layers: client/vue/new.ts may not import client/record/log.ts: " +
    "that is a higher layer.";
  for (
    const text of [
      'import { logs } from "../record/log.ts";',
      'import type { Log } from "../record/log.ts";',
      'export * from "../record/log.ts";',
      'await import("../record/log.ts");',
    ]
  ) assert.deepEqual(lint("client/vue/new.ts", text), [refusal]);
  assert.deepEqual(lint("client/record/new.ts", 'import "../vue/tree.ts";'), []);
});

Deno.test("the lint refuses a client folder that has no layer", () => {
  assert.match(lint("client/other/new.ts", 'import "../vue/tree.ts";').join(), /has no layer/);
});

Deno.test("the lint refuses a circle, and names its files", () => {
  assert.deepEqual(lint("client/vue/component.ts", 'import { uidOf } from "./uids.ts";'), [
    "vuesonde/no-circles: A circle of imports: client/vue/uids.ts → client/vue/component.ts.",
  ]);
  const long = lint("editor/error.ts", 'import type { Editor } from "./mod.ts";');
  assert.match(long.join(), /^vuesonde\/no-circles: .*editor\/mod.ts → .*editor\/error.ts\.$/);
});
