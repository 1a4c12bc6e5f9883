package approvals

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Decode reads one JSON object strictly, with errors that an agent's author can act on.
func Decode[T any](data []byte) (T, error) {
	var v T
	// The decoder would replace such bytes, and the card would not show what runs.
	if !utf8.Valid(data) {
		return v, Errorf(Invalid, "invalid JSON: the text is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&v); err != nil {
		return v, Errorf(Invalid, "%s", explainJSON(err))
	}
	if _, err := decoder.Token(); err != io.EOF {
		return v, Errorf(Invalid, "invalid JSON: more text follows the object")
	}
	return v, nil
}

func explainJSON(err error) string {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := "an object"
		switch mismatch.Type.Kind() {
		case reflect.String:
			want = "a string"
		case reflect.Bool:
			want = "true or false"
		case reflect.Int:
			want = "a whole number"
		}
		field := mismatch.Field
		if field == "" {
			field = "the JSON"
		}
		return field + " must be " + want + ", got " + Line(mismatch.Value, 40)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "invalid JSON at byte " + strconv.FormatInt(syntax.Offset, 10) + ": " + syntax.Error()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "invalid JSON: it ends too early"
	}
	return Line(strings.TrimPrefix(err.Error(), "json: "), 200)
}

// ParseDuration reads a positive duration such as 90s, 1h30m or 7d.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.TrimSpace(text))
	d, err := time.ParseDuration(plain)
	if days, ok := strings.CutSuffix(plain, "d"); ok {
		var n int64
		n, err = strconv.ParseInt(days, 10, 16)
		d = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || d <= 0 {
		return 0, Errorf(Invalid, "%q is not a positive duration such as 90s, 30m, 1h or 7d", Line(text, 40))
	}
	return d, nil
}

// OneOf returns the allowed value that text names, in any letter case.
func OneOf[T ~string](field string, text T, allowed []T) (T, error) {
	value := T(strings.ToLower(strings.TrimSpace(string(text))))
	if slices.Contains(allowed, value) {
		return value, nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return "", Errorf(Invalid, "%s must be one of %s, not %q", field, strings.Join(names, ", "), Line(string(text), 40))
}

// tidy replaces a value that may be left out by the allowed one that it names.
func tidy[T ~string](field string, value *T, allowed []T) (err error) {
	if *value != "" {
		*value, err = OneOf(field, *value, allowed)
	}
	return err
}
