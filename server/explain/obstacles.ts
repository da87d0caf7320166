/** What keeps one tag of a template out of the page. */
import type { Address, Rendered } from "../../protocol/mod.ts";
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
import { givenTo } from "./explain.ts";
import { expressionStep } from "./expression.ts";
import { gapSteps } from "./gaps.ts";
import type { Inquiry } from "./inquiry.ts";
import { frameIn } from "./operands.ts";
import { Rendering } from "./rendering.ts";
import { excerpt, type Step, withNote } from "./steps.ts";
import type { Trail } from "./trail.ts";
import type { Written } from "./trail_context.ts";

const UNDECIDED = "cannot tell which input decides";

/** What keeps an element out of the page. Nothing, if it is there. */
export async function obstacles(
  inquiry: Inquiry,
  rendering: Rendering,
  wanted: TemplateElement,
  depth: number,
): Promise<Step[]> {
  const { inactive } = rendering.facts;
  if (inactive) return [{ label: `${inactive} is inactive: KeepAlive holds it out of the page` }];
  const ancestors = ancestry(wanted).reverse();
  const at = ({ line }: TemplateElement) =>
    inquiry.sources.files.location(rendering.file.path, line);
  for (const element of ancestors) {
    const vnode = rendering.vnode(element, "element", "component") ?? rendering.hostOf(element);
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
    const host = ancestors.slice(0, ancestors.indexOf(element)).findLast((each) =>
      each.kind === "component"
    );
    const hostVNode = host && rendering.vnode(host, "component");
    const isSlotShown = host?.children.some((each) =>
      slotName(each) === slotName(element) && rendering.has(each)
    );
    // Vue drops the content of a slot that is nothing but false conditions.
    const outlet = hostVNode?.outlets?.find(({ name }) => name === slotName(element));
    const guarded = ancestors.slice(ancestors.indexOf(element)).find((each) =>
      directiveOf(each, "if")
    );
    if (outlet && guarded && !isSlotShown) {
      return await emptySlot(inquiry, rendering, outlet, guarded);
    }
    // A column's slot is rendered once for each row of the table around it.
    const table = hostVNode && !isSlotShown && host.parent?.kind === "component" &&
      rendering.vnode(host.parent, "component");
    const given = table ? await explainAt(inquiry, table, "#tag", givenTo) : [];
    const lists = given.filter(({ children }) => children?.[0]?.value === "[]");
    if (lists.length) {
      const label = `<${host!.parent!.name}> has no rows`;
      return [{ label, note: "inferred", at: at(host!.parent!), children: lists }];
    }
    if (hostVNode && !isSlotShown) {
      return [
        await closedSlot(
          inquiry,
          rendering,
          host,
          hostVNode,
          slotName(ancestors[ancestors.indexOf(host) + 1]),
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
      kind: "unknown",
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
function emptySlot(
  inquiry: Inquiry,
  { file, facts: { component: author } }: Rendering,
  { address: at }: { address: Address },
  guarded: TemplateElement,
): Promise<Step[]> {
  const guard = directiveOf(guarded, "if")!;
  return inquiry.walk(
    (request) => inquiry.page.read("explain", { at, what: "v-slot", ...request }),
    async (trail) => {
      const [{ to: fact }] = trail.captured.inputs(trail.captured.roots[0]);
      const reads = trail.captured.inputs(fact).filter((edge) => frameIn(guard, edge) >= 0);
      const written = { fact, author, file, element: guarded.parent!, score: 0 };
      return [withNote(await expressionStep(trail, written, guard, reads, "false"), "false")];
    },
  );
}

/** An element or a component that has a vnode, and still shows nothing. */
async function absence(
  inquiry: Inquiry,
  rendering: Rendering,
  element: TemplateElement,
  vnode: Rendered,
  depth: number,
): Promise<Step[]> {
  const { sources, page } = inquiry;
  const at = sources.files.location(rendering.file.path, element.line);
  const name = `<${element.name}>`;
  if (vnode.target) {
    const { selector, exists } = vnode.target;
    return [{
      label: `${name} has no target: ${
        JSON.stringify(selector)
      } was not in the document when it mounted`,
      note: exists
        ? "it is there now: add defer, from Vue 3.5, or mount the Teleport later"
        : undefined,
      at,
      children: vnode.error ? [{ label: `Vue warned: ${excerpt(vnode.error, 90)}` }] : [],
    }];
  }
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
      await Rendering.of(
        sources,
        inner!,
        await page.read("rendered", { uid: vnode.component!.uid }),
      ),
      top,
      depth - 1,
    )
    : await libraryInputs(inquiry, rendering, element, vnode);
  return [{
    label: `${name} is mounted, but renders no element`,
    note: top ? undefined : UNDECIDED,
    at,
    children,
  }];
}

/** What a library's tag is given. One that has no model may go by that of a tag around it, as a tab does. */
async function libraryInputs(
  inquiry: Inquiry,
  rendering: Rendering,
  element: TemplateElement,
  vnode: Rendered,
): Promise<Step[]> {
  const given = await explainAt(inquiry, vnode, "#tag", givenTo);
  for (const tag of ancestry(element)) {
    const models = tag.attributes.filter(({ directive, name }) =>
      directive === "model" || (directive === "bind" && name === "modelValue")
    ).map(({ source }) => excerpt(source));
    const around = models.length ? rendering.vnode(tag, "component") : undefined;
    if (!around) continue;
    if (tag === element) break;
    const file = around.component?.file;
    if (file && await inquiry.sources.open(file)) continue;
    const steps = (await explainAt(inquiry, around, "#tag", givenTo))
      .filter(({ label }) => models.includes(label));
    return [...steps.map((step) => withNote(step, `on <${tag.name}> around it`)), ...given];
  }
  return given;
}

/** Content that a component was given, and does not show. */
async function closedSlot(
  inquiry: Inquiry,
  outer: Rendering,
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
    return { ...step, note: UNDECIDED, children: await libraryInputs(inquiry, outer, host, vnode) };
  }
  const rendering = await Rendering.of(
    sources,
    file,
    await page.read("rendered", { uid: vnode.component!.uid }),
  );
  const outlets = file.elements.filter((each) => each.kind === "slot" && slotName(each) === slot);
  const children: Step[] = [];
  for (const outlet of outlets) {
    children.push(...await obstacles(inquiry, rendering, outlet, depth - 1));
  }
  return { ...step, note: outlets.length ? undefined : "it has no such <slot>", children };
}
