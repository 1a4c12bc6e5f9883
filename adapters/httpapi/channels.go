package httpapi

import (
	"net/http"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

func channelRoutes() []route {
	return []route{
		view(channelPath, about{"getChannel", viewers, "Tell how a channel stands", nil},
			func(c *call) (approvals.Overview, error) { return c.channel.Overview(c.ctx) }),
		changeChannel("/stop", about{"stopChannel", approvers, "Stop every session, new ones included, until the channel is resumed", nil},
			func(c *call, _ empty) error { return c.channel.Stop(c.ctx, c.by) }),
		changeChannel("/resume", about{"resumeChannel", approvers, "Lift the channel's stop", nil},
			func(c *call, in client.Resumption) error { return c.channel.Resume(c.ctx, c.by, in.Stop) }),
		changeChannel("/mode", about{"setMode", approvers, "Change the channel's mode", nil},
			func(c *call, in client.ModeChange) error { return c.channel.SetMode(c.ctx, c.by, in.Mode) }),
		post(channelPath+"/test", about{"askTest", approvers, "Send a harmless test request", nil},
			func(c *call, _ empty) (approvals.Request, error) { return c.channel.AskTest(c.ctx, c.by) }),
		view(channelPath+"/rules", about{"listRules", viewers, "List the configured rules and the remembered ones", nil}, listRules),
		bodiless(http.MethodDelete, channelPath+"/rules/{rule}", about{"revoke", approvers, "Revoke a remembered rule", nil},
			func(c *call) (empty, error) { return empty{}, c.channel.Revoke(c.ctx, c.by, c.r.PathValue("rule")) }),
	}
}

func changeChannel[In any](path string, a about, change func(*call, In) error) route {
	return post(channelPath+path, a, func(c *call, in In) (approvals.Overview, error) {
		if err := change(c, in); err != nil {
			return approvals.Overview{}, err
		}
		return c.channel.Overview(c.ctx)
	})
}

func listRules(c *call) (client.List[approvals.Rule], error) {
	rules, err := c.channel.Rules(c.ctx)
	return list(rules, ""), err
}
