import { z } from "zod";
import { bytes, paged } from "../mcp/budget.ts";
import { definePageTool, offset } from "../mcp/page_tool.ts";
import type { RouteRecord } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";

export const route = definePageTool({
  name: "vue_route",
  description: "The current route and the route table. With path, what it would match.",
  effect: "read",
  input: { path: z.string().optional(), offset },
  run: (args, page) => page.read("route", args),
  findings: ({ path, offset }) =>
    path || offset ? undefined : { only: ["loops", "unmatchedRoutes"] },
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
    const rows = table.map((record) => `  ${recordLine(record, files)}`);
    return [...head, `${total} routes:`, ...paged(rows, total, offset, 400 + bytes(head.join()))];
  },
});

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
