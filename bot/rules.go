package bot

import (
	"context"
	"slices"
	"strconv"

	"github.com/nod-approvals/nod/approvals"
)

// rules lists the channel's rules, the newest first, each remembered one with Revoke.
func (c call) rules(ctx context.Context, offset int) (Reply, error) {
	if err := c.mayView(ctx); err != nil {
		return Reply{}, err
	}
	rules, err := c.channel.Rules(ctx)
	if err != nil {
		return Reply{}, err
	}
	slices.Reverse(rules)

	intro := Part{Blocks: []Block{line(strong(c.channel.Name() + " has " + approvals.Count(len(rules), "rule")))}}
	if len(rules) == 0 {
		intro.add(line(plain("To add one, choose “Remember a decision” in a card's menu.")))
	}
	rules = rules[min(offset, len(rules)):]
	if len(rules) > listed {
		rules, intro.Buttons = rules[:listed], []Button{verbRules.button("More rules", Neutral, strconv.Itoa(offset+listed))}
	}
	parts := []Part{intro}
	for _, rule := range rules {
		part := Part{Blocks: []Block{
			line(strong(title(string(rule.Effect))+" "), quotedUpTo(rule.What(), 300), plain(" "), quotedUpTo(rule.Where(), 200)),
			line(plain("Used %s", approvals.Count(rule.Uses, "time"))),
		}}
		if rule.Scope != "" {
			part.Blocks[1] = part.Blocks[1].and(plain("saved by ")).then(c.people("", rule.By)...).and(c.moment(rule.CreatedAt))
			part.Buttons = []Button{verbRevoke.button("Revoke", Bad, rule.ID)}
		}
		parts = append(parts, part)
	}
	return tell(parts...), nil
}

func (c call) revoke(ctx context.Context, rule string) (Reply, error) {
	if err := c.channel.Revoke(ctx, c.by, rule); err != nil {
		return Reply{}, err
	}
	reply, err := c.rules(ctx, 0)
	if err == nil {
		intro := &reply.Message.Parts[0].Blocks[0]
		*intro = line(plain("Revoked. ")).then(intro.Spans...)
	}
	return reply, err
}
