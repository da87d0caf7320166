import { z } from "zod";
import { definePageTool, offset } from "../mcp/page_tool.ts";

export const cssTokens = definePageTool({
  name: "vue_css_tokens",
  description: "CSS custom properties in effect at selector (default body), with files; filter " +
    "matches names. With property: its winning rule and var() chain.",
  effect: "read",
  input: {
    selector: z.string().optional(),
    filter: z.string().optional(),
    property: z.string().optional(),
    offset,
  },
  async run({ selector, filter, property, offset }, page, { workspace }) {
    const [{ StyleReport }, { CssSources }] = await Promise.all([
      import("../css/report.ts"),
      import("../css/sources.ts"),
    ]);
    const sources = new CssSources(page.files, workspace, page.tab.url);
    const report = new StyleReport(page, sources, selector || "body");
    return await (property ? report.property(property.trim()) : report.tokens(filter, offset));
  },
  render: (lines) => lines,
});
