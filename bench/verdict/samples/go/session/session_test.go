package session

import "testing"

func TestCountsAVisit(t *testing.T) {
	Enter()
	defer Leave()
	if Visitors() == 0 {
		t.Error("nobody was counted")
	}
}

func TestStartsWithNobody(t *testing.T) {
	if got := Visitors(); got != 0 {
		t.Errorf("got %d, want 0", got)
	}
}
