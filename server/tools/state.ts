import { z } from "zod";
import { componentLine, definePageTool, offset, paged } from "../page_tool.ts";
import type { Contents, Slice } from "../protocol.ts";

const slice = {
  path: z.string().optional(),
  depth: z.int().min(0).optional(),
  offset,
};

export const inspectComponent = definePageTool({
  name: "vue_inspect_component",
  description: "A component's props, attrs, state, provides, injections and stores.",
  effect: "read",
  input: { uid: z.string(), ...slice },
  run: (args, page) => page.read("inspect", args),
  render: ({ component, parent, stores, notes, ...contents }, args, files) => [
    componentLine(component, files) + (parent ? ` in ${parent.name}#${parent.uid}` : ""),
    ...contentLines(contents, args),
    ...stores.length ? [`stores: ${stores.join(", ")}`] : [],
    ...notes,
  ],
});

export const storeState = definePageTool({
  name: "vue_store_state",
  description: "A Pinia store's state, getters and actions. Without store, lists the stores.",
  effect: "read",
  input: { store: z.string().optional(), ...slice },
  async run({ store, ...slice }, page) {
    if (store) return await page.read("store", { store, ...slice });
    if (slice.path) throw new Error("path needs store. Call without path to list the stores.");
    return await page.read("stores", slice);
  },
  render(result, args) {
    if ("stores" in result) {
      const lines = result.stores.map(({ id, keys }) => `${id}: ${keys}`);
      return [
        `${result.total} stores, with their state keys. One that the app has not used yet is absent.`,
        ...paged(lines, result.total, args.offset),
      ];
    }
    return [
      `store ${result.id}`,
      ...contentLines(result, args),
      ...result.actions.length ? [`actions: ${result.actions.join(", ")}`] : [],
    ];
  },
});

function contentLines({ sections, more, cut }: Contents, { path, offset = 0 }: Slice): string[] {
  const lines = sections.flatMap(({ title, fields }) => [
    ...path ? [] : [`${title}:`],
    ...fields.map(({ name, kind, value }) =>
      `${path ? "" : "  "}${name}${kind ? ` (${kind})` : ""} = ${value}`
    ),
  ]);
  const next = offset + sections.reduce((sum, { fields }) => sum + fields.length, 0);
  if (more) lines.push(`… ${more} more fields: call again with offset=${next}`);
  if (cut) {
    lines.push(`… marks a cut: pass ${path ? "a longer path, or offset" : "path"} for the rest.`);
  }
  return lines;
}
