/** Small pages for a screen of 390×800, in a light scheme. */

const LONG = "The night train leaves from the second platform at a quarter past ten";
const PALE = "color:#fff";
const BUTTON = "<button id=go style='width:80px;height:30px'>Go</button>";
const CLIP = "overflow:hidden;white-space:nowrap;width:120px";
const COVER = "position:absolute;top:0;left:0;width:200px;height:60px";
const SLIDES = `<p style="flex:0 0 100%">One ${BUTTON}</p><p style="flex:0 0 100%">${BUTTON}</p>`;
const WIDE = `<p style="width:700px">${LONG}, and arrives at seven ${BUTTON}</p>`;
const BAR = "position:fixed;left:0;right:0;bottom:0;height:90px;background:#ccc";
const LOW = `<div style="height:740px"></div>${BUTTON}`;

/** Each has one fault, and what is said of it. */
export const FAULTS: Record<string, [html: string, said: RegExp]> = {
  "white on the canvas": [`<p style="${PALE}">Hello</p>`, /no contrast: #ffffff on #ffffff/],
  "oklch on a translucent ground": [
    `<div style="background:#000"><p style="background:#fff1;color:oklch(0.25 0 0)">Hello</p></div>`,
    /no contrast: #222222 on #111111.*color: oklch.*background/,
  ],
  "what is typed in a field": [`<input value="Ada" style="${PALE}">`, /input @\d+ has almost no/],
  "pale text under a faint overlay": [
    `<p style="position:relative;${PALE}">Hello<i style="position:absolute;inset:0;background:#000;opacity:.04"></i></p>`,
    /no contrast/,
  ],
  "a line that is cut": [
    `<p style="${CLIP}">${LONG}</p>`,
    /cut off by its own box: \d+ px of its width.*width: 120px/,
  ],
  "a line that is sliced": [
    `<p style="overflow:hidden;width:120px;line-height:20px;height:30px">${LONG}</p>`,
    /px of its height are hidden.*height: 30px/,
  ],
  "a button without its end": [
    `<div style="overflow:hidden;width:200px"><div style="padding-left:135px">${BUTTON}</div></div>`,
    /button#go .* is cut off by div: 15 px of its width are hidden/,
  ],
  "a button at the end of a wide field": [
    `<div style="overflow:hidden"><p style="position:relative;margin:auto;width:600px;height:30px"><span style="position:absolute;right:0">${BUTTON}</span></p></div>`,
    /button#go .* is cut off by div: none of it shows.*width: 600px/,
  ],
  "a menu in a card": [
    `<div style="position:relative;overflow:hidden;height:50px"><div style="position:absolute;top:30px"><div style="height:40px"></div>${BUTTON}</div></div>`,
    /button#go .* is (clipped|cut off) by div/,
  ],
  "a dialog higher than the screen": [
    `<div role=dialog style="position:fixed;top:50%;transform:translateY(-50%);height:1000px;width:300px"><div style="height:960px"></div>${BUTTON}</div>`,
    /button#go .* is cut off by the screen.*height: 1000px/,
  ],
  "a word that is broken in two": [
    `<p style="width:8px;word-break:break-all">ID</p>`,
    /squeezed into 2 lines.*width: 8px/,
  ],
  "a narrow grid track": [
    `<div style="display:grid;grid-template-columns:14px 1fr"><p style="word-break:break-all">Departures</p></div>`,
    /squeezed.*grid-template-columns: 14px 1fr/,
  ],
  "unspaced text between wide neighbours": [
    `<div style="display:flex"><p>出发时间表</p><p style="min-width:370px">x</p></div>`,
    /squeezed into 5 lines.*min-width: 370px/,
  ],
  "a wide box below the fold": [
    `<div style="height:2000px"></div><div><p id=wide style="width:500px">x</p></div>`,
    /page is 508 px wide on a screen of 390: p#wide .*width: 500px/,
  ],
  "a line that may not wrap": [
    `<p id=line style="white-space:nowrap">${LONG}</p>`,
    /page is \d+ px wide.*p#line/,
  ],
  "a banner on a button": [
    `${BUTTON}<div id=sale style="${COVER};background:gold;z-index:3">Sale</div>`,
    /button#go .* is covered by div#sale .*z-index: 3/,
  ],
  "a bar that no scrolling clears": [
    `${LOW}<div id=bar style="${BAR}"></div>`,
    /covered by div#bar/,
  ],
  "a lid on a box": [
    `<div style="position:relative">${BUTTON}<div id=lid style="position:absolute;inset:0;background:#eee"></div></div>`,
    /covered by div#lid/,
  ],
  "a page that stays locked": [
    `<style>body{overflow:hidden}</style><div style="height:900px"></div>${BUTTON}`,
    /button#go .* is cut off by the screen.*body { overflow/,
  ],
  "a shell that does not scroll": [
    `<div id=shell style="height:100vh;overflow:hidden"><div style="height:900px"></div>${BUTTON}</div>`,
    /button#go .* is cut off by div#shell/,
  ],
  "a broken image in each row": [
    "<p><img src=/none.png alt=None></p>".repeat(3),
    /broken image: "\/none.png" did not load \(×3\)/,
  ],
  "a fault in front of a modal's veil": [
    `<div style="position:fixed;inset:0;background:#0008"></div><div role=dialog style="position:fixed;inset:200px 20px;background:#fff;${PALE}">Sure?</div>`,
    /"Sure\?" has almost no contrast/,
  ],
  "a fault in ten thousand rows": [
    `<p style="${PALE}">Row</p>`.repeat(10_000),
    /no contrast.*\(×2\d\)/,
  ],
};

/** Each looks like a fault to a simple test, and is none. */
export const DESIGNS: Record<string, string> = {
  "a gradient": `<p style="background:linear-gradient(#00f,#008);${PALE}">Hello</p>`,
  "gradient letters":
    `<p style="background:linear-gradient(red,blue);background-clip:text;color:#0000">Hello</p>`,
  "a sibling beneath":
    `<div style="${COVER};background:navy;pointer-events:none"></div><p style="position:relative;${PALE}">Hello</p>`,
  "a picture beneath":
    `<svg style="${COVER}"><rect width=200 height=60 /></svg><p style="position:relative;${PALE}">Hello</p>`,
  "a pseudo-element beneath":
    `<style>#on::before{content:"";position:absolute;inset:0;z-index:-1;background:navy}</style><p id=on style="position:relative"><b style="${PALE}">Hello</b></p>`,
  "a blend mode": `<p style="mix-blend-mode:difference;${PALE}">Hello</p>`,
  "a shadow around letters": `<p style="text-shadow:0 0 2px #000;${PALE}">Hello</p>`,
  "a dark canvas": `<style>html{color-scheme:dark}</style><p style="${PALE}">Hello</p>`,
  "a pale separator": `<p style="color:#eee">|</p>`,
  "a disabled control": `<button disabled style="background:#fff;color:#eee">Go</button>`,
  "an ellipsis": `<p style="${CLIP};text-overflow:ellipsis"><b>${LONG}</b> <a href=#>More</a></p>`,
  "a line clamp":
    `<p style="overflow:hidden;width:120px;display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2;padding-bottom:8px">${LONG}</p>`,
  "room for two whole lines":
    `<p style="overflow:hidden;width:120px;line-height:24px;height:48px">${LONG}</p>`,
  "a page that is locked under a menu":
    `<style>body{overflow:hidden}</style><div style="height:900px"></div>${BUTTON}<div role=menu style="position:fixed;top:0">Cut</div>`,
  "a line with no leading":
    `<p style="overflow:hidden;font-size:30px;line-height:0.7">Departures</p>`,
  "a fade": `<p style="${CLIP};mask-image:linear-gradient(90deg,#000,#0000)">${LONG}</p>`,
  "show more":
    `<p style="overflow:hidden;width:120px;line-height:20px;max-height:30px">${LONG}</p><button>More</button>`,
  "a scroller": `<div style="overflow:hidden"><div style="overflow:auto">${WIDE}</div></div>`,
  "a head that follows its body":
    `<div><div style="overflow:hidden">${WIDE}</div><div style="overflow:auto">${WIDE}</div></div>`,
  "a carousel at its first slide": `<div style="overflow:hidden;display:flex">${SLIDES}</div>`,
  "a track that is slid":
    `<div style="overflow:hidden"><div style="transform:translateX(-20px)">${WIDE}</div></div>`,
  "closed drawers":
    `<nav style="position:fixed;left:100%;width:200px">${BUTTON}</nav><nav style="position:fixed;left:0;translate:-100%">${BUTTON}</nav>`,
  "a fault in a closed drawer":
    `<nav style="position:fixed;left:100%;${PALE}"><p style="${CLIP}">${LONG}</p></nav>`,
  "a folded panel": `<div style="overflow:hidden;height:0">${WIDE}</div>`,
  "closed details": `<details><summary>More</summary><p style="${PALE}">${LONG}</p></details>`,
  "text for screen readers":
    `<p class=sr-only>${LONG}</p><a href=# style="position:absolute;left:-999px">Skip</a>`,
  "what is behind a modal":
    `<p style="${PALE}">Hello</p>${BUTTON}<div style="position:fixed;inset:0;background:#0001"></div><div role=dialog style="position:fixed;top:300px">Sure?</div>`,
  "what is behind a menu":
    `${BUTTON}<ul style="${COVER};margin:0;background:#fff"><li>Cut<li>Copy</ul>`,
  "a floating label":
    `<div style="position:relative"><input><label style="position:absolute;inset:0;background:#fff">Name</label></div>`,
  "a bar that scrolling clears": `${LOW}<div style="height:200px"></div><div style="${BAR}"></div>`,
  "a loading mask":
    `<div style="position:relative;height:99px">${BUTTON}<div style="position:absolute;inset:0;background:#fffc"></div></div>`,
  "a transition":
    `<style>@keyframes in{to{color:#000}}</style><p style="${PALE};animation:in 999s">Hello</p>`,
  "a column of unspaced text": `<p style="width:1em">出发时间表</p>`,
  "vertical text": `<p style="writing-mode:vertical-rl;height:40px">${LONG}</p>`,
  "an image that has no address yet": "<img alt=Later width=40 height=40>",
};
