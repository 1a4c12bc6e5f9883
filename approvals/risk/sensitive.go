package risk

import (
	"path"
	"strings"
	"sync"
)

// A mark says why a path is never harmless.
type mark uint8

const (
	vault     mark = 1 << iota // a directory of credentials
	secret                     // a credential
	suspect                    // named like a credential; source code and examples are let off
	startup                    // makes code run later
	exports                    // sets up a shell, often with tokens
	hooks                      // an agent's hook settings
	ownFile                    // nod's own
	ownParent                  // replacing or removing it takes one of the last two along
)

// Each name is in lower case, and matches at any depth, with all that is below
// it. One that ends in $ matches only the end of a path.
var sensitiveNames = [...]struct {
	mark  mark
	names string
}{
	{vault, `.ssh .aws .azure .gnupg .kube .oci .password-store .config/gcloud .config/op .config/sops .config/doctl
		library/keychains share/keyrings run/secrets ssl/private letsencrypt/live letsencrypt/archive etc/wireguard
		microsoft/credentials networkmanager/system-connections`},
	{secret, `.netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .mylogin.cnf .git-credentials .htpasswd .s3cfg .boto
		.vault-token .vault_pass* .terraformrc .dockercfg .databrickscfg .sentryclirc .envrc .dev.vars .claude.json .credentials.json
		.docker/config.json containers/auth.json .config/gh .config/hub .config/glab-cli .config/rclone .config/github-copilot
		.config/hcloud .config/stripe git/credentials .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml
		.gradle/gradle.properties .composer/auth.json .terraform.d .pulumi/credentials.json .fly/config.yml huggingface/token
		.codex/auth.json agent/auth.json opencode/auth.json oauth_creds.json kubeconfig *.kubeconfig kubernetes/admin.conf k3s.yaml
		id_rsa$ id_dsa$ id_ecdsa$ id_ed25519$ ssh_host_*_key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk *.keytab *.tfstate *.tfstate.backup
		.bash_history .zsh_history .psql_history .mysql_history .rediscli_history .sqlite_history .python_history .node_repl_history fish_history
		etc/shadow etc/shadow- etc/gshadow etc/master.passwd etc/sudoers etc/sudoers.d mysql/debian.cnf proc/*/environ task/*/environ proc/*/mem proc/kcore
		.authinfo .authinfo.gpg .msmtprc .fetchmailrc .bundle/config .wrangler/config .config/netlify .config/configstore .config/openai .config/anthropic
		pypoetry/auth.toml helm/registry helm/repositories.yaml com.vercel.cli kubelet.conf *.p8 *.ovpn
		wp-config.php logins.json key4.db cookies.sqlite default/cookies login?data nod.env`},
	{suspect, `.env$ .env.*$ .env-*$ .env_*$ .env~$ id_rsa.*$ id_ed25519.*$ id_ecdsa.*$ *.env$ *.pem$ *.key$ *.tfvars$ *.token$ *.secret$ *_rsa$ *_ed25519$ secrets .secrets secrets.*$ secret.*$ *-secret.*$ *-secrets.*$
		credentials$ credentials.*$ *-credentials.*$ *_credentials.*$ service-account*.json$ serviceaccount*.json$ client_secret*$ *-key.json$
		token$ .token$ token.txt$ token.json$ auth.json$ oauth.json$ password.txt$ passwords.*$ api_key*$ apikey*$ private_key*$`},
	{startup, `.git .husky .githooks .gitconfig .gitmodules .config/git .pre-commit-config.yaml lefthook.yml .lefthook.yml .hg/hgrc
		.bash_logout .bash_aliases .vimrc .exrc .nvim.lua .tmux.conf .ripgreprc .config/autostart .config/systemd library/launchagents sitecustomize.py usercustomize.py *.pth
		.vscode/tasks.json .vscode/settings.json .vscode/mcp.json .devcontainer .github/workflows .gitlab-ci.yml .circleci .cargo/config.toml
		.mcp.json .claude/agents .claude/commands .claude/skills .claude/plugins .cursor/mcp.json .gemini/extensions .codex/rules`},
	{startup | exports, `.bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .zlogin .config/fish *profile.ps1 etc/environment`},
	{hooks, `.claude/settings.json .claude/settings.local.json .claude/hooks managed-settings.json .codex/hooks.json .codex/config.toml
		.gemini/settings.json .qwen/settings.json .qoder/settings.json .qoder/settings.local.json .copilot/hooks .copilot/config.json
		.github/hooks .cursor/hooks.json .zcode/config.json .zcode/cli/config.json .opencode/plugins opencode/plugins opencode.json`},
	{ownFile, `nod.yaml nod.yml nod.env nod.db etc/nod .config/nod`},
	{ownFile | secret, `state/nod var/lib/nod application?support/nod appdata/local/nod appdata/roaming/nod`},
	{ownParent, `.claude$ .codex$ .gemini$ .qwen$ .qoder$ .copilot$ .cursor$ .zcode$ .zcode/cli$ .opencode$ .github$ .local$ .local/state$ bin/nod$`},
}

const innocentNames = `*.example *.sample *.template *.dist *.example.* *.sample.* *.pub *.md *.go *.rs *.py *.rb *.js *.jsx *.ts *.tsx
	*.java *.kt *.c *.h *.cpp *.cs *.php *.swift *.tf *.html`

type sensitiveName struct {
	mark     mark
	segments []string
	atEnd    bool
}

// sensitiveIndex files names under their last segment, or under * if that has
// a wildcard. The others are all under / too, for globs to be tried against.
var sensitiveIndex = sync.OnceValue(func() map[string][]sensitiveName {
	index := map[string][]sensitiveName{}
	for _, group := range sensitiveNames {
		for name := range strings.FieldsSeq(group.names) {
			name, atEnd := strings.CutSuffix(strings.ReplaceAll(name, "?", " "), "$")
			key := path.Base(name)
			if strings.Contains(key, "*") {
				key = "*"
			}
			n := sensitiveName{group.mark, strings.Split(name, "/"), atEnd}
			if index[key] = append(index[key], n); key != "*" {
				index["/"] = append(index["/"], n)
			}
		}
	}
	return index
})

// marks looks a path up, ignoring what macOS and Windows ignore: letter case,
// trailing dots and spaces, and the name of a data stream.
func (p *place) marks(file string, glob bool) (m mark) {
	file = strings.ToLower(file)
	for _, own := range p.own {
		if within(own, file) {
			m |= ownFile | secret
		} else if file == path.Dir(own) && !strings.EqualFold(file, p.root) {
			m |= ownParent
		}
	}
	segments := make([]string, 0, 16)
	for s := range strings.FieldsFuncSeq(file, func(r rune) bool { return r == '/' || r == '\\' }) {
		s, _, _ = strings.Cut(s, "::")
		segments = append(segments, strings.TrimRight(s, ". "))
	}
	index := sensitiveIndex()
	for i, s := range segments {
		last := i == len(segments)-1
		try := func(names []sensitiveName, prefix, suffix string) {
			for _, n := range names {
				base := n.segments[len(n.segments)-1]
				if (last || !n.atEnd) && strings.HasPrefix(base, prefix) && strings.HasSuffix(base, suffix) && n.ends(segments[:i+1], glob) {
					m |= n.mark
				}
			}
		}
		try(index[s], "", "")
		if last {
			try(index["*"], "", "")
		}
		if glob && hasGlob(s) {
			try(index["/"], s[:strings.IndexAny(s, "*?[")], s[strings.LastIndexAny(s, "*?[]")+1:])
		}
	}
	if m&suspect != 0 && !among(innocentNames, segments[len(segments)-1]) {
		m |= secret
	}
	return m
}

// ends reports whether segments end in the name, or as a glob are aimed at it.
func (n sensitiveName) ends(segments []string, glob bool) bool {
	if len(segments) < len(n.segments) {
		return false
	}
	aimed := false
	for i, s := range segments[len(segments)-len(n.segments):] {
		want := n.segments[i]
		switch {
		case wild(want, s):
			aimed = aimed || want != "*"
		case glob && globReaches(s, want):
			// Every directory might hold a key: a plain * or *.json is not taken to be after it.
			rest := strings.TrimLeft(s, "*?")
			aimed = aimed || rest != "" && (rest == s || rest[0] != '.')
		default:
			return false
		}
	}
	return aimed
}

func hasGlob(s string) bool { return strings.ContainsAny(s, "*?[") }

func globReaches(glob, name string) bool {
	if !hasGlob(glob) || name[0] == '.' && glob[0] != '.' {
		return false
	}
	if ext, ok := strings.CutPrefix(name, "*."); ok { // server.pe? is after *.pem
		glob, name = strings.TrimPrefix(path.Ext(glob), "."), ext
		if strings.Trim(glob, "*?") == "" {
			return false
		}
	}
	ok, err := path.Match(strings.ReplaceAll(glob, "[!", "[^"), name)
	return ok || err == nil && strings.Contains(glob, "[:")
}
