package mcp

import (
	"path/filepath"
	"slices"
	"strings"
)

// ServerName guesses a server's name from its command line, looking past launchers such as npx.
func ServerName(command []string) string {
	generic := strings.Fields(`npx pnpx bunx npm pnpm yarn bun deno node uv uvx pipx python python3 go java docker podman env
		run exec dlx tool index main server dist build src bin lib`)
	for i, word := range command {
		if i == 0 {
			word = filepath.Base(word) // where a launcher lies says nothing
		}
		if strings.HasPrefix(word, "-") || strings.Contains(word, "=") || word == strings.ToUpper(word) { // flags and variables
			continue
		}
		for _, part := range slices.Backward(strings.Split(filepath.ToSlash(word), "/")) {
			if end := strings.IndexAny(part, ".@:"); end >= 0 { // an extension, a version or a tag
				part = part[:end]
			}
			if part != "" && !slices.Contains(generic, part) {
				return part
			}
		}
	}
	return filepath.Base(command[0])
}
