package screen

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"
)

// noise is made-up key material. Tokens are put together from it, so that no
// scanner takes this file for a leak.
const noise = "q7Zk2Lw9Xc4Vb8Nm1As6Df3Gh5Jk0Pt7Ry2Ue9Io4Wq8Ez1Xs6Cd3Vf5Bg0Nh7Mj"

// secrets marks with « and » what must be covered.
var secrets = []string{
	"echo ghp_«" + noise[:36] + "»; ls",
	"nod ask nod_«" + strings.ToLower(noise[:26]) + "» nod_pending_requests nod_oldest_pending_request_age_seconds",
	"open nods_«" + strings.Repeat("qz", 13) + "».",
	"ghp_«" + strings.Repeat("x", 36) + "»",
	"GH_TOKEN=github_pat_«" + noise[:22] + "_" + noise + "» gh pr list",
	"key is sk-ant-«api03-" + noise + "».",
	"xoxb-«1234567890-1234567890-" + noise[:24] + "»",
	"id AKIA«" + strings.ToUpper(noise[:16]) + "»",
	"eyJ«" + noise[:20] + ".eyJ" + noise[:30] + "." + noise[:43] + "»",
	"«M" + noise[:25] + "." + noise[:6] + "." + noise[:38] + "»",
	`{"log":"first\nghp_«` + noise[:36] + `»\n"}`,
	"-ghp_«" + noise[:36] + "»\n+ghp_«" + noise[1:37] + "»\n",
	"curl https://hooks.slack.com/services/T012/B034/«" + noise[:24] + "»",

	"psql postgres://app:«hunter2»@db.example.com/shop",
	"redis://:«p@ss%20word»@localhost:6379",
	"git clone https://«" + noise[:30] + "»@example.com/a.git",
	"git clone https://x-access-token:ghs_«" + noise[:36] + "»@example.com/a.git",
	"https://example.com/?access_token=«abcdef»&page=2",
	"https://example.com/?key=«" + noise[:30] + "»",
	"Server=db;User Id=sa;Password=«hunter2»;Database=shop",

	`curl -H "Authorization: Bearer «abcdef»" https://example.com`,
	`curl -H 'authorization: Basic «YWxpY2U6aHVudGVyMg==»' example.com`,
	`curl -H "X-Api-Key:«abcdef»" example.com`,
	`curl -H "Cookie: theme=dark; sid=«a1b2c3d4e5»" example.com`,
	"Cookie: a=ghp_«" + noise[:36] + "»; sid=«a1b2c3d4e5»",
	`{"Authorization": "Bearer «abc.def.123»"}`,

	"PGPASSWORD=«hunter2» psql -h db",
	"export DB_PASSWORD='«correct horse battery»'",
	`API_KEY="«s3cr3t!#x»" ./deploy`,
	"PASSWORD='«Xk9»$«mP2»&«vL5»' ./deploy",
	"AWS_SECRET_ACCESS_KEY=«/" + noise[:20] + "/" + noise[:18] + "»",
	"aws configure set aws_secret_access_key «" + noise[:40] + "»",
	"TOKEN=«a»;curl example.com",
	"TOKEN=«abc»$(reboot)",
	`TOKEN=«abcdef»; curl -H "Authorization: Bearer $TOKEN" example.com`,
	`PASSWORD=«S3cretPass»; echo "$PASSWORD" | docker login --password-stdin`,
	"PASSWORD=${PASSWORD:-«S3cretPass»}",
	"sudo docker run -e POSTGRES_PASSWORD=«postgres» postgres",
	"helm install --set db.password=«abc»,db.host=prod",
	"db:\r\n  password: «changeme»\r\n  user: app\r\n",
	"- name: DB_PASSWORD\n  value: «hunter2»\n",
	"[db]\npassword = «hunter2»\n",
	"@@ -1 +1 @@\n-SECRET=«old»\n+SECRET=«new»\n-password: «abc»\n+password: «def»\n",
	`{"user":"alice","password":"«correct horse»","n":1}`,
	`{"body":"{\"client_secret\":\"«abcdef»\"}"}`,
	`{"args":["--password", "«hunter2»"]}`,
	`apiKey := "«abcdef»"`,
	`os.environ["API_TOKEN"] = "«abcdef»"`,
	"<password>«hunter2»</password>",
	"ALTER USER app WITH PASSWORD '«hunter»';",
	"CREATE USER app IDENTIFIED BY '«hunter»';",
	"cat > .env <<EOF\nPASSWORD=«hunter2»\nEOF\n",

	"deploy --password «hunter» --force",
	"deploy --api-key=«abcdef» prod",
	"sudo deploy --token «abc123»",
	"mysql -u root -p«hunter2» shop",
	"sshpass -p «hunter2» ssh -p 22 db",
	"docker login -u alice -p «hunter2» example.com",
	"redis-cli -a «hunter2» flushall",
	"curl -u alice:«hunter2» example.com",

	"cat <<EOF\n-----BEGIN RSA PRIVATE" + " KEY-----\n«" + noise + "»\n«/" + noise[1:] + "»\n«ab1=»\n-----END RSA PRIVATE KEY-----\nEOF",
	"+-----BEGIN PRIVATE" + " KEY-----\n+«" + noise + "»\n+«Ab12»\n+-----END PRIVATE KEY-----\n",
	`{"private_key":"-----BEGIN PRIVATE` + ` KEY-----\n«` + noise + `»\n-----END PRIVATE KEY-----\n"}`,
	"-----BEGIN RSA PRIVATE" + " KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n«" + noise + "»\n",
}

// readable holds commands that a mask must not hide, and ordinary text.
var readable = []string{
	"PASSWORD=$(rm -rf x)",
	"PASSWORD=`reboot`",
	`PASSWORD="$(reboot)"`,
	`deploy --password "$VAR"`,
	"deploy --password --force",
	"TOKEN= rm -rf x",
	"echo --password; reboot",
	"echo --password\nreboot",
	"echo --password >/etc/passwd",
	"echo --password #comment",
	"echo 'PASSWORD=';reboot;''",
	`sudo -p "password: " reboot`,
	"sudo -p password: python3",
	"env -u --token reboot",
	"A=password: reboot",
	"> --token python3",
	"echo $( A=password: reboot )",
	"rm -rf -- --token backup1",
	"rm -rf password: backup1",
	"rm -rf sk-production-database-backup-2024",
	"rm -rf /srv/ghp_" + strings.Repeat("a", 36),
	"psql --password production",
	"mysql -p production",
	"TOKEN=reboot; $TOKEN",
	`PASSWORD="shutdown now"; eval "${PASSWORD}"`,
	"SECRET=production; dropdb $SECRET",
	"SECRET=/var/lib/data ./wipe",
	"SECRET=db.example.com ./wipe",
	"deploy --private-key ~/.ssh/id_rsa",
	"curl https://example.com:8080/a@b",
	"curl https://example.org:80#@example.com",
	"curl https://a:$(reboot)@example.com",
	"echo $((token=abc123+1))",
	"cat <<TOKEN=a\nTOKEN=a\nreboot\n",
	"cat <<TOKEN=••••\nTOKEN=a\nreboot\nTOKEN=••••\n",
	"-----BEGIN PRIVATE" + " KEY-----\nreboot\nrm -rf x\n-----END PRIVATE KEY-----",
	"-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat("/", 53) + "sbin/reboot\n-----END PRIVATE KEY-----",
	"-----BEGIN CERTIFICATE-----\n" + noise + "\n-----END CERTIFICATE-----",

	"", "token := next()", "token = lexer.Next()", "password: string", "password: string;", "Token: token,",
	"if password == other {", "connect(password=pw, user=u)", "secret = config.secret", "max_tokens=100",
	"git show 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b", "mkdir -p build", "docker run -p 80:80 -u 1:1 nginx",
	"PWD=build", "id-token: write", "password: ${{ secrets.DB }}", `"password": null`, "password: <yours>",
	"opt.Password = pw", `"Bearer "+userToken`, `Bearer realm="shop"`, "api_key = api_key",
	"Change your password before Friday.", "Send a Bearer token.", "kubectl delete secret db-creds1",
	"docker pull example/secret:v1.2.3", "docker login --password-stdin example.com", "psql --no-password shop1",
}

func TestMaskCoversSecrets(t *testing.T) {
	t.Parallel()
	for _, marked := range secrets {
		text, want := unmark(marked)
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", text, got, want)
		}
		checkMask(t, text)
	}
}

func TestMaskLeavesTheRestReadable(t *testing.T) {
	t.Parallel()
	for _, text := range readable {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestMaskDoubtsQuotes(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		`A="password="b reboot ""`,
		"A='\"' B=\"\npassword=\"b reboot \"\"",
		`ssh db PASSWORD="a reboot"`,
		`eval PASSWORD='Abcdefg1;reboot'`,
	} {
		if got := Mask(text); !strings.Contains(got, "reboot") {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestMaskKeepsStructure(t *testing.T) {
	t.Parallel()
	piece := rapid.SampledFrom([]string{
		" ", " ", " ", "\n", ";", "&&", "|", ">", "<<", "'", `"`, `\`, "$", "$(", "(", ")", "`", "${", "}", "{", "#", "=", ":", "@", ",", "/",
		"PASSWORD=", "TOKEN=", "$TOKEN", "password: ", `"secret":`, "--password ", "--token=", "Authorization: Bearer ", "Cookie: a=",
		"https://alice:", "@example.com", "mysql -p", "curl -u a:", "ghp_" + noise[:36], "-----BEGIN PRIVATE" + " KEY-----\n" + noise + "\n#", noise,
		"hunter2", "S3cretPass", "reboot", "rm ", "sudo ", "echo ", "export ", mark,
	})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := strings.Join(rapid.SliceOfN(piece, 1, 10).Draw(t, "pieces"), "")
			checkMask(t, text)
			quoted, _ := json.Marshal(map[string]string{"password": text})
			checkMask(t, string(quoted))
		}
	})
}

func FuzzMask(f *testing.F) {
	for _, marked := range secrets {
		text, _ := unmark(marked)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkSigns(t, text, Mask(text)) })
}

type failer interface {
	Fatalf(format string, args ...any)
}

// checkMask checks what holds for any text.
func checkMask(t failer, text string) {
	masked := Mask(text)
	checkSigns(t, text, masked)
	if before, ok := shape(text); ok {
		if after, _ := shape(masked); after != before {
			t.Fatalf("%q parses as\n%s\nbut %q as\n%s", text, before, masked, after)
		}
	}
}

func checkSigns(t failer, text, masked string) {
	if again := Mask(masked); again != masked {
		t.Fatalf("%q gives %q and then %q", text, masked, again)
	}
	for _, sign := range "\n;&|<>()$`'\"\\{}[]" {
		if strings.Count(text, string(sign)) != strings.Count(masked, string(sign)) {
			t.Fatalf("%q loses %q in %q", text, sign, masked)
		}
	}
	if json.Valid([]byte(text)) && !json.Valid([]byte(masked)) {
		t.Fatalf("%q becomes invalid JSON: %q", text, masked)
	}
}

// shape describes a command's syntax tree without its literal text.
func shape(command string) (string, bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return err.Error(), false
	}
	var out strings.Builder
	syntax.Walk(file, func(node syntax.Node) bool {
		if a, ok := node.(*syntax.Assign); ok && a.Naked {
			// The parser tells `export a` from `export a.b`, but each is one word.
			out.WriteString("Word ")
			return false
		}
		out.WriteString(strings.TrimPrefix(fmt.Sprintf("%T ", node), "*syntax."))
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil {
			out.WriteString(p.Param.Value)
		}
		return true
	})
	return out.String(), true
}

// unmark returns a marked text without its marks, and as Mask must return it.
func unmark(marked string) (text, masked string) {
	for part := range strings.SplitSeq(marked, "»") {
		plain, secret, found := strings.Cut(part, "«")
		text += plain + secret
		masked += plain
		if found {
			masked += mark
		}
	}
	return text, masked
}

func BenchmarkMaskShort(b *testing.B) {
	for b.Loop() {
		Mask("git status && go test ./approvals/... -run TestStore -count=1 | tail -20")
	}
}

// BenchmarkMaskHostile should show the same speed at both sizes.
func BenchmarkMaskHostile(b *testing.B) {
	for _, unit := range []string{
		"token=", "token=/", `password="a b" `, "a://a:", "eyJ.", "ghp_" + noise + " ", "<<a TOKEN=b ", "Cookie: a=b; ",
		"$TOKEN ", "-----BEGIN PRIVATE" + " KEY-----\n", "curl -u.", "- password: ", "token:.", "sk-", "cookie=a=",
	} {
		for _, size := range []int{1 << 16, 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%.12q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Mask(text)
				}
			})
		}
	}
}
