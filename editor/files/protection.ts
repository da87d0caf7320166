/** Which paths are protected. Pure: the workspace supplies every spelling of a path. */
import { credentialsAt, credentialsIn, mayHoldCredentials } from "./credentials.ts";
import { SCRATCH } from "./scratch.ts";
import { below, fold, HOST, type Platform } from "./spelling.ts";

/** The inputs of {@linkcode Protection}. */
export interface ProtectionOptions {
  /** The user's entries, each with the spellings that it stands for (itself, its real path). */
  entries: { entry: string; spellings: string[] }[];
  builtIn: boolean;
  /** Absolute folders that are always protected. */
  sealed: string[];
  /** The project's folders. Their own names, and those above them, never match a bare name. */
  roots: string[];
  platform?: Platform;
}

interface Rule {
  /** `inside` is the part of the path below its root. Both are folded. */
  matches(path: string, inside: string): boolean;
  reason: string;
}

/** Decides whether a path is protected, in any letter case or Unicode form. */
export class Protection {
  readonly #rules: Rule[] = [];
  readonly #roots: string[];
  readonly #platform: Platform;
  readonly #builtIn: boolean;

  constructor({ entries, builtIn, sealed, roots, platform = HOST }: ProtectionOptions) {
    this.#platform = platform;
    // Outermost first: of two nested roots, the outer one leaves more names to match.
    this.#roots = roots.toSorted((a, b) => a.length - b.length);
    this.#rules.push({
      matches: (path) => `${path}/`.includes(`/${SCRATCH}/`),
      reason: "because that folder holds the files of a write that is under way",
    });
    for (const folder of sealed) {
      const prefix = `${fold(folder, platform).replace(/\/$/, "")}/`;
      this.#rules.push({
        matches: (path) => `${path}/`.startsWith(prefix),
        reason: "because that folder holds this server's secret",
      });
    }
    for (const { entry, spellings } of entries) {
      const detail = entry.includes("*") ? ` (matches pattern '${entry}')` : "";
      for (const spelling of spellings) {
        const folded = fold(spelling, platform).replace(/(?<=.)\/+$/, "");
        const pattern = compile(folded);
        // `private*` is about the project's files, not about the /private that macOS keeps it in.
        const bare = !folded.includes("/") && !folded.startsWith("*");
        this.#rules.push({
          matches: (path, inside) => pattern.test(bare ? inside : path),
          reason: `due to PROTECTED_PATHS configuration${detail}`,
        });
      }
    }
    this.#builtIn = builtIn;
  }

  /** Words that finish "Access to … is denied", or undefined if the absolute path is open. */
  reason(path: string, isFolder: () => boolean = () => false): string | undefined {
    const [whole, inside] = this.#folded(path);
    const rule = this.#rules.find((rule) => rule.matches(whole, inside));
    if (rule || !this.#builtIn) return rule?.reason;
    return builtInReason(credentialsAt(whole, inside, isFolder));
  }

  /** The same for what a file holds. `head` gives its start, and is called only if that counts. */
  reasonOfContent(path: string, head: () => Uint8Array): string | undefined {
    if (!this.#builtIn || !mayHoldCredentials(this.#folded(path)[1])) return undefined;
    return builtInReason(credentialsIn(head()));
  }

  #folded(path: string): [whole: string, inside: string] {
    const root = this.#roots.find((root) => below(root, path, this.#platform) !== undefined);
    const whole = fold(path, this.#platform);
    return [whole, root ? fold(below(root, path, this.#platform)!, this.#platform) : whole];
  }
}

function builtInReason(kind: string | undefined): string | undefined {
  return kind &&
    `by the built-in protection, since it is ${kind}. Ask the user for what you need ` +
      "from it (--no-default-protection lifts this).";
}

/**
 * An entry matches whole names, at any depth unless it is absolute, and covers all below it.
 *
 * Wildcards follow Python's `fnmatch`, as they do in editor-mcp, and not a glob library's rules:
 * `*` crosses `/`, and `?` and `[…]` count only beside a `*`, so `pages/[id].vue` is literal.
 */
function compile(entry: string): RegExp {
  const literal = RegExp.escape(entry);
  const source = entry.includes("*") ? `${literal}|${wildcards(entry)}` : literal;
  const start = /^([a-z]:)?\//.test(entry) ? "^" : "(?:^|/)";
  return new RegExp(`${start}(?:${source})(?:$|/|(?<=^/))`, "s");
}

function wildcards(entry: string): string {
  return entry.replace(/\*\*\/|\*+|\[!?[^\]]+\]|[^]/g, (token) => {
    if (token === "**/") return "(?:.*/)?";
    if (token.startsWith("*")) return ".*";
    if (token === "?") return ".";
    if (token.length === 1) return RegExp.escape(token);
    const set = token.replace(/[\\^]/g, "\\$&").replace(/^\[!/, "[^");
    try {
      return new RegExp(set).source;
    } catch {
      return RegExp.escape(token); // A backwards range, such as the folder `[user-id]`.
    }
  });
}
