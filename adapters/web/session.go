package web

import (
	"cmp"

	"github.com/nod-approvals/nod/approvals"
)

// listRows is how many rows one page of a list holds.
const listRows = 50

// paged cuts a list that was read with one row to spare, and returns the After of the next page.
func paged[Row any](rows []Row, id func(Row) string) (_ []Row, next string) {
	if len(rows) <= listRows {
		return rows, ""
	}
	return rows[:listRows], id(rows[listRows-1])
}

func (v *visit) listPage() approvals.Page {
	return approvals.Page{After: v.query("after"), Limit: listRows + 1}
}

// A session is one as a page shows it.
type session struct {
	approvals.Session
	Channel channel
}

// Path is the session's own page.
func (s session) Path() string { return s.Channel.Path("sessions", s.ID) }

// Title names the session.
func (s session) Title() string { return cmp.Or(approvals.Line(s.Name, 80), "Standing session") }

type sessionList struct {
	List     approvals.SessionList
	Sessions []session
	Next     string
}

func sessionsPage(v *visit) error {
	return show(v, "sessions", func(f *frame) (sessionList, error) {
		f.Title, f.Tab = "Sessions", "sessions"
		body := sessionList{List: cmp.Or(approvals.SessionList(v.query("list")), approvals.LiveSessions)}
		sessions, err := v.channel.Sessions(v.ctx, body.List, v.listPage())
		sessions, body.Next = paged(sessions, func(s approvals.Session) string { return s.ID })
		for _, s := range sessions {
			body.Sessions = append(body.Sessions, session{s, f.Here})
		}
		return body, err
	})
}

type sessionReport struct {
	Session  session
	Tally    []figure
	Timeline []approvals.Request
	Next     string
	Files    []approvals.ChangedFile
}

// A figure is a count with its label.
type figure struct {
	Label string
	N     int
}

func sessionPage(v *visit) error {
	return show(v, "session", func(f *frame) (body sessionReport, err error) {
		body.Session.Channel = f.Here
		if body.Session.Session, err = v.channel.Session(v.ctx, v.id()); err != nil {
			return body, err
		}
		f.Title, f.Tab = body.Session.Title(), "sessions"

		tally, err := v.channel.Tally(v.ctx, v.id())
		if err != nil {
			return body, err
		}
		body.Tally = []figure{
			{"Waiting", tally[approvals.StageWaiting]},
			{"In progress", tally[approvals.StageRunning]},
			{"Completed", tally[approvals.StageCompleted]},
			{"Failed", tally[approvals.StageFailed]},
			{"Never ran", tally[approvals.StageNeverRan]},
		}
		if body.Files, err = v.channel.ChangedFiles(v.ctx, v.id()); err != nil {
			return body, err
		}
		timeline, err := v.channel.Timeline(v.ctx, v.id(), v.listPage())
		body.Timeline, body.Next = paged(timeline, func(r approvals.Request) string { return r.ID })
		return body, err
	})
}

func stopSession(v *visit) (string, error) {
	_, err := v.channel.StopSession(v.ctx, v.person, v.id())
	return "nothing more will be approved in this session", err
}

func resumeSession(v *visit) (string, error) {
	stop, err := v.number("stop")
	if err != nil {
		return "", err
	}
	s, err := v.channel.ResumeSession(v.ctx, v.person, v.id(), stop)
	if s.ChannelStop.On {
		return "the session's own stop is lifted, but the whole channel is still stopped", err
	}
	return "the session is resumed", err
}

func setSessionMode(v *visit) (string, error) {
	s, err := v.channel.SetSessionMode(v.ctx, v.person, v.id(), approvals.Mode(v.field("mode")))
	return modeSet(s.Mode), err
}

func modeSet(mode approvals.Mode) string {
	return "the mode is now " + string(mode) + ": " + mode.Explain()
}

// undo finds the file by one of its edits, since a form could not carry every path unharmed.
func undo(v *visit) (string, error) {
	var path string
	if id := v.field("edit"); id != "" {
		edit, err := v.channel.Get(v.ctx, v.person, id)
		if err != nil {
			return "", err
		}
		if path = edit.Action.Target; path == "" || edit.SessionID != v.id() { // no path would mean all files
			return "", approvals.Errorf(approvals.Invalid, "that edit names no file of this session")
		}
	}
	_, err := v.channel.RequestUndo(v.ctx, v.person, v.id(), path)
	return "undo requested", err
}
