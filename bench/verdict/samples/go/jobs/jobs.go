package jobs

import (
	"context"
	"fmt"
	"time"
)

func Drain(pending int) (int, error) {
	for polls := 0; polls < 20; polls++ {
		if pending == 0 {
			return polls, nil
		}
		pending = pending - 1
		time.Sleep(5 * time.Millisecond)
	}
	return 0, fmt.Errorf("timed out waiting for the queue: %w", context.DeadlineExceeded)
}
