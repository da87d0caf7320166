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
  assert.equal(out.match(/"outcome":"updated"/g).length, 2);
});
