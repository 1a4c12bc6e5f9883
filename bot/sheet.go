package bot

import (
	"context"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// readWhole shows all of an action. Its Approve comes after the last page.
func (c call) readWhole(ctx context.Context) (Reply, error) {
	id := c.args.text(0)
	if err := c.channel.Authorize(ctx, c.by, approvals.RoleViewer); err != nil {
		return Reply{}, c.channel.Refuse(ctx, c.by, approvals.Attempt{What: "open the whole action", Request: id}, err)
	}
	r, err := c.channel.Get(ctx, c.by, id)
	if err != nil {
		return Reply{}, err
	}
	page := c.args.number(1)
	if c.args.number(2) != r.Revision {
		page = 0 // it was edited under the reader
	}

	var text strings.Builder
	for _, f := range fields(r) {
		if f.text != "" {
			text.WriteString("── " + f.label + " ──\n" + f.text + "\n\n")
		}
	}
	sheet, last := c.sheet(text.String(), page, func(label string, page int) Button { return readButton(label, Neutral, r, page) })
	facts, _ := describe(r, 0)
	sheet.Title, sheet.File = "The whole action", r.ID+".txt"
	sheet.Intro = append([]Block{c.headline(r), facts[0]}, sheet.Intro...)
	if r.Action.Kind == risk.KindEdit {
		sheet.File = r.ID + ".diff"
	}
	if last && r.Status == approvals.Pending && c.channel.Authorize(ctx, c.by, approvals.RoleApprover) == nil {
		revision := strconv.Itoa(r.Revision)
		approve := verbApprove.button(yes(r), Good, r.ID, revision)
		sheet.Submit = &approve
		if r.Grantable {
			sheet.Buttons = append(sheet.Buttons, verbRemember.button("Remember a decision", Neutral, r.ID, revision))
		}
	}
	return Reply{Sheet: sheet}, nil
}

// sheet returns one page of a text, and whether that is the last. turn makes the button for another.
func (c call) sheet(text string, page int, turn func(label string, page int) Button) (_ *Sheet, last bool) {
	pages := paginate(approvals.Visible(text), c.chat.Traits().SheetBytes)
	page = min(page, len(pages)-1)
	sheet := &Sheet{Text: pages[page]}
	if len(pages) > 1 {
		sheet.Intro = []Block{line(plain("Page %d of %d", page+1, len(pages)))}
	}
	if page > 0 {
		sheet.Buttons = append(sheet.Buttons, turn("Previous", page-1))
	}
	if last = page == len(pages)-1; !last {
		sheet.Buttons = append(sheet.Buttons, turn("Next", page+1))
	}
	return sheet, last
}

// paginate cuts a text into pages of at most size bytes, at line breaks where there are any.
func paginate(text string, size int) (pages []string) {
	for len(text) > size {
		end := size/2 + strings.LastIndexByte(text[size/2:size], '\n') + 1
		if end == size/2 {
			end = size
		}
		for !utf8.RuneStart(text[end]) {
			end--
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}
