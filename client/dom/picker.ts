import { elementLabel, isElement, setPicked } from "./elements.ts";
import { outline } from "./outline.ts";

/** Makes Alt+Shift+click pick an element. The app gets no part of that click. */
export function installPicker(): void {
  for (
    const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"] as const
  ) {
    addEventListener(type, (event) => {
      if (!event.altKey || !event.shiftKey) return;
      event.stopImmediatePropagation();
      event.preventDefault();
      // A disabled button, the likeliest thing to ask about, gets no `click`.
      const target = event.composedPath()[0] as Node;
      if (type !== "pointerdown" || !isElement(target)) return;
      setPicked(target);
      outline([target], `$picked: ${elementLabel(target)}`);
    }, true);
  }
}
