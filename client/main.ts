/**
 * The script that every page load pays for: the recorders and the connection. The code that
 * answers questions is as large again, and waits in `answers.ts` until there is one.
 */
import { type Answer, Connection } from "./connection/connection.ts";
import { exposed } from "./connection/exposed.ts";
import { loadScript, locateBridge } from "./connection/endpoint.ts";
import { watchRemotes } from "./patches/federation.ts";
import { lastSeq, running } from "./record/cause.ts";
import { followRoot, startRecording } from "./record/mod.ts";
import { keepMocks } from "./record/mocks.ts";
import { installPicker } from "./dom/picker.ts";
import { keepTabName } from "./dom/tab.ts";
import { watchFields } from "./values/fields.ts";
import { watchForRef } from "./patches/reach.ts";
import { installHook } from "./patches/devtools_hook.ts";
import { onRootCreated } from "./patches/roots.ts";

let answering: Promise<{ answer: Answer }> | undefined;

const answer: Answer = async (request) => {
  answering ??= loadScript("answers.js");
  answering.catch(() => answering = undefined);
  const loaded = await answering;
  if (!running.answering++) running.askedAt = lastSeq();
  return loaded.answer(request).finally(() => running.answering--);
};

function start(): void {
  exposed.answer = answer;
  const connection = new Connection(locateBridge, answer);
  keepTabName();
  keepMocks();
  onRootCreated((root) => {
    followRoot(root);
    connection.announceSoon();
  });
  watchFields(self);
  startRecording();
  watchRemotes();
  watchForRef();
  installPicker();
  // After every `onHook`: a Vue that loaded first replays its events at once.
  installHook();
  connection.open();
}

// A page may get the script twice, from a plugin and from a tag.
const STARTED = Symbol.for("vuesonde");
if (!(STARTED in globalThis)) {
  Object.defineProperty(globalThis, STARTED, { value: exposed });
  start();
}
