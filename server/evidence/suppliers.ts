/** Who gives a vnode an attribute or a prop: its own tag, a parent's, or library code. */
import type { Ancestor } from "../../protocol/mod.ts";
import type { Attribute, TemplateElement } from "../source/template.ts";
import { aboveAuthor, type Origin, originOf, type TagScope } from "./scope.ts";
import type { Step } from "./steps.ts";
import type { Trail } from "./trail.ts";

const MAX_CANDIDATES = 4;
/** Vue joins these with what falls through. For any other name the parent's value wins. */
const MERGED = /^(class|style)$/;

/** The attributes of a tag whose value comes from an expression. */
export function bindingsOf({ attributes }: TemplateElement): Attribute[] {
  return attributes.filter(({ directive = "", name }) =>
    /^(bind|model|show|text|html)$/.test(directive) && !/^(key|ref)$/.test(name)
  );
}

/** Explains at the tag that made a vnode or, where several may have, at each of them. */
export async function atOrigin(
  trail: Trail,
  { scopes, inferred }: Origin,
  explain: (scope: TagScope) => Promise<Step[]>,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const scope of scopes.slice(0, MAX_CANDIDATES)) {
    const children = await explain(scope);
    if (scopes.length === 1) {
      const mark = (step: Step) => [step.note, "tag inferred"].filter(Boolean).join(", ");
      return inferred ? children.map((step) => ({ ...step, note: mark(step) })) : children;
    }
    const { name, line } = scope.element;
    steps.push({ label: `<${name}>`, note: "candidate", at: trail.at(scope, line), children });
  }
  if (!steps.length) return [];
  const label = `one of ${scopes.length} like tags; the vuesonde plugin would tell which`;
  return [{ label, children: steps }];
}

/** What gives the first vnode of a lineage its `name`. The lineage was asked for with that name. */
export async function suppliers(trail: Trail, lineage: Ancestor[], name: string): Promise<Step[]> {
  const [node] = lineage;
  const origin = await originOf(trail.sources, lineage);
  if (!origin.scopes.length) return await throughUnreadable(trail, lineage, origin, name);

  return await atOrigin(trail, origin, async (scope) => {
    const { element, file } = scope;
    const spreads = bindingsOf(element).filter(({ directive, name }) =>
      directive === "bind" && /^(\[|$)/.test(name)
    );
    const first = element.attributes.findIndex((attribute) => sets(attribute, name, node));
    // An object that is bound later may hold the name too.
    const own = element.attributes.filter((attribute, i) =>
      sets(attribute, name, node) ||
      (first >= 0 && i > first && spreads.includes(attribute) && attribute.value !== "$attrs")
    );
    const above = aboveAuthor(scope);
    const isRoot = !element.parent || lineage.slice(1, -above.length).every((n) => n.component);
    const inherits = spreads.some(({ value }) => /attrs/i.test(value)) ||
      (isRoot && !/inheritAttrs\s*:\s*false/.test(file.text));
    const passed = inherits && above[0] && !above[0].declared && has(above[0], name) &&
      has(node, name);

    const steps = passed && !MERGED.test(name) && above[0].value === node.value
      ? []
      : await trail.attributes(scope, own);
    if (passed) {
      const children = await suppliers(trail, above, name);
      steps.push({ label: `falls through from <${above[0].name}>`, children });
    }
    if (steps.length) return steps;
    if (has(node, name) && spreads.length) return await trail.attributes(scope, spreads);
    if (node.declared) return [{ label: "not passed, so it has its default" }];
    // A component may take a name as a prop, and not hand it to its root.
    if (isRoot && above[0]?.declared) return await suppliers(trail, above, name);
    // A custom directive can set anything.
    const bound = element.attributes.filter(({ directive }) => directive && directive !== "on")
      .map(({ source }) => source.split("=")[0]);
    return [{
      label: `<${element.name}> does not set ${name}`,
      note: bound.length ? `it has ${bound.join(", ")}` : undefined,
      at: trail.at(scope, element.line),
    }];
  });
}

function has({ given }: Ancestor, name: string): boolean {
  return Object.hasOwn(given, name);
}

function sets({ directive = "bind", name }: Attribute, wanted: string, node: Ancestor): boolean {
  if (directive === "show") return wanted === "style";
  // HTML knows no case: `maxLength` is `maxlength`.
  const same = node.component ? name === wanted : name.toLowerCase() === wanted.toLowerCase();
  if (directive !== "model") return directive === "bind" && same;
  return node.component ? (name || "modelValue") === wanted : /^(value|checked)$/.test(wanted);
}

/** With no template to read, a component above that was given the same name and value is the lead. */
async function throughUnreadable(
  trail: Trail,
  lineage: Ancestor[],
  origin: Origin,
  name: string,
): Promise<Step[]> {
  const index = lineage.findIndex((node, i) =>
    i > 0 && node.component && node.author?.file && has(node, name) &&
    node.value === lineage[0].value &&
    // Further up, only a library's own kind can reach in, as a form does into its buttons.
    (i === entrance(lineage) || (node.declared && !node.component.file))
  );
  if (index < 0) return await fromOutside(trail, lineage, origin);
  return [{
    label: `${origin.reason}; inferred from the equal ${name} of <${lineage[index].name}>`,
    children: await suppliers(trail, lineage.slice(index), name),
  }];
}

/** The position of the tag by which the app uses the code that made a lineage's first vnode. */
function entrance(lineage: Ancestor[]): number {
  let author = lineage[0].author;
  return lineage.findIndex((node, i) => {
    if (!i || !node.component || (author && node.component.uid !== author.uid)) return false;
    author = node.author;
    return Boolean(author?.file);
  });
}

/** All that the app passes to a component whose template cannot be read. */
export async function fromOutside(
  trail: Trail,
  lineage: Ancestor[],
  { reason }: Origin,
  explain = (scope: TagScope) => trail.attributes(scope, inputsOf(scope.element)),
): Promise<Step[]> {
  const index = entrance(lineage);
  const origin = index < 0 ? undefined : await originOf(trail.sources, lineage.slice(index));
  const children = origin ? await atOrigin(trail, origin, explain) : [];
  if (!children.length) {
    const [scope] = origin?.scopes ?? [];
    return [{
      label: `the trail ends: ${reason}`,
      at: scope && trail.at(scope, scope.element.line),
    }];
  }
  const { name } = origin!.scopes[0].element;
  return [{ label: `${reason}; inferred from what <${name}> is given`, children }];
}

/** The bindings of a tag, then its static attributes. */
export function inputsOf(element: TemplateElement): Attribute[] {
  const fixed = element.attributes.filter(({ directive, name }) =>
    !directive && !/^(id|key|ref)$/.test(name)
  );
  return [...bindingsOf(element), ...fixed];
}
