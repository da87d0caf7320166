import type { Area, Framing } from "../../protocol/mod.ts";
import type { Picture, Subject } from "./types.ts";

/** What a picture shows and leaves out, and how it differs from the screen. */
export function pictureLines(framing: Framing, picture: Picture, subject: Subject): string[] {
  const { viewport, whole, scale, element, hiddenIn, scroller } = framing;
  const { drawn, masked, handles } = picture;
  const scrolled = viewport.x || viewport.y ? `, scrolled to ${viewport.x},${viewport.y}` : "";
  const inViewport = `viewport ${sizeOf(viewport)}${scrolled}`;
  const what = element
    ? `${element}: ${sizeOf(whole)} at ${whole.x - viewport.x},${
      whole.y - viewport.y
    } in the ${inViewport}`
    : subject.fullPage
    ? `The full page: ${sizeOf(whole)}, in the ${inViewport}`
    : `The ${inViewport}`;
  const reasons = {
    "not our tab": "so details may differ from the screen. After vue_open it is the browser's own",
    "scrolled out": `by itself, since it is not all in view in ${hiddenIn}`,
    "unmeasured secret": "since a secret was moving or had no box to cover",
  };
  const rest = scroller?.content
    ? `pass selector=${scroller.content}`
    : "scroll it with vue_interact";
  return [
    `${what}.${scale < 1 ? ` The picture is at ${Math.round(scale * 100)}%.` : ""}`,
    ...cutLines(framing),
    scroller &&
    `${scroller.name} scrolls by itself, and is ${scroller.height} px high inside: ${rest}.`,
    drawn && `Drawn from the DOM, ${reasons[drawn]}.`,
    masked && "Secrets are covered in magenta.",
    subject.annotate &&
    (handles ? "Controls have their handles, in yellow." : "No control is in view."),
  ].filter((line): line is string => Boolean(line));
}

function sizeOf({ width, height }: Area): string {
  return `${width}x${height}`;
}

function cutLines({ whole, shown, viewport, hiddenIn }: Framing): string[] {
  return ([["x", "width", "left"], ["y", "height", "top"]] as const).flatMap(
    ([axis, size, edge]) => {
      if (shown[size] === whole[size]) return [];
      const [from, to] = [shown[axis] - whole[axis], shown[axis] - whole[axis] + shown[size]];
      // The next picture begins where this one ends, or else at the start.
      const by = whole[axis] + (to < whole[size] ? to : 0) - viewport[axis];
      const scroll = `action=scroll value=${axis === "x" ? `${by},0` : `0,${by}`}`;
      return `Cut: it shows ${from} to ${to} of ${
        whole[size]
      } px from the ${edge}. For more, call ` +
        `again after vue_interact ${scroll}${
          hiddenIn ? ` selector=${hiddenIn.split(" ")[0]}` : ""
        }.`;
    },
  );
}
