import { z } from "zod";
import { componentLine, definePageTool, offset, uid } from "../mcp/page_tool.ts";
import { paged } from "../mcp/budget.ts";
import type { Contents, Result, Slice } from "../../protocol/mod.ts";

const slice = {
  path: z.string().optional().describe("Such as user.tags[0]"),
  depth: z.int().min(0).optional(),
  offset,
};

export const inspectComponent = definePageTool({
  name: "vue_inspect_component",
  description: "A component's props and state. In a production build, capture re-renders once " +
    "to show values.",
  effect: "read",
  input: { uid, ...slice, capture: z.boolean().optional() },
  async run(args, page, { config: { readOnly } }) {
    if (args.capture && readOnly) {
      throw new Error(
        "capture re-renders the component, which --read-only forbids. Call without it for props " +
          "and stores.",
      );
    }
    if (/^(captured\.)?\$\d/.test(args.path ?? "") && !args.capture) {
      throw new Error("A captured value lasts for one call. Pass capture=true with this path.");
    }
    const result = await (args.capture ? page.change("inspect", args) : page.read("inspect", args));
    return { ...result, readOnly };
  },
  render(result, args, files) {
    const { component, parent, stores, notes } = result;
    return [
      componentLine(component, files) + (parent ? ` in ${parent.name}#${parent.uid}` : ""),
      ...contentLines(result, args),
      ...stores.length ? [`stores: ${stores.join(", ")}`] : [],
      ...args.path ? [] : [...notes, ...namingAdvice(result, args.capture)],
    ];
  },
});

export const storeState = definePageTool({
  name: "vue_store_state",
  description:
    "A store's state: Pinia's id, $vuex, $query, $i18n, $forms or $nuxt. Else lists them.",
  effect: "read",
  input: { store: z.string().optional(), ...slice },
  async run({ store, ...slice }, page) {
    if (store || slice.path) return await page.read("store", { store, ...slice });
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
      ...result.callable.filter(({ names }) => names.length).map(({ title, names }) =>
        `${title}: ${names.join(", ")}`
      ),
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

/** What `capture` can do or has done, and what would bring the names back. */
function namingAdvice(
  { component, unnamed, remote, missed, readOnly }: Result<"inspect"> & { readOnly: boolean },
  capture = false,
): string[] {
  const advice = [];
  if (!capture) {
    if (unnamed && !readOnly) advice.push("capture=true shows the values that its render reads.");
  } else if (missed === undefined) {
    advice.push("Nothing was captured: it is functional, Vapor or pending, or did not render.");
  } else {
    advice.push(
      "It was re-rendered once. captured holds only what that render read and has no other name; " +
        "what it puts in a slot is read by the child that renders the slot.",
    );
    if (missed) {
      advice.push(
        `Refs that it read but cannot be reached: ${missed}. If vuesonde loads after the app, ` +
          "load it first.",
      );
    }
  }
  if (unnamed && !component.file && !component.marks.includes("library")) {
    const cure = remote
      ? `serving the remote ${remote} locally, from its dev server,`
      : "a development build";
    advice.push(`No retry brings the names back: ${cure} does.`);
  }
  return advice.length ? [advice.join(" ")] : [];
}
