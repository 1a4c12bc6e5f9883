package slack

import "github.com/nod-approvals/nod/bot"

const (
	maxInputChars = 3000
	// JSON's escapes can double a text, and blocks.validate takes a view of up
	// to 100,000 characters.
	maxSheetBytes = 40_000
)

type modal struct {
	Type   string `json:"type"`
	Title  *label `json:"title"`
	Blocks []any  `json:"blocks"` // block or input
	Submit *label `json:"submit,omitempty"`
	Close  *label `json:"close"`
	Memory string `json:"private_metadata"`
}

// A memory travels with a modal, so that any replica can take its answer.
type memory struct {
	Place  bot.Place `json:"place"`
	Action string    `json:"action,omitempty"`
}

type input struct {
	Type     string    `json:"type"`
	BlockID  string    `json:"block_id"`
	Label    *label    `json:"label"`
	Optional bool      `json:"optional,omitempty"`
	Element  textField `json:"element"`
}

type textField struct {
	Type      string `json:"type"`
	ActionID  string `json:"action_id"`
	Multiline bool   `json:"multiline"`
	Initial   string `json:"initial_value,omitempty"`
}

const fieldID = "text"

// modalFor shows a reply, which must not be empty, as a modal.
func modalFor(r bot.Reply, at bot.Place) modal {
	var (
		m      = modal{Type: "modal", Title: plain("nod"), Close: plain("Close")}
		submit *bot.Button
	)
	switch {
	case r.Form != nil:
		f := r.Form
		m.Title, submit = plain(f.Title), &f.Submit
		m.Blocks = []any{input{
			Type: "input", BlockID: fieldID, Label: plain(f.Label), Optional: f.Optional,
			Element: textField{Type: "plain_text_input", ActionID: fieldID, Multiline: true, Initial: f.Value},
		}}
	case r.Sheet != nil:
		m.Title, submit = plain(r.Sheet.Title), r.Sheet.Submit
		m.Blocks = sheetBlocks(r.Sheet)
	default:
		for _, b := range layOut(partsOf(*r.Message), nil, mentioned) {
			m.Blocks = append(m.Blocks, b)
		}
	}
	remember := memory{Place: at}
	if submit != nil {
		m.Submit, remember.Action = plain(submit.Label), submit.Action
	}
	m.Memory = string(encode(remember))
	return m
}

func sheetBlocks(s *bot.Sheet) []any {
	var blocks []any
	if len(s.Intro) > 0 || s.Text == "" {
		blocks = append(blocks, richText(nil, s.Intro, mentioned))
	}
	for rest := s.Text; rest != ""; {
		var piece string
		piece, rest = cutPiece(rest)
		blocks = append(blocks, block{Type: "rich_text", Elements: []element{preformatted(piece)}})
	}
	if len(s.Buttons) > 0 {
		blocks = append(blocks, actions(s.Buttons, nil))
	}
	return blocks
}
