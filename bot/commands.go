package bot

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// command answers "/nod …", or a mention. In a session's thread the words are
// about that session. No words decide a request.
func (c call) command(ctx context.Context) (Reply, error) {
	words := strings.Fields(strings.Trim(strings.ToLower(c.in.Text), " \t\r\n.,:!"))
	if len(words) > 0 && strings.TrimPrefix(words[0], "/") == "nod" {
		words = words[1:]
	}
	session, err := c.threadSession(ctx)
	if err != nil {
		return Reply{}, err
	}

	switch phrase := strings.Join(words, " "); {
	case phrase == "status":
		return c.status(ctx, session)
	case phrase == "stop" && session == "":
		return c.pickSession(ctx, approvals.LiveSessions, "")
	case slices.Contains([]string{"stop", "stop all", "stopall", "stop-all"}, phrase):
		return c.stop(ctx, session)
	case phrase == "resume" || phrase == "resume all":
		return c.resumeCommand(ctx, session)
	case phrase == "mode":
		return c.pickMode(ctx, session)
	case len(words) == 2 && words[0] == "mode":
		return c.setMode(ctx, session, approvals.Mode(words[1]))
	case phrase == "rules":
		return c.rules(ctx, 0)
	case len(words) > 0 && words[0] == "history":
		return c.history(ctx, session, words[1:])
	case phrase == "digest":
		return c.digestNow(ctx)
	case phrase == "test":
		_, err := c.channel.AskTest(ctx, c.by)
		return say(plain("A test request is on its way to the channel.")), err
	case phrase == "login":
		return c.login(ctx)
	case phrase == "help" || phrase == "":
		return help(line(strong("nod"), plain(" lets you approve, watch and stop this channel's agents."))), nil
	default:
		return help(line(plain("nod does not know "), quoted(phrase), plain(". Only a card's buttons decide a request."))), nil
	}
}

// threadSession returns the session in whose thread a command was given, if any.
func (c call) threadSession(ctx context.Context) (string, error) {
	if c.in.Place.Thread == "" {
		return "", nil
	}
	session, _, err := load[string](ctx, c.channel, c.threadKey(c.in.Place.Thread))
	// The thread may be so new that its courier has yet to note it.
	if session == "" && err == nil && approvals.Sleep(ctx, notedWithin) {
		session, _, err = load[string](ctx, c.channel, c.threadKey(c.in.Place.Thread))
	}
	return session, err
}

func help(intro Block) Reply {
	part := Part{Blocks: []Block{intro}}
	for _, command := range [][2]string{
		{"status", "what is waiting, and which sessions run"},
		{"stop", "pick a session to stop"},
		{"stop all", "stop every agent here, new sessions too; also written stop-all"},
		{"resume", "lift a stop"},
		{"mode", "see or change what runs without asking"},
		{"rules", "list and revoke remembered decisions"},
		{"history", "who decided what; add agent:NAME, person:NAME, an outcome or a period such as 7d"},
		{"digest", "sum up the time since the last digest"},
		{"test", "send a test request"},
		{"login", "get a link that signs you in to the console"},
	} {
		part.add(line(strong("/nod "+command[0]), plain(": %s", command[1])))
	}
	part.add(line(plain("In a session's thread these act on that session. Where a thread takes no commands, mention the bot with the same words.")))
	return tell(part)
}

func (c call) resumeCommand(ctx context.Context, session string) (Reply, error) {
	if session == "" {
		if overview, err := c.channel.Overview(ctx); err == nil && !overview.Stop.On {
			return c.pickSession(ctx, approvals.StoppedSessions, "")
		}
	}
	return c.resume(ctx, session, 0)
}

// status tells what waits in a session, or with none in the channel.
func (c call) status(ctx context.Context, session string) (Reply, error) {
	if err := c.mayView(ctx); err != nil {
		return Reply{}, err
	}
	if session != "" {
		return c.sessionStatus(ctx, session)
	}
	overview, err := c.channel.Overview(ctx)
	if err != nil {
		return Reply{}, err
	}
	part := Part{Blocks: []Block{line(strong(c.channel.Name() + ": " + approvals.Count(overview.Pending, "request") + " waiting")).and(modeMark(overview.Mode)...)}}
	if overview.Stop.On {
		part.add(line(plain("🛑 "), strong("The whole channel is stopped"), plain(" by ")).then(c.people("", overview.Stop.By)...))
		part.Buttons = []Button{resumeButton("", overview.Stop)}
	}
	waiting, err := c.oldest(ctx, 8, overview.Pending)
	if err != nil {
		return Reply{}, err
	}
	part.add(waiting...)

	sessions, err := c.channel.Sessions(ctx, approvals.LiveSessions, approvals.Page{Limit: 1000})
	// Those that are not running as the channel's mode would suggest come first.
	usual := func(s approvals.Session) bool { return s.State == approvals.SessionRunning && !s.Mode.Loose() }
	unusual := slices.DeleteFunc(slices.Clone(sessions), usual)
	sessions = append(unusual, slices.DeleteFunc(sessions, func(s approvals.Session) bool { return !usual(s) })...)
	open := Part{Blocks: []Block{line(strong(approvals.Count(overview.Sessions, "open session")))}}
	for _, s := range sessions[:min(len(sessions), 6)] {
		open.add(line(sessionName(s)...).and(c.state(s, true)[0].Spans...))
	}
	return tell(part, open), err
}

func (c call) sessionStatus(ctx context.Context, session string) (Reply, error) {
	s, err := c.channel.Session(ctx, session)
	if err != nil {
		return Reply{}, err
	}
	tally, err := c.channel.Tally(ctx, session)
	if err != nil {
		return Reply{}, err
	}
	requests, err := c.channel.Timeline(ctx, session, approvals.Page{Limit: 8}, approvals.StageWaiting)
	if err != nil {
		return Reply{}, err
	}
	total := tally[approvals.StageWaiting]
	waiting, err := c.waiting(ctx, requests, total)
	heading := line(sessionName(s)...).then(plain(": %s waiting", approvals.Count(total, "request")))
	return tell(Part{Blocks: slices.Concat([]Block{heading}, c.state(s, total > 0), waiting)}), err
}

func (c call) digestNow(ctx context.Context) (Reply, error) {
	if err := c.mayView(ctx); err != nil {
		return Reply{}, err
	}
	now := time.Now()
	t, _, _, err := loadTally(ctx, c.channel, c.bot.started)
	if err != nil {
		return Reply{}, err
	}
	if err := finishDigest(ctx, c.channel, &t.Digest, now); err != nil {
		return Reply{}, err
	}
	m, err := c.digest(ctx, &t.Digest, true)
	return Reply{Message: &m}, err
}

func (c call) login(ctx context.Context) (Reply, error) {
	if err := c.mayView(ctx); err != nil {
		return Reply{}, err
	}
	code, err := c.bot.service.NewLink(ctx, c.by.Name)
	return say(link("Sign in to nod's console", c.bot.url+"/signin?code="+code),
		plain(". The link works once, within %s.", approvals.Brief(approvals.LinkLife))), err
}
