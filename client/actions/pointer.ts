/** Where a pointer meets a control. */
import { faceOf } from "../dom/controls.ts";
import { type Landing, type Obstacle, reachFor } from "../dom/reach.ts";
import { roleOf } from "../dom/roles.ts";

/** Where a person would click to operate an element: on it, or on what is drawn in its place. */
export function aim(element: Element): Landing | Obstacle {
  if (roleOf(element) === "combobox") return aimAtSelect(faceOf(element));
  const landing = reachFor(element);
  if (!("kind" in landing) || !element.matches("[type=checkbox], [type=radio]")) return landing;
  // A switch keeps an input of no size inside the box that it draws.
  const box = landing.value === "no size" ? element.parentElement : null;
  const drawn = [...(element as HTMLInputElement).labels ?? [], ...box ? [box] : []];
  return drawn.map(reachFor).find((each) => !("kind" in each)) ?? landing;
}

/** The middle of a select may be the button that removes one of its choices. */
function aimAtSelect(face: Element): Landing | Obstacle {
  const landing = reachFor(face);
  if ("kind" in landing) return landing;
  const scope = face.getRootNode() as Document;
  for (const shift of [0, 24, -24, 48, -48]) {
    const target = shift ? scope.elementFromPoint(landing.x + shift, landing.y) : landing.target;
    const part = target?.closest("button, a, svg, i, [role=button], [aria-hidden=true]");
    const isPlain = !part || part === face || !face.contains(part);
    if (target && face.contains(target) && isPlain) {
      return { target, x: landing.x + shift, y: landing.y };
    }
  }
  return landing;
}
