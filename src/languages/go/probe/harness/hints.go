package harness

import (
	"fmt"
	"math"
	"reflect"
	"sort"
	"sync"
)

const (
	mostHints   = 60
	longestHint = 120
	largeTable  = 200
)

// hint is called in the code's innermost loops, mostly with what it has seen, so only a new key is given its message.
func hint(key hintKey, message func() seen) {
	if !state.wantsHints || state.looking {
		return
	}
	state.Lock()
	defer state.Unlock()
	if !state.hinted[key] {
		state.hinted[key] = true
		state.hints = append(state.hints, message())
		state.wantsHints = len(state.hints) < mostHints
	}
}

type hintKey struct {
	kind  string
	texts [2]string
	bits  [2]uint64
}

func compared(a, b seen) seen {
	return seen{"compared": []seen{a, b}}
}

func comparedInts(a, b int64) {
	if a != b {
		hint(hintKey{kind: "int", bits: [2]uint64{uint64(a), uint64(b)}}, func() seen { return compared(seenInt(a), seenInt(b)) })
	}
}

func comparedUints(a, b uint64) {
	if a != b {
		hint(hintKey{kind: "uint", bits: [2]uint64{a, b}}, func() seen { return compared(seenUint(a), seenUint(b)) })
	}
}

func comparedFloats(a, b float64) {
	if isFinite := a-a == 0 && b-b == 0; isFinite && a != b {
		key := hintKey{kind: "float", bits: [2]uint64{math.Float64bits(a), math.Float64bits(b)}}
		hint(key, func() seen { return compared(seenFloat(a, 64), seenFloat(b, 64)) })
	}
}

func comparedTexts(a, b string) {
	if state.wantsHints && len(a) <= longestHint && len(b) <= longestHint && a != b {
		hint(hintKey{kind: "text", texts: [2]string{a, b}}, func() seen { return compared(seenText(a), seenText(b)) })
	}
}

// comparedChars hints at a change within a text, which is where most characters come from.
func comparedChars(a, b int64) {
	char := func(code int64) string {
		if code < 0x100 {
			return string([]byte{byte(code)})
		}
		return string(rune(code))
	}
	comparedTexts(char(a), char(b))
}

func SwitchInt(tag int64, labels ...int64) int64 {
	for i := 0; i < len(labels) && state.wantsHints; i++ {
		comparedInts(tag, labels[i])
	}
	return tag
}

func SwitchChar(tag int64, labels ...int64) int64 {
	for i := 0; i < len(labels) && state.wantsHints; i++ {
		comparedChars(tag, labels[i])
	}
	return tag
}

func SwitchString(tag string, labels ...string) string {
	for _, label := range labels {
		comparedTexts(tag, label)
	}
	return tag
}

func Seek(within, sought string) string {
	if state.wantsHints && len(within) <= longestHint {
		hint(hintKey{kind: "sought", texts: [2]string{within, sought}}, func() seen {
			return seen{"sought": encodeText(sought), "within": encodeText(within)}
		})
	}
	return within
}

func SeekBytes(within []byte, sought string) []byte {
	if state.wantsHints {
		Seek(string(within), sought)
	}
	return within
}

// Key is the index of a map, which is compared with some keys from all along it.
func Key(key string, table interface{}) string {
	if state.wantsHints {
		for _, other := range sampleKeys(reflect.ValueOf(table)) {
			comparedTexts(key, other)
		}
	}
	return key
}

// sampled spares sorting a large table at each lookup. Its keys keep the tables alive, so none is mistaken for another.
var sampled sync.Map

func sampleKeys(table reflect.Value) (sample []string) {
	if known, ok := sampled.Load(table); ok {
		return known.([]string)
	}
	keys := sortedKeys(table)
	for i := 0; i < len(keys); i += 1 + len(keys)/6 {
		sample = append(sample, keys[i].String())
	}
	if len(keys) >= largeTable {
		sampled.Store(table, sample)
	}
	return sample
}

func sortedKeys(table reflect.Value) []reflect.Value {
	keys := table.MapKeys()
	sort.Slice(keys, func(i, j int) bool {
		switch a, b := keys[i], keys[j]; a.Kind() {
		case reflect.String:
			return a.String() < b.String()
		case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
			return a.Int() < b.Int()
		default:
			return fmt.Sprint(a) < fmt.Sprint(b)
		}
	})
	return keys
}

// Entries walks a map.
type Entries struct {
	Key, Value interface{}
	table      reflect.Value
	keys       []reflect.Value
}

// Range goes through a map in sorted order, but in replays backwards or from another start.
func Range(table interface{}) *Entries {
	entries := &Entries{table: reflect.ValueOf(table)}
	keys := sortedKeys(entries.table)
	for i := range keys {
		at := []int{i, len(keys) - 1 - i, (i + 1 + replays%2*len(keys)/2) % len(keys)}[world]
		entries.keys = append(entries.keys, keys[at])
	}
	return entries
}

func (e *Entries) Next() bool {
	for len(e.keys) > 0 {
		key := e.keys[0]
		e.keys = e.keys[1:]
		if found := e.table.MapIndex(key); found.IsValid() {
			e.Key, e.Value = key.Interface(), found.Interface()
			return true
		}
	}
	return false
}
