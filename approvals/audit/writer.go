package audit

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/nod-approvals/nod/approvals"
)

// A Format is a way to write events.
type Format string

// The formats.
const (
	Table     Format = "table"
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// ParseFormat returns the format that text names, in any letter case. Empty text is Table.
func ParseFormat(text string) (Format, error) {
	return approvals.OneOf("format", cmp.Or(Format(text), Table), []Format{Table, JSONLines, CSV})
}

// ContentType returns the format's media type.
func (f Format) ContentType() string {
	switch f {
	case JSONLines:
		return "application/x-ndjson"
	case CSV:
		return "text/csv; charset=utf-8"
	}
	return "text/plain; charset=utf-8"
}

// A Writer writes one line for each event. No text in an event can steer a
// terminal, start another line or become a spreadsheet's formula.
type Writer struct {
	format Format
	zone   *time.Location
	buffer *bufio.Writer
	csv    *csv.Writer
}

const tableRow = "%-24s  %-17s  %-14s  %-16s  %-14s  %s\n"

// NewWriter starts a format's output with its heading. zone is that of a table's
// times, and nil is UTC. The caller must Flush.
func NewWriter(w io.Writer, format Format, zone *time.Location) (*Writer, error) {
	format, err := ParseFormat(string(format))
	if err != nil {
		return nil, err
	}
	out := &Writer{format: format, zone: cmp.Or(zone, time.UTC), buffer: bufio.NewWriterSize(w, 64<<10)}
	switch format {
	case Table:
		_, err = fmt.Fprintf(out.buffer, tableRow, "TIME", "EVENT", "AGENT", "SESSION", "BY", "WHAT")
	case CSV:
		out.csv = csv.NewWriter(out.buffer) // which it writes to directly
		err = out.csv.Write([]string{
			"position", "at", "type", "agent", "session", "session_id", "request", "kind", "class", "gist",
			"by", "via", "note", "mode", "waited_ms", "summary", "target", "data", "data_sha256", "reason",
		})
	}
	return out, err
}

// Write adds an event.
func (w *Writer) Write(e approvals.Event) (err error) {
	switch w.format {
	case Table:
		_, err = fmt.Fprintf(w.buffer, tableRow, e.At.In(w.zone).Format("2006-01-02 15:04:05 MST"),
			column(string(e.Type)), column(e.Agent), column(e.Session), column(strings.Join(e.By, ", ")), Describe(e))
	case CSV:
		err = w.csv.Write(record(e))
	default:
		at := e.Position
		e.Position = approvals.Position{}
		_, err = w.buffer.Write(appendLine(w.buffer.AvailableBuffer(), approvals.Entry{Position: at, Data: e.Entry().Data}, nil))
	}
	return err
}

// Flush writes what is buffered.
func (w *Writer) Flush() error {
	if w.csv != nil {
		w.csv.Flush() // a failure stays with the buffer
	}
	return w.buffer.Flush()
}

func (w *Writer) writeAll(events iter.Seq2[approvals.Event, error]) error {
	for e, err := range events {
		if err == nil {
			err = w.Write(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func column(text string) string { return cmp.Or(approvals.Line(text, 60), "-") }

// Describe says in one visible line what an event is about: its action, mode and note.
func Describe(e approvals.Event) string {
	parts := []string{e.Gist, "", e.Note}
	if e.Mode != "" {
		parts[1] = "mode " + string(e.Mode)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return cmp.Or(approvals.Line(strings.Join(parts, " · "), 400), "-")
}

func record(e approvals.Event) []string {
	a, waited := *cmp.Or(e.Action, &approvals.Action{}), ""
	if _, settles := e.Outcome(); settles {
		waited = strconv.FormatInt(max(e.WaitedMillis, 0), 10)
	}
	cells := []string{
		e.Position.String(), e.At.UTC().Format("2006-01-02T15:04:05.000Z"), string(e.Type), e.Agent, e.Session, e.SessionID,
		e.Request, string(e.Kind), string(e.Class), e.Gist, strings.Join(e.By, ", "), e.Via, e.Note, string(e.Mode), waited,
		a.Summary, a.Target, a.Data, e.DataSHA256, a.Reason,
	}
	for i, text := range cells {
		if text != "" {
			cells[i] = cell(text)
		}
	}
	return cells
}

// cell puts an apostrophe before whatever a spreadsheet could take for a formula.
// In many countries spreadsheets split rows at semicolons, quoted or not.
func cell(text string) string {
	text = approvals.Line(text, math.MaxInt)
	if !strings.Contains(text, ";") {
		return defuse(text)
	}
	parts := strings.Split(text, ";")
	for i, part := range parts {
		parts[i] = defuse(part)
	}
	return strings.Join(parts, ";")
}

func defuse(text string) string {
	for _, r := range text {
		if strings.ContainsRune("=+-@＝＋－＠", r) {
			return "'" + text
		}
		if !unicode.IsSpace(r) && r != '"' {
			break
		}
	}
	return text
}
