import { join } from "node:path";

/** The user's folders, and the system that they are on. */
export interface Places {
  project: string;
  home?: string;
  /** Windows's `%APPDATA%`. */
  appData?: string;
  os: typeof Deno.build.os;
}

/** Where an editor keeps its MCP servers. */
export interface McpClient {
  /** The project's own file, or the user's for an editor that has only that. */
  file(places: Places): string;
  /** The key that holds the servers by name. */
  key: string;
  /** What an entry needs beside its command. */
  fields?: Record<string, string>;
  /** What makes the editor pick the entry up. */
  next: string;
}

/** Every editor that `init` knows. */
export const CLIENTS: Readonly<Record<string, McpClient>> = {
  "claude-code": {
    file: inProject(".mcp.json"),
    key: "mcpServers",
    next: "Start Claude Code in the project, and approve the server.",
  },
  "claude-desktop": {
    file: (places) => join(applicationData(places), "Claude", "claude_desktop_config.json"),
    key: "mcpServers",
    next: "Quit Claude Desktop and start it again.",
  },
  "cursor": {
    file: inProject(".cursor", "mcp.json"),
    key: "mcpServers",
    next: "Turn the server on in Cursor's MCP settings.",
  },
  "vscode": {
    file: inProject(".vscode", "mcp.json"),
    key: "servers",
    fields: { type: "stdio" },
    next: "Start the server from VS Code's list of MCP servers.",
  },
  "codex": {
    file: inProject(".codex", "config.toml"),
    key: "mcp_servers",
    next: "Start Codex in the project. It reads that file only if you trust the project.",
  },
  "gemini": {
    file: inProject(".gemini", "settings.json"),
    key: "mcpServers",
    next: "Start Gemini CLI in the project.",
  },
  "windsurf": {
    file: (places) => join(homeOf(places), ".codeium", "windsurf", "mcp_config.json"),
    key: "mcpServers",
    next: "Restart Windsurf.",
  },
  "zed": {
    file: inProject(".zed", "settings.json"),
    key: "context_servers",
    next: "Open the project in Zed.",
  },
};

function inProject(...names: string[]): McpClient["file"] {
  return ({ project }) => join(project, ...names);
}

function homeOf({ home }: Places): string {
  if (home) return home;
  throw new Error("This editor's config is in the home folder, but HOME is unset or unreadable.");
}

function applicationData(places: Places): string {
  if (places.os === "windows") return places.appData ?? join(homeOf(places), "AppData", "Roaming");
  return join(homeOf(places), places.os === "darwin" ? "Library/Application Support" : ".config");
}
