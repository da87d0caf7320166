import type { PicturePart } from "../../protocol/mod.ts";
import type { Image } from "../mcp/tool.ts";

/** What to take a picture of. Without a selector it is the viewport, or the full page. */
export interface Subject {
  selector?: string;
  fullPage?: boolean;
  annotate?: boolean;
}

/** An image, and what was done to it. */
export interface Picture extends Pick<PicturePart, "masked" | "handles"> {
  image: Image;
  /** Why it was drawn from the DOM, if it was. */
  drawn?: "not our tab" | "scrolled out" | "unmeasured secret";
}
