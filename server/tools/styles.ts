import { z } from "zod";
import { styleReport } from "../css/mod.ts";
import { definePageTool, offset } from "../mcp/page_tool.ts";

export const cssTokens = definePageTool({
  name: "vue_css_tokens",
  description: "The rule that sets a CSS property at selector, or else its custom properties.",
  effect: "read",
  input: {
    selector: z.string().optional(),
    filter: z.string().optional(),
    property: z.string().optional(),
    offset,
  },
  async run({ selector, filter, property, offset }, page, { workspace }) {
    const report = await styleReport(page, workspace, selector || "body");
    return await (property ? report.property(property.trim()) : report.tokens(filter, offset));
  },
  findings: ({ selector, property }) =>
    selector && property ? { selector, only: ["scopedMisses"] } : undefined,
  render: (lines) => lines,
});
