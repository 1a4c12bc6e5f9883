package bot

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// single returns the message of a part that has one to itself: a panel, the
// announcement of a stop, or a digest.
func (v voice) single(ctx context.Context, part string, quote bool) (Message, error) {
	if session, ok := strings.CutPrefix(part, panelPart); ok {
		return v.panel(ctx, session, quote)
	}
	if position, ok := strings.CutPrefix(part, digestPart); ok {
		return v.loggedDigest(ctx, position, quote)
	}
	session, number, _ := strings.Cut(strings.TrimPrefix(part, stopPart), "-")
	stop, _ := strconv.Atoi(number)
	return v.stopNotice(ctx, session, stop, quote)
}

// stopNotice announces a stop of a session, or with none of the channel, and
// later that it was lifted.
func (v voice) stopNotice(ctx context.Context, session string, stop int, quote bool) (Message, error) {
	var s approvals.Session
	subject, alert := line(strong("Every agent in "+v.channel.Name())), "every agent in "+v.channel.Name()
	if session == "" {
		overview, err := v.channel.Overview(ctx)
		if err != nil {
			return Message{}, err
		}
		s.Stop = overview.Stop
	} else {
		var err error
		if s, err = v.channel.Session(ctx, session); err != nil {
			return Message{}, err
		}
		if subject, alert = line(strong(s.Agent)), s.Agent; quote {
			subject, alert = line(sessionName(s)...), s.Agent+" "+approvals.Line(s.Name, 60)
		}
	}

	part := Part{ID: stopPartID(session, stop)}
	switch {
	case s.Stop.Count != stop:
		part.add(subject.then(plain(" had an earlier stop, which was lifted.")))
	case s.Stop.On:
		part.Tone, part.Buttons = Bad, []Button{resumeButton(session, s.Stop)}
		part.add(line(plain("🛑 "), strong("Stop All")).then(v.setBy(s.Stop)...).and(subject.Spans...).and(v.moment(s.Stop.At)))
		if session == "" {
			part.add(line(plain("Nothing is approved, in running or new sessions, until an approver resumes. Each panel says what is known of its process.")))
		} else {
			part.add(line(plain("%s", s.Confirmation.Explain())))
		}
	default:
		part.add(line(plain("▶️ "), strong("Resumed"), plain(" by ")).then(v.people("", s.Stop.ResumedBy)...).and(subject.Spans...))
		part.add(line(plain("It was stopped")).then(v.setBy(s.Stop)...).and(v.moment(s.Stop.At)))
	}
	panels, err := v.posts(ctx, panelPart+session)
	if err != nil {
		return Message{}, err
	}
	part.Blocks[0] = part.Blocks[0].and(v.linkTo("thread", panels[0])...)
	return Message{Alert: "Stop All: " + alert, Parts: []Part{part}}, nil
}

// reminder tells the approvers that pending requests have used half of their time.
func (v voice) reminder(ctx context.Context, requests []approvals.Request, quote bool) (Message, error) {
	heading := fmt.Sprintf("Reminder: %s still waiting", approvals.Count(len(requests), "request"))
	part := Part{ID: reminderPart + requests[0].ID, Tone: Waiting, Blocks: []Block{line(plain("⏰ "), strong(heading))}}
	m := Message{Alert: heading, Notify: v.approvers(), Topic: requests[0].Agent}
	if quote {
		lines, err := v.waiting(ctx, requests[:min(len(requests), 5)], len(requests))
		if err != nil {
			return Message{}, err
		}
		part.add(lines...)
		m.Alert += ": " + requests[0].Gist
	}
	m.Parts = []Part{part}
	return m, nil
}

// waiting lists some of a total of pending requests, with links to their cards.
func (v voice) waiting(ctx context.Context, requests []approvals.Request, total int) ([]Block, error) {
	links, err := v.cardLinks(ctx, requests)
	if err != nil {
		return nil, err
	}
	var blocks []Block
	for i, r := range requests {
		entry := line(plain("%s ", r.Agent), quotedUpTo(r.Gist, 60)).and(plain("expires "), v.relative(r.ExpiresAt))
		if r.Held {
			entry = entry.and(plain("held by a pause"))
		}
		blocks = append(blocks, entry.and(links[i]...))
	}
	if more := total - len(requests); more > 0 {
		blocks = append(blocks, line(plain("and %d more", more)))
	}
	return blocks, nil
}

// cardLinks returns for each request a link to its card, or else to its thread, or else nothing.
func (v voice) cardLinks(ctx context.Context, requests []approvals.Request) ([][]Span, error) {
	var parts []string
	for _, r := range requests {
		parts = append(parts, r.ID, panelPart+r.SessionID)
	}
	posts, err := v.posts(ctx, parts...)
	if err != nil {
		return nil, err
	}
	links := make([][]Span, len(requests))
	for i := range requests {
		if links[i] = v.linkTo("card", posts[2*i]); links[i] == nil {
			links[i] = v.linkTo("thread", posts[2*i+1])
		}
	}
	return links, nil
}
