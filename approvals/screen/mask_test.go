package screen

import (
	"strings"
	"testing"
)

func TestMaskCoversToken(t *testing.T) {
	if got := Mask("echo ghp_" + strings.Repeat("a1B2", 9) + "; ls"); got != "echo ghp_••••; ls" {
		t.Errorf("got %q", got)
	}
}
