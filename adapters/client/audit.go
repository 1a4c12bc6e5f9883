package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/nod-approvals/nod/approvals/audit"
)

// Audit copies the events that a query selects to w, oldest first. With follow
// it goes on with new ones, until ctx ends or the server shuts down.
func (c *Client) Audit(ctx context.Context, w io.Writer, q audit.Query, format audit.Format, follow bool) error {
	response, err := c.send(ctx, http.MethodGet, withQuery(c.channel+"/events", url.Values{
		"format": {string(format)}, "follow": {strconv.FormatBool(follow)},
		"since": {q.Since}, "until": {q.Until}, "agent": {q.Agent}, "session": {q.Session},
		"person": {q.Person}, "outcome": {q.Outcome}, "text": {q.Text},
	}), nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("the audit log was cut short: %w", err)
	}
	return nil
}

// Verify has the server check its audit chain, however long that takes. head is
// one that a digest published, or empty. Tampering is told in the report's Fault.
func (c *Client) Verify(ctx context.Context, head string) (report audit.Verification, err error) {
	response, err := c.send(ctx, http.MethodGet, withQuery(c.channel+"/events/verify", url.Values{"head": {head}}), nil)
	if err != nil {
		return report, err
	}
	defer response.Body.Close()
	if json.NewDecoder(response.Body).Decode(&report) != nil {
		return report, c.stranger(response)
	}
	return report, nil
}
