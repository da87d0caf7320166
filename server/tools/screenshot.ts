import { z } from "zod";
import { definePageTool } from "../mcp/page_tool.ts";

const flag = z.boolean().optional();

export const screenshot = definePageTool({
  name: "vue_screenshot",
  description: "A picture of the viewport or an element, after what is wrong to the eye and the " +
    "CSS line behind it. annotate draws @handles.",
  effect: "read",
  input: { selector: z.string().optional(), full_page: flag, annotate: flag },
  run: async ({ selector, full_page: fullPage, annotate }, page, context) =>
    (await import("../picture/mod.ts")).screenshot({ selector, fullPage, annotate }, page, context),
  render: ({ lines }) => lines,
  image: ({ image }) => image,
});
