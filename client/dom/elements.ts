/** The document, and every open shadow root and same-origin iframe within it. */
export function scopes(visit?: (element: Element) => void): (Document | ShadowRoot)[] {
  const found: (Document | ShadowRoot)[] = [document];
  for (const scope of found) {
    const elements = scope.querySelectorAll("*");
    for (let i = 0; i < elements.length; i++) {
      const element = elements[i];
      visit?.(element);
      const inner = element.shadowRoot ??
        (element.localName === "iframe" ? (element as HTMLIFrameElement).contentDocument : null);
      if (inner) found.push(inner);
    }
  }
  return found;
}

let picked: WeakRef<Element> | undefined;

/** Makes an element the one that `$picked` selects. */
export function setPicked(element: Element): void {
  picked = new WeakRef(element);
}

function pickedElement(): Element {
  const element = picked?.deref();
  if (element?.isConnected) return element;
  const cause = picked ? "The picked element has left the page" : "Nothing is picked in this page";
  throw new Error(`${cause}. Ask the user to Alt+Shift+click the element.`);
}

/** The elements that match a selector, in every scope. */
export function selectAll(selector: string): Element[] {
  if (selector.trim() === "$picked") return [pickedElement()];
  try {
    return scopes().flatMap((scope) => [...scope.querySelectorAll(selector)]);
  } catch {
    throw new Error(
      `${JSON.stringify(selector)} is not a valid CSS selector. ` +
        "To find by visible text, call vue_find_components with text.",
    );
  }
}

/** The one element that a selector matches. Throws when there is none, or several. */
export function selectOne(selector: string): Element {
  const elements = selectAll(selector);
  if (elements.length === 1) return elements[0];
  const quoted = JSON.stringify(selector);
  if (!elements.length) {
    throw new Error(
      `No element matches ${quoted}. Find it by text with vue_find_components, or ask ` +
        "vue_explain with missing why it is not rendered.",
    );
  }
  const first = elements.slice(0, 5).map(uniqueSelector).join(" , ");
  throw new Error(`${quoted} matches ${elements.length} elements. Pass one, such as: ${first}`);
}

/** The innermost elements whose text contains `text`, in any letter case. */
export function selectByText(text: string): Element[] {
  const fold = (words: string) => words.replace(/\s+/g, " ").toLowerCase();
  const wanted = fold(text).trim();
  const found: Element[] = [];
  const search = (parent: ParentNode): boolean => {
    let any = false;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (/^(head|script|style)$/.test(child.localName)) continue;
      if (!fold(child.textContent).includes(wanted)) continue;
      if (!search(child)) found.push(child);
      any = true;
    }
    return any;
  };
  scopes().forEach(search);
  return found;
}

/** An element as replies name it: `button#pay`, `li.row`. */
export function elementLabel({ localName, id, classList }: Element): string {
  const classes = [...classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`).join("");
  return (localName + (id ? `#${CSS.escape(id)}` : classes)).slice(0, 60);
}

/** A selector for this element that its siblings and cousins do not match. */
function uniqueSelector(element: Element): string {
  const scope = element.getRootNode() as ParentNode;
  let selector = "";
  for (
    let at: Element | null = element, steps = 0;
    at && steps < 6;
    at = at.parentElement, steps++
  ) {
    const { id, localName, parentNode } = at;
    const siblings = [...parentNode?.children ?? []];
    const alone = siblings.filter((sibling) => sibling.localName === localName).length < 2;
    const step = alone ? localName : `${localName}:nth-child(${siblings.indexOf(at) + 1})`;
    selector = (id ? `#${CSS.escape(id)}` : step) + (selector && ` > ${selector}`);
    if (scope.querySelectorAll(selector).length === 1) break;
  }
  return selector;
}

/** The node that holds this one, across a shadow boundary too. */
export function parentOf(node: Node): Node | null {
  return node.parentNode ?? (node.nodeType === 11 ? (node as ShadowRoot).host ?? null : null);
}

/** Whether a node is an element, in any frame: `instanceof` fails across frames. */
export function isElement(node: Node | null | undefined): node is Element {
  return node?.nodeType === 1;
}
