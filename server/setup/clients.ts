import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Environment } from "../config.ts";

/** The user's folders, and the system that they are on. */
export interface Places {
  project: string;
  home?: string;
  /** Windows's `%APPDATA%` and `%LOCALAPPDATA%`. */
  appData?: string;
  localAppData?: string;
  os: typeof Deno.build.os;
}

/** An editor or agent, and where it keeps its MCP servers. */
export interface McpClient {
  /** The project's own file, or the user's for a client that has only that. */
  file(places: Places): string;
  /** Whether the file is the user's. The server is then not started in the project. */
  personal?: boolean;
  /** The key that holds the servers by name. */
  key: string;
  /** What an entry needs beside its command. */
  fields?: Record<string, unknown>;
  /** Whether `command` holds the arguments too, and `environment` the variables. */
  oneList?: boolean;
  /** What stands for the project's folder, where the server may be started elsewhere. */
  projectVariable?: string;
  /** Whether it also reads the file when it is started in a folder below, and starts us there. */
  anyFolder?: boolean;
  /** Whether a comment or a trailing comma makes it reject the file. */
  strictJson?: boolean;
  /** The folder of the project in which it looks for skills, if not `.agents/skills`. */
  skills?: string;
  /** What shows that it is in use: a file of the project, its terminal's variable, a home folder. */
  signs?: { project: string[]; variable?: [name: string, value?: string]; home?: string };
  /** What makes it pick the entry up. */
  next: string;
}

/** Every client that `init` knows. */
export const CLIENTS: Readonly<Record<string, McpClient>> = {
  "claude-code": {
    file: inProject(".mcp.json"),
    key: "mcpServers",
    anyFolder: true,
    strictJson: true,
    skills: ".claude/skills",
    signs: {
      project: [".mcp.json", ".claude", "CLAUDE.md"],
      variable: ["CLAUDECODE"],
      home: ".claude",
    },
    next: "Start Claude Code in the project, and approve the server.",
  },
  "claude-desktop": {
    file: (places) => join(claudeDesktopData(places), "Claude", "claude_desktop_config.json"),
    personal: true,
    key: "mcpServers",
    strictJson: true,
    next: "Quit Claude Desktop and start it again.",
  },
  "cursor": {
    file: inProject(".cursor/mcp.json"),
    key: "mcpServers",
    projectVariable: "${workspaceFolder}",
    signs: { project: [".cursor", ".cursorrules"], variable: ["CURSOR_TRACE_ID"], home: ".cursor" },
    next: "Turn the server on in Cursor's MCP settings.",
  },
  "vscode": {
    file: inProject(".vscode/mcp.json"),
    key: "servers",
    fields: { type: "stdio" },
    skills: ".github/skills",
    // Every create-vite project has a `.vscode`, so that folder alone says nothing.
    signs: { project: [".vscode/mcp.json", ".github/copilot-instructions.md"], home: ".copilot" },
    next: "Start the server from VS Code's list of MCP servers.",
  },
  "codex": {
    file: inProject(".codex/config.toml"),
    key: "mcp_servers",
    anyFolder: true,
    signs: { project: [".codex"], variable: ["CODEX_THREAD_ID"], home: ".codex" },
    next: "Start Codex in the project. It reads that file only if you trust the project.",
  },
  "gemini": {
    file: inProject(".gemini/settings.json"),
    key: "mcpServers",
    signs: {
      project: [".gemini", "GEMINI.md"],
      variable: ["GEMINI_CLI"],
      home: ".gemini/settings.json",
    },
    next: "Start Gemini CLI in the project. It starts the server only if you trust the folder.",
  },
  "antigravity": {
    file: inProject(".agents/mcp_config.json"),
    key: "mcpServers",
    signs: { project: [".agents/mcp_config.json"] },
    next: "Start Antigravity in the project.",
  },
  "opencode": {
    file: ({ project }) =>
      [join(project, "opencode.jsonc")].find(isThere) ?? join(project, "opencode.json"),
    key: "mcp",
    fields: { type: "local" },
    oneList: true,
    anyFolder: true,
    signs: {
      project: ["opencode.json", "opencode.jsonc", ".opencode"],
      variable: ["OPENCODE"],
      home: ".config/opencode",
    },
    next: "Start opencode in the project.",
  },
  "devin": {
    file: inProject(".devin/mcp_config.json"),
    key: "mcpServers",
    signs: { project: [".devin"] },
    next: "Open the project in Devin Desktop.",
  },
  "windsurf": {
    file: (places) => join(homeOf(places), ".codeium", "windsurf", "mcp_config.json"),
    personal: true,
    key: "mcpServers",
    next: 'Restart Windsurf. If it has become Devin Desktop, run "init devin" instead.',
  },
  "zed": {
    file: inProject(".zed/settings.json"),
    key: "context_servers",
    signs: { project: [".zed"], variable: ["TERM_PROGRAM", "zed"], home: ".config/zed" },
    next: "Open the project in Zed, and trust it.",
  },
};

/** This user's places, for a project. */
export function placesOf(project: string): Places {
  const environment = new Environment();
  return {
    project,
    home: environment.get("HOME") ?? environment.get("USERPROFILE"),
    appData: environment.get("APPDATA"),
    localAppData: environment.get("LOCALAPPDATA"),
    os: Deno.build.os,
  };
}

/**
 * The clients that this project or terminal shows signs of, each with its sign. Failing those, the
 * ones that the user has.
 */
export function findClients({ project, home }: Places): Map<string, string> {
  const environment = new Environment();
  const used = new Map<string, string>();
  const installed = new Map<string, string>();
  for (const [name, { signs }] of Object.entries(CLIENTS)) {
    const file = signs?.project.find((file) => isThere(join(project, file)));
    const [variable, value] = signs?.variable ?? [];
    const given = variable && environment.get(variable);
    if (file) used.set(name, file);
    else if (given && given === (value ?? given)) used.set(name, `$${variable}`);
    else if (home && signs?.home && isThere(join(home, signs.home))) {
      installed.set(name, `~/${signs.home}`);
    }
  }
  return used.size ? used : installed;
}

function inProject(path: string): McpClient["file"] {
  return ({ project }) => join(project, path);
}

/** What may not be read is not there for us. `existsSync` would throw. */
function isThere(path: string): boolean {
  try {
    Deno.statSync(path);
    return true;
  } catch {
    return false;
  }
}

function homeOf({ home }: Places): string {
  if (home) return home;
  throw new Error("This editor's config is in the home folder, but HOME is unset or unreadable.");
}

function claudeDesktopData(places: Places): string {
  const { os, appData, localAppData } = places;
  if (os === "darwin") return join(homeOf(places), "Library", "Application Support");
  if (os !== "windows") return join(homeOf(places), ".config");
  // Installed as an MSIX package, it reads a private copy of %APPDATA%.
  const packages = localAppData && join(localAppData, "Packages");
  const own = packages && isThere(packages) &&
    readdirSync(packages).find((name) => name.startsWith("Claude_"));
  if (own) return join(packages, own, "LocalCache", "Roaming");
  return appData ?? join(homeOf(places), "AppData", "Roaming");
}
