/** How long an outline stays. */
export const OUTLINE_SECONDS = 4;

let remove: (() => void) | undefined;

/** Draws boxes over elements. They live in a closed shadow root outside the app, and take no clicks. */
export function outline(elements: readonly Element[], label: string): void {
  remove?.();
  const page = elements[0].ownerDocument;
  const host = page.createElement("vuesonde-outline");
  // Styles go through the CSSOM, which a strict CSP allows.
  host.style.cssText = "all:initial;position:fixed;inset:0;z-index:2147483647;pointer-events:none";
  const shadow = host.attachShadow({ mode: "closed" });
  const add = (parent: Node, css: string) => {
    const box = parent.appendChild(page.createElement("div"));
    box.style.cssText = `position:absolute;${css}`;
    return box;
  };
  const boxes = elements.map(() =>
    add(
      shadow,
      "outline:2px solid #e5397f;outline-offset:2px;border-radius:3px;background:#e5397f1f",
    )
  );
  const tag = add(
    boxes[0],
    "left:-4px;padding:2px 6px;border-radius:3px;background:#e5397f;color:#fff;font:12px/16px monospace;white-space:pre",
  );
  tag.textContent = label;

  let frame = 0;
  const follow = () => {
    const rects = elements.map((element) => element.getBoundingClientRect());
    rects.forEach(({ x, y, width, height }, i) => {
      const place = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
      Object.assign(boxes[i].style, place);
    });
    tag.style.top = rects[0].y < 28 ? "calc(100% + 6px)" : "-26px";
    frame = requestAnimationFrame(follow);
  };
  follow();
  page.documentElement.append(host);
  // The top layer is the only place above a modal dialog.
  host.popover = "manual";
  host.showPopover?.();

  const timer = setTimeout(() => remove?.(), OUTLINE_SECONDS * 1000);
  remove = () => {
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    host.remove();
    remove = undefined;
  };
}
