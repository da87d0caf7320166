/** Tests whether a rule's selectors reach an element, or one of its pseudo-elements. */
import type { CssMatch } from "../../protocol/mod.ts";
import type { Block, Scope, Tree } from "./css_rules.ts";
import { selectOne } from "./select.ts";

/** What a style applies to. */
export interface Styled {
  element: HTMLElement;
  /** Such as `::before`. */
  pseudo?: string;
}

/** The first four may be written with one colon. */
const PSEUDO =
  /(?<!\\)(?:::?(before|after|first-line|first-letter)|::(placeholder|marker|selection|backdrop|file-selector-button|-webkit-[a-z-]+))$/i;

/** A selector without the pseudo-element at its end, and that pseudo-element. */
function split(selector: string): [string, string?] {
  const found = PSEUDO.exec(selector);
  if (!found) return [selector];
  const rest = selector.slice(0, found.index);
  return [
    /(^|[\s>+~])$/.test(rest) ? `${rest}*` : rest,
    `::${(found[1] ?? found[2]).toLowerCase()}`,
  ];
}

/** What a selector names, and then all that it inherits from, through slots and shadow roots. */
export function chainOf(selector: string): Styled[] {
  const [own, pseudo] = split(selector.trim());
  const element = selectOne(own) as HTMLElement;
  const chain: Styled[] = pseudo ? [{ element, pseudo }] : [];
  for (let at: Element | undefined = element; at;) {
    chain.push({ element: at as HTMLElement });
    at = at.assignedSlot ?? at.parentElement ?? (at.parentNode as ShadowRoot).host;
  }
  return chain;
}

/** Each way in which a block of declarations reaches a member of the chain. */
export function matchesOf({ tree, selectors, scope }: Block, chain: Styled[]): CssMatch[] {
  return chain.flatMap(({ element, pseudo }, level) =>
    selectors.flatMap((selector): CssMatch | [] => {
      const [own, wanted] = split(selector);
      if (wanted !== pseudo) return [];
      const foreign = tree !== element.getRootNode();
      try {
        if (scope && !foreign) {
          const root = rootsOf(scope, element).find((root) => isBelow(root, own, element));
          return root ? { level, selector, proximity: ancestry(element).indexOf(root) } : [];
        }
        const [test, unsure] = foreign ? acrossTrees(own, element, tree) : [own];
        return test && element.matches(test) ? { level, selector, foreign, unsure } : [];
      } catch {
        // A namespace prefix is valid in a sheet, but not in `matches`.
        return [];
      }
    })
  );
}

/** The roots of a `@scope` that have an element within their limits, nearest first. */
function rootsOf({ start, end, owner, outer }: Scope, element: Element): Element[] {
  const line = ancestry(element);
  const outers = outer && rootsOf(outer, element);
  return line.filter((root, index) => {
    const starts = start === undefined
      ? root === owner && (!outers || outers.some((it) => it.contains(root)))
      : outers?.some((it) => isBelow(it, start, root)) ?? root.matches(start);
    return starts && !(end && line.slice(0, index + 1).some((it) => isBelow(root, end, it)));
  });
}

/** Whether an element matches a selector in which `:scope` stands for `root`. */
function isBelow(root: Element, selector: string, element: Element): boolean {
  if (element === root) return root.matches(selector);
  return Array.prototype.includes.call(root.querySelectorAll(selector), element);
}

/** An element and its ancestors in its own tree. */
function ancestry(element: Element): Element[] {
  const line = [];
  for (let at: Element | null = element; at; at = at.parentElement) line.push(at);
  return line;
}

/** What an element must match for a selector of another tree to reach it. */
function acrossTrees(selector: string, element: Element, tree: Tree): [string?, boolean?] {
  if (tree === element.shadowRoot) {
    const host = /^:host(?:\((.*)\))?$/.exec(selector);
    return host ? [host[1] ?? "*"] : /:host(-context)?\b(?!.*\s)/.test(selector) ? ["*", true] : [];
  }
  const [, before, kind, inner] = /(.*)::(slotted|part)\((.*)\)/.exec(selector) ?? [];
  if (kind === "part") return [`[part~="${inner.split(" ")[0]}"]`, true];
  return kind && tree === element.assignedSlot?.getRootNode() ? [inner, Boolean(before)] : [];
}
