/** Asks git, only in ways that write nothing. */
import { resolve } from "node:path";

/** What git printed as it failed. */
export class GitError extends Error {}

/** The output of a git command in a folder. No argument passes through a shell. */
export async function git(folder: string, ...args: string[]): Promise<string> {
  const env = { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" };
  const words = ["-C", folder, "-c", "core.quotePath=false", ...args];
  let output: Deno.CommandOutput;
  try {
    output = await new Deno.Command("git", { args: words, env, stdin: "null" }).output();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Error("The base comes from git, which is not on the server's PATH. Install git.");
  }
  const decoder = new TextDecoder();
  if (output.success) return decoder.decode(output.stdout);
  throw new GitError(`git ${args[0]} failed: ${decoder.decode(output.stderr).trim()}`);
}

/** The entries of a listing that git ends with NULs. */
export async function gitList(folder: string, command: string, ...args: string[]) {
  return (await git(folder, command, "-z", ...args)).split("\0").slice(0, -1);
}

/** The top of the working tree that holds a folder. */
export async function topOf(folder: string): Promise<string> {
  try {
    return resolve((await git(folder, "rev-parse", "--show-toplevel")).replace(/\n$/, ""));
  } catch (error) {
    if (!(error instanceof GitError && error.message.includes("not a git repository"))) throw error;
    throw new Error(
      `${folder} is in no git repository, so there is no base to compare with. ` +
        "Run `git init` and commit the version that works.",
    );
  }
}

/** The text of a file in a commit, if it is there. `path` starts from `folder`. */
export function textAt(folder: string, commit: string, path: string): Promise<string | undefined> {
  return git(folder, "cat-file", "blob", `${commit}:./${path}`).catch(() => undefined);
}
