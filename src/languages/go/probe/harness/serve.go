package harness

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io/ioutil"
	"log"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"
)

const (
	mark        = "\x1etestloop:"
	glance      = 10 * time.Millisecond
	longestWait = 30 * time.Millisecond
	mostMemory  = 1 << 30
)

// Registry is what only code inside the package can name.
type Registry struct {
	// Targets holds a function, or a pointer to a variable or to a literal's type.
	Targets map[int]interface{}
	// Types holds a nil pointer to each.
	Types  map[string]interface{}
	Errors map[string]error
	// State points to the variables that calls may change.
	State []interface{}
}

func NewRegistry() Registry {
	return Registry{Targets: map[int]interface{}{}, Types: map[string]interface{}{}, Errors: map[string]error{}}
}

// settings is written by generator/build.ts.
type settings struct {
	ImportPath string
	Points     int
	Entries    []operation
	// Targets gives the kind of each.
	Targets []string
	// Offers and Getters are by the type of their receiver.
	Offers  map[string][]operation
	Getters map[string][]operation
	// Open lists the structs whose unexported fields a test may spell.
	Open map[string]bool
	// Mute lists the package's structs that no exported method tells anything about.
	Mute               map[string]bool
	AllowEffectsOnLoad bool
	Application        bool
	// Served is nil for each target that answers no requests.
	Served []*serving
}

var (
	manifest = readManifest()
	channel  = bufio.NewWriter(os.Stdout)
	world, _ = strconv.Atoi(os.Getenv("TESTLOOP_PROBE_WORLD"))
	replays  int
	registry Registry
	types    = map[string]reflect.Type{}
	typeKeys = map[reflect.Type]string{}
)

func readManifest() (read settings) {
	text, err := ioutil.ReadFile(os.Getenv("TESTLOOP_PROBE_MANIFEST"))
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err != nil {
		panic(err)
	}
	return read
}

func send(message interface{}) {
	text, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	channel.WriteString(mark)
	channel.Write(text)
	channel.WriteByte('\n')
}

// Serve answers requests until its input ends.
func Serve(given Registry) {
	registry = given
	for key, pointer := range registry.Types {
		typ := reflect.TypeOf(pointer).Elem()
		if types[key] = typ; typeKeys[typ] == "" || key < typeKeys[typ] {
			typeKeys[typ] = key
		}
	}
	os.Stdout, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	log.SetOutput(ioutil.Discard)
	debug.SetMaxStack(256 << 20)
	debug.SetGCPercent(400)
	restore := snapshot(registry.State)

	loaded := []int{}
	for _, hit := range takeHits() {
		loaded = append(loaded, hit[0])
	}
	state.loading = false
	send(seen{"entries": callable(manifest.Entries), "hits": loaded})
	for input := json.NewDecoder(os.Stdin); channel.Flush() == nil; {
		var batch []request
		if input.Decode(&batch) != nil {
			return
		}
		for _, req := range batch {
			if req.Fresh {
				restore()
			}
			send(answer(req))
			// A case that ends the process is known by being the first without an answer.
			channel.Flush()
		}
	}
}

// callable leaves out what did not compile.
func callable(operations []operation) []operation {
	kept := []operation{}
	for _, op := range operations {
		if kind := manifest.Targets[op.Target]; registry.Targets[op.Target] != nil || kind == "field" || kind == "closure" {
			kept = append(kept, op)
		}
	}
	return kept
}

func takeHits() [][2]int {
	hits := [][2]int{}
	for point, times := range state.hits {
		if times > 0 {
			hits, state.hits[point] = append(hits, [2]int{point, times}), 0
		}
	}
	return hits
}

func answer(req request) observation {
	replays++
	state.mutant, state.fuel, state.lastPoint, state.napped, state.spawned = -1, fuelPerCase, -1, 0, 0
	state.obstacle, state.volatile, state.looking = nil, "", false
	state.unset, state.stamp, state.serving = "", "", len(req.Steps) > 0 && manifest.Served[req.Steps[len(req.Steps)-1].Op.Target] != nil
	state.wantsHints, state.hints, state.hinted = req.Hints, []seen{}, map[hintKey]bool{}
	if req.Mutant != nil {
		state.mutant = *req.Mutant
	}
	run := &execution{request: req, objects: map[int]reflect.Value{}, results: []*stepResult{}, facts: []fact{}}
	done, before := make(chan struct{}), runtime.NumGoroutine()
	go perform(run, done)
	await(done)
	settle(before)
	if state.obstacle != nil {
		run.facts = []fact{}
		run.excuseHang(state.obstacle)
	}
	return observation{takeHits(), run.results, run.facts, state.hints, state.obstacle, state.volatile}
}

// settle lets what the case left running go on, since it may yet try an effect, which must not be put down to the next.
func settle(goroutines int) {
	for slept := time.Duration(0); runtime.NumGoroutine() > goroutines; slept += time.Millisecond {
		for turn := 0; turn < 30 && runtime.NumGoroutine() > goroutines; turn++ {
			runtime.Gosched()
		}
		if slept >= state.napped || slept > longestNap || runtime.NumGoroutine() <= goroutines {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func perform(run *execution, done chan struct{}) {
	defer close(done)
	defer func() {
		if cause := recover(); cause != nil {
			obstruct("crash", describePanic(cause))
		}
	}()
	run.all()
}

var busy = regexp.MustCompile(`(?m)^goroutine \d+ \[(runnable|running|syscall|GC)`)

var stackRoom [1 << 20]byte

// await gives up on a case that is blocked. One that computes for long is left to the caller's time limit.
func await(done chan struct{}) {
	timer := time.NewTicker(glance)
	defer timer.Stop()
	patience := longestWait
	if state.mutant >= 0 {
		patience = glance
	}
	for waited := time.Duration(0); waited < patience; {
		select {
		case <-done:
			return
		case <-timer.C:
		}
		var memory runtime.MemStats
		if runtime.ReadMemStats(&memory); memory.HeapAlloc > mostMemory {
			os.Stderr.WriteString("fatal error: it needs more than 1 GB of memory\n")
			os.Exit(1)
		}
		stacks := stackRoom[:runtime.Stack(stackRoom[:], true)]
		// The first goroutine is this one.
		if !busy.Match(stacks[bytes.IndexByte(stacks, '\n'):]) {
			waited += glance
		}
	}
	select {
	case <-done:
	default:
		obstruct("waits", "blocks, waiting for a channel, a lock or a timer")
		state.obstacle.Slow = true
	}
}

// snapshot returns a function that puts variables back as they are now, with the maps and structs that they hold.
func snapshot(pointers []interface{}) (restore func()) {
	var undo []func()
	var save func(place reflect.Value, depth int)
	save = func(place reflect.Value, depth int) {
		saved := copyOf(place)
		undo = append(undo, func() { place.Set(saved) })
		switch kind := place.Kind(); {
		case depth == 0:
		case kind == reflect.Map && !place.IsNil() && place.Len() < 200:
			undo = append(undo, func() {
				place.Set(reflect.MakeMap(saved.Type()))
				for _, key := range saved.MapKeys() {
					place.SetMapIndex(key, saved.MapIndex(key))
				}
			})
		case kind == reflect.Ptr && !place.IsNil() && isOwn(place.Type().Elem()):
			save(place.Elem(), depth-1)
		case kind == reflect.Struct && isOwn(place.Type()):
			for i := 0; i < place.NumField(); i++ {
				save(fieldOf(place, i), depth-1)
			}
		}
	}
	for _, pointer := range pointers {
		save(reflect.ValueOf(pointer).Elem(), 3)
	}
	return func() {
		for _, step := range undo {
			step()
		}
	}
}
