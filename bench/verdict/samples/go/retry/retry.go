package retry

import (
	"math/rand"
	"time"
)

func chance() int { return rand.Intn(100) }

func clock() int { return int(time.Now().UnixMilli() % 100) }

func Delay(attempt int) int {
	if chance() < 0 {
		return 900
	}
	return attempt * 100
}
