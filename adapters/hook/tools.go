package hook

// A use is what a tool does.
type use int

const (
	other       use = iota // shown by its name, with all its arguments
	bookkeeping            // touches only the agent's own state, so it asks nobody
	runs
	reads
	writes
	replaces
	patches
	fetches
	proposes
)

// A tool says what one of an agent's tools does, and which arguments hold what.
// Only the names that the agent itself obeys are listed, so that a stray
// argument cannot put one thing on the card while another runs.
type tool struct {
	use   use
	place string // the path, directory or URL
	text  string // the command, content, pattern, patch or plan
	old   string // the text to replace
	all   string // true to replace it everywhere
}

func claudeTool(name string) tool {
	switch name {
	case "Bash":
		return tool{use: runs, text: "command"}
	case "Read":
		return tool{use: reads, place: "file_path"}
	case "Glob", "LS":
		return tool{use: reads, place: "path", text: "pattern"}
	case "Grep":
		return tool{use: reads, place: "path", text: "glob"}
	case "Write":
		return tool{use: writes, place: "file_path", text: "content"}
	case "Edit":
		return tool{use: replaces, place: "file_path", old: "old_string", text: "new_string", all: "replace_all"}
	case "WebFetch":
		return tool{use: fetches, place: "url", text: "prompt"}
	case "WebSearch":
		return tool{use: fetches, place: "query"}
	case "ExitPlanMode":
		return tool{use: proposes, text: "plan"}
	case "AskUserQuestion", "EnterPlanMode", "TodoWrite", "ToolSearch", "Agent", "Task", "ListAgents", "ReportFindings",
		"TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "BashOutput", "KillShell":
		return tool{use: bookkeeping}
	}
	return tool{}
}

func codexTool(name string) tool {
	switch name {
	case "Bash":
		return tool{use: runs, text: "command"}
	case "apply_patch":
		return tool{use: patches, text: "command"}
	case "view_image":
		return tool{use: reads, place: "path"}
	case "update_plan", "request_user_input", "tool_search", "get_goal", "create_goal", "update_goal", "wait_agent", "close_agent":
		return tool{use: bookkeeping}
	}
	return tool{}
}

func geminiTool(name string) tool {
	switch name {
	case "run_shell_command":
		return tool{use: runs, place: "dir_path", text: "command"}
	case "read_file":
		return tool{use: reads, place: "file_path"}
	case "list_directory", "glob":
		return tool{use: reads, place: "dir_path", text: "pattern"}
	case "grep_search":
		return tool{use: reads, place: "dir_path", text: "include_pattern"}
	case "write_file":
		return tool{use: writes, place: "file_path", text: "content"}
	case "replace":
		return tool{use: replaces, place: "file_path", old: "old_string", text: "new_string", all: "allow_multiple"}
	case "web_fetch": // its URLs are inside the prompt, so no one of them is the target
		return tool{use: fetches, text: "prompt"}
	case "google_web_search":
		return tool{use: fetches, place: "query"}
	case "exit_plan_mode":
		return tool{use: proposes, place: "plan_filename"}
	case "ask_user", "enter_plan_mode", "write_todos", "update_topic", "get_internal_docs", "complete_task", "list_background_processes":
		return tool{use: bookkeeping}
	}
	return tool{}
}

func qwenTool(name string) tool {
	switch name {
	case "run_shell_command":
		return tool{use: runs, place: "directory", text: "command"}
	case "read_file":
		return claudeTool("Read")
	case "list_directory", "glob":
		return claudeTool("Glob")
	case "grep_search":
		return claudeTool("Grep")
	case "write_file":
		return claudeTool("Write")
	case "edit":
		return claudeTool("Edit")
	case "web_fetch":
		return claudeTool("WebFetch")
	case "web_search":
		return claudeTool("WebSearch")
	case "exit_plan_mode":
		return claudeTool("ExitPlanMode")
	case "ask_user_question", "enter_plan_mode", "todo_write", "tool_search", "get_goal", "update_goal", "list_agents":
		return tool{use: bookkeeping}
	}
	return tool{}
}

func copilotTool(name string) tool {
	switch name {
	case "bash":
		return tool{use: runs, text: "command"}
	case "view":
		return tool{use: reads, place: "path"}
	case "glob":
		return tool{use: reads, place: "paths", text: "pattern"}
	case "grep":
		return tool{use: reads, place: "paths", text: "glob"}
	case "create":
		return tool{use: writes, place: "path", text: "file_text"}
	case "edit":
		return tool{use: replaces, place: "path", old: "old_str", text: "new_str"}
	case "apply_patch":
		return tool{use: patches, text: bareArgument}
	case "web_fetch":
		return tool{use: fetches, place: "url"}
	case "ask_user", "report_intent", "update_todo", "task_complete", "sql", "list_bash", "stop_bash", "list_agents",
		"fetch_copilot_cli_documentation":
		return tool{use: bookkeeping}
	}
	return tool{}
}
