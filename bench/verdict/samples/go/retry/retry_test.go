package retry

import "testing"

func TestWaitsWithinTheBudget(t *testing.T) {
	if got := Delay(1); got != 100 {
		t.Errorf("got %d, want 100", got)
	}
}
