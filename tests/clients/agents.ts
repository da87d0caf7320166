/**
 * How each agent is pointed at the scripted model and told to trust the project, with its telemetry
 * and updates off. `files` are written in its scratch home folder. The scripted model calls a tool
 * at once, so those that do not wait for a server to start are told to.
 */
const KEY = "not-a-key";
const PROMPT = "Why is the pay button disabled?";

export const AGENTS = {
  "claude-code": ({ url }) => ({
    command: ["claude", "-p", PROMPT, "--allowedTools", "mcp__vuesonde,Read,Edit"],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      ENABLE_TOOL_SEARCH: "false",
      MCP_CONNECTION_NONBLOCKING: "false",
      MCP_CONNECT_TIMEOUT_MS: "30000",
    },
    files: { ".claude/settings.json": JSON.stringify({ enabledMcpjsonServers: ["vuesonde"] }) },
  }),

  "codex": ({ url, project }) => ({
    command: ["codex", "exec", "--skip-git-repo-check", PROMPT],
    env: { SCRIPTED_KEY: KEY },
    files: {
      ".codex/config.toml": `model_provider = "scripted"
mcp_optional_startup_grace_ms = 30000
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
projects.${JSON.stringify(project)}.trust_level = "trusted"
mcp_servers.vuesonde = { command = "unused", default_tools_approval_mode = "approve" }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
    },
  }),

  "gemini": ({ url, project }) => ({
    command: ["gemini", "--model=gemini-2.5-pro", "--approval-mode=yolo", "-p", PROMPT],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    files: {
      ".gemini/trustedFolders.json": JSON.stringify({ [project]: "TRUST_FOLDER" }),
      ".gemini/settings.json": JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      }),
    },
  }),

  "opencode": ({ url }) => ({
    command: ["opencode", "run", "--model=scripted/model", PROMPT],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    },
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        share: "disabled",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { model: {} },
          },
        },
      }),
    },
  }),
};
