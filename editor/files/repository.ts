/**
 * What git knows of a folder, read from its files, since the server may not run programs. They are
 * read past the gate, so nothing of them may be shown: they only choose among files that pass it.
 */
import { dirname, join, resolve, sep } from "node:path";
import * as disk from "./disk.ts";
import { parseIndex } from "./git_index.ts";

/** A working tree, and the folder in which git keeps what it knows of it. */
export interface Repository {
  top: string;
  gitDir: string;
}

const MAX_POINTER_BYTES = 4096;

/** The repository whose top is `folder`. In a worktree or a submodule, `.git` is a file. */
export function repositoryAt(top: string): Repository | undefined {
  const dotGit = join(top, ".git");
  const info = disk.infoOf(dotGit);
  if (!info?.isFile) {
    const isThere = disk.granted("read", dotGit) ? info : disk.exists(join(dotGit, "index"));
    return isThere ? { top, gitDir: dotGit } : undefined;
  }
  try {
    const text = new TextDecoder().decode(
      disk.readStart(dotGit, new Uint8Array(MAX_POINTER_BYTES)),
    );
    const [, gitDir] = /^gitdir: (.+)/.exec(text) ?? [];
    return gitDir ? { top, gitDir: resolve(top, gitDir) } : undefined;
  } catch {
    return undefined;
  }
}

/** The nearest repository that holds `folder`. */
export function repositoryOf(folder: string): Repository | undefined {
  return repositoryAt(folder) ??
    (folder === dirname(folder) ? undefined : repositoryOf(dirname(folder)));
}

/**
 * The files outside `root` that a search needs to read to know what git tracks there. There are some
 * when it is a worktree, or one folder of a larger repository.
 */
export function gitFilesOutside(root: string): string[] {
  const repository = repositoryOf(root);
  if (!repository) return [];
  return [join(repository.top, ".git"), join(repository.gitDir, "index")]
    .filter((path) => !path.startsWith(join(root, sep)) && disk.infoOf(path)?.isFile);
}

/**
 * The tracked files and the folders that hold them, from the top with `/`, in Unicode's composed
 * form. Undefined if the index cannot be read.
 */
export async function trackedIn({ gitDir }: Repository): Promise<Set<string> | undefined> {
  const read = async (name: string) => parseIndex(await readGitFile(gitDir, name));
  const tracked = new Set<string>();
  // Until something is added, there is no index.
  if (disk.exists(gitDir) && !disk.exists(join(gitDir, "index"))) return tracked;
  try {
    const { paths, shared } = await read("index");
    for (const each of shared ? paths.concat((await read(shared)).paths) : paths) {
      for (let path = each.normalize(); path && !tracked.has(path);) {
        tracked.add(path);
        path = path.slice(0, Math.max(0, path.lastIndexOf("/")));
      }
    }
    return tracked;
  } catch {
    return undefined;
  }
}

/** The patterns that this clone ignores besides those of `.gitignore`. */
export function excludedIn({ gitDir }: Repository): Promise<string> {
  return readGitFile(gitDir, "info/exclude").then((it) => new TextDecoder().decode(it), () => "");
}

async function readGitFile(gitDir: string, name: string): Promise<Uint8Array> {
  const path = join(gitDir, name);
  if (!disk.granted("read", path)) throw new Deno.errors.NotCapable(path);
  return await disk.read(path, name);
}
