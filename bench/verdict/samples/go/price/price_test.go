package price

import "testing"

func TestTotalsTheLines(t *testing.T) {
	if got := Total(100, 250); got != 350 {
		t.Errorf("got %d, want 350", got)
	}
}

func TestTakesOffADiscount(t *testing.T) {
	if got := Discounted(1000, 10); got != 900 {
		t.Errorf("got %d, want 900", got)
	}
}
