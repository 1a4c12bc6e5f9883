package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/nod-approvals/nod/adapters/client"
)

const bom = "\uFEFF"

// A document is a JSON file that can be changed without disturbing the rest of its text.
type document struct {
	path     string
	original []byte // nil if there was no file
	tree     hujson.Value
	root     *hujson.Object

	newline, indent string // as the file has them; both empty if it is on one line
}

func readDocument(path string) (*document, error) {
	original, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text := bytes.TrimPrefix(original, []byte(bom))
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	doc := &document{path: path, original: original, newline: "\n", indent: "  "}
	if doc.tree, err = hujson.Parse(bytes.Clone(text)); err != nil {
		return nil, fmt.Errorf("%s is not JSON in UTF-8: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var ok bool
	if doc.root, ok = doc.tree.Value.(*hujson.Object); !ok {
		return nil, fmt.Errorf("%s does not hold a JSON object", path)
	}
	if bytes.Contains(text, []byte("\r\n")) {
		doc.newline = "\r\n"
	}
	if len(doc.root.Members) > 0 {
		lead := string(doc.root.Members[0].Name.BeforeExtra)
		if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
			doc.indent = lead[i+1 : len(lead)-len(strings.TrimLeft(lead[i+1:], " \t"))]
		} else {
			doc.newline, doc.indent = "", ""
		}
	}
	return doc, nil
}

// member returns the value with that name. Of two, it is the last, as agents read it.
func member(object *hujson.Object, name string) *hujson.Value {
	for i, m := range slices.Backward(object.Members) {
		if nameOf(m) == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

func nameOf(m hujson.ObjectMember) string {
	name, _ := m.Name.Value.(hujson.Literal)
	return name.String()
}

// child returns the member with that name if it is a T, and else nil.
func child[T hujson.Object | hujson.Array](parent hujson.ValueTrimmed, name string) *T {
	if object, _ := parent.(*hujson.Object); object != nil {
		if value := member(object, name); value != nil {
			found, _ := any(value.Value).(*T)
			return found
		}
	}
	return nil
}

// ensure adds a member to an object at that depth, unless it has one, and returns its value.
func (doc *document) ensure(object *hujson.Object, depth int, name string, value hujson.ValueTrimmed) *hujson.Value {
	if found := member(object, name); found != nil {
		if found.Value.Kind() == 'n' {
			found.Value = value
		}
		return found
	}
	var last *hujson.Value
	if n := len(object.Members); n > 0 {
		last = &object.Members[n-1].Value
	}
	m := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{Value: value}}
	if doc.newline != "" {
		m.Value.BeforeExtra = hujson.Extra(" ")
	}
	m.Name.BeforeExtra, m.Value.AfterExtra = doc.makeRoom(last, &object.AfterExtra, depth)
	object.Members = append(object.Members, m)
	return member(object, name)
}

// push adds to the end of a list at that depth.
func (doc *document) push(list *hujson.Array, depth int, value hujson.ValueTrimmed) {
	var last *hujson.Value
	if n := len(list.Elements); n > 0 {
		last = &list.Elements[n-1]
	}
	element := hujson.Value{Value: value}
	element.BeforeExtra, element.AfterExtra = doc.makeRoom(last, &list.AfterExtra, depth)
	list.Elements = append(list.Elements, element)
}

// makeRoom returns the space around a new last item. Comments before the closing
// bracket move in front of it, and so stay beside what they are about.
func (doc *document) makeRoom(last *hujson.Value, closing *hujson.Extra, depth int) (before, after hujson.Extra) {
	comments := bytes.TrimRight(*closing, " \t\r\n")
	before = append(bytes.Clone(comments), doc.lineAt(depth+1)...)
	if doc.newline == "" && len(comments) > 0 {
		before = bytes.Clone(*closing)
	}
	if *closing = (*closing)[len(comments):]; last == nil {
		*closing = hujson.Extra(doc.lineAt(depth))
	} else if last.AfterExtra != nil {
		after = hujson.Extra{} // a trailing comma, as before
	}
	return before, after
}

func (doc *document) lineAt(depth int) string { return doc.newline + strings.Repeat(doc.indent, depth) }

// literal lays a value out for a place at that depth.
func literal[T handler | group](doc *document, depth int, value T) hujson.ValueTrimmed {
	text := strings.TrimSpace(string(encode(value, "\t")))
	text = strings.NewReplacer("\n", doc.lineAt(depth), "\t", doc.indent).Replace(text)
	parsed, _ := hujson.Parse([]byte(text)) // it was JSON a moment ago
	return parsed.Value
}

// remove undoes ensure or push for the items that drop picks, and keeps the
// comments in front of them. ends gives an item's first and last value.
func remove[T any](items []T, closing *hujson.Extra, ends func(*T) (first, last *hujson.Value), drop func(*T) bool) []T {
	for i := len(items) - 1; i >= 0; i-- {
		if !drop(&items[i]) {
			continue
		}
		first, last := ends(&items[i])
		next := closing
		if i+1 < len(items) {
			following, _ := ends(&items[i+1])
			next = &following.BeforeExtra
		} else if i > 0 {
			// The last value has a trailing comma if its AfterExtra is not nil.
			if _, previous := ends(&items[i-1]); last.AfterExtra == nil {
				*closing, previous.AfterExtra = slices.Concat(previous.AfterExtra, *closing), nil
			} else {
				previous.AfterExtra = append(hujson.Extra{}, previous.AfterExtra...)
			}
		}
		if comments := bytes.TrimRight(first.BeforeExtra, " \t\r\n"); len(comments) > 0 {
			if !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
				comments = first.BeforeExtra // with the end of its line
			}
			*next = slices.Concat(comments, []byte(*next))
		}
		if items = slices.Delete(items, i, i+1); len(items) == 0 && len(bytes.TrimSpace(*closing)) == 0 {
			*closing = nil
		}
	}
	return items
}

// removeElements reports whether it has left the list empty.
func removeElements(list *hujson.Array, drop func(*hujson.Value) bool) (emptied bool) {
	had := len(list.Elements)
	list.Elements = remove(list.Elements, &list.AfterExtra, func(v *hujson.Value) (_, _ *hujson.Value) { return v, v }, drop)
	return had > 0 && len(list.Elements) == 0 && list.AfterExtra == nil
}

// removeMembers reports whether it has left the object empty.
func removeMembers(object *hujson.Object, drop func(*hujson.ObjectMember) bool) (emptied bool) {
	had := len(object.Members)
	ends := func(m *hujson.ObjectMember) (_, _ *hujson.Value) { return &m.Name, &m.Value }
	object.Members = remove(object.Members, &object.AfterExtra, ends, drop)
	return had > 0 && len(object.Members) == 0 && object.AfterExtra == nil
}

// save replaces the file in one step, if it has changed. A link stays a link.
func (doc *document) save() (changed bool, err error) {
	text := doc.tree.Pack()
	if bytes.HasPrefix(doc.original, []byte(bom)) {
		text = append([]byte(bom), text...)
	}
	if bytes.Equal(text, doc.original) {
		return false, nil
	}
	path, mode := client.Resolve(doc.path), fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return false, fmt.Errorf("%s is read-only", path)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".nod-*")
	if err != nil {
		return false, err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return false, err
	}
	return true, os.Rename(draft.Name(), path)
}
