package bot

import (
	"context"
	"slices"

	"github.com/nod-approvals/nod/approvals"
)

// listed is how many things one private message lists with buttons of their
// own. With a last row to turn the page, that is all that Discord allows.
const listed = 4

// stop stops a session, or with none the whole channel.
func (c call) stop(ctx context.Context, session string) (Reply, error) {
	if session == "" {
		err := c.channel.Stop(ctx, c.by)
		return c.confirm(plain("🛑 Nothing more is approved in %s, in running or new sessions, until /nod resume.", c.channel.Name())), err
	}
	s, err := c.channel.StopSession(ctx, c.by, session)
	if err != nil || c.in.Message != "" {
		return Reply{}, err
	}
	return tell(Part{
		Blocks:  append([]Block{line(sessionName(s)...)}, c.state(s, false)...),
		Buttons: []Button{stopChannelButton()},
	}), nil
}

func stopChannelButton() Button { return verbStop.button("Stop the whole channel", Bad, "") }

// resume lifts the stop of a session, or with none of the whole channel.
func (c call) resume(ctx context.Context, session string, stop int) (Reply, error) {
	if session == "" {
		return c.confirm(plain("▶️ %s is resumed. Sessions that were stopped one by one stay stopped.", c.channel.Name())), c.channel.Resume(ctx, c.by, stop)
	}
	s, err := c.channel.ResumeSession(ctx, c.by, session, stop)
	if s.State == approvals.SessionStopped {
		return say(plain("The session's own stop is lifted, but the whole channel is still stopped. /nod resume lifts that.")), err
	}
	return c.confirm(line(plain("▶️ Resumed ")).then(sessionName(s)...).Spans...), err
}

// pickSession lists running sessions to stop, or stopped ones to resume.
func (c call) pickSession(ctx context.Context, list approvals.SessionList, after string) (Reply, error) {
	what, heading := "stop a session", "Running sessions"
	if list == approvals.StoppedSessions {
		what, heading = "resume a session", "Stopped sessions"
	}
	if err := c.channel.Permit(ctx, c.by, approvals.Attempt{What: what}); err != nil {
		return Reply{}, err
	}
	page := approvals.Page{After: after, Limit: 200}
	sessions, err := c.channel.Sessions(ctx, list, page)
	if err != nil {
		return Reply{}, err
	}

	var parts []Part
	more := len(sessions) == page.Limit
	for _, s := range sessions {
		button := verbStop.button("Stop All", Bad, s.ID)
		if list == approvals.StoppedSessions {
			button = resumeButton(s.ID, s.Stop)
		} else if s.Stop.On {
			after = s.ID
			continue
		}
		if len(parts) == listed {
			more = true
			break
		}
		parts, after = append(parts, Part{Blocks: c.sessionLines(s), Buttons: []Button{button}}), s.ID
	}

	intro := Part{Blocks: []Block{line(strong(heading))}}
	if len(parts) == 0 && !more {
		intro.Blocks[0] = intro.Blocks[0].then(plain(": none"))
	}
	if more {
		intro.Buttons = append(intro.Buttons, verbSessions.button("Older sessions", Neutral, string(list), after))
	}
	if list == approvals.LiveSessions {
		intro.Buttons = append(intro.Buttons, stopChannelButton())
	}
	return tell(append([]Part{intro}, parts...)...), nil
}

func (v voice) sessionLines(s approvals.Session) []Block {
	name := line(sessionName(s)...)
	if s.Project != "" {
		name = name.and(plain("project "), quoted(s.Project))
	}
	return []Block{name.and(plain("active "), v.relative(s.ActiveAt)), v.state(s, true)[0]}
}

// pickMode offers the modes, for a session or with none for the channel.
func (c call) pickMode(ctx context.Context, session string) (Reply, error) {
	if err := c.mayView(ctx); err != nil {
		return Reply{}, err
	}
	overview, err := c.channel.Overview(ctx)
	subject, current := line(strong(c.channel.Name())), overview.Mode
	if err == nil && session != "" {
		var s approvals.Session
		s, err = c.channel.Session(ctx, session)
		subject, current = line(sessionName(s)...), s.Mode
	}

	parts := []Part{{Blocks: []Block{subject.and(modeMark(current)...)}}}
	for modes := range slices.Chunk(approvals.Modes(), 4) {
		var part Part
		for _, mode := range modes {
			part.add(line(strong(string(mode)), plain(": %s", mode.Explain())))
			part.Buttons = append(part.Buttons, verbMode.button(string(mode), Neutral, session, string(mode)))
		}
		parts = append(parts, part)
	}
	return tell(parts...), err
}

func (c call) setMode(ctx context.Context, session string, mode approvals.Mode) (Reply, error) {
	if session == "" {
		err := c.channel.SetMode(ctx, c.by, mode)
		return say(line(strong(c.channel.Name()), plain(" is now in ")).then(modeMark(mode)...).
			then(plain(". Sessions with a mode of their own keep it.")).Spans...), err
	}
	s, err := c.channel.SetSessionMode(ctx, c.by, session, mode)
	return say(line(sessionName(s)...).then(plain(" is now in ")).then(modeMark(s.Mode)...).Spans...), err
}
