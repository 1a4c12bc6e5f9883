package bot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// quietAfter is how long a session does nothing before its panel says so.
const quietAfter = 10 * time.Minute

// panel shows a session's state and latest actions. Unless quote is set it
// shows none of the agent's text, for a chat that has refused that.
func (v voice) panel(ctx context.Context, id string, quote bool) (Message, error) {
	s, err := v.channel.Session(ctx, id)
	if err != nil {
		return Message{}, err
	}
	part := Part{ID: panelPart + id, Buttons: []Button{verbStop.button("Stop All", Bad, id)}, Menu: panelMenu(s)}
	alert, heading := s.Agent, line(strong(s.Agent))
	if quote {
		alert, heading = s.Agent+" "+approvals.Line(s.Name, 60), line(sessionName(s)...)
		if s.Project != "" {
			heading = heading.and(plain("project "), quoted(s.Project))
		}
	}

	var actions []Block
	var waiting []approvals.Request
	if s.State == approvals.SessionStopped || s.State == approvals.SessionEnded {
		actions, err = v.report(ctx, id, quote)
	} else if actions, err = v.latest(ctx, id, quote); err == nil {
		waiting, err = v.channel.Timeline(ctx, id, approvals.Page{Limit: 1}, approvals.StageWaiting)
	}
	part.add(heading)
	part.add(v.state(s, len(waiting) > 0)...)
	part.add(actions...)
	if s.Undo.Done && quote {
		part.add(line(plain("Undo: "), quotedUpTo(s.Undo.Report, 200)))
	} else if s.Undo.ID != "" && !s.Undo.Done {
		part.add(line(plain("Undo requested by ")).then(v.people("", s.Undo.By)...))
	}

	switch s.State {
	case approvals.SessionStopped:
		part.Tone = Bad
	case approvals.SessionPaused:
		part.Tone = Waiting
	}
	if s.Stop.On {
		part.Buttons = append(part.Buttons, resumeButton(id, s.Stop))
	}
	return Message{Alert: "Session of " + alert, Topic: alert, Parts: []Part{part}}, err
}

func resumeButton(session string, stop approvals.Latch) Button {
	return verbResume.button("Resume", Good, session, strconv.Itoa(stop.Count))
}

func panelMenu(s approvals.Session) []Button {
	files := "Changed files"
	if s.CanUndo {
		files = "Changed files and Undo"
	}
	return []Button{verbModes.button("Change mode", Neutral, s.ID), verbFiles.button(files, Neutral, s.ID)}
}

// state says how a session stands, and in which mode.
func (v voice) state(s approvals.Session, waiting bool) []Block {
	var state Block
	switch {
	case s.Confirmation == approvals.StopRequested:
		state = line(plain("🛑 "), strong("Stop requested")).then(v.stoppedBy(s)...)
	case s.State == approvals.SessionStopped:
		state = line(plain("🛑 "), strong("Stopped")).then(v.stoppedBy(s)...)
	case s.State == approvals.SessionPaused:
		state = line(plain("⚠️ "), strong("Paused"), plain(" for suspected prompt injection"))
	case s.State == approvals.SessionEnded:
		state = line(plain("🏁 "), strong("Ended"), plain(" "), v.moment(s.EndedAt))
	case !waiting && time.Since(s.ActiveAt) >= quietAfter:
		state = line(plain("💤 "), strong("Quiet"), plain(" since "), v.moment(s.ActiveAt))
	default:
		state = line(plain("🟢 "), strong("Running"))
	}
	blocks := []Block{state.and(modeMark(s.Mode)...)}
	if s.Confirmation != "" {
		blocks = append(blocks, line(plain("%s", s.Confirmation.Explain())))
	}
	return blocks
}

func (v voice) stoppedBy(s approvals.Session) []Span {
	if !s.Stop.On {
		return append([]Span{plain(" with the whole channel")}, v.setBy(s.ChannelStop)...)
	}
	return v.setBy(s.Stop)
}

// setBy says who set a stop, whether or not it still holds.
func (v voice) setBy(stop approvals.Latch) []Span {
	if stop.By == "" {
		return []Span{plain(" as nobody answered a warning of prompt injection")}
	}
	return append([]Span{plain(" by ")}, v.people("", stop.By)...)
}

// modeMark names a mode, and makes a loose one hard to miss.
func modeMark(mode approvals.Mode) []Span {
	if mode.Loose() {
		return []Span{plain("⚠️ "), strong("mode " + string(mode)), plain(": %s", mode.Explain())}
	}
	return []Span{plain("mode %s", mode)}
}

// latest lists a session's last actions, newest last.
func (v voice) latest(ctx context.Context, session string, quote bool) (blocks []Block, err error) {
	requests, err := v.channel.Timeline(ctx, session, approvals.Page{Limit: 6})
	for _, r := range slices.Backward(requests) {
		blocks = append(blocks, v.activity(r, quote))
	}
	return blocks, err
}

// report tells what a session that is over completed, had in progress and never ran.
func (v voice) report(ctx context.Context, session string, quote bool) ([]Block, error) {
	tally, err := v.channel.Tally(ctx, session)
	if err != nil {
		return nil, err
	}
	var blocks []Block
	for _, group := range []struct {
		heading string
		stage   approvals.Stage
	}{
		{"Completed", approvals.StageCompleted},
		{"Failed", approvals.StageFailed},
		{"In progress, no result yet", approvals.StageRunning},
		{"Never ran", approvals.StageNeverRan},
	} {
		if tally[group.stage] == 0 {
			continue
		}
		requests, err := v.channel.Timeline(ctx, session, approvals.Page{Limit: 3}, group.stage)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, line(strong(fmt.Sprintf("%s: %d", group.heading, tally[group.stage]))))
		for _, r := range slices.Backward(requests) {
			blocks = append(blocks, v.activity(r, quote))
		}
	}
	return blocks, nil
}

// activity is one line of a panel.
func (v voice) activity(r approvals.Request, quote bool) Block {
	mark := icon(r.Status)
	switch r.Stage() {
	case approvals.StageRunning:
		mark = "▶️"
	case approvals.StageFailed:
		mark = "❌"
	}
	what := line(plain("%s %s · %s", mark, r.Progress(), r.Action.Kind))
	if quote {
		what = what.then(plain(" "), quotedUpTo(r.Gist, 60))
	}
	return what.and(v.moment(r.CreatedAt))
}
