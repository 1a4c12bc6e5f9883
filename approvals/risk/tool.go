package risk

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

// judgeTool goes by the verbs in a tool's name. Its arguments can only raise that.
func judgeTool(p *place, target, arguments string) (v verdict) {
	server, name := "", target
	if i := strings.LastIndexByte(target, '/'); i >= 0 {
		server, name = target[:i], target[i+1:]
	}
	words, serverWords := nameWords(name), nameWords(server)
	has := func(words []string, patterns string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return among(patterns, w) })
	}
	switch {
	case slices.ContainsFunc(words, func(w string) bool { return verbs()[w] == destroys }):
		v.raise(Destructive, mention(name)+" deletes, going by its name")
	case has(words, "secret* credential* password* passwd apikey* token tokens key keys env environment cookie*"), has(serverWords, "vault secret* *password* bitwarden keychain"):
		v.raise(Impact, mention(name)+" may handle credentials")
	case has(words, "web url http https internet"), has(serverWords, "web websearch fetch brave exa tavily perplexity duckduckgo firecrawl"):
		v.raise(Impact, mention(name)+" uses the network")
	case onlyLooks(words, serverWords):
		v.raise(Read, mention(name)+" only reads, going by its name")
	default:
		v.raise(Impact, mention(name)+" may change or send something")
	}
	how := writing
	if v.class == Read {
		if how = reading; has(words, "search grep") {
			how = searching
		}
	}
	v.add(judgeArguments(p, arguments, how))
	return v
}

// onlyLooks reports whether a name's first verb reads, with no second one joined
// to it. Later words are nouns, as in get_commit.
func onlyLooks(words, server []string) bool {
	i := slices.IndexFunc(words, func(w string) bool { return verbs()[w] != 0 })
	if i < 0 || verbs()[words[i]] != looks || slices.ContainsFunc(words, func(w string) bool { return among("and or then", w) }) {
		return false
	}
	// Some words are never nouns, as in search_replace, and some verbs may be, as in status_update.
	if slices.ContainsFunc(words[i+1:], func(w string) bool {
		return among("add append apply approve create eval exec execute insert modify move publish rename replace save send upsert write", w)
	}) {
		return false
	}
	if last := verbs()[words[len(words)-1]]; last > looks && among("status list view tree diff count stat search", words[i]) {
		return false
	}
	if words[i] == "log" && i < len(words)-1 { // log_event writes
		return false
	}
	// In reorder_list the verb is one that nod does not know; in slack_list_users it is list.
	return i == 0 || i == 1 && slices.Contains(server, words[0]) || among("get describe search", words[i]) ||
		words[i] == "list" && i < len(words)-1 && strings.HasSuffix(words[len(words)-1], "s")
}

func judgeArguments(p *place, arguments string, how access) (v verdict) {
	dec := json.NewDecoder(strings.NewReader(arguments))
	dec.UseNumber()
	var (
		open    []json.Delim
		key     string
		wantKey bool
	)
	for range maxWords {
		token, err := dec.Token()
		if err != nil {
			if !errors.Is(err, io.EOF) || len(open) > 0 {
				v.raise(Impact, "its arguments are not JSON")
			}
			return v
		}
		switch t := token.(type) {
		case json.Delim:
			if t == '}' || t == ']' {
				open = open[:len(open)-1]
			} else if open = append(open, t); len(open) > maxDepth {
				return pastLimit()
			}
		case string:
			if wantKey {
				key, wantKey = strings.ToLower(t), false
				continue
			}
			v.add(judgeArgument(p, key, t, how))
		}
		wantKey = len(open) > 0 && open[len(open)-1] == '{'
	}
	return pastLimit()
}

func isSQL(text string) bool {
	return among("select*from* drop?table* delete?from* truncate?* update*set* insert?into*", strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), " ", "?"))
}

func judgeArgument(p *place, key, value string, how access) (v verdict) {
	switch {
	case among("command cmd", key):
		v, _ = judgeCommand(p, "", value)
	case among("sql statement", key), key == "query" && (how == writing || isSQL(value)):
		v = judgeQuery(value)
	case key == "query" && strings.HasPrefix(strings.TrimSpace(value), "mutation"):
		v.raise(Impact, "sends a GraphQL mutation")
	case key == "script", key == "code" && how == writing:
		v = judgeCode(p, value)
	case among("action method operation", key):
		if v = judgeName(value); how != writing && !onlyLooks(nameWords(value), nil) {
			v.raise(Impact, mention(value)+" may change or send something")
		}
	case key == "url", among("http://* https://* file://*", strings.ToLower(value[:min(len(value), 8)])):
		v = judgeNetwork(p, value)
	case among("*path *paths *file *files *filename *file_name dir *directory source destination", key), among("/* ~/*", value) && len(value) < maxPathBytes && !strings.Contains(value, "\n"):
		v = p.judge(p.resolve(p.root, value), hasGlob(value), how)
	}
	return v
}
