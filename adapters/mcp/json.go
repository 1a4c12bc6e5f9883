package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nod-approvals/nod/approvals"
)

// An object is a JSON object whose values keep their bytes. Keys match by exact case.
type object map[string]json.RawMessage

// objectOf returns nil for anything but an object.
func objectOf(raw []byte) (o object) {
	if json.Unmarshal(raw, &o) != nil {
		return nil
	}
	return o
}

func (o object) has(key string) bool { return o[key] != nil }

func (o object) child(key string) object { return objectOf(o[key]) }

// text returns "" for anything but a string.
func (o object) text(key string) (text string) {
	_ = json.Unmarshal(o[key], &text)
	return text
}

// checkSpelling refuses keys that a reader which ignores case would take for one of these.
func (o object) checkSpelling(keys ...string) error {
	for key := range o {
		if i := slices.IndexFunc(keys, func(k string) bool { return lookalike(key, k) }); i >= 0 {
			return fmt.Errorf("the key %q must be written %q", approvals.Line(key, 40), keys[i])
		}
	}
	return nil
}

func lookalike(text, word string) bool {
	// Some readers compare in upper or lower case, which makes an i of the Turkish ı and İ.
	return text != word && strings.EqualFold(strings.ToUpper(strings.ToLower(strings.Trim(text, " \t\r\n\x00"))), word)
}

// encode returns one line of JSON. It is given nothing that could fail.
func encode(value any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

func decoder(raw []byte) *json.Decoder {
	d := json.NewDecoder(bytes.NewReader(raw))
	d.UseNumber()
	return d
}

// plainly rewrites valid JSON without needless escapes, which would hide its text
// from approvers, rules and masks. Numbers keep their digits.
func plainly(raw []byte) string {
	var value any
	_ = decoder(raw).Decode(&value)
	return string(encode(value))
}

// allText returns every string and key in valid JSON, a line each.
func allText(raw []byte) string {
	var b strings.Builder
	for d := decoder(raw); ; {
		token, err := d.Token()
		if err != nil {
			return b.String()
		}
		if text, ok := token.(string); ok {
			b.WriteString(text)
			b.WriteByte('\n')
		}
	}
}

// checkUnambiguous refuses valid JSON that two readers could understand differently.
func checkUnambiguous(raw []byte) error {
	if !utf8.Valid(raw) {
		return errors.New("it is not UTF-8")
	}
	return checkKeys(decoder(raw))
}

// checkKeys reads one value, whose depth json.Unmarshal has limited before.
func checkKeys(d *json.Decoder) error {
	token, err := d.Token()
	if _, nests := token.(json.Delim); err != nil || !nests {
		return err
	}
	seen := map[json.Token]bool{}
	for d.More() {
		if token == json.Delim('{') {
			key, err := d.Token()
			if err != nil {
				return err
			}
			if seen[key] {
				return fmt.Errorf("the key %q appears twice", approvals.Line(fmt.Sprint(key), 40))
			}
			seen[key] = true
		}
		if err := checkKeys(d); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
