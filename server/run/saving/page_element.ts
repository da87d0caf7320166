/** What the callbacks that run in the page use of the DOM. The server has none of its types. */

/** An element, as Playwright hands it to a callback. */
export interface PageElement {
  parentElement: PageElement | null;
  children: ArrayLike<PageElement>;
  ownerDocument: PageDocument;
  textContent: string;
  isContentEditable: boolean;
  offsetHeight: number;
  scrollTop: number;
  scrollHeight: number;
  /** Only a field has these two. */
  value?: string;
  setRangeText?: unknown;
  matches(selector: string): boolean;
  contains(other: PageElement | null): boolean;
  getRootNode(): Pick<PageDocument, "activeElement" | "elementFromPoint">;
  getBoundingClientRect(): { x: number; y: number; width: number; height: number };
}

interface PageDocument {
  activeElement: PageElement | null;
  scrollingElement: PageElement | null;
  elementFromPoint(x: number, y: number): PageElement | null;
  defaultView: {
    top: unknown;
    getComputedStyle(element: PageElement): { getPropertyValue(name: string): string };
  };
}
