package metrics

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// A page is one answer in Prometheus's text format, which keeps each family's samples together.
type page struct{ families []*family }

type family struct {
	name   string
	labels []string
	text   bytes.Buffer
}

func (p *page) gauge(name, help string, labels ...string) *family {
	return p.add(name, "gauge", help, labels)
}

func (p *page) counter(name, help string, labels ...string) *family {
	return p.add(name, "counter", help, labels)
}

func (p *page) add(name, kind, help string, labels []string) *family {
	f := &family{name: name, labels: labels}
	fmt.Fprintf(&f.text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	p.families = append(p.families, f)
	return f
}

// set adds a sample. Label values are printable ASCII, which Go and Prometheus quote alike.
func (f *family) set(value float64, labelValues ...string) {
	f.text.WriteString(f.name)
	if len(f.labels) > 0 {
		pairs := make([]string, len(f.labels))
		for i, label := range f.labels {
			pairs[i] = label + "=" + strconv.Quote(labelValues[i])
		}
		f.text.WriteString("{" + strings.Join(pairs, ",") + "}")
	}
	f.text.WriteString(" " + strconv.FormatFloat(value, 'f', -1, 64) + "\n")
}

func (p *page) bytes() (text []byte) {
	for _, f := range p.families {
		text = append(text, f.text.Bytes()...)
	}
	return text
}
