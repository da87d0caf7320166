/** Why an element or a component has a value: an attribute, a prop, its text or its visibility. */
import type { Component, Fact } from "../../protocol/mod.ts";
import { winningRule } from "../css/mod.ts";
import { attributesFor, partsOf } from "./attributes.ts";
import type { Edge } from "./evidence.ts";
import { expressionStep } from "./expression.ts";
import { gapSteps } from "./gaps.ts";
import type { Inquiry } from "./inquiry.ts";
import { frameIn } from "./operands.ts";
import { refusalNote } from "./refusals.ts";
import { excerpt, flatten, type Step, withNote } from "./steps.ts";
import type { Trail } from "./trail.ts";
import type { Written } from "./trail_context.ts";

/** Which thing, and which of its values. With no `what`, all that its tag binds. */
export interface Question {
  selector?: string;
  uid?: string;
  what?: string;
}

/** The DOM's names for what a template calls otherwise. */
const DOM_NAMES = new Map([
  ["className", "class"],
  ["textContent", "text"],
  ["innerText", "text"],
  ["htmlFor", "for"],
]);

/** Explains a value that is in the page. */
export function explainValue(
  inquiry: Inquiry,
  { selector, uid, what: asked }: Question,
): Promise<Step[]> {
  const name = asked?.trim().replace(/^(:|v-bind:|props\.)/, "") || undefined;
  const what = selector && name ? DOM_NAMES.get(name) ?? name : name;
  return inquiry.walk(
    (request) => inquiry.page.read("explain", { selector, uid, what, ...request }),
    async (trail) => {
      const [root] = trail.captured.roots;
      const children = what === "visibility"
        ? await visibility(inquiry, trail, root)
        : await causes(trail, root, what);
      const { refusal } = trail.captured;
      if (refusal) {
        trail.notes.add(refusalNote(refusal, "calls and library code were not followed"));
      }
      const value = root.value ?? (what ? trail.captured.inputs(root)[0]?.to.value : undefined);
      return [{ label: [root.text, what].filter(Boolean).join(" "), value, children }];
    },
  );
}

async function appTagOf({ captured, bindings }: Trail, root: Fact): Promise<Written | undefined> {
  const [appTag] = captured.edges(root, "cameFrom");
  return appTag && await bindings.only(appTag.to);
}

async function causes(trail: Trail, root: Fact, what?: string): Promise<Step[]> {
  const { captured, bindings, sources } = trail;
  const inputs = captured.inputs(root);
  const gaps = captured.gaps(root);
  const steps = await trail.follow(inputs, root.owner as Component | undefined);
  const [model] = captured.edges(root, "guardedBy");
  const choice = (model ? await trail.steps(model.to) : [])
    .filter(({ label }) => !flatten(steps).some((step) => step.label === label))
    .map((step) => withNote(step, "inferred: it picks the option that is shown"));
  if (choice.length) return [...choice, ...steps, ...gapSteps(gaps, sources.files)];
  if (root.more) steps.push({ label: "… it has more text: ask about an element inside it" });
  const appTag = await appTagOf(trail, root);
  const tag = appTag &&
    { label: `<${appTag.element.name}>`, at: bindings.at(appTag, appTag.element.line) };
  if (gaps.some(({ reason }) => reason === "not set") || (!inputs.length && !gaps.length)) {
    const label = `${tag?.label ?? "it"} ${
      what === "text" ? "has no text" : what ? `does not set ${what}` : "binds nothing"
    }`;
    return [{ ...tag, label }];
  }
  const remarks = gapSteps(gaps, sources.files);
  if (appTag && !steps.length && gaps.some(({ reason }) => reason === "no vnode")) {
    const children = attributesFor(appTag.fact, appTag).map(({ source, line }) => ({
      label: excerpt(source, 60),
      at: bindings.at(appTag, line),
    }));
    return [...remarks, {
      label: `it lies in ${tag!.label}`,
      at: tag!.at,
      children: children.slice(0, 4),
    }];
  }
  const isLibrary = inputs.length > 0 &&
    inputs.every(({ to }) => to.kind === "binding" && !to.tag && !to.site);
  const isPassedOn = steps.length > 0 && (!what || (what === "text" && spellsOut(steps, inputs)));
  if (!isLibrary || isPassedOn) return [...steps, ...remarks];
  const maker = isMadeInScript(trail, inputs[0].to) ? undefined : tag;
  const name = maker?.label ?? `<${(inputs[0].to.owner as Component).name}>`;
  const equal = steps.length ? [] : await trail.follow(captured.edges(root, "cameFrom").slice(1));
  if (equal.length) return [...equal.map((step) => withNote(step, `through ${name}`)), ...remarks];
  const step = steps.length
    ? withNote(libraryStep(name, steps, what), appTag && what === "class" ? slotNote(appTag) : "")
    : unexplainedStep(name, appTag, what);
  return [{ at: (steps.length ? maker : tag)?.at, ...step }, ...remarks];
}

/** A library's value, above those of the app's that it was made from. A prop may count unseen. */
function libraryStep(name: string, steps: Step[], what = ""): Step {
  const children = steps.filter(({ kind }) => kind !== "undecided");
  if (children.length < steps.length) {
    const label = `${name} (library) makes it; it reads these, but cannot tell which decide it`;
    return { label, children };
  }
  const isHandedOn = steps.length === 1 && !/^(class|style|text)$/.test(what);
  if (isHandedOn) return withNote(steps[0], `through ${name}`);
  return { label: `${name} (library) makes it from these, and perhaps from other props`, children };
}

/** A library's value that leads to nothing of the app's. A prop may still feed a watcher, or choose a branch. */
function unexplainedStep(name: string, tag?: Written, what?: string): Step {
  const bound = (tag ? attributesFor(tag.fact, tag) : []).filter(({ directive }) => directive);
  const given = excerpt(bound.map(({ source }) => source).join(" "), 160);
  const label = what === "text"
    ? `${name} (library) shows it; no read was seen that leads to the text, which may be its own or the app's`
    : `${name} (library) sets it; cannot tell from what`;
  return withNote({ label, note: given && `it is given ${given}` }, tag && slotNote(tag));
}

/** The text between a library's tags, which it may make anything of, as an icon does its class. */
function slotNote({ element: { runs } }: Written): string | undefined {
  const text = runs.flatMap(partsOf).map(({ source }) => source).join(" ");
  return text ? `its slot is given ${excerpt(text, 80)}` : undefined;
}

/** Whether a trail holds the very text that a library shows, and not only what it was worked out from. */
function spellsOut(steps: Step[], shown: Edge[]): boolean {
  const said = flatten(steps).map(({ label, value, from }) => `${label} ${value} ${from}`).join(
    " ",
  );
  return shown.some(({ to: { value = "" } }) => {
    const [words = ""] = /[\p{L}\d]+/u.exec(value) ?? [];
    return new RegExp(`(?<![\\p{L}\\d])${words}(?![\\p{L}\\d])`, "iu").test(said);
  });
}

/** Whether a render function, and no template, has given a library the value that it hands on. */
function isMadeInScript({ captured }: Trail, start: Fact): boolean {
  const chain = new Set([start]);
  for (const fact of chain) {
    if (fact.kind === "binding" && (fact.tag || fact.site)) return !fact.tag;
    for (const { to } of captured.edges(fact, "suppliedBy")) chain.add(to);
  }
  return false;
}

/** All that the app passes to a tag. */
export async function givenTo(trail: Trail, written: Written): Promise<Step[]> {
  const steps: Step[] = [];
  for (const attribute of attributesFor(written.fact, written)) {
    const edges = trail.captured.inputs(written.fact).filter((edge) =>
      attribute.directive && frameIn(attribute, edge) >= 0
    );
    steps.push(await expressionStep(trail, written, attribute, edges));
  }
  return steps;
}

async function visibility({ page, context }: Inquiry, trail: Trail, root: Fact): Promise<Step[]> {
  const { captured, bindings } = trail;
  const steps = await trail.follow(captured.inputs(root));
  steps.push(
    ...gapSteps(
      captured.gaps(root).filter(({ reason }) => reason === "Vapor"),
      trail.sources.files,
    ),
  );
  for (const { to } of captured.edges(root, "guardedBy")) {
    const [name] = to.path ?? [];
    if (to.kind === "dom" && name) {
      steps.unshift({ label: await winningRule(page, context.workspace, to.text!, String(name)) });
    }
    const branch = name === "v-if" ? await bindings.only(to) : undefined;
    if (branch) steps.push(...await bindings.conditions(branch, root));
  }
  if (steps.length) return steps;
  const appTag = await appTagOf(trail, root);
  if (root.value === "visible") {
    return [{ label: "no v-if or v-show guards it in its own template" }];
  }
  return appTag
    ? [{ label: `<${appTag.element.name}>`, at: bindings.at(appTag, appTag.element.line) }]
    : [];
}
