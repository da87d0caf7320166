import { messageOf } from "../log.ts";

/** What Playwright says went wrong, without the name of its method and its log. */
export function plainMessage(error: unknown): string {
  return messageOf(error).split("\n")[0].replace(/^(\w+\.\w+: )?(Error: )?/, "");
}

/** Text that a page gave the browser, as one quoted line. Half a word could be half a secret. */
export function quoted(text: string): string {
  const head = text.length > 200 ? `${text.slice(0, 200).replace(/\S*$/, "")}…` : text;
  return JSON.stringify(head.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu, " "));
}
