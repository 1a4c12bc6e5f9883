package web

import (
	"context"
	"slices"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

func channelsPage(v *visit) error {
	return show(v, "channels", func(f *frame) ([]channel, error) {
		f.Title, f.Tab = "Channels", "channels"
		return f.Channels, nil
	})
}

func stopChannel(v *visit) (string, error) {
	return "the whole channel is stopped", v.channel.Stop(v.ctx, v.person)
}

func resumeChannel(v *visit) (string, error) {
	stop, err := v.number("stop")
	if err != nil {
		return "", err
	}
	return "the channel is resumed", v.channel.Resume(v.ctx, v.person, stop)
}

func setChannelMode(v *visit) (string, error) {
	mode := approvals.Mode(v.field("mode"))
	return modeSet(mode), v.channel.SetMode(v.ctx, v.person, mode)
}

// rulesPage lists the configuration's rules, and then the remembered ones, newest first.
func rulesPage(v *visit) error {
	return show(v, "rules", func(f *frame) ([]approvals.Rule, error) {
		f.Title, f.Tab = "Rules", "rules"
		rules, err := v.channel.Rules(v.ctx)
		if saved := slices.IndexFunc(rules, func(r approvals.Rule) bool { return r.Scope != "" }); saved >= 0 {
			slices.Reverse(rules[saved:])
		}
		return rules, err
	})
}

func revoke(v *visit) (string, error) {
	return "the rule is revoked", v.channel.Revoke(v.ctx, v.person, v.id())
}

// statusPage stands apart from the channels' page, so that a slow chat delays no Stop All.
func statusPage(v *visit) error {
	return show(v, "status", func(f *frame) ([]bot.Checkup, error) {
		f.Title, f.Still = "Status", true
		if len(f.Channels) == 0 {
			return nil, approvals.Errorf(approvals.Forbidden, "you are not an approver or viewer of any channel")
		}
		ctx, cancel := context.WithTimeout(v.ctx, patience)
		defer cancel()
		if v.Health == nil {
			return []bot.Checkup{{What: "store", Err: v.service.Ready(ctx)}}, nil
		}
		return v.Health(ctx), nil
	})
}
