import { payloads } from "../record/payloads.ts";
import { requests } from "../record/requests.ts";
import { storageCalls } from "../record/storage.ts";
import { learnSecrets } from "../values/known_secrets.ts";
import { dataIn, heldName } from "./words.ts";

const examined = new WeakSet<object>();

/** Learns the secrets that were sent, received or stored, so that they stay masked under any name. */
export function learnRecordedSecrets(): void {
  const learn = (entry: object, data: () => object) => {
    if (!examined.has(entry) && examined.add(entry)) learnSecrets(data());
  };
  for (const request of requests.entries) learn(request, () => ({ sent: dataIn(request.sent) }));
  for (const call of storageCalls.entries) {
    learn(call, () => ({ [heldName(call.key)]: dataIn(call.value) }));
  }
  for (const [payload] of payloads) learn(payload, () => ({ body: payload.body }));
}
