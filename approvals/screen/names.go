package screen

import "strings"

// A trust says which values count as secrets in some place.
type trust int

const (
	never       trust = iota
	ifGenerated       // values that cannot be a name
	ifMixed           // values that are more than a plain word
	always
)

// trustOf judges the name of a variable, key, header or flag by its last word.
func trustOf(name string) trust {
	if len(name) < 3 {
		return never
	}
	// Most words fail on their last letter, so it picks the comparisons.
	switch name[len(name)-1] | 0x20 {
	case 'd':
		if endsIn(name, "password", "passwd") {
			return unlessSwitch(name, always)
		}
		if name != "PWD" && lastWordIs(name, "pwd") {
			return ifMixed
		}
	case 'e':
		if endsIn(name, "passphrase", "passcode", "key_base") {
			return unlessSwitch(name, always)
		}
		if endsIn(name, "amz-signature", "goog-signature") || lastWordIs(name, "cookie") {
			return ifMixed
		}
	case 't':
		if endsIn(name, "secret") {
			return secretTrust(name)
		}
		if endsIn(name, "_pat") {
			return ifGenerated
		}
	case 'n':
		if endsIn(name, "authorization") {
			return ifMixed
		}
		if endsIn(name, "token") {
			return tokenTrust(name)
		}
	case 'y':
		if endsIn(name, "key") {
			return keyTrust(name)
		}
	case 's':
		if endsIn(name, "_pass", "sshpass", "storepass", "keypass", "requirepass") {
			return unlessSwitch(name, always)
		}
		if lastWordIs(name, "pass") || endsIn(name, "credentials") {
			return unlessSwitch(name, ifMixed)
		}
	case 'h':
		if lastWordIs(name, "auth") {
			return ifGenerated
		}
	case 'a':
		if endsIn(name, "key-data") {
			return ifGenerated
		}
	case 'g':
		if name == "sig" {
			return ifGenerated
		}
	case 'l':
		if endsIn(name, "credential") {
			return ifGenerated
		}
	}
	return never
}

// secretTrust doubts a bare "secret", which often names one that is stored elsewhere.
func secretTrust(name string) trust {
	if !has(name, lowerByte) || endsIn(qualifier(name, "secret"), "client", "app", "api", "jwt", "signing", "webhook", "session", "shared", "consumer") {
		return always
	}
	return unlessSwitch(name, ifMixed)
}

// tokenTrust doubts a bare "token", which parsers and models have too.
func tokenTrust(name string) trust {
	switch kind := qualifier(name, "token"); {
	case endsIn(kind, "page", "next", "continuation", "eos", "bos", "pad", "max", "per"):
		return never
	case !has(name, lowerByte), name == "--token", endsIn(kind, "access", "auth", "api", "refresh", "bot", "bearer", "private", "session", "github"):
		return always
	}
	return unlessSwitch(name, ifMixed)
}

// keyTrust needs to know what kind of key it is, since most index a map.
func keyTrust(name string) trust {
	switch kind := qualifier(name, "key"); {
	case endsIn(kind, "api", "secret", "access", "private", "signing", "encryption", "master", "account", "auth", "license", "subscription"):
		return always
	case endsIn(kind, "public", "pub", "cache", "idempotency", "primary", "partition", "sort", "object", "s3", "host", "gpg"):
		return never
	case strings.HasSuffix(name, "_KEY"):
		return ifGenerated
	}
	return never
}

// unlessSwitch returns t, except for names such as --no-password that hold no value.
func unlessSwitch(name string, t trust) trust {
	name = strings.TrimLeft(name, "-")
	for _, verb := range [...]string{"no", "ask", "with", "show", "use", "has", "skip", "prompt"} {
		if is(at(name, len(verb)), dashByte) && strings.EqualFold(name[:len(verb)], verb) {
			return never
		}
	}
	return t
}

// qualifier returns what stands before the noun that name ends in.
func qualifier(name, noun string) string {
	return strings.TrimRight(name[:len(name)-len(noun)], "-_")
}

func endsIn(name string, endings ...string) bool {
	for _, e := range endings {
		if len(name) >= len(e) && strings.EqualFold(name[len(name)-len(e):], e) {
			return true
		}
	}
	return false
}

// lastWordIs matches db_pass and dbPass, but not bypass.
func lastWordIs(name, word string) bool {
	i := len(name) - len(word)
	return endsIn(name, word) && (i == 0 || is(name[i-1], dashByte) || is(name[i-1], lowerByte) && is(name[i], upperByte))
}
