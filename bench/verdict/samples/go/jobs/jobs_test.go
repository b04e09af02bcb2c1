package jobs

import "testing"

func TestDrainsTheQueue(t *testing.T) {
	got, err := Drain(2)
	if err != nil {
		t.Fatal(err)
	}
	if got != 2 {
		t.Errorf("got %d, want 2", got)
	}
}
