import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { scratchFolder } from "./app.ts";

/** A git repository below the fixtures' packages, whose first commit holds `files`. */
export function repository(files) {
  const scratch = scratchFolder();
  const top = `${scratch.path}/repo`;
  const git = (...args) => {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@shop.test"];
    const output = new Deno.Command("git", { args: [...identity, ...args], cwd: top }).outputSync();
    assert(output.success, new TextDecoder().decode(output.stderr));
    return new TextDecoder().decode(output.stdout).trim();
  };
  /** A file whose text is null is removed. */
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(`${top}/${path}`), { recursive: true });
      if (text === null) rmSync(`${top}/${path}`);
      else writeFileSync(`${top}/${path}`, text);
    }
  };
  const commit = (files) => {
    write(files);
    git("add", "-A");
    git("commit", "-qm", "A change");
    return git("rev-parse", "HEAD");
  };
  mkdirSync(top);
  git("init", "-q");
  if (files) commit(files);
  return { top, git, write, commit, [Symbol.dispose]: scratch[Symbol.dispose] };
}
