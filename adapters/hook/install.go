package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
)

// Install makes a settings file run program as the agent's hook, and reports
// whether that changed it. Everything else in the file stays as it is.
func (d Dialect) Install(file, program string) (changed bool, err error) {
	if !isNod(program) {
		return false, fmt.Errorf("%s must be called nod, or its hook could not be told from others later", program)
	}
	doc, err := d.readSettings(file)
	if err != nil {
		return false, err
	}
	if d.layout.shape == flat {
		doc.ensure(doc.root, 0, "version", hujson.Int(1))
	}
	events, path := doc.root, d.layout.events()
	for depth, name := range path {
		if name == "events" {
			doc.ensure(events, depth, "enabled", hujson.Bool(true)).Value = hujson.Bool(true)
		}
		var ok bool
		if events, ok = doc.ensure(events, depth, name, &hujson.Object{}).Value.(*hujson.Object); !ok {
			return false, fmt.Errorf("%s: %q must be an object", file, name)
		}
	}
	depth := len(path)
	for p, event := range d.events {
		if event == "" {
			continue
		}
		list, ok := doc.ensure(events, depth, event, &hujson.Array{}).Value.(*hujson.Array)
		if !ok {
			return false, fmt.Errorf("%s: %q must be a list", file, event)
		}
		want := d.handler(program, phase(p))
		if have := d.installed(doc, event); len(have) == 1 && have[0].matcher == "" && reflect.DeepEqual(have[0].handler, want) {
			continue // Codex would want even a moved hook reviewed again
		}
		d.removeFrom(list)
		if d.layout.shape == flat {
			doc.push(list, depth+1, literal(doc, depth+2, want))
		} else {
			doc.push(list, depth+1, literal(doc, depth+2, group{[]handler{want}}))
		}
	}
	return doc.save()
}

// Uninstall takes the hook out of a settings file, and reports whether it was there.
func (d Dialect) Uninstall(file string) (changed bool, err error) {
	doc, err := d.readSettings(file)
	if err != nil {
		return false, err
	}
	events := d.eventsIn(doc)
	if events == nil {
		return false, nil
	}
	emptied := removeMembers(events, func(m *hujson.ObjectMember) bool {
		list, ok := m.Value.Value.(*hujson.Array)
		return ok && d.removeFrom(list)
	})
	if emptied && d.layout.shape != process {
		removeMembers(doc.root, func(m *hujson.ObjectMember) bool { return m.Value.Value == events })
	}
	if members := doc.root.Members; emptied && d.layout.shape == flat && len(members) == 1 && nameOf(members[0]) == "version" {
		return true, os.Remove(file) // the file was nod's alone
	}
	return doc.save()
}

// readSettings refuses what the agent itself would not read, since it would then run without the hook.
func (d Dialect) readSettings(file string) (*document, error) {
	doc, err := readDocument(file)
	if err == nil && !d.layout.comments && !doc.tree.IsStandard() {
		return nil, fmt.Errorf("%s has comments or trailing commas, which %s does not allow; remove them first", file, d.Title)
	}
	return doc, err
}

func (d Dialect) eventsIn(doc *document) *hujson.Object {
	object := doc.root
	for _, name := range d.layout.events() {
		object = child[hujson.Object](object, name)
	}
	return object
}

// removeFrom takes nod's handlers out of an event's list, and reports whether that left it empty.
func (d Dialect) removeFrom(list *hujson.Array) (emptied bool) {
	return removeElements(list, func(item *hujson.Value) bool {
		if handlers := child[hujson.Array](item.Value, "hooks"); handlers != nil {
			return d.removeFrom(handlers)
		}
		_, ours := d.decode(*item)
		return ours
	})
}

// decode reads a handler, if it is nod's.
func (d Dialect) decode(value hujson.Value) (h handler, ours bool) {
	if !strings.Contains(value.String(), "nod") {
		return h, false
	}
	value = value.Clone()
	value.Standardize()
	_ = json.Unmarshal(value.Pack(), &h) // a field of the wrong type counts as missing
	_, ours = d.program(h)
	return h, ours
}

// An installation is one of nod's handlers, as a settings file has it.
type installation struct {
	handler
	matcher string // empty for all tools
}

func (d Dialect) installed(doc *document, event string) (found []installation) {
	list := child[hujson.Array](d.eventsIn(doc), event)
	if list == nil {
		return nil
	}
	for _, item := range list.Elements {
		var matcher string
		if object, ok := item.Value.(*hujson.Object); ok && member(object, "matcher") != nil {
			text, _ := member(object, "matcher").Value.(hujson.Literal)
			if matcher = text.String(); matcher == "*" || matcher == ".*" {
				matcher = ""
			}
		}
		handlers := []hujson.Value{item}
		if inner := child[hujson.Array](item.Value, "hooks"); inner != nil {
			handlers = inner.Elements
		}
		for _, value := range handlers {
			if h, ours := d.decode(value); ours {
				found = append(found, installation{h, matcher})
			}
		}
	}
	return found
}

// configuredTimeout is how long the agent waits for the hook at an event. It is
// read on each call, so that the two cannot drift apart when somebody edits the settings.
func (d Dialect) configuredTimeout(event string, at Places) time.Duration {
	var timeouts []time.Duration
	files := []string{d.File(at, User), d.File(at, Project)}
	if d.Name == "claude" {
		files = append(files, strings.TrimSuffix(files[1], ".json")+".local.json")
	}
	for _, file := range files {
		if doc, err := readDocument(file); err == nil {
			for _, found := range d.installed(doc, event) {
				timeouts = append(timeouts, d.timeout(found.handler))
			}
		}
	}
	if len(timeouts) == 0 {
		return d.defaultTimeout
	}
	return slices.Min(timeouts)
}
