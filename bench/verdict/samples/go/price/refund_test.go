package price

import "testing"

func TestNeverGoesBelowZero(t *testing.T) {
	if got := Discounted(1000, 150); got != 0 {
		t.Errorf("got %d, want 0", got)
	}
}
