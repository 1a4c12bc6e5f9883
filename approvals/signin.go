package approvals

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"
)

const (
	// LinkLife is how long a one-time sign-in link works.
	LinkLife = 15 * time.Minute
	// SignInLife is how long a person stays signed in.
	SignInLife = 30 * 24 * time.Hour

	signInsIndex = "signins" // TIME/HASH, by expiry
	signInPrefix = "nods_"
)

// signIn is stored under the hash of its secret.
type signIn struct {
	Name      string    `json:"name"`
	Link      bool      `json:"link,omitempty"`  // it can only be redeemed, once
	Token     string    `json:"token,omitempty"` // the hash of the person's token; replacing that signs them out
	ExpiresAt time.Time `json:"expires_at"`
}

func signInKey(hash string) string { return "signin/" + hash }

// NewToken returns a new credential for a person or agent.
func NewToken() string { return "nod_" + strings.ToLower(rand.Text()) }

// Authenticate returns who holds a token: an agent, a person, or a person's sign-in.
// via says where a person is acting.
func (s *Service) Authenticate(ctx context.Context, token, via string) (Actor, error) {
	actor, ok := s.current.Load().tokens[HashToken(token)]
	if !ok && strings.HasPrefix(token, signInPrefix) {
		in, _, err := s.readSignIn(ctx, token)
		if err != nil {
			return Actor{}, err
		}
		actor, ok = Actor{Name: in.Name}, in.Name != "" && !in.Link
	}
	if !ok || token == "" {
		return Actor{}, Errorf(Unauthenticated, "the token is missing, unknown or no longer valid")
	}
	if !actor.Agent {
		actor.Via = via
	}
	return actor, nil
}

// readSignIn returns the zero sign-in unless the secret names one that still holds.
func (s *Service) readSignIn(ctx context.Context, secret string) (signIn, Check, error) {
	key := signInKey(HashToken(secret))
	snapshot, err := s.store.Get(ctx, OwnChannel, key)
	if err != nil {
		return signIn{}, Check{}, err
	}
	in, err := decode[signIn](snapshot.Records[0])
	if !snapshot.Now.Before(in.ExpiresAt) || in.Token != s.Settings().People[in.Name].TokenSHA256 {
		in = signIn{}
	}
	return in, Check{key, snapshot.Records[0].Version}, err
}

// NewLink returns a code with which the person of that name can sign in once.
func (s *Service) NewLink(ctx context.Context, name string) (string, error) {
	return s.storeSignIn(ctx, signIn{Name: name, Link: true, ExpiresAt: time.Now().Add(LinkLife)}, Commit{})
}

// SignIn returns a new secret that Authenticate accepts as the person's.
func (s *Service) SignIn(ctx context.Context, person Actor) (string, error) {
	if person.Agent {
		return "", Errorf(Forbidden, "that is an agent's token, and only people can sign in")
	}
	return s.storeSignIn(ctx, signIn{Name: person.Name, ExpiresAt: time.Now().Add(SignInLife)}, Commit{})
}

// Redeem uses up a link's code, and signs its person in.
func (s *Service) Redeem(ctx context.Context, code string) (string, error) {
	spent := Errorf(Unauthenticated, "this sign-in link has been used or has expired")
	link, check, err := s.readSignIn(ctx, code)
	if err != nil {
		return "", err
	}
	if !link.Link {
		return "", spent
	}
	secret, err := s.storeSignIn(ctx, signIn{Name: link.Name, ExpiresAt: time.Now().Add(SignInLife)},
		Commit{Checks: []Check{check}, Deletes: []string{check.Key}})
	if errors.Is(err, ErrConflict) {
		return "", spent
	}
	return secret, err
}

// SignOut ends a sign-in.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	return s.store.Commit(ctx, OwnChannel, Commit{ID: NewID(), Deletes: []string{signInKey(HashToken(secret))}})
}

// SignOutEverywhere ends all of a person's sign-ins and unused links. Their own token stays valid.
func (s *Service) SignOutEverywhere(ctx context.Context, person Actor) error {
	if person.Agent {
		return Errorf(Forbidden, "that is an agent's token, and only people can sign out")
	}
	page := Range{Index: signInsIndex, Limit: 100}
	for {
		members, err := s.store.Range(ctx, OwnChannel, page)
		if err != nil || len(members) == 0 {
			return err
		}
		if err := s.endSignIns(ctx, person.Name, members); err != nil {
			return err
		}
		page.After = members[len(members)-1]
	}
}

// endSignIns deletes the person's among some members of the index.
func (s *Service) endSignIns(ctx context.Context, name string, members []string) error {
	var keys []string
	for _, hash := range afterTimes(members) {
		keys = append(keys, signInKey(hash))
	}
	snapshot, err := s.store.Get(ctx, OwnChannel, keys...)
	if err != nil {
		return err
	}
	commit := Commit{ID: NewID()}
	for i, record := range snapshot.Records {
		in, err := decode[signIn](record)
		if err != nil {
			return err
		}
		if in.Name == name {
			commit.Deletes = append(commit.Deletes, keys[i])
			commit.Remove = append(commit.Remove, Member{signInsIndex, members[i]})
		}
	}
	return s.store.Commit(ctx, OwnChannel, commit)
}

// storeSignIn adds a sign-in to a commit, and clears out some that have expired.
func (s *Service) storeSignIn(ctx context.Context, in signIn, commit Commit) (string, error) {
	expired, err := s.store.Range(ctx, OwnChannel, Range{Index: signInsIndex, Before: sortable(time.Now()), Limit: 100})
	if err != nil {
		return "", err
	}
	for i, hash := range afterTimes(expired) {
		commit.Deletes = append(commit.Deletes, signInKey(hash))
		commit.Remove = append(commit.Remove, Member{signInsIndex, expired[i]})
	}

	secret := signInPrefix + strings.ToLower(rand.Text())
	hash := HashToken(secret)
	in.Token = s.Settings().People[in.Name].TokenSHA256
	commit.ID = NewID()
	commit.put(signInKey(hash), encode(in))
	commit.Add = []Member{{signInsIndex, sortable(in.ExpiresAt) + "/" + hash}}
	if err := s.store.Commit(ctx, OwnChannel, commit); err != nil {
		return "", err
	}
	return secret, nil
}
