/** Why something that a template holds is not in the page. */
import type { Ancestor, Component, Rendered } from "../../protocol/mod.ts";
import type { SourceFile } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import {
  ancestry,
  directiveOf,
  sameTag,
  slotName,
  staticOf,
  subtree,
  type TemplateElement,
} from "../source/template.ts";
import type { TagScope } from "./scope.ts";
import { excerpt, type Step } from "./steps.ts";
import type { Question } from "./subject.ts";
import { inputsOf } from "./suppliers.ts";
import type { Trail } from "./trail.ts";

type Tags = Rendered["tags"];

const MAX_MATCHES = 3;

/** Looks in one component's template, within one element of it, or in all that are mounted. */
export async function explainMissing(
  trail: Trail,
  { uid, selector }: Question,
  missing: string,
): Promise<Step[]> {
  const { page, sources } = trail;
  let lineage: Ancestor[] = [];
  let authors: { component: Component; instances?: number }[];
  if (uid || selector) {
    ({ lineage } = await page.read("subject", { uid, selector }));
    const author = selector ? lineage.find((node) => node.author?.file)?.author : undefined;
    const component = author ?? lineage.find((node) => node.component)?.component;
    authors = component ? [{ component }] : [];
  } else authors = await page.read("authors", {});

  const templates = [];
  for (const { component, instances = 1 } of authors) {
    const file = component.file ? await sources.open(component.file) : undefined;
    if ((uid || selector) && (!file || file.noTemplate)) {
      const why = file?.noTemplate ?? "it has no source that may be read";
      throw new Error(
        `Cannot look into ${component.name}: ${why}. Ask the component that uses it.`,
      );
    }
    if (!file) continue;
    const within = file.elements.find(({ tag }) => selector && tag && tag === lineage[0]?.tag);
    templates.push({
      component,
      instances,
      file,
      elements: within ? subtree(within) : file.elements,
    });
  }
  // One search over all, so that a tag in one template comes before mere text in another.
  const found = new Set(search(templates.flatMap(({ elements }) => elements), missing));
  const matches = templates.flatMap((template) =>
    template.elements.filter((each) => found.has(each)).map((element) => ({ ...template, element }))
  );
  const direct = matches.length > 0;
  const seen = new Set(templates.map(({ file }) => file));
  for (const template of direct ? [] : templates) {
    const users = await usersOf(sources, template.file, template.elements, missing, seen);
    matches.push(...users.map((element) => ({ ...template, element })));
  }
  if (!matches.length) {
    const where = uid || selector ? authors[0]?.component.name : "the mounted components";
    throw new Error(
      `No tag, #id, .class or text like ${JSON.stringify(missing)} is in the templates of ` +
        `${where}, or of those imported there. For text that comes from data, pass its tag; ` +
        "for another route's, see vue_route.",
    );
  }

  const steps: Step[] = [];
  for (const { component: author, instances, file, element } of matches.slice(0, MAX_MATCHES)) {
    const { tags, inactive } = await page.read("rendered", { uid: author.uid, selector });
    const scope = { author, file, element, lineage };
    const label = `<${element.name}> in ${author.name}#${author.uid}`;
    const at = trail.at(scope, element.line);
    if (inactive) {
      const children = [{ label: `${inactive} is inactive: KeepAlive holds it out of the page` }];
      steps.push({ label: `${label} is not rendered`, at, children });
      continue;
    }
    const state = isRendered(element, tags);
    const verdict = state
      ? "is rendered"
      : state === false
      ? "is not rendered"
      : "may be rendered or not";
    const inRows = state && !selector && ancestry(element).some((each) => directiveOf(each, "for"));
    const notes = [
      !direct && `it holds what is missing${state ? ": ask again with its uid" : ""}`,
      instances > 1 && `first of ${instances} instances: pass uid for another`,
      inRows && "in at least one row: pass a row as selector",
      state && direct && !inRows && "if it cannot be seen, ask with what=visibility",
      state === undefined &&
      `${
        tags ? "it has no tag of its own" : "no plugin tagged it"
      }, so only its conditions are shown`,
    ];
    steps.push({
      label: `${label} ${verdict}`,
      note: notes.filter(Boolean).join("; "),
      at,
      children: state ? [] : await causes(trail, scope, tags),
    });
  }
  const more = matches.length - MAX_MATCHES;
  return more > 0 ? [...steps, { label: `… ${more} more match: pass uid, or more text` }] : steps;
}

/** The elements that a tag, a simple selector or some text means, by the first way that finds any. */
function search(elements: SourceFile["elements"], missing: string): TemplateElement[] {
  const fold = (text: string) => excerpt(text, Infinity).toLowerCase();
  const wanted = fold(missing);
  const [, name, id, className] = /^<?([\w-]*)(?:#([\w-]+))?(?:\.([\w-]+))?\s*\/?>?$/
    .exec(missing.trim()) ?? [];
  const tests = [
    (element: TemplateElement) =>
      Boolean(name || id || className) && (!name || sameTag(name, element.name)) &&
      (!id || staticOf(element, "id") === id) &&
      (!className || staticOf(element, "class")?.split(/\s+/).includes(className)),
    ({ text }: TemplateElement) => fold(text).includes(wanted),
    ({ attributes, interpolations }: TemplateElement) =>
      [...attributes, ...interpolations].some(({ source }) => fold(source).includes(wanted)),
  ];
  return tests.map((test) => elements.filter(test)).find((found) => found.length) ?? [];
}

/** The tags of imported components that hold what is missing, themselves or further down. */
async function usersOf(
  sources: Sources,
  file: SourceFile,
  elements: TemplateElement[],
  missing: string,
  seen: Set<SourceFile>,
): Promise<TemplateElement[]> {
  const found: TemplateElement[] = [];
  for (const node of file.statements) {
    if (node.type !== "ImportDeclaration" || !node.source.value.endsWith(".vue")) continue;
    const tags = elements.filter(({ name }) => sameTag(name, node.specifiers[0]?.local.name ?? ""));
    const inner = tags.length ? await sources.imported(file, node.source.value) : undefined;
    if (!inner || seen.has(inner)) continue;
    const holds = search(inner.elements, missing).length ||
      (await usersOf(sources, inner, inner.elements, missing, seen.add(inner))).length;
    if (holds) found.push(...tags);
  }
  return found;
}

/** Nothing, when no template tag can tell. */
function isRendered(element: TemplateElement, tags: Tags): boolean | undefined {
  if (!tags) return undefined;
  if (subtree(element).some(({ tag }) => tag && Object.hasOwn(tags, tag))) return true;
  if (element.tag || (element.parent && isRendered(element.parent, tags) === false)) return false;
  const certain = element.children.some((child) => child.tag && !guardsOf(child).length);
  return certain && element.kind !== "slot" ? false : undefined;
}

function guardsOf({ attributes }: TemplateElement) {
  return attributes.filter(({ directive = "" }) => /^(for|if|else(-if)?)$/.test(directive));
}

/** What stands between the last tag that is rendered and the first that is not. */
async function causes(trail: Trail, scope: TagScope, tags: Tags): Promise<Step[]> {
  const way = ancestry(scope.element).reverse();
  const start = way.findLastIndex((element) => isRendered(element, tags)) + 1;
  const end = way.findIndex((element, i) => i >= start && isRendered(element, tags) === false);
  const suspects: ((sure: boolean) => Promise<Step>)[] = [];

  const host = way[start - 1];
  if (host?.kind === "component" && way[start]) {
    const slot = slotName(way[start]);
    const shown = host.children.some((each) => slotName(each) === slot && isRendered(each, tags));
    const uid = tags?.[host.tag ?? ""];
    if (!shown && uid) {
      suspects.push((sure) => closedSlot(trail, { ...scope, element: host }, uid, slot, sure));
    }
  }
  for (const element of way.slice(start, end < 0 ? undefined : end + 1)) {
    const suspect = (at: TemplateElement, verdict: string, ...directives: string[]) => {
      const guard = directiveOf(at, ...directives);
      if (!guard) return;
      const inner = { ...scope, element: at };
      suspects.push((sure) => trail.attribute(inner, guard, sure ? verdict : undefined));
    };
    const earlier = branchesBefore(element);
    const taken = earlier.find((branch) => isRendered(branch, tags));
    for (const branch of taken ? [taken] : earlier) {
      if (isRendered(branch, tags) === false && !directiveOf(element, "else")) continue;
      suspect(branch, "true, so the later branches are skipped", "if", "else-if");
    }
    if (taken) break;
    suspect(element, "false", "if", "else-if");
    suspect(element, "empty", "for");
    if (!tags && element.kind === "component" && element !== scope.element) {
      const label = `<${element.name}> may not render its slot`;
      suspects.push(() => Promise.resolve({ label, at: trail.at(scope, element.line) }));
    }
  }

  const sure = suspects.length === 1 && Boolean(tags) &&
    (end >= 0 || scope.element.kind === "slot");
  const steps: Step[] = [];
  for (const explain of suspects) steps.push(await explain(sure));
  if (!steps.length) return [{ label: "no v-if or v-for guards it in this template" }];
  return steps.length > 1 && end >= 0
    ? [{ label: "because of one of these", children: steps }]
    : steps;
}

/** The branches of a `v-if` chain that come before an element, first first. */
function branchesBefore(element: TemplateElement): TemplateElement[] {
  const { previous } = element;
  return previous && directiveOf(element, "else", "else-if")
    ? [...branchesBefore(previous), previous]
    : [];
}

/** Content that a component was given, and does not show. */
async function closedSlot(
  trail: Trail,
  scope: TagScope,
  uid: string,
  slot: string,
  sure: boolean,
): Promise<Step> {
  const { element } = scope;
  const step = {
    label: `<${element.name}> ${sure ? "does" : "may"} not render its ${slot} slot`,
    at: trail.at(scope, element.line),
  };
  const { component: author, tags } = await trail.page.read("rendered", { uid });
  const file = author.file ? await trail.sources.open(author.file) : undefined;
  if (!file || file.noTemplate) {
    const children = await trail.attributes(scope, inputsOf(element));
    return { ...step, note: "it has no template here; inferred from what it is given", children };
  }
  const children: Step[] = [];
  for (const outlet of file.elements) {
    if (outlet.kind !== "slot" || slotName(outlet) !== slot) continue;
    children.push(...await causes(trail, { author, file, element: outlet, lineage: [] }, tags));
  }
  return { ...step, note: children.length ? undefined : "it has no such <slot>", children };
}
