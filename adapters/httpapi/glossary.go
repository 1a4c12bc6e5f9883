package httpapi

import (
	"reflect"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

func pathParameters() []parameter {
	return []parameter{
		{"channel", "A channel's name, or " + client.OnlyChannel + " for the only one that the token may use."},
		{"request", "A request's ID. Its agent may also write " + client.KeyPrefix + " and its key."},
		{"session", "A session's ID, or its name if no other agent's has it. After " + client.NamePrefix + " it is always a name."},
		{"rule", "A rule's ID."},
	}
}

// choices lists the values of each type that has only a few.
func choices() map[reflect.Type][]any {
	all := map[reflect.Type][]any{}
	choose(all, risk.Kinds()...)
	choose(all, risk.Classes()...)
	choose(all, approvals.Modes()...)
	choose(all, approvals.Scopes()...)
	choose(all, approvals.Effects()...)
	choose(all, append(approvals.Outcomes(), approvals.Pending)...)
	choose(all, approvals.Approve, approvals.Cancel)
	choose(all, approvals.Completed, approvals.Failed)
	choose(all, approvals.RoleAgent, approvals.RoleViewer, approvals.RoleApprover)
	choose(all, approvals.SessionRunning, approvals.SessionPaused, approvals.SessionStopped, approvals.SessionEnded)
	choose(all, approvals.StopUnwatched, approvals.StopRequested, approvals.StopConfirmed)
	choose(all, approvals.Invalid, approvals.TooLarge, approvals.TooMany, approvals.Unauthenticated,
		approvals.Forbidden, approvals.NotFound, approvals.Conflict, approvals.Unavailable)
	return all
}

func choose[T ~string](all map[reflect.Type][]any, values ...T) {
	t := reflect.TypeFor[T]()
	for _, value := range values {
		all[t] = append(all[t], string(value))
	}
}

// fieldDocs words the fields of the engine's types, by schema and name.
func fieldDocs() map[string]string {
	const (
		session   = "The agent's name for one of its runs. Default: its standing session."
		project   = "What the session works on. A named session keeps its first."
		workspace = "The directory in which changes count as local. A named session keeps its first."
		mode      = "all or plan, for a session that starts with this call."
	)
	return map[string]string{
		"Action.kind":    "What target and data mean. Default: custom.",
		"Action.summary": "The action in the agent's words. At most 4 KiB.",
		"Action.target":  "A working directory, path, URL, server/tool or free text, by kind. At most 4 KiB.",
		"Action.data":    "A shell command, unified diff, JSON arguments, plan or free text, by kind. At most 1 MiB.",
		"Action.reason":  "Why the agent wants it. At most 4 KiB.",

		"Ask.action":    "It needs a summary, a target or data.",
		"Ask.key":       "A retry with the same key is the same request, until 24 hours after it settles.",
		"Ask.session":   session,
		"Ask.project":   project,
		"Ask.workspace": workspace,
		"Ask.mode":      mode,
		"Ask.timeout":   "How long people have, such as 30m. Default and most: the channel's.",
		"Ask.confirm":   "Ask a person whatever the mode.",
		"Ask.editable":  "Approvers may edit the action, and the agent will run their version.",
		"Ask.class":     "Raises the class that nod gives the action. It never lowers it.",

		"Decision.verdict":  "cancel skips this action only.",
		"Decision.note":     "Goes to the agent. At most 4 KiB.",
		"Decision.scope":    "How widely to remember the verdict. Default: once.",
		"Decision.similar":  "Remember the request's similar pattern, not the exact action.",
		"Decision.edit":     "Approve this in place of the action's data, or else its target, or else its summary.",
		"Decision.revision": "The revision that the approver read. An approval of an older one is refused.",

		"Report.status": "How the action went.",
		"Report.output": "Screened for prompt injection, and not stored. At most 8 MiB.",

		"Attachment.runner":    "A unique name for the process, of at most 64 bytes.",
		"Attachment.session":   session,
		"Attachment.project":   project,
		"Attachment.workspace": workspace,
		"Attachment.mode":      mode,
		"Attachment.can_undo":  "The process restores files when an approver asks.",

		"Request.status":        "Run the action only if this is approved, and session_state is not stopped.",
		"Request.session_state": "While it is paused, the agent must wait and not use an action's output. Lists leave it out.",
		"Request.action":        "With secrets masked. Run your own original unless edited is set.",
		"Request.gist":          "The action in one line.",
		"Request.why":           "nod's reason for the class.",
		"Request.masked":        "A secret in the action was masked.",
		"Request.asked":         "It was put to people.",
		"Request.held":          "It waits for its session's pause to be lifted.",
		"Request.injection":     "nod made it, to ask whether a paused session may continue.",
		"Request.quorum":        "The approvals needed, if more than one.",
		"Request.votes":         "Who has approved so far.",
		"Request.grantable":     "An approval may be remembered.",
		"Request.similar":       "A pattern for actions of the same type.",
		"Request.edited":        "An approver changed the action: run this version.",
		"Request.revision":      "How often it was edited.",
		"Request.decided_by":    "People, or mode:NAME or rule:ID.",
		"Request.via":           "Where people decided. It is missing if none did.",
		"Request.note":          "The approver's note, or nod's own.",

		"Session.name":         "Empty for an agent's standing session.",
		"Session.stops":        "Counts the stops of the session and its channel. A process that sees it rise must end.",
		"Session.confirmation": "What is known of a stopped session's processes.",
		"Session.version":      "Changes whenever anything else here does.",
	}
}
