package screen

import "strings"

// A byteClass is a set of kinds of byte.
type byteClass uint16

const (
	lowerByte byteClass = 1 << iota
	upperByte
	digitByte
	dashByte    // - _
	base64Sign  // + /
	inertSign   // other bytes that a shell reads as part of a word
	blankByte   // space, tab
	quoteByte   // ' "
	escapedByte // follows a backslash without starting a word
	hexByte

	letterByte = lowerByte | upperByte
	alnumByte  = letterByte | digitByte
	wordByte   = alnumByte | dashByte
	base64Byte = alnumByte | base64Sign
	// inertByte is all that a mask may cover outside quotes.
	inertByte = wordByte | base64Sign | inertSign
)

var byteClasses = func() (classes [256]byteClass) {
	add := func(class byteClass, members string) {
		for i := range len(members) {
			classes[members[i]] |= class
		}
	}
	add(lowerByte, "abcdefghijklmnopqrstuvwxyz")
	add(upperByte, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	add(digitByte, "0123456789")
	add(hexByte, "0123456789abcdefABCDEF")
	add(dashByte, "-_")
	add(base64Sign, "+/")
	add(inertSign, "=.:@%^~!#*?")
	add(blankByte, " \t")
	add(quoteByte, `'"`)
	add(escapedByte, "nrt\n")
	for c := 0x80; c < len(classes); c++ {
		classes[c] = inertSign
	}
	return classes
}()

func is(c byte, class byteClass) bool { return byteClasses[c]&class != 0 }

// at returns s[i], or a newline outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return '\n'
	}
	return s[i]
}

// skip returns the first position from i whose byte is not in class.
func skip(s string, i int, class byteClass) int {
	for i < len(s) && is(s[i], class) {
		i++
	}
	return i
}

// skipBack returns the start of the run of bytes in class that ends at i.
func skipBack(s string, i int, class byteClass) int {
	for i > 0 && is(s[i-1], class) {
		i--
	}
	return i
}

func only(s string, class byteClass) bool { return skip(s, 0, class) == len(s) }

// has reports whether s holds a byte of each kind in class.
func has(s string, class byteClass) bool {
	var seen byteClass
	for i := range len(s) {
		seen |= byteClasses[s[i]]
	}
	return seen&class == class
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// random reports whether s changes between lower case, upper case and digits
// as often as a generated key does, and more often than a name or a path.
func random(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		a, b := byteClasses[s[i-1]]&alnumByte, byteClasses[s[i]]&alnumByte
		if a != 0 && b != 0 && a != b && (a != upperByte || b != lowerByte) {
			changes++
		}
	}
	return len(s) >= 16 && changes*5 >= len(s) && !strings.Contains(s, "..")
}

// generated reports whether s is too odd to be the name of something.
func generated(s string) bool {
	return random(s) || len(s) >= 8 && has(s, alnumByte) && !strings.Contains(s, "/")
}
