// Package trace is appended to a traced source file, which must stand alone. Its names cannot clash with the file's.
package trace

import (
	testloop_os "os"
	testloop_strconv "strconv"
	testloop_sync "sync"
)

type testloop_tracer struct{ seen testloop_sync.Map }

var testloop_ testloop_tracer

func (t *testloop_tracer) Run(point int) bool {
	if _, seen := t.seen.Load(point); !seen {
		t.seen.Store(point, true)
		if file, err := testloop_os.OpenFile("HITS_FILE", testloop_os.O_APPEND|testloop_os.O_WRONLY, 0); err == nil {
			file.WriteString(testloop_strconv.Itoa(point) + "\n")
			file.Close()
		}
	}
	return true
}

func (t *testloop_tracer) Test(point int, value bool) bool {
	if !value {
		point++
	}
	t.Run(point)
	return value
}
