package risk

import "strings"

// programText returns the script of sed or awk, wherever it was given.
func (c *call) programText() string {
	var lines []string
	for _, w := range c.values(rolePattern) {
		lines = append(lines, w.text)
	}
	text := strings.Join(lines, "\n")
	if text == "" && len(c.operands) > 0 && !c.hasFlag("-f", "--file") {
		text = c.operands[0].text
	}
	if strings.Contains(text, anything) || text == listed {
		c.raise(Impact, c.name+"'s script is only known when it runs")
	}
	return text
}

func (s *shell) sed(c *call) bool {
	if c.hasFlag("-i") && len(c.operands) > 1 && (c.operands[0].text == "" || among(".bak .orig", c.operands[0].text)) {
		c.operands = c.operands[1:] // macOS takes the backup's suffix as a word of its own
	}
	for script := c.programText(); script != ""; {
		command, rest := script[0], script[1:]
		ok := true
		switch {
		case command == '/':
			rest, ok = skipDelimited(rest, '/', true)
		case command == '\\' && rest != "":
			rest, ok = skipDelimited(rest[1:], rest[0], true)
		case (command == 's' || command == 'y') && rest != "":
			delimiter := rest[0]
			if rest, ok = skipDelimited(rest[1:], delimiter, command == 's'); ok {
				rest, ok = skipDelimited(rest, delimiter, false)
			}
			rest = strings.TrimLeft(rest, "gpiImM0123456789 ") // the flags w and e read as the commands do
		case command == 'e':
			c.raise(Destructive, "sed's e command runs code that nod cannot see")
			return false
		case strings.IndexByte("wWrR", command) >= 0:
			var file string
			file, rest, _ = strings.Cut(rest, "\n")
			how := reading
			if command|0x20 == 'w' {
				how = writing
			}
			c.add(s.touch(word{text: strings.TrimSpace(file)}, how))
		case strings.IndexByte("aic#", command) >= 0:
			_, rest, _ = strings.Cut(strings.TrimPrefix(rest, "\\\n"), "\n")
		case strings.IndexByte(":btT", command) >= 0:
			rest = strings.TrimLeftFunc(strings.TrimLeft(rest, " "), func(r rune) bool { return r != ';' && r > ' ' })
		default:
			ok = strings.IndexByte("0123456789$,~+!;{} \t\n=dDgGhHlnNpPqQxzFIM"+listed, command) >= 0
		}
		if script = rest; !ok || !s.spend(0) {
			c.raise(Impact, "nod cannot read this sed script")
			break
		}
	}
	return false
}

// skipDelimited returns what follows the closing delimiter, which does not count inside a regular expression's [set].
func skipDelimited(text string, delimiter byte, regexp bool) (rest string, ok bool) {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == delimiter:
			return text[i+1:], true
		case text[i] == '\\':
			i++
		case text[i] == '[' && regexp:
			set := strings.TrimPrefix(strings.TrimPrefix(text[i+1:], "^"), "]")
			for set != "" && set[0] != ']' {
				if strings.HasPrefix(set, "[:") {
					_, set, _ = strings.Cut(set, ":]")
				} else {
					set = set[1:]
				}
			}
			i = len(text) - len(set)
		}
	}
	return "", false
}

func (s *shell) awk(c *call) bool {
	code := c.programText()
	const maxPrints = 64
	escapes := strings.Count(code, "print") > maxPrints
	// With @f(), gawk calls the function that a variable names.
	dense := strings.Join(strings.Fields(strings.ReplaceAll(code, `\`, "")), "")
	escapes = escapes || among("*system(* *ENVIRON* *ARGV* *SYMTAB* *@load* *@include* *@*(*", dense)
	escapes = escapes || strings.Contains(code, "getline") && strings.ContainsAny(code, "<|")
	for rest, found := code, true; found && !escapes; {
		_, rest, found = strings.Cut(rest, "print")
		escapes = redirectsOutput(rest)
	}
	if escapes {
		c.raise(Impact, "the awk script runs commands or opens files")
		s.inline(c, code)
	}
	return false
}

// redirectsOutput reports whether the print statement that text continues has a > or | of its own.
func redirectsOutput(text string) bool {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			rest, _ := skipDelimited(text[i+1:], '"', false)
			i = len(text) - len(rest) - 1
		case '/', '#': // a division, a regular expression or a comment: stop trusting quotes
			return strings.ContainsAny(text[i:], ">|")
		case '(':
			depth++
		case ')':
			depth--
		case '>', '|':
			if depth <= 0 {
				return true
			}
		case ';', '}':
			return false
		}
	}
	return false
}
