package httpapi

import (
	"context"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
)

// probeTimeout bounds a look at the store by somebody who cannot wait.
const probeTimeout = 2 * time.Second

type health struct {
	Status string `json:"status"`
}

func serverRoutes() []route {
	return []route{
		get("/healthz", about{"health", anyone, "Tell whether the process runs", nil}, healthy),
		get("/readyz", about{"ready", anyone, "Tell whether the store answers", nil}, ready),
		get("/v1/me", about{"me", holders, "Tell who holds the token, and which channels it may use", nil}, me),
	}
}

func healthy(*call) (health, error) { return health{"ok"}, nil }

func ready(c *call) (health, error) {
	ctx, cancel := context.WithTimeout(c.ctx, probeTimeout)
	defer cancel()
	return health{"ready"}, c.service.Ready(ctx)
}

func me(c *call) (client.Identity, error) {
	return client.Identity{Name: c.by.Name, Agent: c.by.Agent, Channels: c.memberships(), Version: c.Version}, nil
}
