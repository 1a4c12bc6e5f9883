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
	response, err := web.PostForm(l.server.URL+"/signin", url.Values{"token": {nodtest.Token(nodtest.Alice)}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return func(method, path string, form url.Values) error {
		request, err := http.NewRequestWithContext(l.ctx, method, l.server.URL+path, strings.NewReader(form.Encode()))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for _, cookie := range response.Cookies() {
			request.AddCookie(cookie)
		}
		_, err = send(request)
		return err
	}, nil
}
