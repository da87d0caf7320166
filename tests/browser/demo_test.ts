import assert from "node:assert/strict";
import { REPO, serverEnv } from "../support/mcp.ts";

Deno.test("the demo runs to its end", async () => {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", `${REPO}scripts/demo.ts`],
    env: { ...serverEnv(), DISPLAY: "", WAYLAND_DISPLAY: "" },
  }).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert(success, out + err);
  assert.match(out, /auth.user.plan = "free" .* src\/stores\/auth.ts:7/);
  assert.match(out, /auth.user.plan: "free" -> "enterprise"/);
  assert.match(
    out,
    /\{\{ money\(data.total\) \}\}[^]*orders\[2\].total = 58.5 \(ref\) {2}src\/views\/Orders.vue:10\n/,
  );
  assert.equal(out.match(/"outcome":"updated"/g).length, 3);
  assert.match(
    out,
    /^! The page is \d+ px wide on a screen of 390.*min-width: 440px } src\/style.css:\d+/m,
  );
});

Deno.test("the demo removes its copy of the shop when it is interrupted half-way", async () => {
  const copies = () =>
    [...Deno.readDirSync(`${REPO}examples/shop/.cache`)].filter(({ isDirectory }) => isDirectory)
      .map(({ name }) => name);
  Deno.mkdirSync(`${REPO}examples/shop/.cache`, { recursive: true });
  const before = copies();
  const demo = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", `${REPO}scripts/demo.ts`, "--open"],
    env: { ...serverEnv(), DISPLAY: "", WAYLAND_DISPLAY: "" },
    stdout: "piped",
  }).spawn();
  let out = "";
  for await (const text of demo.stdout.pipeThrough(new TextDecoderStream())) {
    if (!out) demo.kill("SIGINT");
    out += text;
  }
  assert.equal((await demo.status).code, 0, out);
  assert.deepEqual(copies(), before);
});
