/** Our PostToolUse hook in Claude Code's settings. */
import type { Setting } from "./config_file.ts";
import { at } from "./formats.ts";
import { type Launch, shellLine } from "./launch.ts";

/** Claude Code sets it for a hook, which runs wherever the agent's shell last went. */
export const PROJECT_VARIABLE = "$CLAUDE_PROJECT_DIR";

/** Longer than the wait for a tab and for its verdict together. */
const TIMEOUT_SECONDS = 25;

/** Adds the hook after the others, or renews the command of the one that is there. */
export function hookSettings({ start, flags }: Launch, document: unknown): Setting[] {
  const words = [...start, "hook", ...flags.filter((flag) => flag !== "--sandbox")];
  const command = shellLine(words, PROJECT_VARIABLE);
  const path = ["hooks", "PostToolUse"];
  const groups = at(document, path) ?? [];
  if (!Array.isArray(groups)) throw new Error("hooks.PostToolUse must be a list.");
  for (const [index, group] of groups.entries()) {
    const place = [at(group, ["hooks"])].flat().findIndex((hook) => isOurs(at(hook, ["command"])));
    if (place >= 0) return [[[...path, index, "hooks", place, "command"], command]];
  }
  const hooks = [{ type: "command", command, timeout: TIMEOUT_SECONDS }];
  return [[[...path, groups.length], { matcher: "Edit|MultiEdit|Write", hooks }]];
}

function isOurs(command: unknown): boolean {
  return /(bin\.js|mod\.[jt]s|vuesonde\S*|vuesonde\/start\S* \S+)'? hook --root=/.test(
    String(command),
  );
}
