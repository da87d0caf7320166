import { z } from "zod";
import { diagnose as examine } from "../diagnose/mod.ts";
import { faultLines } from "../layout/mod.ts";
import { messageOf } from "../log.ts";
import { definePageTool, offset } from "../mcp/page_tool.ts";
import { paged } from "../mcp/budget.ts";

const text = z.string().optional();

const CHECKED =
  "lost reactivity, unheard events, slots, inject, routes, v-model, kept components, " +
  "shared objects, races, loops, leaks, hidden failures, covers, scoped styles, transitions, " +
  "hydration, errors, and what is wrong to the eye in the viewport";

export const diagnose = definePageTool({
  name: "vue_diagnose",
  description: "Checks the page, or the way to selector or uid, for known kinds of Vue bug.",
  effect: "read",
  input: { selector: text, uid: text, since: text, offset },
  async run({ offset: _, ...question }, page, context) {
    if (question.selector && question.uid) throw new Error("Pass selector or uid, not both.");
    const diagnosis = await examine(question, page, context);
    if (question.uid) return diagnosis;
    const told = diagnosis.findings.join("\n");
    const { faults } = await page.read("layout", { selector: question.selector }).catch((error) => {
      diagnosis.notes.push(`The layout was not checked: ${messageOf(error)}`);
      return { faults: [] };
    });
    const fresh = faults.filter((fault) =>
      !told.includes(`${fault.element.handle} `) &&
      !(fault.kind === "cut off" && told.includes(`clipped by ${fault.by?.label} `))
    );
    diagnosis.findings.push(...await faultLines(fresh, page, context));
    return diagnosis;
  },
  render: ({ findings, components, events, notes }, { offset }) => [
    ...findings.length ? paged(findings.slice(offset), findings.length, offset, 800) : [
      `Nothing found. Checked ${components} of the app's components and ${events} recorded events for ${CHECKED}.`,
      "Most faults show only once they have happened: reproduce it with vue_run, or ask vue_explain about the wrong value.",
    ],
    ...notes,
  ],
});
