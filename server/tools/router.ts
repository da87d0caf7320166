import { z } from "zod";
import { bytes, countFitting, PAGE_REPLY_LIMIT, paged } from "../mcp/budget.ts";
import { definePageTool, offset } from "../mcp/page_tool.ts";
import type { RouteRecord } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";

export const route = definePageTool({
  name: "vue_route",
  description: "The current route and all paths, or what path matches.",
  effect: "read",
  input: { path: z.string().optional(), offset },
  run: (args, page) => page.read("route", args),
  findings: ({ path, offset }) =>
    path || offset ? undefined : { only: ["redirectLoops", "unmatchedRoutes"] },
  render({ route, table, total, pending }, { path, offset }, files) {
    const details = (["params", "query", "meta"] as const).filter((key) => route[key] !== "{}");
    const head = pending ? ["current: none, since the first navigation has not arrived"] : [
      `${path ? "resolves to" : "current:"} ${route.fullPath}${
        route.name ? ` (${route.name})` : ""
      }`,
      ...details.map((key) => `  ${key} ${route[key]}`),
      ...route.matched.map((record) => `  matches ${recordLine(record, files)}`),
      ...route.matched.length ? [] : ["  matches no route"],
    ];
    if (path && route.matched.length) {
      return [...head, "Guards were not run: vue_navigate runs them."];
    }
    return [...head, ...tableLines(table, total, offset, 400 + bytes(head.join()), files)];
  },
});

/** Every path matters more than the details of some, so these give way: first `meta`, then all. */
function tableLines(
  table: RouteRecord[],
  total: number,
  offset: number | undefined,
  reserved: number,
  files: PageFiles,
): string[] {
  const forms: [note: string, line: (record: RouteRecord) => string][] = [
    ["", (record) => recordLine(record, files)],
    [" (pass path for one's meta)", (record) => recordLine({ ...record, meta: undefined }, files)],
    [" (pass path for one's name, file and meta)", ({ path }) => path],
  ];
  const rowsOf = ([, line]: typeof forms[0]) => table.map((record) => `  ${line(record)}`);
  const fits = (rows: string[]) => countFitting(rows, PAGE_REPLY_LIMIT - reserved) === rows.length;
  const form = forms.find((each) => fits(rowsOf(each))) ?? forms.at(-1)!;
  return [`${total} routes${form[0]}:`, ...paged(rowsOf(form), total, offset, reserved)];
}

function recordLine(record: RouteRecord, files: PageFiles): string {
  const { path, name, component, file, redirect, meta, guarded } = record;
  return [
    path,
    name && `(${name})`,
    component,
    file && files.location(file),
    redirect && `redirects to ${redirect}`,
    meta && `meta ${meta}`,
    guarded && "has beforeEnter",
  ].filter(Boolean).join(" ");
}
