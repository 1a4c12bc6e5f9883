package main

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// A browser calls the console as a person who has signed in.
type browser func(method, path string, form url.Values) error

func (l *lab) signIn() (browser, error) {
	key, err := l.callConsole("", http.MethodPost, "/signin", url.Values{"token": {nodtest.Token(nodtest.Alice)}})
	if err != nil {
		return nil, err
	}
	return func(method, path string, form url.Values) error {
		_, err := l.callConsole(string(key), method, path, form)
		return err
	}, nil
}

func (l *lab) callConsole(key, method, path string, form url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(l.ctx, method, l.server.URL+path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Nod-Key", key)
	return send(request)
}
