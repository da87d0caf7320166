import assert from "node:assert/strict";
import { ensureShell } from "../../scripts/toolchain.ts";
import { body, openApp, until } from "../support/app.ts";
import { vuesonde } from "../support/cli.ts";
import { startServer } from "../support/mcp.ts";

/** An image's size, and how many pixels it has of each of the fixture's colours. Runs in a page. */
async function pixelsOf({ data, mimeType }) {
  const image = await createImageBitmap(
    await (await fetch(`data:${mimeType};base64,${data}`)).blob(),
  );
  const { width, height } = image;
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.drawImage(image, 0, 0);
  const all = pen.getImageData(0, 0, width, height).data;
  const count = { secret: 0, plain: 0, mask: 0, red: 0, handle: 0 };
  for (let i = 0; i < all.length; i += 4) {
    const [r, g, b] = [all[i], all[i + 1], all[i + 2]];
    if (g > r + 90 && g > b + 90) count.secret++;
    else if (b > r + 150 && b > g + 150) count.plain++;
    else if (r === 255 && g === 0 && b === 255) count.mask++;
    else if (r === 204 && g === 0 && b === 0) count.red++;
    else if (r === 255 && g === 204 && b === 0) count.handle++;
  }
  return { size: `${width}x${height}`, ...count };
}

Deno.test("vue_screenshot", async (t) => {
  const env = { VUESONDE_BROWSER: await ensureShell() };
  await using app = await openApp("picture", { args: ["--allow-browser"], env });
  const { mcp } = app;
  // Nothing in the page tells that this one is a secret.
  Deno.writeTextFileSync(`${app.root}/.env.staging`, "MAP_SECRET=harbour-7731-lantern\n");
  const blank = await app.browser.newPage();
  await app.page.setViewportSize({ width: 1280, height: 800 });
  const tabOf = (reply) => /^tab (\w+)/.exec(reply)[1];
  const person = tabOf(await mcp.ok("vue_status"));
  const own = tabOf(await mcp.ok("vue_open", { url: app.url }));
  const shoot = async (args, server = mcp, tool = "vue_screenshot") => {
    const { text, image, isError } = await server.call(tool, args);
    assert(!isError, text);
    return { text: body(text), image, ...await blank.evaluate(pixelsOf, image) };
  };
  const evaluate = (tab, value) =>
    tab === own
      ? mcp.ok("vue_interact", { tab, action: "evaluate", value })
      : app.page.evaluate(value);
  const assertMasked = ({ secret, plain, mask, text }) => {
    assert.equal(secret, 0, text);
    assert(plain > 50 && mask > 500, `${plain} plain and ${mask} covered pixels`);
    assert.match(text, /^Secrets are covered/m);
  };

  for (const [kind, tab] of [["our browser", own], ["a person's tab", person]]) {
    await t.step(`${kind}: the viewport, without its secrets`, async () => {
      const shot = await shoot({ tab });
      assert.equal(shot.size, "1280x800");
      assert.match(shot.text, /^The viewport 1280x800\.\n/);
      assert.equal(shot.text.includes("Drawn from the DOM"), tab === person);
      assertMasked(shot);
      assertMasked(await shoot({ tab, selector: "#sentence" }));
      for (const selector of ["#plain", "#town"]) {
        const { plain, mask } = await shoot({ tab, selector });
        assert(plain > 50 && !mask, selector);
      }
    });

    await t.step(`${kind}: an element that is out of view, and one that is hidden`, async () => {
      const { size, red, text } = await shoot({ tab, selector: "#swatch" });
      assert.deepEqual([size, red > 0.97 * 120 * 50], ["120x50", true]);
      assert.match(text, /^@\d+ div#swatch: 120x50 at 0,3\d{3} in the viewport/);
      const deep = await shoot({ tab, selector: "#deep" });
      assert.equal(deep.size, "320x60");
      assert.match(deep.text, /not all in view in @\d+ div#scroller/);
      assertMasked(deep);
      assert.match(await mcp.fails("vue_screenshot", { tab, selector: "#gone" }), /display: none/);
    });

    await t.step(`${kind}: handles are drawn on request`, async () => {
      const [bare, marked] = [await shoot({ tab }), await shoot({ tab, annotate: true })];
      assert(!bare.handle && marked.handle > 500, `${bare.handle} and ${marked.handle}`);
      assertMasked(marked);
    });

    await t.step(`${kind}: a long page is cut, and the app has noticed nothing`, async () => {
      const top = await shoot({ tab, full_page: true });
      assert.deepEqual([top.size, top.red], ["1280x2000", 0]);
      assertMasked(top);
      assert.match(
        await evaluate(tab, "`(${noticed}) ${document.body.children.length}`"),
        /\(\) 2\b/,
      );
      assert.doesNotMatch(await mcp.ok("vue_timeline", { tab }), /SnapDOM|GET /);
      const [, value] = /shows 0 to 2000 of 3\d{3} px .* action=scroll value=(0,\d+)\./.exec(
        top.text,
      );
      await evaluate(tab, `scrollBy(${value})`);
      const rest = await shoot({ tab, full_page: true });
      assert(rest.red > 0.97 * 120 * 50 && rest.mask > 500 && !rest.secret, rest.text);
      assert.equal((await shoot({ tab })).secret, 0);
    });

    await t.step(`${kind}: a picture that is larger than a message`, async () => {
      await evaluate(
        tab,
        `(${() => {
          const canvas = Object.assign(document.createElement("canvas"), {
            id: "noise",
            width: 500,
            height: 400,
          });
          const data = new Uint8ClampedArray(800_000).map((_, i) =>
            i % 4 === 3 ? 255 : Math.sin(i) * 1e9 & 255
          );
          canvas.getContext("2d").putImageData(new ImageData(data, 500), 0, 0);
          canvas.style = "position: fixed; inset: 0";
          document.body.append(canvas);
        }})()`,
      );
      const { size, image } = await shoot({ tab, selector: "#noise", annotate: true });
      assert.deepEqual([size, image.data.length > 512 * 1024], ["500x400", true]);
    });
  }

  const visit = (mode) => mcp.ok("vue_run", { url: `${app.url}?mode=${mode}` }).then(tabOf);

  await t.step("a secret that cannot be measured has the page drawn instead", async () => {
    for (const mode of ["generated", "moving"]) {
      const shot = await shoot({ tab: await visit(mode) });
      assert.match(shot.text, /^Drawn from the DOM, since a secret/m);
      assertMasked(shot);
    }
  });

  await t.step(
    "a wide page is made smaller, and its fault is named before the picture",
    async () => {
      const shot = await shoot({ tab: await visit("wide"), full_page: true });
      assert.match(shot.size, /^1280x1\d{3}$/);
      assert.match(
        shot.text,
        /picture is at 50%\.\nCut: it shows 0 to 2560 of 4000 px from the left/,
      );
      assert.match(shot.text, /^! .*div#wide.* src\/App\.vue:\d+/m);
      assert.equal(shot.secret, 0);
      await evaluate(own, 'document.dir = "rtl"');
      const { secret, plain, mask } = await shoot({ tab: own, full_page: true });
      assert(!secret && plain && mask, `From the right: ${secret}, ${plain} and ${mask}`);
    },
  );

  await t.step("a run ends with a picture, unless it fails", async () => {
    const steps = [{ action: "resize", value: "390x844" }];
    const shot = await shoot({ url: app.url, steps, screenshot: true }, mcp, "vue_run");
    assert.equal(shot.size, "390x844");
    assert.match(shot.text, /Done: 1 of 1 steps\.\nThe viewport 390x844/);
    assertMasked(shot);
    await mcp.fails("vue_run", { steps: [{ action: "click", selector: "::" }], screenshot: true });
  });

  await t.step("--show-secrets shows them", async () => {
    await using open = await startServer({
      root: app.root,
      port: mcp.port,
      args: ["--show-secrets"],
    });
    await app.page.reload();
    await until(() => open.ok("vue_status"), new RegExp(`tab ${person}`));
    const { secret, mask } = await shoot({ tab: person, selector: "#sentence" }, open);
    assert(secret > 200 && !mask, `${secret} and ${mask}`);
  });

  await t.step("call writes the image to a file that only the user can read", async () => {
    const args = JSON.stringify({ tab: person, selector: "#swatch" });
    const words = ["call", "vue_screenshot", args, `--bridge-port=${mcp.port}`];
    const { stdout } = await vuesonde(words, { cwd: app.root });
    const [, path] = /^image (.+\.png)$/m.exec(stdout) ?? assert.fail(stdout);
    const [{ mode }, data] = [Deno.statSync(path), Deno.readFileSync(path).toBase64()];
    Deno.removeSync(path);
    assert.equal(mode & 0o777, 0o600);
    assert.equal((await blank.evaluate(pixelsOf, { data, mimeType: "image/png" })).size, "120x50");
  });
});
