/** The names that an expression or a getter takes from outside itself. A whole trail accounts for each. */
import { bare, childrenOf, freeNames, nameOf, type Node } from "./source_file.ts";

/** One use of a free name. */
export interface Use {
  /** The name, and the fixed keys after it. A method that is called on them is left out. */
  keys: string[];
  /** The same, as `order.total`. */
  code: string;
  /** Whether it is called, or has a method called. */
  call?: "function" | "method";
  /** Whether it lies in a branch, a callback or the later operand of `&&`, `||` or `??`. */
  mayBeSkipped: boolean;
  /** Whether it only gives a key of an object its name, as in `{ [styles.active]: isActive }`. */
  isKey: boolean;
  /** The call that it is an argument of. */
  argumentOf?: Use;
}

/** The globals that a template may use. */
const GLOBALS =
  /^(undefined|NaN|Infinity|is(Finite|NaN)|parse(Float|Int)|(de|en)codeURI(Component)?|Math|Number|Date|Array|Object|Boolean|String|RegExp|Map|Set|JSON|Intl|BigInt|console|Error|Symbol)$/;

/** These evaluate nothing for certain but their `test` or their `left`. */
const MAY_SKIP = /^(Logical|Conditional|(Arrow)?Function)Expression$|Statement$/;

type Position = Pick<Use, "mayBeSkipped" | "isKey" | "argumentOf">;

/** The distinct uses in some code, in order. `this.a.b` counts as `a.b`. */
export function usesIn(root: Node | undefined): Use[] {
  const free = root ? freeNames(root) : new Set<Node>();
  const found = new Map<string, Use>();
  const add = (keys: string[], position: Position, call?: Use["call"]) => {
    const use = { ...position, keys, code: keys.join("."), call };
    const known = found.get(use.code);
    if (known) known.mayBeSkipped &&= use.mayBeSkipped;
    else if (!GLOBALS.test(keys[0])) found.set(use.code, use);
    return found.get(use.code);
  };
  const visit = (wrapped: Node, position: Position): void => {
    const node = bare(wrapped);
    const keys = keysOf(node, free);
    if (keys?.length) return void add(keys, position);
    if (node.type === "CallExpression" || node.type === "OptionalCallExpression") {
      const callee = keysOf(node.callee, free) ?? [];
      const use = callee.length > 1
        ? add(callee.slice(0, -1), position, "method")
        : callee.length
        ? add(callee, position, "function")
        : void visit(node.callee, position);
      for (const each of node.arguments) visit(each, { ...position, argumentOf: use });
      return;
    }
    const [first] = "test" in node ? [node.test] : "left" in node ? [node.left] : [];
    const isChoice = MAY_SKIP.test(node.type);
    for (const child of childrenOf(node).filter(({ type }) => !/^TSType[AP]/.test(type))) {
      visit(child, {
        ...position,
        mayBeSkipped: position.mayBeSkipped || (isChoice && child !== first),
        isKey: position.isKey ||
          (node.type === "ObjectProperty" && child === node.key && node.computed),
      });
    }
  };
  if (root) visit(root, { mayBeSkipped: false, isKey: false });
  return [...found.values()];
}

/** The keys of an expression that is a free name and fixed keys, and nothing more. */
function keysOf(wrapped: Node, free: Set<Node>): string[] | undefined {
  const node = bare(wrapped);
  if (node.type === "ThisExpression") return [];
  if (node.type === "Identifier") return free.has(node) ? [node.name] : undefined;
  if (node.type !== "MemberExpression" && node.type !== "OptionalMemberExpression") return;
  const key = node.computed && node.property.type === "Identifier"
    ? undefined
    : nameOf(node.property);
  const holder = keysOf(node.object, free);
  return holder && key !== undefined ? [...holder, key] : undefined;
}

/** Whether one dotted path is the other, or leads to it. */
export function leadsTo(start: string, path: string): boolean {
  return start !== "" && `${path}.`.startsWith(`${start}.`);
}
