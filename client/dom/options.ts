import type { PageOptions } from "../../protocol/mod.ts";

/** A plugin declares this around the script. */
declare const VUESONDE_OPTIONS: PageOptions | undefined;

const script = document.currentScript as HTMLScriptElement | null;
const tag = script?.dataset;

/** Whether the browser hides from the page each error that is thrown through this script. */
export const mutesErrors: boolean = script?.crossOrigin === null && script.src !== "" &&
  !script.src.startsWith(`${location.origin}/`);

/** What the user has turned off: in the plugin's options, or as `data-network="false"` on the tag. */
export const options: PageOptions = typeof VUESONDE_OPTIONS === "object"
  ? VUESONDE_OPTIONS
  : { network: tag?.network !== "false", replay: tag?.replay !== "false" };
