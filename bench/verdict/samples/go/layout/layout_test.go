package layout

import "testing"

func TestPadsToTheWidth(t *testing.T) {
	if got := Padding(12, 5); got != 7 {
		t.Errorf("got %d, want 7", got)
	}
}
