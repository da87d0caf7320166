/** The page's part in a picture: it frames it, and covers its secrets before it leaves. */
import type { Area, Framing, Params, PicturePart, Result } from "../../protocol/mod.ts";
import { MAX_PNG_LENGTH } from "../../protocol/picture.ts";
import { loadId } from "../connection/tab.ts";
import { delay, later } from "../connection/tasks.ts";
import { selectOne } from "../dom/select.ts";
import type { View } from "../values/view.ts";
import { draw } from "./draw.ts";
import { framingOf } from "./framing.ts";
import { handleAreas, secretAreas } from "./measure.ts";
import { MASK_COLOR } from "./secrets.ts";

const PART_LENGTH = 240_000;
/** A question must be answered within 10 s, and a call ends within 50. */
const WAIT_MS = 5000, KEPT_MS = 50_000;

/** A picture that is being taken. */
interface Taking extends Framing {
  /** The element that is drawn alone. */
  root?: Element;
  secrets?: Area[];
  handles: [string, Area][];
  result?: Promise<PicturePart>;
}

const takings = new Map<string, Taking>();
let count = 0;

export function framePicture(
  { selector, fullPage = false, annotate, byBrowser }: Params<"framePicture">,
  view: View,
): Framing {
  const element = selector ? selectOne(selector) : undefined;
  const framing = { id: `${loadId}${++count}`, ...framingOf(element, fullPage) };
  const { id, shown, hiddenIn } = framing;
  const root = hiddenIn ? element : undefined;
  takings.set(id, {
    ...framing,
    root,
    secrets: byBrowser && !root ? measured(shown, view) : undefined,
    handles: annotate ? handleAreas(shown, root) : [],
  });
  later(() => takings.delete(id), KEPT_MS);
  return framing;
}

/** The browser took its picture between two measurements, so it is masked only if they agree. */
export function checkPicture({ id }: Params<"checkPicture">, view: View): Result<"checkPicture"> {
  const { secrets, shown, handles, scale } = takingOf(id);
  if (!secrets || JSON.stringify(secrets) !== JSON.stringify(measured(shown, view))) return "draw";
  return secrets.length || handles.length || scale < 1 ? "paint" : "nothing";
}

export async function picture(
  { id, png, offset }: Params<"picture">,
  view: View,
): Promise<Result<"picture">> {
  const taking = takingOf(id);
  const whole = await Promise.race([taking.result ??= paint(taking, png, view), delay(WAIT_MS)]);
  if (!whole) return null;
  if (offset + PART_LENGTH >= whole.length) takings.delete(id);
  return { ...whole, data: whole.data.slice(offset, offset + PART_LENGTH) };
}

function measured(area: Area, view: View): Area[] | undefined {
  return view.showSecrets ? [] : secretAreas(area, view);
}

function takingOf(id: string): Taking {
  const taking = takings.get(id);
  if (!taking) throw new Error("The page reloaded while its picture was taken. Call again.");
  return taking;
}

async function paint(taking: Taking, png: string | undefined, view: View): Promise<PicturePart> {
  const { shown, scale, root, handles } = taking;
  const secrets = png ? taking.secrets! : [];
  const [image, masked] = png
    ? [await decoded(png), secrets.length > 0]
    : await draw(shown, scale, view, root);
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(1, Math.round(shown.width * scale));
  canvas.height = Math.max(1, Math.round(shown.height * scale));
  // A canvas that is kept in memory is quicker to encode.
  const pen = canvas.getContext("2d", { willReadFrequently: true })!;
  pen.imageSmoothingQuality = "high";
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  const placed = ({ x, y, width, height }: Area) => {
    const [left, top] = [(x - shown.x) * scale, (y - shown.y) * scale];
    const [right, bottom] = [left + width * scale, top + height * scale].map(Math.ceil);
    const corner = [Math.floor(left), Math.floor(top)] as const;
    return [...corner, right - corner[0], bottom - corner[1]] as const;
  };
  pen.fillStyle = MASK_COLOR;
  for (const area of secrets) pen.fillRect(...placed(area));
  for (const [handle, area] of handles) label(pen, handle, ...placed(area));
  let url = canvas.toDataURL();
  if (url.length > MAX_PNG_LENGTH) url = canvas.toDataURL("image/jpeg", 0.8);
  const data = url.slice(url.indexOf(",") + 1);
  return { data, length: data.length, masked, handles: handles.length };
}

/** A CSP may forbid the `data:` URL that an image element would need. */
function decoded(png: string): Promise<ImageBitmap> {
  const text = atob(png);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return createImageBitmap(new Blob([bytes]));
}

/** Outlines a control, with its handle above it where there is room. */
function label(
  pen: CanvasRenderingContext2D,
  handle: string,
  ...box: [number, number, number, number]
) {
  pen.font = "bold 11px sans-serif";
  const [width, height] = [pen.measureText(handle).width + 4, 12];
  const [x, y] = [Math.min(box[0], pen.canvas.width - width), Math.max(0, box[1] - height)];
  pen.strokeStyle = pen.fillStyle = "#fc0";
  pen.strokeRect(...box);
  pen.fillRect(x, y, width, height);
  pen.fillStyle = "#000";
  pen.fillText(handle, x + 2, y + height - 2);
}
