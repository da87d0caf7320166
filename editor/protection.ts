/** Which paths are protected. Pure: the workspace supplies every spelling of a path. */
import { below, fold, HOST, type Platform } from "./spelling.ts";

/** What is protected by default. `.env.example` is exempt. A `*` may stand only at one end. */
const BUILT_IN_PROTECTION: readonly string[] = [
  ".env",
  ".env.*",
  ".git",
  ".ssh",
  ".npmrc",
  // Private keys.
  "id_rsa",
  "id_dsa",
  "id_ecdsa",
  "id_ecdsa_sk",
  "id_ed25519",
  "id_ed25519_sk",
  "*.pem",
  "*.key",
  "*.p12",
  "*.pfx",
  "*.ppk",
  // Editors' MCP configs: they hold tokens, and whoever writes one chooses what runs next.
  ".mcp.json",
  ".claude.json",
  "claude_desktop_config.json",
  "mcp_config.json",
  ".cursor/mcp.json",
  ".vscode/mcp.json",
  "User/mcp.json",
  ".codex/config.toml",
  ".gemini/settings.json",
  ".zed/settings.json",
  "zed/settings.json",
];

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
  reason(path: string): string | undefined {
    const root = this.#roots.find((root) => below(root, path, this.#platform) !== undefined);
    const whole = fold(path, this.#platform);
    const inside = root ? fold(below(root, path, this.#platform)!, this.#platform) : whole;
    const rule = this.#rules.find((rule) => rule.matches(whole, inside));
    return rule?.reason ?? (this.#builtIn ? builtInReason(whole) : undefined);
  }
}

/** A search asks about every file, so one pattern rules most out before any entry is tried. */
const MAYBE_BUILT_IN = new RegExp(
  BUILT_IN_PROTECTION.map((entry) => RegExp.escape(entry.toLowerCase().replace("*", ""))).join("|"),
);
let builtInPatterns: RegExp[] | undefined;

function builtInReason(folded: string): string | undefined {
  if (!MAYBE_BUILT_IN.test(folded)) return undefined;
  const path = folded.replace(/\/\.env\.example$/, "");
  builtInPatterns ??= BUILT_IN_PROTECTION.map((entry) => compile(entry.toLowerCase()));
  const entry = BUILT_IN_PROTECTION.find((_, i) => builtInPatterns![i].test(path));
  return entry && `by the built-in protection of '${entry}' (--no-default-protection lifts it)`;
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
