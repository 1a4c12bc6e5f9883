// Package deploy holds the files for running nod that the binary needs too.
package deploy

import _ "embed" // for the manifest

// SlackManifest describes nod's Slack app, as JSON.
//
//go:embed slack-manifest.json
var SlackManifest []byte
