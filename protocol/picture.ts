/** A rectangle in CSS pixels, from the top left of the page. */
export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The largest picture, in pixels. Some models refuse a larger one. */
export const MAX_PICTURE = { width: 1280, height: 2000 } as const;

/** The longest base64 of a PNG. A longer one is sent as a JPEG. */
export const MAX_PNG_LENGTH = 2_000_000;

/** What a picture is to show. */
export interface Framing {
  id: string;
  viewport: Area;
  /** Where the page begins: below 0 if it overflows to the left. */
  left: number;
  /** What was asked for, and the part of it that fits in a picture. */
  whole: Area;
  shown: Area;
  /** Pixels of the picture for each CSS pixel. */
  scale: number;
  /** The element that was asked for, and the scroller that has some of it out of view. */
  element?: string;
  hiddenIn?: string;
  /** What scrolls in the middle of a page that was asked for in full. */
  scroller?: { name: string; height: number; content?: string };
}

/** A piece of a picture's base64, since the whole may not fit in a message. */
export interface PicturePart {
  data: string;
  length: number;
  /** Whether a secret is covered, and how many handles are drawn. */
  masked: boolean;
  handles: number;
}

/** Taking a picture. The page masks it, whoever takes it. */
export interface PictureMethods {
  /** What the fields and texts in and around the picture say, for the secrets of files to be found. */
  pictureText(params: { selector?: string; fullPage?: boolean }): string;
  /**
   * @param params.secrets Those that were found in that text.
   * @param params.byBrowser Whether the browser takes it next, so that secrets must be measured.
   */
  framePicture(
    params: {
      selector?: string;
      fullPage?: boolean;
      annotate?: boolean;
      secrets: string[];
      byBrowser: boolean;
    },
  ): Framing;
  /** What the browser's picture needs. It must be drawn anew if a secret's place is not known. */
  checkPicture(params: { id: string }): "nothing" | "paint" | "draw";
  /** Paints over `png`, or else draws the page. It answers `null` while it is still at work. */
  picture(params: { id: string; png?: string; offset: number }): PicturePart | null;
}
