/** Why something that a template has is not in the page. */
import type { Component, Rendered, Result } from "../../protocol/mod.ts";
import type { SourceFile } from "../source/source_file.ts";
import {
  ancestry,
  branchesOf,
  branchesUpTo,
  directiveOf,
  slotName,
  subtree,
  type TemplateElement,
} from "../source/template.ts";
import { attributesFor } from "./attributes.ts";
import type { Written } from "./bindings.ts";
import { emptyLists, givenTo, type Question } from "./explain.ts";
import { expressionStep } from "./expression.ts";
import { gapSteps } from "./gaps.ts";
import type { Inquiry } from "./inquiry.ts";
import { type Step, withNote } from "./steps.ts";
import { locateTag } from "./tags.ts";
import { askingFor, namesakesOf, search, usersOf } from "./template_search.ts";
import type { Trail } from "./trail.ts";

const MAX_MATCHES = 3, MAX_DEPTH = 4;

/** A tag in a file of which no component is mounted. */
interface Unmounted {
  file: SourceFile;
  element: TemplateElement;
}

/** One instance's template, with the vnodes that each of its elements has in the page. */
class Rendering {
  #vnodes = new Map<TemplateElement, Rendered[]>();
  readonly within?: TemplateElement;

  constructor(readonly file: SourceFile, readonly facts: Result<"rendered">) {
    const { vnodes, within } = facts;
    for (const [index, vnode] of vnodes.entries()) {
      const steps = [vnode];
      while (steps.length < 14 && vnodes[steps.at(-1)!.parent!]) {
        steps.push(vnodes[steps.at(-1)!.parent!]);
      }
      for (const { element } of locateTag(file.elements, steps)) {
        this.#vnodes.set(element, [...this.#vnodes.get(element) ?? [], vnode]);
        if (index === within) this.within ??= element;
      }
    }
  }

  /** The first vnode of some kinds that an element has made. */
  vnode(element: TemplateElement, ...kinds: Rendered["kind"][]): Rendered | undefined {
    return this.#vnodes.get(element)?.find(({ kind }) => kinds.includes(kind));
  }

  /** Whether an element is in the page. Static markup has no vnodes, and is there if its parent is. */
  has(element: TemplateElement): boolean {
    if (
      !element.parent ||
      subtree(element).some((each) => this.vnode(each, "element", "component", "fragment"))
    ) return true;
    if (this.vnode(element, "list")?.empty === false) return true;
    if (subtree(element).slice(1).some((each) => this.vnode(each, "placeholder", "list"))) {
      return true;
    }
    // `<component :is>` may be handed a vnode that another component made, as RouterView's is.
    const host = /^component$/i.test(element.name) && !directiveOf(element, "if") &&
      this.vnode(element.parent, "component");
    if (host && host.absent !== "pending") return true;
    const isPlain = element.kind === "element" &&
      !directiveOf(element, "if", "else-if", "else", "for");
    return isPlain && element.parent.kind !== "component" && !directiveOf(element.parent, "slot") &&
      this.has(element.parent);
  }
}

/** Explains, for each tag that a description fits, whether it is rendered and what stands in the way. */
export async function explainMissing(
  inquiry: Inquiry,
  { uid, selector }: Question,
  missing: string,
): Promise<Step[]> {
  const { page, sources } = inquiry;
  const only = uid || selector ? await page.read("rendered", { uid, selector }) : undefined;
  const authors = only
    ? [{ component: only.component, instances: 1 }]
    : await page.read("authors", {});
  const templates = [];
  for (const { component, instances } of authors) {
    const file = component.file ? await sources.open(component.file) : undefined;
    if (only && (!file || file.noTemplate)) {
      const why = file?.noTemplate ?? "it has no source that may be read";
      throw new Error(
        `Cannot look into ${component.name}: ${why}. Ask the component that uses it.`,
      );
    }
    if (!file) continue;
    const within = only && new Rendering(file, only).within;
    templates.push({
      component,
      instances,
      file,
      elements: within ? subtree(within) : file.elements,
    });
  }
  // One search over all, so that a tag in one template comes before mere text in another.
  const all = templates.flatMap(({ elements }) => elements);
  let found = new Set(search(all, missing));
  if (!found.size) {
    const keys = await page.read("messageKeys", { text: missing });
    found = new Set(askingFor(all, keys));
    const [key] = keys;
    // What is not mounted is looked for by the key too.
    if (!found.size && keys.length === 1) missing = key;
  }
  const matches = templates.flatMap((template) =>
    template.elements.filter((each) => found.has(each)).map((element) => ({ ...template, element }))
  );
  const isDirect = matches.length > 0;
  const seen = new Set(templates.map(({ file }) => file));
  for (const template of isDirect ? [] : templates) {
    const users = await usersOf(sources, template.file, template.elements, missing, seen);
    matches.push(...users.map((element) => ({ ...template, element })));
  }
  const unmounted = matches.length ? [] : await unmountedWith(inquiry, missing);
  for (const template of templates) {
    const users = new Set(
      unmounted.flatMap(({ file }) => namesakesOf(file, template.file, template.elements)),
    );
    matches.push(...[...users].map((element) => ({ ...template, element })));
  }
  if (!matches.length) return elsewhere(inquiry, only ? [] : unmounted, missing, only?.component);

  const steps: Step[] = [];
  for (const { component, instances, file, element } of matches.slice(0, MAX_MATCHES)) {
    const rendering = new Rendering(
      file,
      only ?? await page.read("rendered", { uid: component.uid }),
    );
    const children = await obstacles(inquiry, rendering, element, MAX_DEPTH);
    const inRows = !selector && ancestry(element).some((each) => directiveOf(each, "for"));
    const isUnsure = children.length > 0 &&
      children.every(({ label }) => label.startsWith("cannot tell"));
    const verdict = isUnsure
      ? "was not found in the page"
      : children.length
      ? "is not rendered"
      : "is rendered";
    const notes = [
      !isDirect && `it holds what is missing${children.length ? "" : ": ask again with its uid"}`,
      unmounted.length > 0 && "inferred from its name",
      instances > 1 && `first of ${instances} instances: pass uid for another`,
      !children.length && inRows && "in at least one row: pass a row as selector",
      !children.length && isDirect && !inRows && "if it cannot be seen, ask with what=visibility",
      rendering.facts.cut && children.length > 0 &&
      "inferred: the template renders too much to list",
    ];
    steps.push({
      label: `<${element.name}> in ${component.name}#${component.uid} ${verdict}`,
      note: notes.filter(Boolean).join("; "),
      at: sources.files.location(file.path, element.line),
      children,
    });
  }
  const more = matches.length - MAX_MATCHES;
  return more > 0 ? [...steps, { label: `… ${more} more match: pass uid, or more text` }] : steps;
}

/** What is missing may be in a file that the page has loaded, and of which no component is mounted. */
async function unmountedWith({ sources }: Inquiry, missing: string): Promise<Unmounted[]> {
  const word = /[\p{L}\d-]+/u.exec(missing)?.[0].toLowerCase() ?? "";
  const files = await sources.containing(
    (text) => text.includes("<template") && text.toLowerCase().includes(word),
    20,
  );
  return search(files.flatMap(({ elements }) => elements), missing).slice(0, MAX_MATCHES)
    .map((element) => ({
      element,
      file: files.find(({ elements }) => elements.includes(element))!,
    }));
}

function elsewhere(
  { sources }: Inquiry,
  found: Unmounted[],
  missing: string,
  only?: Component,
): Step[] {
  const steps = found.map(({ file, element }) => ({
    label: `<${element.name}> is not rendered`,
    at: sources.files.location(file.path, element.line),
    children: [{
      label: "the page has loaded that file, but no component of it is mounted: see vue_route",
    }],
  }));
  if (steps.length) return steps;
  throw new Error(
    `No tag, #id, .class or text like ${JSON.stringify(missing)} is in the templates of ` +
      `${
        only?.name ?? "the mounted components"
      }, or of those imported there. For text that comes ` +
      "from data, pass its tag; for another route's, see vue_route.",
  );
}

/** What keeps an element out of the page. Nothing, if it is there. */
async function obstacles(
  inquiry: Inquiry,
  rendering: Rendering,
  wanted: TemplateElement,
  depth: number,
): Promise<Step[]> {
  const { inactive } = rendering.facts;
  if (inactive) return [{ label: `${inactive} is inactive: KeepAlive holds it out of the page` }];
  const way = ancestry(wanted).reverse();
  const at = ({ line }: TemplateElement) =>
    inquiry.sources.files.location(rendering.file.path, line);
  for (const element of way) {
    const vnode = rendering.vnode(element, "element", "component");
    if (vnode?.absent && (element === wanted || vnode.absent !== "blank")) {
      return await absence(inquiry, rendering, element, vnode, depth);
    }
    if (rendering.has(element)) continue;

    const branches = directiveOf(element, "if", "else-if", "else") ? branchesOf(element) : [];
    const taken = branches.find((branch) =>
      rendering.has(branch) || rendering.vnode(branch, "list")
    );
    const chosen = taken &&
      subtree(taken).map((each) =>
        rendering.vnode(each, "list", "fragment", "element", "component")
      ).find((each) => each);
    const decider = taken === element
      ? undefined
      : chosen ?? (branches[0] && rendering.vnode(branches[0], "placeholder"));
    if (decider) return await conditions(inquiry, decider, element, taken);
    const list = rendering.vnode(element, "list");
    if (list) {
      const steps = await explainAt(inquiry, list, "v-for", (trail, { fact }) => trail.steps(fact));
      return steps.map((step) => withNote(step, "empty"));
    }
    const host = way.slice(0, way.indexOf(element)).findLast((each) => each.kind === "component");
    const hostVNode = host && rendering.vnode(host, "component");
    const isSlotShown = host?.children.some((each) =>
      slotName(each) === slotName(element) && rendering.has(each)
    );
    // Vue drops the content of a slot that is nothing but false conditions.
    if (hostVNode?.outlets?.includes(slotName(element)) && !isSlotShown) {
      const guarded = way.slice(way.indexOf(element)).find((each) => directiveOf(each, "if"));
      if (guarded) return await emptySlot(inquiry, hostVNode, guarded);
    }
    // A column's slot is rendered once for each row of the table around it.
    const table = hostVNode && !isSlotShown && host.parent?.kind === "component" &&
      rendering.vnode(host.parent, "component");
    const noRows = table ? await explainAt(inquiry, table, "#tag", emptyLists) : [];
    if (noRows.length) {
      return [{
        label: `<${host!.parent!.name}> has no rows`,
        note: "inferred",
        at: at(host!.parent!),
        children: noRows,
      }];
    }
    if (hostVNode && !isSlotShown) {
      return [
        await closedSlot(
          inquiry,
          host,
          hostVNode,
          slotName(way[way.indexOf(host) + 1]),
          at(host),
          depth,
        ),
      ];
    }
    if (element.kind === "slot") return [{ label: "<slot> is given nothing", at: at(element) }];
    // A library may read a component's tag and never mount it, as a table does with a column.
    if (
      element !== wanted && element.kind !== "element" &&
      !directiveOf(element, "if", "else-if", "else", "for")
    ) continue;
    return [{
      label: `cannot tell: <${element.name}> has no vnode, and no condition was seen to stop it`,
      at: at(element),
    }];
  }
  return [];
}

function explainAt(
  inquiry: Inquiry,
  { address }: Rendered,
  what: string,
  walk: (trail: Trail, written: Written) => Promise<Step[]>,
): Promise<Step[]> {
  return inquiry.walk(
    (request) => inquiry.page.read("explain", { at: address, what, ...request }),
    async (trail) => {
      const [{ to }] = trail.captured.inputs(trail.captured.roots[0]);
      const [written] = await trail.bindings.locate(to);
      if (!written) return await trail.steps(to);
      return [
        ...await walk(trail, written),
        ...what === "v-if" ? gapSteps(trail.captured.gaps(to), inquiry.sources.files) : [],
      ];
    },
  );
}

/** The condition that kept a branch from being taken: its own, or an earlier one that held. */
function conditions(
  inquiry: Inquiry,
  decider: Rendered,
  wanted: TemplateElement,
  taken?: TemplateElement,
): Promise<Step[]> {
  return explainAt(inquiry, decider, "v-if", async (trail, written) => {
    const isSkipped = taken && branchesUpTo(wanted).includes(taken);
    const [step] = await trail.bindings.conditions(
      { ...written, element: taken ?? wanted },
      written.fact,
      isSkipped ? taken : wanted,
    );
    return [isSkipped ? withNote(step, "so the later branches are skipped") : step];
  });
}

/** The condition that leaves a slot with nothing to show. */
function emptySlot(inquiry: Inquiry, host: Rendered, guarded: TemplateElement): Promise<Step[]> {
  return explainAt(inquiry, host, "v-slot", async (trail, written) => {
    const guard = directiveOf(guarded, "if")!;
    const step = await expressionStep(
      trail,
      { ...written, element: guarded.parent! },
      guard,
      trail.captured.inputs(written.fact),
    );
    return [withNote(step, "false")];
  });
}

/** An element or a component that has a vnode, and still shows nothing. */
async function absence(
  inquiry: Inquiry,
  { file }: Rendering,
  element: TemplateElement,
  vnode: Rendered,
  depth: number,
): Promise<Step[]> {
  const { sources, page } = inquiry;
  const at = sources.files.location(file.path, element.line);
  const name = `<${element.name}>`;
  if (vnode.absent === "pending") {
    return [{
      label: vnode.error
        ? `${name} threw: ${vnode.error}`
        : `${name} is pending: its async setup or its import has not finished`,
      at,
    }];
  }
  if (vnode.absent === "detached") {
    const hasDirective =
      attributesFor({ id: "", kind: "binding", path: ["v-"] }, { element }).length > 0;
    const children = hasDirective
      ? await explainAt(inquiry, vnode, "v-", (trail, { fact }) => trail.steps(fact))
      : [];
    const by = hasDirective ? "by its directive (inferred)" : "by a script";
    return [{
      label: `Vue rendered ${name}, but it was taken out of the document ${by}`,
      at,
      children,
    }];
  }
  if (vnode.error) return [{ label: `${name} threw: ${vnode.error}`, at }];
  const inner = vnode.component?.file ? await sources.open(vnode.component.file) : undefined;
  const [top] = inner?.elements[0]?.children ?? [];
  const children = top && depth
    ? await obstacles(
      inquiry,
      new Rendering(inner!, await page.read("rendered", { uid: vnode.component!.uid })),
      top,
      depth - 1,
    )
    : await explainAt(inquiry, vnode, "#tag", givenTo);
  return [{
    label: `${name} is mounted, but renders no element`,
    note: top ? undefined : "inferred from what it is given",
    at,
    children,
  }];
}

/** Content that a component was given, and does not show. */
async function closedSlot(
  inquiry: Inquiry,
  host: TemplateElement,
  vnode: Rendered,
  slot: string,
  at: string,
  depth: number,
): Promise<Step> {
  const { sources, page } = inquiry;
  const step = { label: `<${host.name}> does not render its ${slot} slot`, at };
  const file = vnode.component?.file ? await sources.open(vnode.component.file) : undefined;
  if (!file || file.noTemplate || !depth) {
    return {
      ...step,
      note: "inferred from what it is given",
      children: await explainAt(inquiry, vnode, "#tag", givenTo),
    };
  }
  const rendering = new Rendering(file, await page.read("rendered", { uid: vnode.component!.uid }));
  const outlets = file.elements.filter((each) => each.kind === "slot" && slotName(each) === slot);
  const children: Step[] = [];
  for (const outlet of outlets) {
    children.push(...await obstacles(inquiry, rendering, outlet, depth - 1));
  }
  return { ...step, note: outlets.length ? undefined : "it has no such <slot>", children };
}
