package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
)

func eventRoutes() []route {
	return []route{
		{
			method: http.MethodGet, path: channelPath + "/events", serve: streamEvents,
			streams: []string{audit.JSONLines.ContentType(), audit.CSV.ContentType(), audit.Table.ContentType()},
			about: about{"streamEvents", viewers, "Read the audit log, oldest first", []parameter{
				{"format", "jsonl (the default), csv or table."},
				{"follow", "true to go on with new events as they are written."},
				{"since", "An age such as 7d, a day or a time, in the channel's zone."},
				{"until", "The same, for the end of the period."},
				{"agent", "Only this agent's."},
				{"session", "Only this session's, by name or ID."},
				{"person", "Only what this person did."},
				{"outcome", "Only this outcome, or other type of event."},
				{"text", "Only those with this text."},
			}},
		},
		view(channelPath+"/events/verify", about{"verifyEvents", viewers, "Check the audit chain; tampering is told as fault",
			[]parameter{{"head", "A head that a digest published."}}},
			func(c *call) (audit.Verification, error) { return audit.Verify(c.ctx, c.channel, c.query.Get("head")) }),
	}
}

func streamEvents(c *call) error {
	if err := c.channel.Authorize(c.ctx, c.by, approvals.RoleViewer); err != nil {
		return err
	}
	get := c.query.Get
	filter, filterErr := audit.Query{
		Since: get("since"), Until: get("until"), Agent: get("agent"), Session: get("session"),
		Person: get("person"), Outcome: get("outcome"), Text: get("text"),
	}.Filter(time.Now().In(c.channel.Settings().Location))
	format, formatErr := audit.ParseFormat(cmp.Or(get("format"), string(audit.JSONLines)))
	follow, followErr := c.flag("follow")
	if err := cmp.Or(filterErr, formatErr, followErr); err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	defer context.AfterFunc(c.closing, cancel)()
	c.begin(http.StatusOK, format.ContentType())
	var err error
	if follow {
		err = audit.Stream(ctx, follower{c}, c.channel, filter, format)
	} else {
		err = audit.Export(ctx, c, c.channel, filter, format)
	}
	if err != nil {
		panic(http.ErrAbortHandler) // the only way left to say that the answer is not whole
	}
	return nil
}

// A follower is a call that goes on only for as long as its caller may read the log.
type follower struct{ *call }

func (f follower) Write(p []byte) (int, error) {
	if err := f.authenticate(); err != nil {
		return 0, err
	}
	if err := f.channel.Authorize(f.ctx, f.by, approvals.RoleViewer); err != nil {
		return 0, err
	}
	return f.call.Write(p)
}

func (f follower) Flush() { _ = http.NewResponseController(f.w).Flush() } // the next write fails too
