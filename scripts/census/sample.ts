/// <reference lib="dom" />
/** The census's choice of elements. It runs in the page, so it names nothing outside itself. */

/** An element to ask about, and what to ask. */
export interface Sampled {
  selector: string;
  what: "disabled" | "class" | "text";
}

/** Ten visible elements: one that is disabled, three with a bound class, the rest with text of their own. */
export function sampleElements(seed: number): Sampled[] {
  const CLASS_FLAG = 2, FULL_PROPS = 16;
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const visible = [...document.body.querySelectorAll("*")].filter((element) => {
    const { width, height } = element.getBoundingClientRect();
    return width > 1 && height > 1 &&
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  });
  const hasBoundClass = (element: Element) => {
    const { patchFlag = 0 } = Reflect.get(element, "__vnode") ?? {};
    return patchFlag > 0 && (patchFlag & (CLASS_FLAG | FULL_PROPS)) > 0 &&
      element.classList.length > 0;
  };
  const hasOwnText = ({ childNodes }: Element) =>
    [...childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue!.trim());
  const selectorOf = (element: Element): string =>
    element === document.body
      ? "body"
      : `${selectorOf(element.parentElement!)}>:nth-child(${
        [...element.parentElement!.children].indexOf(element) + 1
      })`;

  const sampled: Sampled[] = [];
  const take = (what: Sampled["what"], test: (element: Element) => boolean, count: number) => {
    const pool = visible.filter(test);
    for (; count > 0 && pool.length; count--) {
      const [element] = pool.splice(Math.floor(random() * pool.length), 1);
      sampled.push({ selector: selectorOf(element), what });
    }
  };
  random();
  take("disabled", (element) => element.matches(":disabled"), 1);
  take("class", hasBoundClass, 3);
  take("text", hasOwnText, 10 - sampled.length);
  return sampled;
}
