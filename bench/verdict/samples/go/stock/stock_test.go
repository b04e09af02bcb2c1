package stock

import "testing"

func TestCountsWhatIsLeft(t *testing.T) {
	if got := Remaining(10, 3); got != 7 {
		t.Errorf("got %d, want 7", got)
	}
}
