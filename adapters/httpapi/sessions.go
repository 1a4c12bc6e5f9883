package httpapi

import (
	"cmp"
	"context"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

func sessionRoutes() []route {
	return []route{
		view(channelPath+"/sessions", about{"listSessions", viewers, "List sessions, the last to start first",
			paging(parameter{"list", "Which ones: live (the default), stopped or all."})}, listSessions),
		post(channelPath+"/sessions", about{"attach", agents, "Open a session, with a process that will end its work on Stop", nil}, attach),
		get(sessionPath, about{"getSession", readers, "Read a session, or wait for it to change", []parameter{
			{"version", "The version that the caller has seen. Default: the present one."}, waitUntil("the version differs"),
		}}, getSession),
		view(sessionPath+"/timeline", about{"listTimeline", viewers, "List a session's requests, newest first, without their data",
			paging(parameter{"stage", "Only those that are waiting, running, completed, failed or never-ran."})}, listTimeline),
		view(sessionPath+"/files", about{"listFiles", viewers, "List the files that a session has edited", nil}, listFiles),

		changeSession("/stop", about{"stopSession", approvers, "Stop All: approve nothing in a session until it is resumed", nil},
			func(c *call, id string, _ empty) (approvals.Session, error) {
				return c.channel.StopSession(c.ctx, c.by, id)
			}),
		changeSession("/resume", about{"resumeSession", approvers, "Lift a session's stop", nil},
			func(c *call, id string, in client.Resumption) (approvals.Session, error) {
				return c.channel.ResumeSession(c.ctx, c.by, id, in.Stop)
			}),
		changeSession("/mode", about{"setSessionMode", approvers, "Give a session its own mode", nil},
			func(c *call, id string, in client.ModeChange) (approvals.Session, error) {
				return c.channel.SetSessionMode(c.ctx, c.by, id, in.Mode)
			}),
		changeSession("/undo", about{"requestUndo", approvers, "Ask a session's process to restore files", nil},
			func(c *call, id string, in client.UndoRequest) (approvals.Session, error) {
				return c.channel.RequestUndo(c.ctx, c.by, id, in.Path)
			}),
		changeSession("/undo/report", about{"finishUndo", agents, "Report what was restored", nil},
			func(c *call, id string, in client.UndoReport) (approvals.Session, error) {
				return c.channel.FinishUndo(c.ctx, c.by, id, in.Undo, in.Report)
			}),
		changeSession("/detach", about{"detach", agents, "Report that an attached process has ended, which confirms a stop", nil},
			func(c *call, id string, in client.Detachment) (approvals.Session, error) {
				return c.channel.Detach(c.ctx, c.by, id, in.Runner)
			}),
		changeSession("/end", about{"endSession", agents, "End a session, and withdraw what it has pending", nil},
			func(c *call, id string, _ empty) (approvals.Session, error) {
				return c.channel.EndSession(c.ctx, c.by, id)
			}),
	}
}

func changeSession[In any](path string, a about, change func(*call, string, In) (approvals.Session, error)) route {
	return post(sessionPath+path, a, func(c *call, in In) (approvals.Session, error) {
		id, err := c.sessionID()
		if err != nil {
			return approvals.Session{}, err
		}
		return change(c, id, in)
	})
}

// session returns the session in the path.
func (c *call) session() (approvals.Session, error) {
	id, err := c.sessionID()
	if err != nil {
		return approvals.Session{}, err
	}
	return c.channel.WaitSession(c.ctx, c.by, id, "", 0)
}

func getSession(c *call) (approvals.Session, error) {
	session, err := c.session()
	if err != nil || c.patience == 0 {
		return session, err
	}
	id, seen := session.ID, cmp.Or(c.query.Get("version"), session.Version)
	return await(c, func(ctx context.Context, patience time.Duration) (approvals.Session, error) {
		return c.channel.WaitSession(ctx, c.by, id, seen, patience)
	})
}

func attach(c *call, a approvals.Attachment) (approvals.Session, error) {
	return c.channel.Attach(c.ctx, c.by, a)
}

func listSessions(c *call) (client.List[approvals.Session], error) {
	page, err := c.page()
	if err != nil {
		return client.List[approvals.Session]{}, err
	}
	sessions, err := c.channel.Sessions(c.ctx, cmp.Or(approvals.SessionList(c.query.Get("list")), approvals.LiveSessions), page)
	return pageOf(sessions, page, func(s approvals.Session) string { return s.ID }), err
}

func listTimeline(c *call) (requestList, error) {
	session, sessionErr := c.session()
	page, pageErr := c.page()
	stages, stagesErr := parse(c, "stage", func(text string) ([]approvals.Stage, error) {
		stage, err := approvals.OneOf("it", approvals.Stage(text), approvals.Stages())
		return []approvals.Stage{stage}, err
	})
	if err := cmp.Or(sessionErr, pageErr, stagesErr); err != nil {
		return requestList{}, err
	}
	requests, err := c.channel.Timeline(c.ctx, session.ID, page, stages...)
	return pageOf(requests, page, idOfRequest), err
}

func listFiles(c *call) (client.List[approvals.ChangedFile], error) {
	session, err := c.session()
	if err != nil {
		return client.List[approvals.ChangedFile]{}, err
	}
	files, err := c.channel.ChangedFiles(c.ctx, session.ID)
	return list(files, ""), err
}
