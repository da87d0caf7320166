/** What the cascade needs to know of standard properties, and no browser API tells. */

const INHERITED = new RegExp(
  "^(-webkit-)?(color(-scheme|-interpolation.*)?|(accent|caret|scrollbar|tap-highlight)-color|" +
    "font.*|line-(height|break)|(letter|word)-spacing|word-break|overflow-wrap|hyphen.*|tab-size|" +
    "text-(align.*|indent|transform|shadow|rendering|wrap.*|underline.*|emphasis.*|anchor|" +
    "orientation|size-adjust|fill-color|stroke.*|justify|decoration-skip-ink)|white-space.*|" +
    "list-style.*|quotes|cursor|visibility|direction|writing-mode|pointer-events|orphans|widows|" +
    "border-(collapse|.*spacing)|caption-side|empty-cells|(image|shape)-rendering|" +
    "fill.*|stroke.*|marker.*|paint-order|clip-rule|interpolate-size|user-(select|modify)|" +
    "app-region|(forced|print)-color-adjust|image-orientation|math-.*|ruby-.*|speak|caret-.*|" +
    "text-(combine.*|autospace|spacing-trim|security)|interactivity|dynamic-range-limit|rtl-ordering)$",
);

/** Whether a standard property takes its parent's value when nothing sets it. */
export function isInherited(name: string): boolean {
  return INHERITED.test(name);
}

/** The inherited properties that the HTML standard's rendering section sets, by element. */
const BROWSER_STYLES: [tags: RegExp, properties: RegExp][] = [
  [
    /^(button|input|select|textarea|option|optgroup)$/,
    /^(color$|font|line-height|cursor|white-space|text-(align|indent|transform|shadow|rendering|wrap))|-spacing$/,
  ],
  [/^a$/, /^(color|cursor)$/],
  [/^label$/, /^cursor$/],
  [/^(mark|dialog|hr)$/, /^color$/],
  [/^(h[1-6]|b|strong|th)$/, /^font-weight$/],
  [/^(h[1-6]|small|big|sub|sup)$/, /^font-size$/],
  [/^(i|em|cite|dfn|var|address)$/, /^font-style$/],
  [/^(pre|code|kbd|samp|tt)$/, /^font-family$/],
  [/^pre$/, /^(white-space|text-wrap-mode)/],
  [/^(ul|ol|menu|summary)$/, /^list-style-type$/],
  [/^(th|caption|center)$/, /^text-align$/],
  [/^table$/, /^(border-|text-indent)/],
];

/** Whether the browser's own sheet may set an inherited property on an element. */
export function browserSets(tag: string, name: string): boolean {
  return !name.startsWith("--") &&
    BROWSER_STYLES.some(([tags, properties]) => tags.test(tag) && properties.test(name));
}

/** An element's `writing-mode` and `direction`. */
export type Flow = [mode: string, direction: string];

/** A longhand and its twin: `padding-left` and `padding-inline-start` set one value. */
export function withTwin(name: string, flow: Flow): string[] {
  return twins(flow).find((pair) => pair.includes(name)) ?? [name];
}

function twins([mode, direction]: Flow): string[][] {
  const vertical = !mode.startsWith("horizontal");
  const block = !vertical
    ? ["top", "bottom"]
    : mode.endsWith("rl")
    ? ["right", "left"]
    : ["left", "right"];
  const inline = vertical ? ["top", "bottom"] : ["left", "right"];
  if ((direction === "rtl") !== (mode === "sideways-lr")) inline.reverse();
  const ends = ["start", "end"];
  const sides = ends.flatMap((
    end,
    i,
  ) => [[block[i], `block-${end}`], [inline[i], `inline-${end}`]]);
  const corners = ends.flatMap((first, i) =>
    ends.map((second, j) => [
      vertical ? `${inline[j]}-${block[i]}` : `${block[i]}-${inline[j]}`,
      `${first}-${second}`,
    ])
  );
  const [along, across] = vertical ? ["block", "inline"] : ["inline", "block"];
  const sizes = [["width", `${along}-size`], ["height", `${across}-size`]];
  const fill = (pairs: string[][], ...patterns: string[]) =>
    patterns.flatMap((pattern) => pairs.map((pair) => pair.map((it) => pattern.replace("*", it))));
  return [
    ...fill(sides, "margin-*", "padding-*", "scroll-margin-*", "scroll-padding-*"),
    ...fill(sides, "border-*-width", "border-*-style", "border-*-color"),
    ...sides.map(([physical, logical]) => [physical, `inset-${logical}`]),
    ...fill(corners, "border-*-radius"),
    ...fill(sizes, "*", "min-*", "max-*"),
    ...fill([["x", along], ["y", across]], "overflow-*", "overscroll-behavior-*"),
  ];
}

/** Shorthands whose longhands do not repeat their words. */
const IRREGULAR: Record<string, RegExp> = {
  "font": /^line-height$/,
  "inset": /^(top|right|bottom|left)$/,
  "white-space": /^text-wrap-mode$/,
  "grid-area": /^grid-(row|column)-/,
  "flex-flow": /^flex-(direction|wrap)$/,
  "place-items": /-items$/,
  "place-self": /-self$/,
  "place-content": /^(align|justify)-content$/,
  "gap": /-gap$/,
};

/** Whether a property as an author wrote it sets a longhand. */
export function sets(written: string, longhand: string): boolean {
  if (written === longhand) return true;
  if (longhand.startsWith("--") || written.startsWith("--")) return false;
  if (Object.hasOwn(IRREGULAR, written) && IRREGULAR[written].test(longhand)) return true;
  if (written === "border" && !/-(width|style|color)$/.test(longhand)) return false;
  if (written === "flex" && IRREGULAR["flex-flow"].test(longhand)) return false;
  const [own, words] = [written.split("-"), longhand.split("-")];
  return own[0] === words[0] && own.every((word) => words.includes(word));
}
