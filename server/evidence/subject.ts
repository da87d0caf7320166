/** Why an element or a component has a value: an attribute, a prop, its text or its visibility. */
import type { Ancestor } from "../../protocol/mod.ts";
import {
  ancestry,
  camelize,
  directiveOf,
  slotName,
  type TemplateElement,
} from "../source/template.ts";
import { aboveAuthor, originOf, type TagScope } from "./scope.ts";
import { excerpt, type Step } from "./steps.ts";
import { atOrigin, bindingsOf, fromOutside, inputsOf, suppliers } from "./suppliers.ts";
import { type Trail, UNKNOWN } from "./trail.ts";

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
export async function explainValue(trail: Trail, question: Question): Promise<Step> {
  const asked = question.what?.trim().replace(/^(:|v-bind:|props\.)/, "");
  const what = question.selector && asked ? DOM_NAMES.get(asked) ?? asked : asked;
  const { label, value, lineage, foreign } = await trail.page.read("subject", {
    ...question,
    what,
  });
  const root = { label: what ? `${label} ${what}` : label, value };
  if (!lineage.length || foreign) return { ...root, children: [await outsider(trail, lineage)] };
  const [{ component, declared }] = lineage;
  if (what && component && value === undefined) {
    const file = component.file && await trail.sources.open(component.file);
    const children = await trail.expression(
      { author: component, file: file || undefined, lineage },
      what,
    );
    if (children.some(({ note }) => note !== UNKNOWN)) {
      return { label, children };
    }
    throw new Error(
      `${label} has no prop or state ${JSON.stringify(what)}. vue_inspect_component lists them; ` +
        "for an attribute of one of its elements, pass selector.",
    );
  }
  const children = !what
    ? await everything(trail, lineage)
    : what === "text" && !declared
    ? await text(trail, lineage)
    : what === "visibility" && !declared
    ? await visibility(trail, lineage, value === "visible")
    : await suppliers(trail, lineage, camelize(what));
  return { ...root, children };
}

/** An element that has no vnode, explained by the nearest one above it that has. */
async function outsider(trail: Trail, lineage: Ancestor[]): Promise<Step> {
  const label =
    "no vnode made it: it is a mount point, or from v-html, a script, Vapor or static markup";
  if (!lineage.length) return { label };
  const origin = await originOf(trail.sources, lineage);
  const children = await atOrigin(trail, origin, async (scope) => {
    const { element } = scope;
    const html = directiveOf(element, "html");
    const inside = { label: `inside <${element.name}>`, at: trail.at(scope, element.line) };
    return [html ? await trail.attribute(scope, html) : inside];
  });
  return { label, children };
}

async function everything(trail: Trail, lineage: Ancestor[]): Promise<Step[]> {
  const origin = await originOf(trail.sources, lineage);
  if (!origin.scopes.length) return fromOutside(trail, lineage, origin);
  return atOrigin(trail, origin, async (scope) => {
    const { element } = scope;
    const steps = await trail.attributes(scope, [
      ...bindingsOf(element),
      ...element.interpolations,
    ]);
    const at = trail.at(scope, element.line);
    return steps.length ? steps : [{ label: `<${element.name}> binds nothing`, at }];
  });
}

async function text(trail: Trail, lineage: Ancestor[]): Promise<Step[]> {
  const origin = await originOf(trail.sources, lineage);
  if (origin.scopes.length) return atOrigin(trail, origin, (scope) => content(trail, scope));
  return fromOutside(trail, lineage, origin, async (scope) => {
    const inside = await content(trail, scope);
    return inside.length ? inside : trail.attributes(scope, inputsOf(scope.element));
  });
}

/** What makes the text inside a tag, or inside the part of it that fills one slot. */
async function content(trail: Trail, scope: TagScope, slot?: string): Promise<Step[]> {
  const { element } = scope;
  const steps: Step[] = [];
  if (!slot || slot === "default") {
    const whole = directiveOf(element, "text", "html");
    steps.push(...await trail.attributes(scope, whole ? [whole] : element.interpolations));
    if (!steps.length && element.text.trim()) {
      const label = JSON.stringify(excerpt(element.text, 60));
      steps.push({ label, note: "static", at: trail.at(scope, element.line) });
    }
  }
  for (const child of element.children) {
    if (slot && child.kind !== "slot" && slotName(child) !== slot) continue;
    const inner = { ...scope, element: child };
    const guard = directiveOf(child, "for", "if", "else-if", "else");
    const below = guard?.directive === "for" ? [] : await childContent(trail, inner);
    if (!guard) steps.push(...below);
    else if (below.length || guard.directive === "for") {
      const step = await trail.attribute(inner, guard);
      steps.push({ ...step, children: [...step.children!, ...below] });
    }
  }
  return steps;
}

async function childContent(trail: Trail, scope: TagScope): Promise<Step[]> {
  const { element } = scope;
  const above = aboveAuthor(scope);
  if (element.kind === "slot" && above.length) {
    const origin = await originOf(trail.sources, above);
    const slot = slotName(element);
    const children = await atOrigin(trail, origin, (outer) => content(trail, outer, slot));
    const label = slot === "default" ? "<slot>" : `<slot name="${slot}">`;
    if (children.length) return [{ label, at: trail.at(scope, element.line), children }];
  }
  const steps = await content(trail, scope);
  if (element.kind !== "component" || steps.length) return steps;
  const note = "not entered: ask about an element of it";
  return [{ label: `<${element.name}>`, note, at: trail.at(scope, element.line) }];
}

/** For a hidden element, the lineage starts at the one that hides it. */
async function visibility(trail: Trail, lineage: Ancestor[], visible: boolean): Promise<Step[]> {
  const steps: Step[] = [];
  const guards = (element: TemplateElement) =>
    element.attributes.filter(({ directive = "" }) => /^(show|if|else(-if)?)$/.test(directive));
  const styles = ({ attributes }: TemplateElement) =>
    attributes.filter(({ directive = "bind", name }) =>
      directive === "bind" && /^(class|style|hidden)$/.test(name)
    );
  // A directive on a component's tag acts on its root element.
  const end = lineage.findIndex((node, i) => i > 0 && !node.component);
  const first = await originOf(trail.sources, lineage);
  for (let i = 0; i < (end < 0 ? lineage.length : end); i++) {
    const origin = await originOf(trail.sources, lineage.slice(i));
    steps.push(
      ...await atOrigin(trail, origin, async (scope) => {
        const show = directiveOf(scope.element, "show");
        if (!visible) return trail.attributes(scope, show ? [show] : styles(scope.element));
        const found: Step[] = [];
        for (const element of ancestry(scope.element)) {
          found.push(...await trail.attributes({ ...scope, element }, guards(element)));
        }
        return found;
      }),
    );
  }
  if (visible) {
    return steps.length ? steps : [{ label: "no v-if or v-show guards it in its own template" }];
  }
  if (!first.scopes.length && !steps.some(({ label }) => label.startsWith("v-show"))) {
    return fromOutside(trail, lineage, first);
  }
  if (steps.some(({ label }) => label.startsWith("v-show"))) return steps;
  const [scope] = first.scopes;
  return [...steps, {
    label: "no v-show hides it: vue_css_tokens with property gives the CSS rule",
    at: trail.at(scope, scope.element.line),
  }];
}
