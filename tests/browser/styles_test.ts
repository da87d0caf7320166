import assert from "node:assert/strict";
import { isInherited } from "../../server/css/properties.ts";
import { openApp } from "../support/app.ts";
import { freePort } from "../support/mcp.ts";

/** Another origin. It sends a CORS header for every sheet but `closed.css`. */
function serveSheets() {
  const port = freePort();
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, ({ url }) => {
    const name = /(\w+)\.css/.exec(url)[1];
    const headers = { "content-type": "text/css" };
    if (name !== "closed") headers["access-control-allow-origin"] = "*";
    const imports = name === "importing" ? '@import "inner.css";' : "";
    return new Response(`${imports} :root { --cdn-${name}: 1px }`, { headers });
  });
  return Object.assign(server, { url: `http://127.0.0.1:${port}` });
}

/** Repeatable random choices. */
function chooser(seed) {
  return (list) => list[(seed = seed * 48271 % 2147483647) % list.length];
}

/** How many sheets are generated. Setting it also sweeps all of Chromium's properties. */
const CASCADES = Number(Deno.env.get("CASCADES") ?? 80);

/** A page in which each declaration has its own value, so that a value names its declaration. */
function randomCascade(pick) {
  const selectors = [
    "i",
    ".a",
    "#x",
    ".a.b",
    ":where(#x)",
    ":is(#y, i)",
    "u, .b",
    "#stage i",
    "> i",
  ]
    .concat("i:not(#y)", ":nth-child(1 of .a)", "[title='a,b&']", ".other", "i::before", "::before")
    .concat(":scope", ":scope > *", "& i", ".in &", ".in > .a:before");
  const wrappers = ["$", "$", "$", "@layer p{$}", "@layer q{$}", "@layer p.r{$}", "@layer{$}"]
    .concat("@media print{$}", "@supports (color:red){$}", "@layer q{@layer s{$}}", "#stage{$}")
    .concat(
      "@scope (.in){$}",
      "@scope (.out){$}",
      "@scope (.out) to (.in){$}",
      "@scope{$}",
      "@scope (#x){$}",
    )
    .concat(
      "@scope (.out){@scope (.in){$}}",
      ".out{@scope (> b){$}}",
      "@scope (.out) to (:scope > i){$}",
    );
  const isImportant = pick([false, false, true]);
  let count = 0;
  const declaration = () =>
    `${pick(["margin-left", "margin", "margin-inline-start", "margin-inline"])}: ${++count}px` +
    (isImportant ? pick(["", "", " !important"]) : "");
  const rules = Array.from({ length: 12 }, () => {
    const body = pick([declaration(), declaration(), `&{${declaration()}}`]);
    return pick(wrappers).replace("$", () => `${pick(selectors)}{${body}}`);
  });
  const html = `<style>${pick(["", "@layer q, p;"])}#x::before{content:""}${
    rules.join("\n")
  }</style>
    <b class="out"><b class="in"><i id="x" class="a b" title="a,b&amp;"
      style="${pick(["", "", "", declaration()])}"></i></b></b>`;
  return { html, isImportant, selector: pick(["#x", "#x", "#x", "#x::before"]) };
}

/** The values of the rules that Chromium's DevTools list for an element, strongest first. */
async function matchedValues(session, selector) {
  const { root } = await session.send("DOM.getDocument");
  const { nodeId } = await session.send("DOM.querySelector", {
    nodeId: root.nodeId,
    selector: "#x",
  });
  const styles = await session.send("CSS.getMatchedStylesForNode", { nodeId });
  const before = styles.pseudoElements.find(({ pseudoType }) => pseudoType === "before");
  const blocks = (selector === "#x" ? styles.matchedCSSRules : before.matches).map(({ rule }) =>
    rule.style
  );
  if (selector === "#x") blocks.push(styles.inlineStyle);
  return blocks.reverse().flatMap(({ cssProperties }) =>
    /^([1-9]\d*)px/.exec(cssProperties.find(({ name }) => name.startsWith("margin"))?.value)?.[1] ??
      []
  );
}

Deno.test("vue_css_tokens", async (t) => {
  await using app = await openApp("styles");
  const { page } = app;
  const ask = async (args) => (await app.ask("vue_css_tokens", args)).replace(/data-v-\w+/g, "v");
  const why = async (selector, property) =>
    (await ask({ selector, property })).split("\n").slice(1);
  /** Puts markup, with its styles, in place of the last step's. */
  const stage = (html) =>
    page.evaluate((html) => {
      document.querySelector("#stage")?.remove();
      const stage = Object.assign(document.createElement("div"), { id: "stage" });
      stage.setHTMLUnsafe(html);
      document.body.append(stage);
    }, html);

  await t.step("lists tokens from every kind of source, with lines", async () => {
    const before = await page.content();
    assert.deepEqual((await ask({ selector: ".card", filter: "FROM" })).split("\n"), [
      'p.card: 7 tokens with "FROM" in the name.',
      "--from-adopted = 3px ← :root (a sheet with no file)",
      "--from-import = 2px ← @layer vendor › :root public/imported.css:2",
      "--from-layer = 6px ← @layer base › body src/css/tokens.css:28, inherited from body",
      "--from-link = 1px ← :root public/linked.css:3",
      "--from-media = 5px ← :root › @media (min-width: 1px) src/css/tokens.css:14",
      "--from-nesting = 7px ← main › & .card src/css/tokens.css:35",
      "--from-property = 4px ← no rule: the initial value of its @property",
    ]);
    assert.equal(await page.content(), before);
  });

  await t.step("shows inactive themes, and follows a switch", async () => {
    assert.match(await ask({}), /^body: 16 tokens\. 4 more are declared but not set here/);
    assert.match(
      await ask({ filter: "dark" }),
      /--dark-only has no value.*\n {2}not applied: \.dark \{ --dark-only: 1 \} src\/css\/tokens.css:24$/,
    );
    await page.evaluate(() => document.documentElement.classList.add("dark"));
    assert.equal(
      (await why("body", "--brand"))[0],
      "--brand = #99ccff ← .dark src/css/tokens.css:23",
    );
    await page.evaluate(() => document.documentElement.classList.remove("dark"));
  });

  await t.step("follows the winner's var() chain, never an equal value", async () => {
    const lines = await why("#pay", "background-color");
    assert.deepEqual(lines.filter((line) => !line.includes("@layer base")), [
      "background-color = rgb(0, 102, 204) ← .pay[v] { background: var(--pay-bg, var(--brand)) } src/App.vue:16",
      "  beats button[v] { background-color: rgb(0, 102, 204) } src/App.vue:23",
      "  --pay-bg has no value ← no rule sets it here",
      "  so the fallback counts: var(--brand)",
      "  --brand = #0066cc ← :root { --brand: var(--blue) } src/css/tokens.css:9",
      "    not applied: @media print › :root { --brand: black } src/css/tokens.css:19",
      "    not applied: .dark { --brand: #99ccff } src/css/tokens.css:23",
      // On the button itself --blue is purple, but --brand was resolved on the root.
      "    --blue = #0066cc ← :root src/css/palette.css:2",
    ]);
    assert.match(
      (await why("#pay", "outline-color")).join("\n"),
      /--loop-a again: a cycle[^]*void/,
    );
    assert.match((await why("#pay", "margin-top")).at(-1), /-gap = 9px ← inline style, inherited/);
  });

  await t.step("splits a shorthand that its own rule partly overrides", async () => {
    const lines = (await why("#pay", "border-color")).filter((line) => line.startsWith("border"));
    assert.equal(lines.length, 2);
    assert.match(lines[0], /^border-top-color = .*currentcolor \} src\/App.vue:18$/);
    assert.match(
      lines[1],
      /^border-right.*\{ border: 1px solid var\(--brand\) \} src\/App.vue:17$/,
    );
  });

  await t.step("reads Tailwind's theme, utilities and logical properties", async () => {
    assert.deepEqual((await why("#utility", "backgroundColor")).map((line) => line.trim()), [
      "background-color = rgb(51, 180, 137) ← @layer utilities › .bg-mint { background-color: var(--color-mint) } via src/css/tailwind.css",
      "--color-mint = #33b489 ← @layer theme › :root, :host src/css/tailwind.css:4",
    ]);
    assert.match(
      (await why("#utility", "padding-left"))[0],
      /16px ← .* \.px-4 \{ padding-inline: /,
    );
    assert.match(await ask({ filter: "unused" }), /^body: 0 tokens/);
  });

  await t.step("tells inheritance from the browser's styles and from attributes", async () => {
    await stage(`<style>#stage { color: red; width: 50px } #stage button { all: revert }</style>
      <p><b id="bold"></b><mark id="mark"></mark><button id="reverted"></button></p>`);
    const first = async (...args) => (await why(...args))[0];
    assert.match(
      await first("#bold", "color"),
      /#stage \{ color: red \}.*inherited from div#stage$/,
    );
    assert.match(await first("#mark", "color"), /← no rule: the browser's style for <mark>$/);
    assert.match(await first("#bold", "width"), /← no rule: the browser's default$/);
    assert.match(await first("#reverted", "color"), /← #stage button \{ \S+ revert \}/);
    assert.match(await first("#icon", "fill"), /← the fill attribute$/);
    assert.match(
      (await why("#pay", "color")).join("\n"),
      /tokens.css:33.*\n {2}inherits by .*button/,
    );
  });

  // Tailwind's reset would take part in all that follows.
  await stage("");
  await page.evaluate(() => [...document.styleSheets].forEach((sheet) => sheet.disabled = true));

  await t.step("agrees with Chromium's own matched rules on generated sheets", async () => {
    const session = await page.context().newCDPSession(page);
    await session.send("DOM.enable");
    await session.send("CSS.enable");
    const pick = chooser(7);
    for (let round = 0; round < CASCADES; round++) {
      const { html, selector, isImportant } = randomCascade(pick);
      await stage(html);
      const lines = await why(selector, "margin-left");
      const context = `${lines.join("\n")}\n${html}`;
      const named = lines.flatMap((line) => /\{ \S+ (\d+)px/.exec(line)?.[1] ?? []);
      const matched = await matchedValues(session, selector);
      assert.equal(named[0] ?? "0", /= (\d+)px ← (?!cannot|not what)/.exec(lines[0])?.[1], context);
      assert.equal(lines.at(-1).endsWith("and more"), matched.length > 3, context);
      // Chromium lists rules in the order of normal declarations.
      if (isImportant) assert(named.every((value) => matched.includes(value)), context);
      else assert.deepEqual(named, matched.slice(0, 3), context);
    }
    await session.detach();
  });

  await t.step("names what has the last word on a value", async () => {
    const cases = [
      [
        "#x { overflow-x: hidden }",
        "overflow-y",
        /= auto ← auto, since overflow-x is hidden\n {2}overflow-x = hidden ← #x \{/,
      ],
      [
        "#x { overflow: hidden visible }",
        "overflow-y",
        /← auto, since overflow-x is hidden, over #x \{ overflow-y: visible/,
      ],
      [
        "#stage { user-select: none }",
        "user-select",
        /← #stage \{ user-select: none \}.*inherited from div#stage$/,
      ],
      [
        "#x { width: 500px; max-width: 100px }",
        "width",
        /= 100px ← clamped by max-width, over #x \{ width: 500px.*\n {2}max-width = 100px ← #x/,
      ],
      ["#x { height: 1rem; min-height: 30px }", "height", /= 30px ← clamped by min-height/],
      ["#x { max-width: 100px }", "width", /= 100px ← clamped by max-width\n/],
      ["#x { width: 100px; max-width: 100px }", "width", /= 100px ← #x \{ width: 100px \}[^\n]*$/],
      [
        "#stage { display: flex; width: 50px } #x { width: 500px }",
        "width",
        /cannot tell why: it may be flex-shrink/,
      ],
      [
        "#stage { display: grid } #x { display: inline }",
        "display",
        /= block ← made a block, as a grid item, over #x.*\n {2}display = grid on div#stage/,
      ],
      ["#x { float: left; position: fixed }", "float", /= none ← none, since position is fixed/],
      [
        "#stage { color: red } #x { --size: 12px; color: var(--size) }",
        "color",
        /← invalid, so the value is inherited: color cannot be 12px, over #x[^]*← #stage \{ color: red/,
      ],
      [
        "#x { --n: 2; margin: var(--n)px }",
        "margin-top",
        /= 0px ← invalid, so the value is the initial one/,
      ],
      ["#x { --a: 2px; margin: var(--no, var(--a)) }", "margin-top", /= 2px ← #x \{ margin: /],
      [
        "#stage { fill: currentColor; color: blue } #x { color: red }",
        "fill",
        /← #stage \{ fill: currentcolor.*\n {2}color = rgb\(255, 0, 0\) ← #x \{ color: red/,
      ],
      [
        "@scope (#stage) { > p { top: 2px } } p { top: 1px }",
        "top",
        /= 2px ← @scope \(#stage\) › > p \{ top: 2px/,
      ],
      [
        "p { top: 1px } @container (width > 0) { p { top: 2px } }",
        "top",
        /= 1px ← p \{ top: 1px \}[^\n]*$/,
      ],
      [
        "#stage { container-type: inline-size } p { top: 1px } @container (width > 0) { p { top: 2px } }",
        "top",
        /= 2px ← @container/,
      ],
      [
        "p { top: 1px } @container (width > 0) { p { top: 1px } }",
        "top",
        /← cannot tell.*\n.*@container/,
      ],
      [
        "#x { animation: k 1000s step-start } @keyframes k { to { opacity: 0.5 } }",
        "opacity",
        /= 0.5 ← a running animation/,
      ],
      ["", "display", /= block ← no rule: the browser's style for <p>$/],
      ["", "unicode-bidi", /= isolate ← no rule: the browser's style for <p>$/],
    ];
    for (const [css, property, expected] of cases) {
      await stage(`<style>${css}</style><p id="x"></p>`);
      assert.match((await why("#x", property)).join("\n"), expected);
    }

    await stage(
      `<style>#x { opacity: 1 !important; transition: opacity 1000s } #x.on { opacity: 0 !important }
      #x::before { content: "a"; color: red } #x { color: blue; top: 1px }</style><p id="x"></p><p id="y" hidden></p>`,
    );
    assert.match((await why("#y", "display"))[0], /= none ← the hidden attribute$/);
    assert.match(
      await ask({ selector: "#x::before", property: "color" }),
      /^p#x::before\n.*← #x::before \{ color: red/,
    );
    assert.match(
      await ask({ selector: "#x:after", property: "color" }),
      /^p#x::after \(not rendered.*\n.*inherited from p#x$/,
    );
    assert.match((await why("#x::before", "top"))[0], /the browser's default$/);
    await page.evaluate(() => document.querySelector("#x").classList.add("on"));
    assert.match(
      (await why("#x", "opacity"))[0],
      /← a running transition, over #x.on \{ opacity: 0 !important/,
    );
  });

  await t.step(
    "says default of every property that nothing sets, and knows which are inherited",
    async () => {
      await stage('<section id="parent"><span id="x">Text</span></section>');
      const { inherited, all } = await page.evaluate(() => {
        const [parent, child] = ["#parent", "#x"].map((it) => document.querySelector(it));
        const all = [...getComputedStyle(child)].filter((name) => !name.startsWith("--"));
        const values = [
          "3px",
          "red",
          "3",
          "none",
          "hidden",
          "auto",
          "center",
          "nowrap",
          "all",
          "both",
          "evenodd",
          "vertical",
        ];
        const inherited = {};
        for (const name of all) {
          const before = [parent, child].map((it) => getComputedStyle(it).getPropertyValue(name));
          for (const value of values) {
            parent.style.setProperty(name, value);
            const after = [parent, child].map((it) => getComputedStyle(it).getPropertyValue(name));
            parent.style.removeProperty(name);
            if (after[0] !== before[0]) inherited[name] ||= after[1] !== before[1];
          }
        }
        return { inherited, all };
      });
      assert(Object.keys(inherited).length > 200);
      assert.deepEqual(
        Object.keys(inherited).filter((name) => inherited[name] !== isInherited(name)),
        [],
      );

      const pick = chooser(3);
      const names = Deno.env.get("CASCADES") ? all : Array.from({ length: 15 }, () => pick(all));
      const others = [];
      for (
        const name of [...names, "width", "min-height", "transform-origin", "border-top-color"]
      ) {
        const [line] = await why("#x", name);
        if (!line.endsWith("← no rule: the browser's default")) others.push(line);
      }
      assert.deepEqual(others, []);
    },
  );

  await t.step("ranks the rules of shadow trees, and revert-layer", async () => {
    await stage(`<style>x-a { --n: outer; --i: outer !important } x-a::part(p) { top: 2px }
        @layer l { #slotted { --r: low } } #slotted { --r: revert-layer }</style>
      <x-a><template shadowrootmode="open">
        <style>:host(x-a) { --n: inner; --i: inner !important } #inner { top: 1px }
          ::slotted(b) { --s: slotted } slot { --t: slot }</style>
        <p id="inner" part="p"><slot></slot></p>
      </template><b id="slotted"></b></x-a>`);
    assert.match((await why("#inner", "--n"))[0], /= outer ← x-a .*inherited from x-a$/);
    assert.match((await why("#inner", "--i"))[0], /= inner ← :host\(x-a\)/);
    assert.match((await why("#slotted", "--s"))[0], /= slotted ← ::slotted\(b\)/);
    assert.match((await why("#slotted", "--t"))[0], /= slot ← slot .*inherited from slot$/);
    assert.match((await why("#slotted", "--r"))[0], /= low ← @layer l › #slotted/);
    assert.match((await why("#inner", "top"))[0], /= 2px ← x-a::part\(p\)/);
  });

  await t.step("says when a token is not what its rule says", async () => {
    await stage(
      `<style>i { --k: 0; animation: k 1000s step-start } @keyframes k { to { --k: 1 } }</style><i id="x"></i>`,
    );
    assert.match((await why("#x", "--k")).join("\n"), /cannot tell why|a running animation/);
  });

  await t.step("bounds long lists and chains, and refuses bad input", async () => {
    const chain = Array.from({ length: 1000 }, (_, i) => `--n${i}: var(--n${i + 1}, 1);`).join("");
    await stage(
      `<style>#x { ${chain} --url: url(/a?access_token=abcdef123456) }</style><i id="x">`,
    );
    const list = await ask({ selector: "#x", filter: "--n" });
    const next = Number(/more: call again with offset=(\d+)$/.exec(list)[1]);
    assert.match(
      await ask({ selector: "#x", filter: "--n", offset: next }),
      RegExp(`\n--n${next} =`),
    );
    assert.match(
      await ask({ selector: "#x", property: "--n0" }),
      /… goes on: pass property=--n\d+$/,
    );
    assert.doesNotMatch(await ask({ selector: "#x", property: "--url" }), /abcdef/);
    assert.match(await app.refused("vue_css_tokens", { property: "colr" }), /not a CSS property/);
    assert.match(await app.refused("vue_css_tokens", { selector: "#no" }), /No element matches/);
  });

  await t.step("gives no line from a file that is protected or outside the root", async () => {
    Deno.writeTextFileSync(`${app.root}/.git`, "i { --a: 1 }");
    Deno.writeTextFileSync(`${app.root}/../outside.css`, "i { --b: 1 }");
    await stage(`<style data-vite-dev-id="${app.root}/.git">i { --a: 1 }</style>
      <style data-vite-dev-id="${app.root}/../outside.css">i { --b: 1 }</style><i id="x">`);
    assert.match((await why("#x", "--a"))[0], /via \(a file that may not be read\)$/);
    assert.match((await why("#x", "--b"))[0], /via outside.css \(outside the root\)$/);
    assert.deepEqual(page.complaints, []);
  });

  await t.step("fetches cross-origin sheets where CORS allows", async () => {
    await using cdn = serveSheets();
    const link = (name, more = "") =>
      `<link rel="stylesheet" href="${cdn.url}/${name}.css" ${more}>`;
    const loaded = (name) =>
      page.waitForFunction(
        (name) => getComputedStyle(document.body).getPropertyValue(`--cdn-${name}`),
        name,
      );
    await stage(
      `${link("open")}${
        link("marked", "crossorigin")
      }<style>@import "${cdn.url}/imported.css";</style>`,
    );
    await Promise.all(["open", "marked", "imported"].map(loaded));
    assert.deepEqual(
      (await ask({ filter: "cdn" })).split("\n").slice(1),
      ["imported", "marked", "open"].map((it) => `--cdn-${it} = 1px ← :root ${cdn.url}/${it}.css`),
    );
    await stage(link("closed") + link("importing"));
    await Promise.all(["closed", "inner"].map(loaded));
    const reply = await ask({ filter: "cdn" });
    assert.match(
      reply,
      /cannot tell whether a rule wins from \S+closed.css, \S+importing.css.*retry/,
    );
    assert.match(reply, /--cdn-closed = 1px ← cannot tell: no readable rule sets it/);
    assert.match(reply, /--cdn-importing = 1px ← :root http/);
    await page.close();
  });
});
