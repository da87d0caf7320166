/** The page's part in a picture: it frames it, and covers its secrets before it leaves. */
import type { Area, Framing, Params, PicturePart, Result } from "../../protocol/mod.ts";
import { MAX_PNG_LENGTH } from "../../protocol/picture.ts";
import { loadId } from "../dom/tab.ts";
import { delay, later } from "../dom/tasks.ts";
import { selectOne } from "../dom/select.ts";
import { isSecretField } from "../values/fields.ts";
import { knownSecrets } from "../values/known_secrets.ts";
import type { View } from "../facts/view.ts";
import { meets } from "./areas.ts";
import { draw } from "./draw.ts";
import { framingOf } from "./framing.ts";
import { handleAreas, secretAreas, textsAround } from "./measure.ts";
import { MASK_COLOR } from "./secrets.ts";

const HANDLE_COLOR = "#fc0";
const PART_LENGTH = 240_000, MAX_TEXT = 100_000;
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

export function pictureText(
  { selector, fullPage = false }: Params<"pictureText">,
  view: View,
): string {
  const { shown } = framingOf(selector ? selectOne(selector) : undefined, fullPage);
  const values: string[] = [];
  const texts = textsAround(shown, (element) => {
    if (!/^(input|textarea|option)$/.test(element.localName)) return;
    const { value, placeholder = "", textContent } = element as HTMLInputElement;
    if (!isSecretField(element)) values.push(value, placeholder, textContent);
  });
  return view.text([...texts.map(({ data }) => data), ...values].join(" "), MAX_TEXT);
}

export async function framePicture(
  { selector, fullPage = false, annotate, secrets, byBrowser }: Params<"framePicture">,
  view: View,
): Promise<Framing> {
  // Text is not drawn while its font loads.
  if (document.fonts?.status === "loading") await Promise.race([document.fonts.ready, delay(2000)]);
  for (const secret of secrets) knownSecrets.add(secret);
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
  const placed = (area: Area): Area => {
    const [left, top] = [(area.x - shown.x) * scale, (area.y - shown.y) * scale];
    const [right, bottom] = [left + area.width * scale, top + area.height * scale].map(Math.ceil);
    const [x, y] = [left, top].map(Math.floor);
    return { x, y, width: right - x, height: bottom - y };
  };
  pen.fillStyle = MASK_COLOR;
  for (const { x, y, width, height } of secrets.map(placed)) pen.fillRect(x, y, width, height);
  label(pen, handles.map(([handle, area]) => [handle, placed(area)]));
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

/** Outlines each control, with its handle above it, or lower where another handle is in the way. */
function label(pen: CanvasRenderingContext2D, controls: [handle: string, Area][]): void {
  pen.font = "bold 11px sans-serif";
  pen.strokeStyle = HANDLE_COLOR;
  for (const [, { x, y, width, height }] of controls) pen.strokeRect(x, y, width, height);
  const tags: Area[] = [];
  for (const [handle, { x, y }] of controls) {
    const [width, height] = [pen.measureText(handle).width + 4, 12];
    const tag = {
      x: Math.min(x, pen.canvas.width - width),
      y: Math.max(0, y - height),
      width,
      height,
    };
    while (tags.some((other) => meets(other, tag))) tag.y += height;
    tags.push(tag);
    pen.fillStyle = HANDLE_COLOR;
    pen.fillRect(tag.x, tag.y, width, height);
    pen.fillStyle = "#000";
    pen.fillText(handle, tag.x + 2, tag.y + height - 2);
  }
}
