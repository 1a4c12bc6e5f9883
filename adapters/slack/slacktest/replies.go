package slacktest

import (
	"encoding/json"
	"io"
	"net/http"
)

// A responder is what stands behind a response URL.
type responder struct {
	origin
	message string // the one tapped, if any
	uses    int
}

func (s *Server) serveResponse(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // half a body is refused as bad JSON
	s.answer(w, r, "response_url", func() (object, error) {
		to, ok := s.responseURL.get(r.PathValue("key"))
		if !ok {
			return nil, code("expired_url")
		}
		if to.uses++; to.uses > 5 {
			return nil, refuse("used_url", "a response URL has five uses")
		}
		return nil, s.respond(to, body)
	})
}

// From here on, s.mu is held.

func (s *Server) newResponseURL(from origin, message string) string {
	key := "secret-" + s.stamp()
	s.responseURL.put(key, &responder{origin: from, message: message})
	return s.http.URL + "/respond/" + key
}

func (s *Server) respond(to *responder, body []byte) error {
	r := struct {
		Text    string
		Blocks  json.RawMessage
		Type    string `json:"response_type"`
		Thread  string `json:"thread_ts"`
		Replace bool   `json:"replace_original"`
	}{Replace: to.message != ""} // as Slack does after a tap, unless told otherwise
	if err := json.Unmarshal(body, &r); err != nil {
		return refuse("invalid_payload", "%v", err)
	}
	if r.Type != "" && r.Type != "ephemeral" {
		return refuse("invalid_payload", "the stand-in shows only private responses")
	}
	p, err := compose(args{"text": r.Text, "blocks": string(r.Blocks)})
	if err != nil {
		return err
	}
	if !r.Replace {
		s.showPrivately(p, "", origin{to.user, to.room, r.Thread})
		return nil
	}
	old := s.private[to.message]
	if old == nil {
		old = s.room(to.room).find(to.message)
	}
	if old == nil {
		return code("message_not_found")
	}
	s.replace(old, p)
	return nil
}

func (s *Server) newTrigger(from origin) string {
	id := "trigger-" + s.stamp()
	s.triggers.put(id, from)
	return id
}

func (s *Server) openView(a args) (object, error) {
	id := a["trigger_id"]
	from, ok := s.triggers.get(id)
	switch {
	case !ok:
		return nil, code("expired_trigger_id")
	case from.user == "":
		return nil, refuse("exchanged_trigger_id", "a trigger has one use")
	}
	s.triggers.put(id, origin{})
	p, err := composeView(a["view"])
	if err != nil {
		return nil, err
	}
	s.showPrivately(p, "V", from)
	return object{"view": object{"id": p.ID}}, nil
}

func (s *Server) updateView(a args) (object, error) {
	old := s.private[a["view_id"]]
	if old == nil || old.view == "" {
		return nil, code("not_found")
	}
	p, err := composeView(a["view"])
	if err != nil {
		return nil, err
	}
	s.replace(old, p)
	return object{"view": object{"id": p.ID}}, nil
}

func describeView(p *post) object {
	var view object
	_ = json.Unmarshal([]byte(p.view), &view) // composeView has read it
	view["id"], view["team_id"] = p.ID, Team
	return view
}
