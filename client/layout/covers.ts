/** Controls that something else keeps the pointer from. */
import { describeObstacle, obstacleTo } from "../dom/reach.ts";
import { CONTROLS } from "../dom/text.ts";
import { renderings } from "../vue/owners.ts";
import { type Axis, type Box, centreOf, contains, span } from "./box.ts";
import { colourOf } from "./colours.ts";
import { captionOf, type Found, isInUse, likeness, type Scene } from "./scene.ts";

/** Each costs a hit test. */
const MAX_CONTROLS = 150;
/** What is opened above the page, and goes away again. */
const POPUP = "dialog, [popover], [aria-modal=true], [aria-busy=true], [aria-live], " +
  "[role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], " +
  "[role=alert], [role=status], [role=progressbar]";
/** The words by which markup says that an element is out of use on purpose. */
const ON_PURPOSE =
  /disabled|loading|busy|pending|active|selected|current|read-?only|pointer-events|pe-none|preview|collaps|clos/i;

export function* coveredControls(scene: Scene): Generator<Found> {
  let tested = 0;
  for (const box of scene.controls) {
    const { element, rect } = box;
    const shown = rect.width >= 8 && rect.height >= 8 && box.shown();
    const hit = shown && hitAt(scene, centreOf(shown));
    if (!hit) continue;
    if (++tested > MAX_CONTROLS) return;
    if (box.holds(hit) || element.closest("[aria-hidden=true], [tabindex='-1']:is(a, button)")) {
      continue;
    }
    const obstacle = isInUse(box) && obstacleTo(element);
    if (!obstacle || !/covered|pointer-events/.test(obstacle.kind)) continue;
    const by = scene.boxes.of(obstacle.by);
    const isFault = obstacle.kind === "covered"
      ? (!scene.hasPopup && isUnseen(obstacle.by)) ||
        (isInTheWay(by, hit, box) && !isVeiled(scene, box))
      : !scene.hasPopup && isDisabledByMistake(element, obstacle.by);
    if (!isFault) continue;
    yield {
      flaw: { kind: "out of reach", obstacle: describeObstacle(obstacle, element) },
      box,
      text: captionOf(box),
      key: obstacle.kind + likeness(by),
      suspects: () => obstacle.property ? [[by, obstacle.property]] : [],
    };
  }
}

/** Whether nothing says that `pointer-events: none` on `by` is meant for a control. */
function isDisabledByMistake(control: Element, by: Element): boolean {
  if (by === document.body || by === document.documentElement) return true;
  const isMarked = [by, by.parentElement!].some((each) =>
    ON_PURPOSE.test([...each.getAttributeNames(), each.getAttribute("class")].join())
  );
  return !isMarked && getComputedStyle(by).opacity === "1" &&
    !(by as HTMLElement).style.pointerEvents && control.matches("button, a, [role=button]");
}

/** Whether a cover draws nothing and does nothing, so that nobody can tell that it is there. */
function isUnseen(cover: Element): boolean {
  const props = renderings()(cover)?.vnode.props ?? {};
  const listens = Object.keys(props).some((name) =>
    /^on(Click|Mouse|Pointer|Touch|Drag|Drop)/.test(name)
  );
  if (cover.closest(`${CONTROLS}, label`) || cover.querySelector(CONTROLS)) return false;
  if (getComputedStyle(cover).opacity === "0") return true;
  const draws = (each: Element) => {
    const { backgroundColor, backgroundImage, backdropFilter } = getComputedStyle(each);
    return !/^rgba\(.*, 0\)$/.test(backgroundColor) || backgroundImage !== "none" ||
      backdropFilter !== "none" ||
      each.matches("img, svg, canvas, video, iframe") ||
      getComputedStyle(each, "::before").content !== "none";
  };
  return !listens && !cover.textContent.trim() &&
    ![cover, ...cover.querySelectorAll("*")].some(draws);
}

function hitAt({ screen, boxes }: Scene, point: [number, number]): Box | undefined {
  let hit = contains(screen, point) ? document.elementFromPoint(...point) : null;
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(...point)) && inner !== hit;) {
    hit = inner;
  }
  return hit ? boxes.of(hit) : undefined;
}

/** Whether a cover lies on a control by accident, and for good. */
function isInTheWay(cover: Box, hit: Box, control: Box): boolean {
  const { element, rect } = cover;
  if (cover.holds(control) || hit.closest((box) => !box.holds(control) && isOpened(box))) {
    return false;
  }
  if (element.querySelector(POPUP) || element.getAnimations({ subtree: true }).length) return false;
  const around = control.closest((box) => box.holds(cover))!;
  const area = ({ rect }: Box) => rect.width * rect.height;
  // A field is drawn in layers, and a control may lie unseen on the one that stands for it.
  const isField = control.element.matches("input, select, textarea");
  if ((isField && area(around) < 4 * area(control)) || !isInUse(hit)) return false;
  const fitted = control.closest((box) =>
    (["left", "right", "top", "bottom"] as const).every((side) =>
      Math.abs(box.rect[side] - rect[side]) < 3
    )
  );
  // What is cut to the size of another box is a mask, a poster, or the next slide of a stack.
  const isSolid = colourOf(cover.style.backgroundColor)[3] === 1 && cover.style.opacity === "1";
  if (fitted && (!isSolid || fitted.parent === cover.parent || cover.style.cursor === "pointer")) {
    return false;
  }
  return !(["x", "y"] as const).some((axis) => scrollsFree(control, cover, axis));
}

/** Whether a box looks like a menu, a drawer or a toast, if only by its shape. */
function isOpened(box: Box): boolean {
  const { element, rect, style, isOutOfFlow } = box;
  if (element.matches(POPUP)) return true;
  if (!isOutOfFlow) return false;
  const isBar = rect.width > innerWidth * 0.9 && rect.height < innerHeight * 0.5;
  if (isBar && box.position === "fixed") return false;
  const items = element.querySelectorAll(`${CONTROLS}, li`).length;
  return rect.height > innerHeight * 0.8 || items > 1 ||
    (!element.matches(CONTROLS) && style.boxShadow !== "none");
}

/** Whether scrolling can bring a control out from under a cover that stays. */
function scrollsFree(control: Box, cover: Box, axis: Axis): boolean {
  const sticks = cover.closest((box) => box.position === "sticky" && !box.holds(control));
  const shared = sticks ? [] : cover.containers;
  let [back, forth] = [0, 0];
  for (const box of control.containers) {
    if (shared.includes(box) || (box.parent && box.overflow[axis] === "visible")) continue;
    const element = box.parent ? box.element : document.scrollingElement ?? box.element;
    const [at, room] = axis === "x"
      ? [element.scrollLeft, element.scrollWidth - element.clientWidth]
      : [element.scrollTop, element.scrollHeight - element.clientHeight];
    // An offset is negative in a box that starts at its far edge.
    back += at < 0 ? room + at : at;
    forth += at < 0 ? -at : room - at;
  }
  const middle = centreOf(control.rect)[axis === "x" ? 0 : 1];
  const [start, end] = span(cover.rect, axis);
  const size = axis === "x" ? innerWidth : innerHeight;
  return (start > 8 && forth > middle - start) || (end < size - 8 && back > end - middle);
}

/** Whether a box lies behind a modal, or behind the veil of a menu or a drawer. */
export function isVeiled(scene: Scene, box: Box): boolean {
  const { screen } = scene;
  const modal = document.querySelector(":modal");
  if (modal) return !scene.boxes.of(modal).holds(box);
  const near = box.closest((each) => {
    const shown = each.shown();
    return shown && contains(screen, centreOf(shown));
  });
  const veil = hitAt(scene, centreOf(near?.shown() ?? screen))?.closest((each) =>
    !each.holds(box) && !box.holds(each) && (each.element.matches(POPUP) ||
      (each.isOutOfFlow && each.rect.width * each.rect.height > screen.width * screen.height * 0.8))
  );
  return veil !== undefined;
}
