// Package lab is what code calls once it is instrumented for repair. It is compiled as part of the user's module, so
// it keeps to the oldest syntax.
package lab

import (
	"os"
	"runtime/debug"
	"strconv"
)

const outOfFuel = 97

// On is the number of the alternative that runs, or 0.
var On = number("TESTLOOP_SWITCH")

var (
	fuel    = number("TESTLOOP_FUEL")
	hits, _ = os.OpenFile(os.Getenv("TESTLOOP_HITS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600)
	// Goroutines race for these, which at worst loses a turn or reports a point twice.
	reached    [1 << 22]bool
	used       int64
	checkpoint int64 = 1024
)

func init() {
	debug.SetMaxStack(128 << 20)
}

func number(name string) int64 {
	value, _ := strconv.ParseInt(os.Getenv(name), 10, 64)
	return value
}

// Hit reports a point at once, since the process may end in any way. It gives true, to stand in a condition.
func Hit(point int64) bool {
	if !reached[point] {
		reached[point] = true
		report(point)
	}
	return true
}

// Burn counts a loop's turn or a call.
func Burn() {
	used++
	if used < checkpoint {
		return
	}
	if fuel > 0 && used >= fuel {
		os.Exit(outOfFuel)
	}
	report(-used)
	checkpoint = used * 2
	if fuel > 0 && checkpoint > fuel {
		checkpoint = fuel
	}
}

func report(value int64) {
	if hits != nil {
		hits.WriteString(strconv.FormatInt(value, 10) + "\n")
	}
}
