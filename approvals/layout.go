package approvals

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
)

// This file is the stored format: the keys of records, and the indexes that
// follow from each record. A change here needs a new Format and a migration.

const (
	channelKey = "channel" // a channelRecord
	rulesKey   = "rules"   // a rulesRecord
)

func sessionKey(id string) string { return "session/" + id }
func requestKey(id string) string { return "request/" + id }

// dataKey holds an action's data as plain bytes, so that a tap does not rewrite a large diff.
func dataKey(id string) string { return "data/" + id }

// earlierDataKey holds the data as it was before an edit.
func earlierDataKey(id string, revision int) string {
	return dataKey(id) + "/" + strconv.Itoa(revision)
}

// keyRecord holds the ID of the request that an agent's key names.
func keyRecord(agent, key string) string { return "key/" + fingerprint(agent, key) }

const (
	pendingIndex = "pending" // REQUEST/SESSION
	dueIndex     = "due"     // chores, by time
)

// sessionsIndex holds TIME/SESSION, by the start of the session.
func sessionsIndex(list SessionList) string { return "sessions/" + string(list) }

// These hold request IDs.
func waitingIndex(agent string) string              { return "waiting/" + url.QueryEscape(agent) }
func stageIndex(session string, stage Stage) string { return "stage/" + session + "/" + string(stage) }
func editsIndex(session string) string              { return "edits/" + session }
func usesIndex(rule string) string                  { return "uses/" + rule }

// These hold TIME/REQUEST, by the time of the outcome.
func outcomeIndex(outcome Status) string { return "outcome/" + string(outcome) }
func agentIndex(agent string) string     { return "agent/" + url.QueryEscape(agent) }
func personIndex(person string) string   { return "person/" + url.QueryEscape(person) }

// sortable writes a time so that byte order is time order.
func sortable(t time.Time) string { return fmt.Sprintf("%013d", max(t.UnixMilli(), 0)) }

// never is the time of what has not happened.
var never time.Time

// members returns the index entries that a request has.
func (r *Request) members() []Member {
	if r.ID == "" {
		return nil
	}
	var members []Member
	if !r.Injection || r.Status == Pending { // a warning is not one of the agent's actions
		members = append(members, Member{stageIndex(r.SessionID, r.Stage()), r.ID})
	}
	if r.Status == Pending {
		due := chore{at: r.ExpiresAt, kind: choreRequest, session: r.SessionID, id: r.ID}
		if r.Asked && !r.basis.Reminded {
			due.at = r.remindAt()
		}
		return append(members, Member{pendingIndex, r.ID + "/" + r.SessionID}, Member{waitingIndex(r.Agent), r.ID}, due.member())
	}

	settled := sortable(r.DecidedAt) + "/" + r.ID
	members = append(members, Member{outcomeIndex(r.Status), settled}, Member{agentIndex(r.Agent), settled})
	for _, by := range r.DecidedBy {
		if rule, ok := ruleID(by); ok {
			members = append(members, Member{usesIndex(rule), r.ID})
		} else if r.Via != "" {
			members = append(members, Member{personIndex(by), settled})
		}
	}
	if r.Action.Kind == risk.KindEdit && r.Result == Completed {
		members = append(members, Member{editsIndex(r.SessionID), r.ID})
	}
	return members
}

// members returns the index entries that a session has.
func (s *sessionRecord) members() []Member {
	if !s.exists() {
		return nil
	}
	started := sortable(s.StartedAt) + "/" + s.ID
	members := []Member{{sessionsIndex(AllSessions), started}}
	if s.EndedAt.IsZero() {
		idle := chore{at: s.ActiveAt.Add(SessionLife), kind: choreIdle, session: s.ID}
		members = append(members, Member{sessionsIndex(LiveSessions), started}, idle.member())
	}
	if s.Stop.On {
		members = append(members, Member{sessionsIndex(StoppedSessions), started})
	}
	return members
}

// requestRecord is a request as it is stored, without its data.
type requestRecord struct {
	Request
	Basis basis `json:"basis"`
}

func encodeRequest(r Request) []byte {
	r.Action.Data = ""
	return encode(requestRecord{r, r.basis})
}

func decodeRequest(record Record) (Request, error) {
	stored, err := decode[requestRecord](record)
	stored.basis = stored.Basis
	return stored.Request, err
}

// encode returns the JSON of one of this package's types, all of which have one.
func encode[T any](v T) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// decode reads a record, which is the zero value if it is missing.
func decode[T any](record Record) (v T, err error) {
	if record.Version == "" {
		return v, nil
	}
	if err := json.Unmarshal(record.Value, &v); err != nil {
		return v, fmt.Errorf("decode stored %T: %w", v, err)
	}
	return v, nil
}
