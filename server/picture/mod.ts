/** A picture of a tab, with what it shows and what is wrong with it in words. */
import type { Area, Framing } from "../../protocol/mod.ts";
import { MAX_PNG_LENGTH } from "../../protocol/picture.ts";
import { ownTab } from "../browser/own.ts";
import type { OwnTab } from "../browser/tab.ts";
import { layoutFindings } from "../layout/mod.ts";
import { messageOf } from "../log.ts";
import type { Page } from "../mcp/page.ts";
import type { Image, ToolContext } from "../mcp/tool.ts";
import { capture, holds } from "./capture.ts";
import type { Picture, Subject } from "./types.ts";
import { pictureLines } from "./words.ts";

/** Model APIs refuse an image whose base64 is over 5 MB. */
const MAX_LENGTH = 5_000_000;

/**
 * The lines that go before a picture, the picture, and its pixels for each CSS pixel.
 * @param tab The same tab as our browser has it, where the bridge does not know it.
 */
export async function screenshot(
  subject: Subject,
  page: Page,
  context: ToolContext,
  tab?: OwnTab,
): Promise<{ lines: string[]; image: Image; shown: Area }> {
  const own = tab ?? await ownTab(page.tab.id);
  // The page is told only of a secret that it shows whole, and so learns none.
  const known = context.masking?.secrets ?? [];
  const text = known.length ? String(await page.read("pictureText", subject)) : "";
  const secrets = known.filter((secret) => text.includes(secret));
  const framing = await page.read("framePicture", { ...subject, secrets, byBrowser: Boolean(own) });
  const finding = layoutFindings(subject, page, context).catch((error) => {
    page.signal.throwIfAborted();
    return [`The layout was not checked: ${messageOf(error)}`];
  });
  const take = async (): Promise<Picture> => {
    if (!own || framing.hiddenIn) {
      const drawn = framing.hiddenIn ? "scrolled out" : "not our tab";
      // Both keep the page's one thread busy.
      await finding;
      return { ...await fromPage(framing, page), drawn };
    }
    // The browser may resize the page for a moment, to see beyond the viewport.
    if (!holds(framing.viewport, framing.shown)) await finding;
    const png = await capture(own, framing, page.signal);
    const { id } = framing;
    const need = await page.read("checkPicture", { id });
    if (need === "draw") return { ...await fromPage(framing, page), drawn: "unmeasured secret" };
    if (need === "paint" || png.length > MAX_PNG_LENGTH) return await fromPage(framing, page, png);
    return { image: { data: png, mimeType: "image/png" }, masked: false, handles: 0 };
  };
  const [picture, findings] = await Promise.all([take(), finding]);
  const lines = [...pictureLines(framing, picture, subject), ...findings];
  return { lines, image: picture.image, shown: framing.shown };
}

/** Has the page draw its picture, or paint over the browser's, and fetches it piece by piece. */
async function fromPage({ id }: Framing, page: Page, png?: string): Promise<Picture> {
  for (let data = "";; png = undefined) {
    const part = await page.read("picture", { id, png, offset: data.length });
    if (!part) continue;
    data += part.data;
    if (!part.data || data.length > MAX_LENGTH) throw new RangeError("a picture of the wrong size");
    if (data.length < part.length) continue;
    return { image: imageOf(data), masked: Boolean(part.masked), handles: Number(part.handles) };
  }
}

/** A page may send anything, and a model's API refuses the whole conversation for a broken image. */
function imageOf(data: string): Image {
  const isPng = data.startsWith("iVBORw0KGgo");
  if (!(isPng || data.startsWith("/9j/")) || data.length % 4 || /[^\w+/=]|_|=[^=]/.test(data)) {
    throw new TypeError("no PNG or JPEG");
  }
  return { data, mimeType: isPng ? "image/png" : "image/jpeg" };
}
