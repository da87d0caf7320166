/** The names and paths that code reads, found without running it. */
import { bare, childrenOf, freeNames, nameOf, type Node, parseExpression } from "./source_file.ts";

/** A name and the keys after it. A nested chain is a computed key, as in `errors[field]`. */
export type Chain = [name: string, ...keys: (string | number | Chain)[]];

/** The globals that a template may use. */
const GLOBALS =
  /^(undefined|NaN|Infinity|is(Finite|NaN)|parse(Float|Int)|(de|en)codeURI(Component)?|Math|Number|Date|Array|Object|Boolean|String|RegExp|Map|Set|JSON|Intl|BigInt|console|Error|Symbol)$/;

/** Whether a name is one of the globals that a template may use. */
export function isGlobal(name: string): boolean {
  return GLOBALS.test(name);
}

/** The distinct chains that some code reads, in order. `this.a.b` counts as `a.b`. */
export function chainsIn(root: Node | undefined): Chain[] {
  if (!root) return [];
  const free = freeNames(root);
  const found = new Map<string, Chain>();
  const visit = (node: Node) => {
    const chain = chainOf(node, free);
    if (!chain) childrenOf(node).forEach(visit);
    else if (!GLOBALS.test(chain[0])) found.set(JSON.stringify(chain), chain);
  };
  visit(root);
  return [...found.values()];
}

/** The chain that an expression is, if it is nothing more. */
export function asChain(expression: string): Chain | undefined {
  const root = parseExpression(expression);
  return root && chainOf(root, freeNames(root));
}

function chainOf(wrapped: Node, free: Set<Node>): Chain | undefined {
  const node = bare(wrapped);
  if (node.type === "Identifier") return free.has(node) ? [node.name] : undefined;
  if (node.type !== "MemberExpression" && node.type !== "OptionalMemberExpression") return;
  const { object, property, computed } = node;
  const key = property.type === "NumericLiteral"
    ? property.value
    : computed && property.type !== "StringLiteral"
    ? chainOf(property, free)
    : nameOf(property);
  if (object.type === "ThisExpression") return typeof key === "string" ? [key] : undefined;
  const holder = chainOf(object, free);
  return holder && key !== undefined ? [...holder, key] : undefined;
}

/** The two sides of a `v-for`: its parameters, and its list. */
export function splitLoop(expression: string): [parameters: string, list: string] {
  const [, aliases = "", list = ""] = /^\s*([^]*?)\s+(?:in|of)\s+([^]*)$/.exec(expression) ?? [];
  return [aliases.replace(/^\(([^]*)\)$/, "$1"), list];
}

/** Which of a list of parameters declares a name, and by which keys it is destructured. */
export function findParameter(
  parameters: string,
  name: string,
): { position: number; keys: (string | number)[] } | undefined {
  const arrow = parseExpression(`(${parameters}) => 0`);
  const patterns = arrow?.type === "ArrowFunctionExpression" ? arrow.params : [];
  for (const [position, pattern] of patterns.entries()) {
    const keys = keysTo(pattern, name);
    if (keys) return { position, keys };
  }
}

/** The keys by which a pattern takes `name` out of a value. */
export function keysTo(pattern: Node | null, name: string): (string | number)[] | undefined {
  const first = (entries: [string | number | undefined, Node | null][]) => {
    for (const [key, inner] of entries) {
      const keys = keysTo(inner, name);
      if (keys) return key === undefined ? keys : [key, ...keys];
    }
  };
  switch (pattern?.type) {
    case "Identifier":
      return pattern.name === name ? [] : undefined;
    case "AssignmentPattern":
      return keysTo(pattern.left, name);
    case "ArrayPattern":
      return first([...pattern.elements.entries()]);
    case "ObjectPattern":
      return first(
        pattern.properties.map((each) =>
          each.type === "RestElement" ? [undefined, each.argument] : [nameOf(each.key), each.value]
        ),
      );
  }
}
