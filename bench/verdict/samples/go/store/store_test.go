package store

import "testing"

func TestSavesARow(t *testing.T) {
	got, err := Save(4)
	if err != nil {
		t.Fatal(err)
	}
	if got != 5 {
		t.Errorf("got %d, want 5", got)
	}
}
