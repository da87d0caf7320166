import { z } from "zod";
import { definePageTool, uid } from "../mcp/page_tool.ts";
import type { Change } from "../../protocol/mod.ts";

const add = z.boolean().optional().describe("Allow a key that an object lacks");

export const setState = definePageTool({
  name: "vue_set_state",
  description: "Sets a component's state in the page.",
  effect: "page",
  input: {
    uid,
    path: z.string(),
    value: z.string().describe('JSON text: 8, true, "text"'),
    add,
  },
  run: (args, page) => page.change("setState", args),
  render: changeLines,
});

export const patchStore = definePageTool({
  name: "vue_patch_store",
  description: "Deep-merges patch into a store.",
  effect: "page",
  input: {
    store: z.string(),
    // An object schema would copy the patch and silently drop a `__proto__` key.
    patch: z.unknown().refine(isObject, "expected an object").meta({ type: "object" }),
    add,
  },
  run: ({ patch, ...args }, page) =>
    page.change("patchStore", { ...args, patch: JSON.stringify(patch) }),
  render: changeLines,
});

export const callAction = definePageTool({
  name: "vue_call_action",
  description: "Calls a Pinia action, or $vuex's (cart/add).",
  effect: "page",
  input: {
    store: z.string(),
    action: z.string(),
    args: z.string().optional().describe("JSON array"),
  },
  async run(args, page) {
    const result = await page.change("callAction", args);
    if (result.outcome !== "threw") return result;
    const threw = `${args.store}.${args.action} threw ${result.value}`;
    throw new Error([threw, ...changeLines(result)].join("\n"));
  },
  render: (result, { store, action }) => [
    result.outcome === "running"
      ? `${store}.${action} is still running. vue_store_state will show what it does later.`
      : `${store}.${action} returned ${result.value}`,
    ...changeLines(result),
  ],
});

export const restore = definePageTool({
  name: "vue_restore",
  description: "Takes back one change or mock, or all.",
  effect: "page",
  input: { change: z.string().optional() },
  run: (args, page) => page.change("restore", args),
  render: ({ restored, ...change }) =>
    restored.length
      ? [
        `Took back ${restored.length > 5 ? `${restored.length} changes` : restored.join(", ")}.`,
        ...changeLines(change),
      ]
      : ["There is nothing to restore: no change of these tools is in effect."],
});

function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function changeLines({ id, writes, more, note, open = [] }: Change): string[] {
  const lines = writes.map(({ path, before, after, note }) =>
    `${path}: ${before} -> ${after}${note ? ` (${note})` : ""}`
  );
  if (!lines.length) lines.push("No state changed.");
  if (more) lines.push(`… and ${more} more values`);
  if (note) lines.push(note);
  if (open.length) lines.push(`Still open: ${open.join("; ")}.`);
  if (id) lines.push(`change ${id}: vue_restore takes it back.`);
  return lines;
}
