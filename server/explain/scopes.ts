/** Which `v-for` or `v-slot` declares a name in a template. */
import { findParameter, splitLoop } from "../source/expressions.ts";
import { ancestry, type Attribute, directiveOf, type TemplateElement } from "../source/template.ts";

/** Whether an expression is the key or the index of a `v-for`, and so not its item. */
export function isRowKey(scope: TemplateElement, { value }: Attribute): boolean {
  const loop = loopOf(scope, value.trim());
  return Boolean(
    loop && findParameter(splitLoop(directiveOf(loop, "for")!.value)[0], value.trim())!.position,
  );
}

function declarerOf(scope: TemplateElement | undefined, name: string): TemplateElement | undefined {
  return ancestry(scope).find((element) =>
    findParameter(directiveOf(element, "slot")?.value ?? "", name) ||
    findParameter(splitLoop(directiveOf(element, "for")?.value ?? "")[0], name)
  );
}

/** The element whose `v-for` declares a name. */
export function loopOf(
  scope: TemplateElement | undefined,
  name: string,
): TemplateElement | undefined {
  const element = name ? declarerOf(scope, name) : undefined;
  return element && !slotOf(scope, name) ? element : undefined;
}

/** The element whose `v-slot` declares a name. */
export function slotOf(
  scope: TemplateElement | undefined,
  name: string,
): TemplateElement | undefined {
  const element = declarerOf(scope, name);
  return element && findParameter(directiveOf(element, "slot")?.value ?? "", name)
    ? element
    : undefined;
}
