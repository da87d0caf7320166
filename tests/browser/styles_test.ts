import assert from "node:assert/strict";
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

  await t.step("agrees with the browser on random cascades", async () => {
    const pick = chooser(7);
    const selectors = ["i", ".a", "#x", ".a.b", ":where(#x)", ":is(#y, i)", "u, .b", "#stage i"]
      .concat("i:not(#y)", ":nth-child(1 of .a)", "[title='a,b&']", ".other", "i::before");
    const wrappers = ["$", "$", "@layer p{$}", "@layer q{$}", "@layer p.r{$}", "@layer{$}"]
      .concat("@media print{$}", "@supports (color:red){$}", "@layer q{@layer s{$}}", "#stage{$}");
    for (let round = 0; round < 120; round++) {
      // Each declaration has its own value, so the browser's value names the true winner.
      let count = 0;
      const declaration = () =>
        `${pick(["margin-left", "margin", "margin-inline-start", "margin-inline"])}: ${++count}px` +
        pick(["", "", "", "", " !important"]);
      const rules = Array.from({ length: 7 }, () => {
        const body = pick([
          declaration(),
          `${declaration()};${declaration()}`,
          `&{${declaration()}}`,
        ]);
        return pick(wrappers).replace("$", () => `${pick(selectors)}{${body}}`);
      });
      const html = `<style>${pick(["", "@layer q, p;"])}${rules.join("\n")}</style>
        <i id="x" class="a b" title="a,b&amp;" dir="${pick(["ltr", "rtl"])}"
          style="${pick(["", "", "", declaration()])}"></i>`;
      await stage(html);
      const [line] = await why("#x", "margin-left");
      const [, computed, declared] = /= (\d+px) ← .*\{ \S+ (\d+px)/.exec(line) ?? [];
      assert(computed && computed === declared, `${line}\n${html}`);
    }
  });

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
    assert.match((await why("#inner", "top"))[0], /= 2px ← cannot tell/);
  });

  await t.step("says when it cannot tell", async () => {
    await stage(`<style>i { top: 1px; left: 1px; --k: 0; animation: k 1000s step-start }
      @container (width > 0) { i { top: 2px } } @scope (#stage) { i { left: 2px } }
      @keyframes k { to { opacity: 0.5; --k: 1 } }</style><i id="x"></i>`);
    assert.match((await why("#x", "top")).join("\n"), /← cannot tell.*\n.*@container.*top: 2px/);
    assert.match((await why("#x", "left")).join("\n"), /← cannot tell.*\n.*@scope.*left: 2px/);
    assert.match((await why("#x", "opacity")).join("\n"), /an animation or transition overrides/);
    assert.match((await why("#x", "--k")).join("\n"), /cannot tell why|an animation or/);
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
