package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A node is a YAML value that knows where it stands. Scalars stay as they were
// typed, so a long number loses no digit and "off" is a word.
type node struct {
	shape    shape
	text     string
	children []*node

	name string // its key in a mapping
	path string // such as channels.ops.mode
	line int
}

type shape int

const (
	empty shape = iota
	scalar
	sequence
	mapping
)

// plainText drops a byte order mark, ends every line with \n, and makes plain
// the no-break spaces that come with text copied from a web page.
func plainText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(text)), err
}

const quoteHint = "indent with spaces, and put quotes round a value that starts with one of @ * & ! % or holds a colon and a space"

// parse returns the one document in a file.
func (r *reader) parse(data []byte) *node {
	root := &node{line: 1}
	text, err := plainText(data)
	if err != nil {
		r.fail(root, "%v", err)
		return root
	}
	file, err := parser.ParseBytes([]byte(text), 0, parser.AllowDuplicateMapKey())
	if err != nil {
		message := err.Error()
		// The whole error quotes the lines around it, which may hold a secret.
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			root.line, message = syntax.GetToken().Position.Line, syntax.GetMessage()
		}
		r.fail(root, "this is not valid YAML (%s): %s", shown(message), quoteHint)
		return root
	}
	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); directive {
			continue
		}
		switch next := r.convert(document.Body, map[string]*node{}); {
		case root.shape == empty:
			root = next
		case next.shape != empty:
			r.fail(next, "a second document starts here: remove the --- above it")
		}
	}
	return root
}

// convert resolves anchors, aliases and merges.
func (r *reader) convert(from ast.Node, anchors map[string]*node) *node {
	if from == nil {
		return &node{line: 1}
	}
	n := &node{line: from.GetToken().Position.Line}
	switch from := from.(type) {
	case *ast.NullNode, *ast.CommentGroupNode:
	case *ast.AnchorNode:
		n = r.convert(from.Value, anchors)
		anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		if anchored := anchors[from.Value.GetToken().Value]; anchored != nil {
			n.shape, n.text, n.children = anchored.shape, anchored.text, anchored.children
		} else {
			r.fail(n, "a value that starts with * needs quotes round it, unless it names an anchor")
		}
	case *ast.SequenceNode:
		n.shape = sequence
		for _, value := range from.Values {
			n.children = append(n.children, r.convert(value, anchors))
		}
	case *ast.MappingNode:
		n.shape, n.children = mapping, r.convertPairs(from.Values, anchors)
	case *ast.LiteralNode:
		n.shape, n.text = scalar, strings.TrimSpace(from.Value.Value)
	case *ast.TagNode:
		if from.Start.Value == "!!str" {
			return r.convert(from.Value, anchors)
		}
		r.fail(n, "a value that starts with ! needs quotes round it")
	case ast.ScalarNode:
		n.shape, n.text = scalar, strings.TrimSpace(from.GetToken().Value)
	default:
		r.fail(n, "nod cannot read this: %s", quoteHint)
	}
	return n
}

func (r *reader) convertPairs(pairs []*ast.MappingValueNode, anchors map[string]*node) []*node {
	var own, merged []*node
	for _, pair := range pairs {
		value := *r.convert(pair.Value, anchors)
		value.name, value.line = pair.Key.GetToken().Value, pair.Key.GetToken().Position.Line
		switch {
		case !pair.Key.IsMergeKey():
			own = append(own, &value)
		case value.shape == mapping:
			merged = append(merged, value.children...)
		default:
			r.fail(&value, "<< takes one mapping, such as *defaults")
		}
	}
	for _, child := range merged {
		if !slices.ContainsFunc(own, func(n *node) bool { return n.name == child.name }) {
			own = append(own, child)
		}
	}
	return own
}
