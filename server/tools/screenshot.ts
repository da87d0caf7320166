import { z } from "zod";
import { definePageTool } from "../mcp/page_tool.ts";

/** Some clients give up on a call after 60 s. */
const PICTURE_MS = 48_000;

const flag = z.boolean().optional();

export const screenshot = definePageTool({
  name: "vue_screenshot",
  description: "For looks: what is wrong to the eye and its CSS line, then a picture. annotate " +
    "draws @handles.",
  effect: "read",
  input: { selector: z.string().optional(), full_page: flag, annotate: flag },
  async run({ selector, full_page: fullPage, annotate }, page, context) {
    page.endWithin(PICTURE_MS);
    const { screenshot } = await import("../picture/mod.ts");
    return await screenshot({ selector, fullPage, annotate }, page, context);
  },
  render: ({ lines }) => lines,
  image: ({ image }) => image,
});
