/** Why an element or a component has a value: an attribute, a prop, its text or its visibility. */
import type { Component, Fact } from "../../protocol/mod.ts";
import { winningRule } from "../css/mod.ts";
import { attributesFor } from "./attributes.ts";
import type { Written } from "./bindings.ts";
import type { Edge } from "./evidence.ts";
import { expressionStep } from "./expression.ts";
import { gapSteps, UNDECIDED } from "./gaps.ts";
import type { Inquiry } from "./inquiry.ts";
import { frameIn } from "./operands.ts";
import { refusalNote } from "./refusals.ts";
import { spellingsOf } from "./spellings.ts";
import { excerpt, flatten, type Step, withNote } from "./steps.ts";
import type { Trail } from "./trail.ts";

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

async function entranceOf({ captured, bindings }: Trail, root: Fact): Promise<Written | undefined> {
  const [entrance] = captured.edges(root, "cameFrom");
  return entrance && (await bindings.locate(entrance.to))[0];
}

async function causes(trail: Trail, root: Fact, what?: string): Promise<Step[]> {
  const { captured, bindings, sources } = trail;
  const inputs = captured.inputs(root);
  const gaps = captured.gaps(root);
  const steps = await trail.follow(inputs, root.owner as Component | undefined);
  const models = what === "text" ? await trail.follow(captured.edges(root, "guardedBy")) : [];
  const told = new Set(flatten(steps).map(({ label }) => label));
  const choice = models.filter(({ label }) => !told.has(label))
    .map((step) => withNote(step, "inferred: it picks the option that is shown"));
  if (choice.length) return [...choice, ...steps, ...gapSteps(gaps, sources.files)];
  if (root.more) steps.push({ label: "… it has more text: ask about an element inside it" });
  const entrance = await entranceOf(trail, root);
  const tag = entrance &&
    { label: `<${entrance.element.name}>`, at: bindings.at(entrance, entrance.element.line) };
  if (gaps.some(({ reason }) => reason === "not set") || (!inputs.length && !gaps.length)) {
    const label = `${tag?.label ?? "it"} ${
      what === "text" ? "has no text" : what ? `does not set ${what}` : "binds nothing"
    }`;
    return [{ ...tag, label }];
  }
  const remarks = gapSteps(gaps, sources.files);
  const spelt = what === "text" && !steps.length
    ? await spellingsOf(sources, root.value, entrance)
    : [];
  if (entrance && !steps.length && gaps.some(({ reason }) => reason === "no vnode")) {
    const children = attributesFor(entrance.fact, entrance).map(({ source, line }) => ({
      label: excerpt(source, 60),
      at: bindings.at(entrance, line),
    }));
    return [...remarks, {
      label: `it lies in ${tag!.label}`,
      at: tag!.at,
      children: spelt.length ? spelt : children.slice(0, 4),
    }];
  }
  const isLibrary = inputs.length > 0 &&
    inputs.every(({ to }) => to.kind === "binding" && !to.tag && !to.site);
  const isPassedOn = steps.length > 0 && (!what || (what === "text" && spellsOut(steps, inputs)));
  if (!isLibrary || isPassedOn) return [...steps, ...remarks];

  const maker = isMadeInScript(trail, inputs[0].to) ? undefined : tag;
  const name = `${maker?.label ?? `<${(inputs[0].to.owner as Component).name}>`} (library)`;
  // Of a library's own state, only a switch that is on can be said to have chosen a class.
  const state = [...trail.internals]
    .filter((each) => what === "class" ? each.endsWith(" = true") : !each.startsWith(`${what} = `))
    .slice(0, 2).join(", ");
  const decided = steps.filter(({ label }) => label !== UNDECIDED);
  if (decided.length && decided.length < steps.length) {
    const label = `${name} makes it; it reads these, but cannot tell which decide it`;
    return [{ label, at: maker?.at, children: decided }, ...remarks];
  }
  const isSame = steps.length === 1 && !state && !/^(class|style|text)$/.test(what ?? "");
  if (isSame) return [withNote(steps[0], `through ${name.replace(" (library)", "")}`), ...remarks];
  if (steps.length) {
    // A prop can choose a class that does not spell it, or leave one out.
    const more = what === "class" ? " these, and perhaps from other props" : "";
    const label = `${name} makes it from${state && ` its own ${state}, and from`}${more}`;
    return [{ label, at: maker?.at, children: steps }, ...remarks];
  }
  if (spelt.length) {
    return [
      { label: `${name} shows it, and no read leads on`, at: tag?.at, children: spelt },
      ...remarks,
    ];
  }
  if (captured.refusal && entrance) {
    return [{
      label: `${name} makes it; inferred from what it is given`,
      children: await givenTo(trail, entrance),
    }, ...remarks];
  }
  const reason = madeByCall(trail, root);
  if (reason) return [reason, ...remarks];
  // A prop may choose what is rendered, or feed a watcher of the library's, and no read shows either.
  const bound = (entrance ? attributesFor(entrance.fact, entrance) : []).filter(({ directive }) =>
    directive
  );
  // The text for an empty list is chosen by a branch, whose reads are not this vnode's.
  const given = bound.length && what === "text" ? await givenTo(trail, entrance!) : [];
  const empty = given.filter(({ children }) => children?.[0]?.value?.startsWith("["));
  if (empty.length && empty.every(({ children }) => children![0].value === "[]")) {
    return [{
      label: `${name} makes it; inferred from what it is given`,
      at: tag?.at,
      children: empty,
    }, ...remarks];
  }
  const note = bound.length
    ? `it is given ${excerpt(bound.map(({ source }) => source).join(" "), 160)}`
    : undefined;
  // A text may as well be the app's, and have been copied by a watcher.
  const verb = what === "text"
    ? "shows it, as its own text or as a copy that it has made"
    : "makes it";
  const label = state
    ? `${name} makes it from its own ${state}`
    : `${name} ${verb}${bound.length && !remarks.length ? "; cannot tell from which props" : ""}`;
  return [{ label, note, at: tag?.at }, ...remarks];
}

/** The app's `h()` that has made a library's component. */
function madeByCall({ captured, sources }: Trail, root: Fact): Step | undefined {
  const { site, owner } = captured.edges(root, "guardedBy")
    .findLast(({ to }) => to.path?.[0] === "#presence" && to.site)?.to ?? {};
  return site && {
    label: `<${(owner as Component).name}> (library) makes it; cannot tell from which props`,
    at: sources.files.location(site.file, site.line),
  };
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

/** The attributes by which a tag is given a list with nothing in it. */
export async function emptyLists(trail: Trail, written: Written): Promise<Step[]> {
  return (await givenTo(trail, written)).filter(({ children }) => children?.[0]?.value === "[]");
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
    const [branch] = name === "v-if" ? await bindings.locate(to) : [];
    if (branch) steps.push(...await bindings.conditions(branch, root));
  }
  if (steps.length) return steps;
  const entrance = await entranceOf(trail, root);
  if (root.value === "visible") {
    return [{ label: "no v-if or v-show guards it in its own template" }];
  }
  return entrance
    ? [{ label: `<${entrance.element.name}>`, at: bindings.at(entrance, entrance.element.line) }]
    : [];
}
