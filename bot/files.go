package bot

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// files lists what a session has changed, with the diff of each file and, under nod run, Undo.
func (c call) files(ctx context.Context, session string, offset int) (Reply, error) {
	s, err := c.channel.WaitSession(ctx, c.by, session, "", 0)
	if err != nil {
		return Reply{}, err
	}
	files, err := c.channel.ChangedFiles(ctx, session)
	if err != nil {
		return Reply{}, err
	}

	intro := Part{Blocks: []Block{line(sessionName(s)...).then(plain(" has changed %s", approvals.Count(len(files), "file")))}}
	if len(files) > 0 && s.CanUndo {
		intro.Buttons = append(intro.Buttons, verbUndo.button("Undo all", Bad, session))
	} else if len(files) > 0 {
		intro.add(line(plain("To take changes back, run nod undo on the agent's machine.")))
	}
	if files = files[min(offset, len(files)):]; len(files) > listed {
		files = files[:listed]
		intro.Buttons = append(intro.Buttons, verbFiles.button("More files", Neutral, session, strconv.Itoa(offset+listed)))
	}
	parts := []Part{intro}
	for _, file := range files {
		part := Part{
			Blocks:  []Block{line(quotedUpTo(file.Path, 300)).and(plain("+%d −%d", file.Added, file.Removed))},
			Buttons: []Button{verbDiff.button("Diff", Neutral, session, file.Requests[0])},
		}
		if s.CanUndo {
			part.Buttons = append(part.Buttons, verbUndo.button("Undo", Bad, session, file.Requests[0]))
		}
		parts = append(parts, part)
	}
	return tell(parts...), nil
}

// changedFile returns the file that one of a session's requests changed.
func (c call) changedFile(ctx context.Context, session, request string) (approvals.ChangedFile, error) {
	if err := c.mayView(ctx); err != nil {
		return approvals.ChangedFile{}, err
	}
	files, err := c.channel.ChangedFiles(ctx, session)
	if err != nil {
		return approvals.ChangedFile{}, err
	}
	for _, file := range files {
		if slices.Contains(file.Requests, request) {
			return file, nil
		}
	}
	return approvals.ChangedFile{}, approvals.Errorf(approvals.NotFound, "that change is no longer on record")
}

// diff shows a session's latest changes to one file, oldest first.
func (c call) diff(ctx context.Context, session, request string, page int) (Reply, error) {
	const most = 20
	file, err := c.changedFile(ctx, session, request)
	if err != nil {
		return Reply{}, err
	}
	shown := file.Requests[max(len(file.Requests)-most, 0):]
	edits, err := c.channel.Requests(ctx, shown, true)
	var text strings.Builder
	for _, edit := range edits {
		text.WriteString(strings.TrimSuffix(edit.Action.Data, "\n") + "\n")
	}
	sheet, _ := c.sheet(text.String(), page, func(label string, page int) Button {
		return verbDiff.button(label, Neutral, session, request, strconv.Itoa(page))
	})
	sheet.Title, sheet.File = "Changes to a file", "changes.diff"
	heading := line(quotedUpTo(file.Path, 300)).and(plain("the last %d of %s", len(shown), approvals.Count(len(file.Requests), "edit")))
	sheet.Intro = append([]Block{heading}, sheet.Intro...)
	return Reply{Sheet: sheet}, err
}

// undo asks the session's process to restore the file of a request, or with none all.
func (c call) undo(ctx context.Context, session, request string) (Reply, error) {
	var file approvals.ChangedFile
	if request != "" {
		var err error
		if file, err = c.changedFile(ctx, session, request); err != nil {
			return Reply{}, err
		}
		if file.Path == "" { // to the engine, no path means all
			return Reply{}, approvals.Errorf(approvals.Invalid, "that edit named no file")
		}
	}
	_, err := c.channel.RequestUndo(ctx, c.by, session, file.Path)
	return say(plain("Undo requested. The session's panel will say what was restored.")), err
}
