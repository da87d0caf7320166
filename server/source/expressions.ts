/** The names that a `v-for` or a pattern declares. */
import { nameOf, type Node, parseExpression } from "./source_file.ts";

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
