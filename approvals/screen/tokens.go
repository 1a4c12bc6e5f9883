package screen

import "strings"

// A format is a kind of token that its prefix gives away. The prefix stays
// readable.
type format struct {
	prefix string
	least  int    // bytes after the prefix
	extra  string // bytes allowed besides letters, digits, - and _
}

// formats lists a longer prefix before a shorter one that it starts with.
var formats = [...]format{
	{"nod_", 26, ""}, {"nods_", 26, ""}, // nod's own
	{"ghp_", 20, ""}, {"gho_", 20, ""}, {"ghu_", 20, ""}, {"ghs_", 20, ""}, {"ghr_", 20, ""}, // GitHub
	{"github_pat_", 20, ""},
	{"glpat-", 20, ""}, {"glrt-", 20, ""}, {"gldt-", 20, ""}, {"glptt-", 20, ""}, // GitLab
	{"xoxb-", 16, ""}, {"xoxp-", 16, ""}, {"xoxa-", 16, ""}, {"xoxr-", 16, ""}, // Slack
	{"xoxs-", 16, ""}, {"xoxc-", 16, ""}, {"xoxe-", 16, ""}, {"xapp-", 16, ""},
	{"sk-ant-", 20, ""}, {"sk-proj-", 20, ""}, {"sk-", 20, ""}, // Anthropic, OpenAI
	{"gsk_", 32, ""}, {"xai-", 32, ""}, {"pplx-", 32, ""}, {"hf_", 30, ""}, {"r8_", 30, ""}, // other model hosts
	{"sk_live_", 16, ""}, {"sk_test_", 16, ""}, {"rk_live_", 16, ""}, {"rk_test_", 16, ""}, // Stripe
	{"whsec_", 24, "+/"},
	{"AKIA", 16, ""}, {"ASIA", 16, ""}, // AWS
	{"AIza", 30, ""}, {"GOCSPX-", 20, ""}, {"ya29.", 20, "."}, // Google
	{"npm_", 30, ""}, {"pypi-", 32, ""}, {"rubygems_", 32, ""}, {"dckr_pat_", 20, ""}, // registries
	{"dop_v1_", 32, ""}, {"doo_v1_", 32, ""}, // DigitalOcean
	{"shpat_", 32, ""}, {"shpss_", 32, ""}, // Shopify
	{"hvs.", 20, ""}, {"hvb.", 20, ""}, // Vault
	{"glsa_", 32, ""}, {"glc_", 32, "+/"}, // Grafana
	{"sntrys_", 32, "+/"}, {"sntryu_", 32, ""}, // Sentry
	{"sbp_", 32, ""}, {"sb_secret_", 20, ""}, // Supabase
	{"SG.", 40, "."},            // SendGrid
	{"dapi", 32, ""},            // Databricks
	{"dp.pt.", 32, ""},          // Doppler
	{"lin_api_", 32, ""},        // Linear
	{"ntn_", 32, ""},            // Notion
	{"nfp_", 32, ""},            // Netlify
	{"pul-", 32, ""},            // Pulumi
	{"tskey-", 20, ""},          // Tailscale
	{"ATATT", 32, "="},          // Atlassian
	{"PMAK-", 32, ""},           // Postman
	{"AGE-SECRET-KEY-", 32, ""}, // age
	{"eyJ", 30, "."},            // JSON Web Token
}

const shortestToken = 20

// token covers a token of a known format that starts with the word w.
func (m *masker) token(w span) bool {
	if w.start < m.tokensFrom || w.end-w.start < shortestToken && at(m.text, w.end) != '.' && at(m.text, w.end) != mark[0] {
		return false
	}
	if m.text[w.start] == '-' && at(m.text, w.start-1) == '\n' { // a diff's marker
		w.start++
	}
	body, ok := tokenAt(m.text, w.start)
	m.tokensFrom = body.end
	if !ok {
		return false
	}
	before, after := at(m.text, w.start-1), at(m.text, body.end)
	if after == '[' || after == '(' || after == '=' && !oneOf(before, `="'`) && (!m.command.started || m.command.declares) {
		return false // names a variable or a function
	}
	inName := before == '/' || after == '/' || after == '.' && is(at(m.text, body.end+1), letterByte)
	if (inName || m.command.acts && before != '=') && !random(m.text[body.start:body.end]) {
		return false
	}
	m.cover(body.start, body.end, "")
	return true
}

// tokenAt returns what follows a known prefix at i, and whether it is a token.
func tokenAt(text string, i int) (span, bool) {
	c := at(text, i)
	for k := range formats {
		f := &formats[k]
		if f.prefix[0] != c || !strings.HasPrefix(text[i:], f.prefix) {
			continue
		}
		start := i + len(f.prefix)
		if strings.HasPrefix(text[start:], mark) {
			return span{start, start + len(mark)}, true
		}
		end, run, longest := start, 0, 0
		for ; end < len(text) && (is(text[end], wordByte) || oneOf(text[end], f.extra)); end++ {
			if run++; !is(text[end], alnumByte) {
				run = 0
			}
			longest = max(longest, run)
		}
		body := strings.TrimRight(text[start:end], ".")
		// A name such as sk-production-database-backup is made of short words.
		return span{start, start + len(body)}, len(body) >= f.least && (longest >= 14 || longest >= 10 && has(body, digitByte) || random(body))
	}
	return discordToken(text, i)
}

// discordToken matches a bot's token, which has no prefix but three parts.
func discordToken(text string, i int) (span, bool) {
	id := skip(text, i, wordByte)
	if n := id - i; n < 24 || n > 28 || !oneOf(text[i], "MNO") || at(text, id) != '.' || at(text, id+7) != '.' {
		return span{}, false
	}
	end := skip(text, id+8, wordByte)
	return span{i, end}, only(text[id+1:id+7], wordByte) && end-id-8 >= 27 && random(text[i:end])
}

// url covers the password, or a lone token, before the host of the URL whose
// scheme is w, and the secret part of a webhook's address.
func (m *masker) url(w span) bool {
	text := m.text
	if !strings.HasPrefix(text[w.end:], "://") {
		return false
	}
	start := w.end + len("://")
	if m.webhook(start) {
		return true
	}
	colon, last := -1, -1
	for i := start; i < len(text) && text[i] > ' ' && !oneOf(text[i], "/?#\\\"'`<>|"); i++ {
		if text[i] == ':' && colon < 0 {
			colon = i
		} else if text[i] == '@' {
			last = i
		}
	}
	switch {
	case last < 0:
		return false
	case colon < 0 || colon > last:
		if user := text[start:last]; only(user, wordByte) && random(user) {
			m.password(start, last)
		}
	default:
		if body, ok := tokenAt(text[:colon], start); ok {
			m.cover(body.start, body.end, "")
		}
		m.password(colon+1, last)
		m.valuesFrom = max(m.valuesFrom, last)
	}
	return true
}

// password covers text[start:end], as far as it holds no shell syntax.
func (m *masker) password(start, end int) {
	if m.reference(start) || m.masked(start) {
		return
	}
	if body, ok := tokenAt(m.text[:end], start); ok {
		start = body.start
	}
	stop := skip(m.text[:end], start, inertByte)
	if v := m.text[start:stop]; v != "" && !placeholder(v) && !strings.Contains(m.text[max(0, start-64):start], "${") {
		m.cover(start, stop, "")
	}
}

// webhook covers the last part of a chat's webhook address that starts at i.
func (m *masker) webhook(i int) bool {
	for _, prefix := range [...]string{"hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "api.telegram.org/bot"} {
		if !strings.HasPrefix(m.text[i:], prefix) {
			continue
		}
		for start := i + len(prefix); ; {
			end := skip(m.text, start, wordByte)
			if m.masked(start) {
				return true
			}
			if end-start >= 24 {
				m.cover(start, end, "")
				return true
			}
			if end == start || !oneOf(at(m.text, end), "/:") {
				return false
			}
			start = end + 1
		}
	}
	return false
}
