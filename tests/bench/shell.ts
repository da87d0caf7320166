import assert from "node:assert/strict";
import { vuesonde } from "../support/cli.ts";
import { interleave, median, spread, timed } from "./measure.ts";
import { PROJECT } from "./peers.ts";
import { openStage } from "./stage.ts";

const LIMIT_MS = 400;
const QUESTION = ["vue_explain", { selector: "#row-999", what: "title" }];

/** `vuesonde call` from spawn to exit, beside the same call to a server that is running. */
export async function* shell() {
  await using stage = await openStage(["vuesonde"]);
  const tab = await stage.open("vuesonde", 1000);
  const [tool, args] = QUESTION;
  const check = (reply) => assert.match(reply, /total = 999\b/);
  const words = ["call", tool, JSON.stringify(args), `--bridge-port=${stage.mcp.port}`];
  const command = () =>
    timed(() => vuesonde(words, { cwd: PROJECT }), ({ stdout }) => check(stdout));
  const rounds = { rounds: 15, warmUp: 2 };
  const [joined, direct] = await interleave(
    rounds,
    command,
    () => timed(() => tab.ask(tool, args), check),
  );
  await stage.mcp.close();
  const [alone] = await interleave(rounds, command);
  for (const [how, samples] of [["beside a running server", joined], ["with no server", alone]]) {
    const extra = median(samples) - median(direct);
    yield {
      work: `\`vuesonde call\`, ${how}`,
      ours: spread(samples),
      beside: `over MCP: ${spread(direct)}`,
      result: `${Math.round(extra)} ms more`,
      target: `≤ ${LIMIT_MS} ms`,
      holds: extra <= LIMIT_MS,
    };
  }
}
