//! How to run each agent offline, and how its model spells the common calls.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{TestRepo, project_file, write};
use crate::wire::ToolCall;

const KEY: &str = "made-up";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Copilot,
    Gemini,
    OpenCode,
    Pi,
    Qwen,
}

impl Agent {
    /// Its program, and its name to `--host`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
            Self::Pi => "pi",
            Self::Qwen => "qwen",
        }
    }

    /// One prompt, with the agent's own permission checks out of the way.
    pub fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["-p", "Work.", "--permission-mode", "bypassPermissions"],
            Self::Codex => &["exec", "-s", "danger-full-access", "Work."],
            Self::Copilot => &["-p", "Work.", "--allow-all"],
            Self::Gemini | Self::Qwen => &["-y", "-p", "Work."],
            Self::OpenCode => &["run", "Work."],
            Self::Pi => &["-p", "Work."],
        }
    }

    /// What starts a session in a new worktree, if it can make one.
    pub fn worktree_arguments(self) -> Option<&'static [&'static str]> {
        match self {
            Self::OpenCode | Self::Pi => None,
            Self::Codex => Some(&["--worktree"]),
            _ => Some(&["--worktree", "side"]),
        }
    }

    /// The variable that moves its user's folder.
    pub fn folder_variable(self) -> &'static str {
        match self {
            Self::Claude => "CLAUDE_CONFIG_DIR",
            Self::Codex => "CODEX_HOME",
            Self::Copilot => "COPILOT_HOME",
            Self::Gemini => "GEMINI_CLI_HOME",
            Self::OpenCode => "XDG_CONFIG_HOME",
            Self::Pi => "PI_CODING_AGENT_DIR",
            Self::Qwen => "QWEN_HOME",
        }
    }

    pub fn project_settings(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Copilot => ".github/hooks/doberman.json",
            Self::Gemini => ".gemini/settings.json",
            Self::OpenCode => ".opencode/plugins/doberman.js",
            Self::Pi => ".pi/extensions/doberman.js",
            Self::Qwen => ".qwen/settings.json",
        }
    }

    pub fn environment(self, url: &str) -> Vec<(&'static str, String)> {
        let (versioned, linger) = (format!("{url}/v1"), project_file("tests/agents/linger.sh"));
        let pairs = match self {
            Self::Claude => vec![
                ("ANTHROPIC_BASE_URL", url),
                ("ANTHROPIC_API_KEY", KEY),
                ("CLAUDE_CODE_MAX_RETRIES", "0"),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ],
            Self::Codex => vec![("MOCK_KEY", KEY)],
            Self::Copilot => vec![
                ("COPILOT_OFFLINE", "true"),
                ("COPILOT_AUTO_UPDATE", "false"),
                ("COPILOT_PROVIDER_BASE_URL", &versioned),
                ("COPILOT_PROVIDER_API_KEY", KEY),
                ("COPILOT_MODEL", "gpt-4.1"),
            ],
            Self::Gemini => vec![("GEMINI_API_KEY", KEY), ("GOOGLE_GEMINI_BASE_URL", url)],
            Self::OpenCode => vec![
                ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
                ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
                ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
                ("npm_config_offline", "true"),
            ],
            Self::Pi => vec![("PI_OFFLINE", "1"), ("PI_TELEMETRY", "0"), ("PI_SKIP_VERSION_CHECK", "1")],
            Self::Qwen => vec![
                ("OPENAI_API_KEY", KEY),
                ("OPENAI_BASE_URL", &versioned),
                ("OPENAI_MODEL", "m"),
                ("BASH_ENV", linger.to_str().unwrap()),
            ],
        };
        pairs.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
    }

    /// Writes the user's settings: the model, trust in the repository, and an MCP server called `notes`.
    /// `moved` is the value of [`Self::folder_variable`].
    pub fn configure(self, repo: &TestRepo, moved: Option<&Path>, url: &str) {
        let (root, home) = (repo.root.to_str().unwrap(), moved.unwrap_or(&repo.home));
        let folder = moved.map_or_else(|| repo.home.join(format!(".{}", self.name())), Path::to_owned);
        let args = json!([project_file("tests/agents/notes_server.cjs"), repo.root.join("notes.txt")]);
        let servers = json!({ "notes": { "command": "node", "args": args } });
        match self {
            Self::Claude => write(&home.join(".claude.json"), json!({ "mcpServers": servers }).to_string()),
            Self::Codex => write(
                &folder.join("config.toml"),
                format!(
                    "model_provider = 'mock'\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n\
                     [model_providers.mock]\nname = 'mock'\nbase_url = '{url}/v1'\nenv_key = 'MOCK_KEY'\n\
                     wire_api = 'responses'\nrequest_max_retries = 0\nstream_max_retries = 0\n\
                     [mcp_servers.notes]\ncommand = 'node'\nargs = {args}\nrequired = true\n\
                     default_tools_approval_mode = 'approve'\n\
                     [projects.'{root}']\ntrust_level = 'trusted'\n"
                ),
            ),
            Self::Copilot => {
                write(&folder.join("config.json"), json!({ "trustedFolders": [root] }).to_string());
                write(&folder.join("mcp-config.json"), json!({ "mcpServers": servers }).to_string());
            }
            Self::Gemini => {
                let settings = json!({
                    "security": { "auth": { "selectedType": "gemini-api-key" } },
                    "model": { "name": "gemini-2.5-pro" },
                    "privacy": { "usageStatisticsEnabled": false },
                    "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
                    "experimental": { "worktrees": true },
                    "mcpServers": servers,
                });
                write(&home.join(".gemini/settings.json"), format!("{settings:#}"));
                write(&home.join(".gemini/trustedFolders.json"), json!({ root: "TRUST_FOLDER" }).to_string());
            }
            Self::OpenCode => {
                let options = json!({ "baseURL": format!("{url}/v1"), "apiKey": KEY });
                let provider = json!({ "npm": "@ai-sdk/openai-compatible", "models": { "m": {} }, "options": options });
                let notes = json!({ "type": "local", "command": ["node", args[0], args[1]] });
                let settings = json!({
                    "model": "mock/m", "provider": { "mock": provider }, "mcp": { "notes": notes }, "permission": "allow", "share": "disabled",
                });
                let top = moved.map_or_else(|| repo.home.join(".config"), Path::to_owned);
                write(&top.join("opencode/opencode.json"), settings.to_string());
            }
            Self::Pi => {
                let folder = if moved.is_some() { folder } else { folder.join("agent") };
                let provider = json!({ "baseUrl": format!("{url}/v1"), "api": "openai-completions", "apiKey": KEY, "models": [{ "id": "m" }] });
                let tools = ["+grep", "+find", "+ls", "+codemode", "+tool_search"];
                let settings = json!({ "defaultProvider": "mock", "defaultModel": "m", "defaultTools": tools });
                let notes = json!({ "command": "node", "args": args, "exposure": "direct" });
                write(&folder.join("models.json"), json!({ "providers": { "mock": provider } }).to_string());
                write(&folder.join("settings.json"), settings.to_string());
                write(&folder.join("mcp.json"), json!({ "mcpServers": { "notes": notes } }).to_string());
                write(&folder.join("trust.json"), json!({ root: true }).to_string());
            }
            Self::Qwen => {
                let settings = json!({
                    "security": { "auth": { "selectedType": "openai" } },
                    "privacy": { "usageStatisticsEnabled": false },
                    "general": { "enableAutoUpdate": false },
                    // These start agents of their own, which would take the script's turns.
                    "memory": { "enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false },
                    "mcpServers": servers,
                });
                write(&folder.join("settings.json"), format!("{settings:#}"));
            }
        }
    }

    pub fn shell(self, command: &str) -> ToolCall {
        match self {
            Self::Claude => ToolCall::new("Bash", json!({ "command": command })),
            Self::Codex => in_code_mode("exec_command", &json!({ "cmd": command })),
            Self::Copilot => ToolCall::new("bash", json!({ "command": command, "description": "A step" })),
            Self::Gemini | Self::Qwen => ToolCall::new("run_shell_command", json!({ "command": command })),
            Self::OpenCode | Self::Pi => ToolCall::new("bash", json!({ "command": command })),
        }
    }

    /// Codex has no tool for it but the shell.
    pub fn read(self, file: &Path) -> ToolCall {
        match self {
            Self::Claude => ToolCall::new("Read", json!({ "file_path": file })),
            Self::Codex => self.shell(&format!("cat -n '{}'", file.display())),
            Self::Copilot => ToolCall::new("view", json!({ "path": file })),
            Self::Gemini | Self::Qwen => ToolCall::new("read_file", json!({ "file_path": file })),
            Self::OpenCode => ToolCall::new("read", json!({ "filePath": file })),
            Self::Pi => ToolCall::new("read", json!({ "path": file })),
        }
    }

    /// Makes a new file of one line.
    pub fn create(self, file: &Path, line: &str) -> ToolCall {
        match self {
            Self::Claude => ToolCall::new("Write", json!({ "file_path": file, "content": line })),
            Self::Codex => in_code_mode("apply_patch", &patch_adding(file, line)),
            Self::Copilot => ToolCall::new("create", json!({ "path": file, "file_text": line })),
            Self::Gemini | Self::Qwen => ToolCall::new("write_file", json!({ "file_path": file, "content": line })),
            Self::OpenCode => ToolCall::new("write", json!({ "filePath": file, "content": line })),
            Self::Pi => ToolCall::new("write", json!({ "path": file, "content": line })),
        }
    }

    /// A tool of the `notes` server.
    pub fn mcp(self, tool: &str, text: &str) -> ToolCall {
        let input = json!({ "text": text });
        match self {
            Self::Claude | Self::Pi => ToolCall::new(&format!("mcp__notes__{tool}"), input),
            Self::OpenCode => ToolCall::new(&format!("notes_{tool}"), input),
            Self::Qwen => {
                ToolCall::new("tool_call", json!({ "name": format!("mcp__notes__{tool}"), "arguments": input }))
            }
            Self::Codex => in_code_mode(&format!("mcp__notes__{tool}"), &input),
            Self::Copilot => ToolCall::new(&format!("notes-{tool}"), input),
            Self::Gemini => ToolCall::new(&format!("mcp_notes_{tool}"), input),
        }
    }
}

/// Codex's models call its tools from JavaScript.
pub fn in_code_mode(tool: &str, input: &Value) -> ToolCall {
    ToolCall {
        namespace: Some("functions"),
        ..ToolCall::new("exec", format!("text(await tools.{tool}({input}))").into())
    }
}

pub fn patch_adding(file: &Path, line: &str) -> Value {
    format!("*** Begin Patch\n*** Add File: {}\n+{line}\n*** End Patch", file.display()).into()
}
