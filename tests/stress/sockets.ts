/** A page that sends what no page should: malformed, oversized, unasked and flooding messages. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { connect } from "node:net";
import { MAX_MESSAGE_LENGTH } from "../../protocol/mod.ts";
import { until } from "../support/app.ts";
import { seeded } from "../support/editor.ts";
import { startServer } from "../support/mcp.ts";
import { fakeTab, MEASURED, memoryOf } from "./support.ts";

/** A frame as a client sends it, with a mask of zeros. `first` holds FIN and the opcode. */
function frame(first, payload, length = Buffer.byteLength(payload)) {
  const header = Buffer.alloc(length < 126 ? 6 : 14);
  header.set([first, 0x80 | (length < 126 ? length : 127)]);
  if (length >= 126) header.writeBigUInt64BE(BigInt(length), 2);
  return Buffer.concat([header, Buffer.from(payload)]);
}

const text = (value) => frame(0x81, typeof value === "string" ? value : JSON.stringify(value));
const FRAGMENT = "x".repeat(128 * 1024);
const ABOUT = { protocol: 1, id: "tbad", load: "1bb", url: "", title: "" };
/** More than the system's buffers hold, so a sender gets this far only if it is being read. */
const ENDLESS_BYTES = 100e6;

/** Each gives what to send once, and what to go on sending until the socket is closed. */
const OFFENCES = [
  // As Chromium sends a large message: in fragments.
  () => [
    Buffer.concat([0x01, ...Array(60).fill(0x00), 0x80].map((first) => frame(first, FRAGMENT))),
  ],
  () => [frame(0x81, "", 2 ** 40), Buffer.alloc(60_000)],
  () => [text({ about: { ...ABOUT, title: "x".repeat(MAX_MESSAGE_LENGTH) } })],
  () => [frame(0x82, "binary")],
  () => [frame(0x80, "a continuation of nothing")],
  ({ pick }) => [text(pick(["", "{", "null", "7", '"about"', "[".repeat(100_000)]))],
  ({ pick }) => [text({ [pick(["about", "reply"])]: null })],
  ({ pick }) => [text({ about: { ...ABOUT, id: pick([null, {}, "a\nb", "x".repeat(99)]) } })],
  () => [text({ about: { ...ABOUT, url: { toString: 1 } } })],
  () => [text({ about: ABOUT }), text({ about: ABOUT })],
  () => [text({ about: ABOUT }), text({ about: { ...ABOUT, url: "x".repeat(200_000) } })],
  ({ int }) => [text({ about: ABOUT }), text({ reply: { id: int(0, 99), url: "", result: 1 } })],
  () => [text({}), text({ method: "delete_file", params: { filepath: "a" } })],
  ({ int, list }) => [text({}), Buffer.from(list(999, 999, () => int(0, 255)))],
];

/** Resolves when the bridge has hung up. */
async function offend(port, [first, again]) {
  const socket = connect({ host: "127.0.0.1", port }).on("error", () => {});
  const closed = new Promise((resolve) => socket.on("close", resolve));
  socket.write(
    `GET /page HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nOrigin: http://localhost:2\r\n` +
      "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n" +
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
  );
  assert.match(String(await once(socket, "data")), /^HTTP\/1.1 101/);
  // The bridge also drops a socket that says nothing, but much later.
  let ignored = false;
  // Like a browser, it hangs up when the bridge says goodbye.
  socket.on("data", (chunk) => chunk[0] === 0x88 && socket.destroy());
  socket.setTimeout(20_000, () => ignored = Boolean(socket.destroy()));
  for (let next = first, sent = 0; next && !socket.destroyed; next = again) {
    assert((sent += next.length) < ENDLESS_BYTES, `the bridge keeps reading after ${first}`);
    await new Promise((resolve) => socket.write(next, () => setTimeout(resolve)));
  }
  await closed;
  assert(!ignored, `the bridge put up with ${String(first).slice(0, 200)}`);
}

export async function badSockets({ seed, rounds }) {
  const random = seeded(seed);
  await using server = await startServer({ permissions: MEASURED });
  await server.ok("vue_status");
  /** A well-behaved tab, which answers every question with `error`. */
  async function goodTab(error, about) {
    const socket = await fakeTab(server.port, about);
    socket.onmessage = ({ data }) =>
      socket.send(JSON.stringify({ reply: { id: JSON.parse(data).id, url: "", error } }));
    return socket;
  }
  const ask = async () => (await server.call("vue_route", { tab: "tfake" })).text;

  // A reloaded tab takes its name back from a socket that lingers. An older page does not.
  const lingering = await fakeTab(server.port, { focusedAt: 1 });
  await until(async () => (await server.call("vue_route", { tab: "tnone" })).text, /tab tfake/);
  const good = await goodTab("here", { load: "2bb", focusedAt: 2 });
  await lingering.closed;
  await (await goodTab("stale", { focusedAt: 1 })).closed;
  await until(ask, /here$/);

  const before = await memoryOf(server);
  for (let round = 0; round < rounds; round++) {
    await Promise.all([
      ...OFFENCES.map((offence) => offend(server.port, offence(random))),
      ask().then((reply) => assert.match(reply, /here$/)),
    ]);
  }
  const crowd = await Promise.allSettled(
    Array.from({ length: 80 }, (_, i) => fakeTab(server.port, { id: `t${i}` })),
  );
  const admitted = crowd.flatMap(({ value }) => value ?? []);
  assert.equal(admitted.length + 1, 64);
  assert.match(await ask(), /here$/);
  await Promise.all([good, ...admitted].map((socket) => (socket.close(), socket.closed)));

  const after = await memoryOf(server);
  assert(after.live < before.live + 5, `${before.live} MB grew to ${after.live}`);
  assert(after.peak < before.peak + 200, `a peak of ${before.peak} MB grew to ${after.peak}`);
  return { sockets: rounds * OFFENCES.length, before, after };
}
