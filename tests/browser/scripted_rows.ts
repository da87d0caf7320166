/** Steps for `pages/scripted/src/Controls.vue`, each `action selector value`. `-` is no selector. */

const keys = (...chords) => chords.map((chord) => `press - ${chord}`);

/** What a script must do as real input does. */
export const ALIKE = {
  "a list that blur closes": ["click #combo", "click #item"],
  "a menu that listens on the document": ["click #menu"],
  "@change beside v-model": ["click #tick"],
  "a decimal number": ["press #number 1", ...keys(".", "5")],
  "select all, and delete": ["click #text", ...keys("Control+a", "Backspace")],
  "the caret": ["click #text", ...keys("ArrowLeft", "x", "Home", "Shift+ArrowRight", "Delete")],
  "maxlength": ["type #short abcde"],
  "Tab under .lazy": ["type #lazy ab", ...keys("Tab")],
  "fill under .lazy": ["fill #lazy ab"],
  "Escape on a popover": ["click #pop", ...keys("Escape")],
  "Escape on two modals": ["click #ask", "click #more", ...keys("Escape")],
  "Tab among radios": ["click #words", ...keys("Tab", "Tab")],
  "arrows on a range": ["press #range ArrowRight", ...keys("PageUp", "ArrowDown", "ArrowDown")],
  "a debounce": ["type #debounced acme"],
  "Enter among two fields": ["press #two Enter"],
  "a field that takes only digits": ["type #digits a1b2"],
  "an editor": ["fill #editor new", ...keys("Enter", "x")],

  "Enter in the only field": ["type #one a", ...keys("Enter", "Tab")],
  "Enter in an empty required field": ["press #needed Enter"],
  "a click outside a popover": ["click #pop", "click #text"],
  "Tab in a modal": ["click #ask", "click #more", ...keys("Tab", "Shift+Tab")],
  "arrows among radios": ["press #c ArrowDown"],
  "arrows in a number": ["fill #number 4", ...keys("ArrowUp")],
  "lines and words": ["fill #notes a b\nc", ...keys("ArrowUp", "End", "Control+Backspace")],
  "undo": ["type #notes ab", ...keys("Control+z")],
  "a word by a double click": [
    "fill #text supercalifragilisticexpi",
    "dblclick #text",
    ...keys("x"),
  ],
  "a read-only field": ["click #fixed", ...keys("x")],
  "Escape in a search": ["press #search Escape"],
  "a label, and Space": ["click #caption", ...keys("Space")],
  "the events of keys": ["type #told A?", ...keys("Control+Shift+K", "Enter"), "fill #told "],
  "the events of a mouse": [
    "dblclick #button",
    "rightclick #button",
    ...keys("Enter"),
    "hover #text",
  ],
  "a date, a range and a select": ["fill #day 2026-03-04", "fill #range 7", "select #size Large"],
  "the wheel": ["scroll #box 0,120"],
};

/** What it must refuse. */
export const REFUSED = [
  "press #size ArrowDown",
  "press #day 1",
  "press #copy Control+c",
  "click #size",
  "click #range",
  "drag #copy #text",
];

export function stepOf(line) {
  const [, action, selector, value] = /^(\w+) (\S+)(?: (.*))?$/s.exec(line);
  return { action, selector: selector === "-" ? undefined : selector, value };
}

/** Does a step with plain Playwright. */
export async function really(page, { action, selector, value }) {
  const element = selector && page.locator(selector);
  const { mouse, keyboard } = page;
  if (action === "fill") return await element.fill(value);
  if (action === "select") return await element.focus().then(() => element.selectOption(value));
  if (action === "press") return await (element ?? keyboard).press(value);
  if (action === "type") return await element.pressSequentially(value);
  // Playwright's own click would wait for an element that its press has taken away.
  const { x, y, width, height } = await element.boundingBox();
  await mouse.move(x + width / 2, y + height / 2);
  if (action === "scroll") {
    // A busy Chromium now and then drops a turn of the wheel.
    const moved = () =>
      page.waitForFunction((it) => document.querySelector(it).scrollTop, selector, {
        timeout: 3000,
      });
    const turn = () => mouse.wheel(...value.split(",").map(Number)).then(moved);
    await turn().catch(turn);
  } else if (action !== "hover") {
    const button = action === "rightclick" ? "right" : "left";
    await mouse[action === "dblclick" ? action : "click"](x + width / 2, y + height / 2, {
      button,
    });
  }
}

/** Runs in the page: all that the steps may have changed. */
export function stateOf() {
  const { id, selectionStart, selectionEnd } = document.activeElement;
  return JSON.stringify({
    ...globalThis.state,
    focus: [id, selectionStart, selectionEnd],
    open: [...document.querySelectorAll(":modal, :popover-open")].map(({ id }) => id),
    scrolled: document.querySelector("#box").scrollTop,
  });
}
