import { z } from "zod";
import { PAGE_REPLY_LIMIT } from "../mcp/budget.ts";
import { defineTool } from "../mcp/tool.ts";
import { SIZE } from "../run/steps.ts";

export const open = defineTool({
  name: "vue_open",
  description: "A fresh browser, signed out. vue_run's url needs none.",
  effect: "page",
  limit: PAGE_REPLY_LIMIT,
  input: {
    url: z.string().optional(),
    viewport: z.string().regex(SIZE, "expected WIDTHxHEIGHT").optional().describe("390x844"),
    storage_state: z.string().optional().describe("A file from save_session or Playwright"),
    close: z.boolean().optional(),
  },
  run: async (args, context) => (await import("../run/fresh_browser.ts")).openAfresh(args, context),
  render: (lines) => lines.join("\n"),
});
