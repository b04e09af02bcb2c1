package harness

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	fuelPerCase = 60000
	longestNap  = 5 * time.Millisecond
	// shortestNap is about what the system makes of a shorter one, so a loop that polls is ended after a few turns.
	shortestNap = 500 * time.Microsecond
)

// state belongs to the case that is running. The probe has one processor, so its goroutines count without a lock.
var state = struct {
	sync.Mutex
	hits      []int
	mutant    int
	fuel      int
	lastPoint int
	napped    time.Duration
	spawned   int
	// loading is set while the package initialises.
	loading bool
	// looking is set while the probe reads a value. A test that does not look must not be credited with those points.
	looking    bool
	wantsHints bool
	hints      []seen
	hinted     map[hintKey]bool
	obstacle   *obstacle
	volatile   string
	// serving is set in a case that ends with a request, and stamp once such a case has made a new time or id.
	serving bool
	stamp   string
	// unset names a package-level variable that was nil when the case reached through it.
	unset string
}{hits: make([]int, manifest.Points), mutant: -1, loading: true}

func obstruct(kind, detail string) {
	if state.obstacle == nil {
		state.obstacle = &obstacle{Kind: kind, Detail: detail, Point: state.lastPoint}
	}
}

// abandon ends the goroutine in a way that the code under test cannot recover from.
func abandon(kind, detail string) {
	obstruct(kind, detail)
	runtime.Goexit()
}

// Effect stands before each statement that would act outside the process.
func Effect(what string) {
	if !state.loading {
		abandon("effect", what)
	}
	if !manifest.AllowEffectsOnLoad && !strings.HasSuffix(what, "reads files") {
		send(seen{"failed": obstacle{Kind: "effect", Detail: what}})
		channel.Flush()
		os.Exit(1)
	}
}

// Volatile stands before each statement that reads what differs between runs.
func Volatile(what string) {
	if state.volatile == "" {
		state.volatile = what
	}
}

// Burn ends loops and recursion deterministically.
func Burn() {
	if state.fuel--; state.fuel < 0 && !state.loading {
		abandon("hang", "does not finish: it loops or recurses without end")
	}
}

// reach records a point, and says whether its mutant is switched on.
func reach(point int) bool {
	if !state.looking {
		state.hits[point]++
	}
	return point == state.mutant
}

// Run is a statement. Its mutant skips it.
func Run(point int) bool {
	Burn()
	state.lastPoint = point
	return !reach(point)
}

// Test is a condition: point when true and the next when false. Its mutants take the other way.
func Test(point int, value bool) bool {
	if !value {
		point++
	}
	return value != reach(point)
}

// Nap passes the duration of a sleep through, if it is short.
func Nap(nanoseconds int64) int64 {
	if nap := time.Duration(nanoseconds); nap > shortestNap {
		state.napped += nap
	} else if nap > 0 {
		state.napped += shortestNap
	}
	if state.napped > longestNap && !state.loading {
		abandon("waits", "sleeps for longer than a test should")
	}
	if nanoseconds > 0 && time.Duration(nanoseconds) < shortestNap && !state.loading {
		// So short a sleep only gives way to others.
		return 1
	}
	return nanoseconds
}

// Rescue is deferred by each goroutine that the package starts from a literal.
func Rescue() {
	if cause := recover(); cause != nil {
		obstruct("crash", "a panic in a goroutine: "+describePanic(cause))
	}
}

// Stagger makes goroutines finish in another order in each replay.
func Stagger() {
	if state.spawned++; world != 0 && state.spawned <= 8 {
		time.Sleep(time.Duration([]int{0, 9 - state.spawned, state.spawned}[world]) * 150 * time.Microsecond)
	}
}

// decide gives the outcome of a comparison. Its mutant moves the boundary, which matters where the two are equal.
func decide(point int, op string, less, equal, greater bool) bool {
	switch op {
	case "==":
		return equal
	case "!=":
		return !equal
	}
	if equal {
		return (len(op) == 2) != reach(point)
	}
	return op[0] == '<' && less || op[0] == '>' && greater
}

func CompareInt(point int, op string, a, b int64) bool {
	if state.wantsHints {
		comparedInts(a, b)
	}
	return decide(point, op, a < b, a == b, a > b)
}

func CompareChar(point int, op string, a, b int64) bool {
	if state.wantsHints {
		comparedChars(a, b)
	}
	return decide(point, op, a < b, a == b, a > b)
}

func CompareUint(point int, op string, a, b uint64) bool {
	if state.wantsHints {
		comparedUints(a, b)
	}
	return decide(point, op, a < b, a == b, a > b)
}

func CompareFloat(point int, op string, a, b float64) bool {
	if state.wantsHints {
		comparedFloats(a, b)
	}
	return decide(point, op, a < b, a == b, a > b)
}

func CompareString(point int, op string, a, b string) bool {
	comparedTexts(a, b)
	return decide(point, op, a < b, a == b, a > b)
}

// ComputeInt is arithmetic, whose mutant uses the opposite operator. So are ComputeUint and ComputeFloat.
func ComputeInt(point int, op string, a, b int64) int64 {
	var result, other int64
	switch op {
	case "+":
		result, other = a+b, a-b
	case "-":
		result, other = a-b, a+b
	case "/":
		result, other = a/b, a*b
	case "%":
		result, other = a%b, a*b
	default:
		if result = a * b; b != 0 {
			other = a / b
		}
	}
	if result != other && reach(point) {
		return other
	}
	return result
}

func ComputeUint(point int, op string, a, b uint64) uint64 {
	// Only division depends on the sign.
	if op != "/" && op != "%" {
		return uint64(ComputeInt(point, op, int64(a), int64(b)))
	}
	result := a / b
	if op == "%" {
		result = a % b
	}
	if result != a*b && reach(point) {
		return a * b
	}
	return result
}

func ComputeFloat(point int, op string, a, b float64) float64 {
	result, other := a+b, a-b
	if op == "*" || op == "/" {
		result, other = a*b, a/b
	}
	if op == "-" || op == "/" {
		result, other = other, result
	}
	if result != other && reach(point) {
		return other
	}
	return result
}
