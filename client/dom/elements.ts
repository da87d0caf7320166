const FIELDS = "input, textarea, select";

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

/** The element that `$picked` selects. */
export function pickedElement(): Element {
  const element = picked?.deref();
  if (element?.isConnected) return element;
  const cause = picked ? "The picked element has left the page" : "Nothing is picked in this page";
  throw new Error(`${cause}. Ask the user to Alt+Shift+click the element.`);
}

/** An element as replies name it: `button#pay`, `li.row`. */
export function elementLabel({ localName, id, classList }: Element): string {
  const classes = [...classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`).join("");
  return (localName + (id ? `#${CSS.escape(id)}` : classes)).slice(0, 60);
}

/** The node that holds this one, across a shadow boundary too. */
export function parentOf(node: Node): Node | null {
  return node.parentNode ?? (node.nodeType === 11 ? (node as ShadowRoot).host ?? null : null);
}

/** Whether a node is an element, in any frame: `instanceof` fails across frames. */
export function isElement(node: Node | null | undefined): node is Element {
  return node?.nodeType === 1;
}

/** Whether a node is `ancestor` or lies within it, across shadow boundaries too. */
export function holds(ancestor: Node, node: Node | null): boolean {
  while (node && node !== ancestor) node = parentOf(node);
  return node !== null;
}

/**
 * The nearest node with words that comes before this one, or before one of its nearest ancestors.
 * Links and buttons are passed over. Another field, or a whole section, ends the search.
 */
export function captionBefore(start: Node): Node | undefined {
  let node: Node | null = start;
  for (let steps = 0; node && steps < 12; steps++) {
    const before: Node | null = node.previousSibling;
    node = before ?? node.parentNode;
    if (!before || before.nodeType === 8 || /^(A|BUTTON)$/.test(before.nodeName)) continue;
    if (isElement(before)) {
      if (before.getElementsByTagName("*")[20]) return;
      if (before.matches(FIELDS) || before.querySelector(FIELDS)) return;
    }
    if (/[\p{L}\d]/u.test(before.textContent!)) return before;
  }
}

/** The element that has the focus, within shadow roots and same-origin iframes too. */
export function focusedElement(): Element {
  let element = document.activeElement ?? document.body;
  for (;;) {
    const scope = element.shadowRoot ?? (element as HTMLIFrameElement).contentDocument;
    if (!scope?.activeElement) return element;
    element = scope.activeElement;
  }
}
