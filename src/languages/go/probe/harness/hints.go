package harness

import (
	"fmt"
	"reflect"
	"sort"
)

const (
	mostHints   = 60
	longestHint = 120
)

func hint(made seen) {
	state.Lock()
	defer state.Unlock()
	if key := fmt.Sprint(made); state.wantsHints && !state.looking && !state.hinted[key] {
		state.hinted[key] = true
		state.hints = append(state.hints, made)
		state.wantsHints = len(state.hints) < mostHints
	}
}

func compared(a, b seen) {
	if a["v"] != b["v"] {
		hint(seen{"compared": []seen{a, b}})
	}
}

func comparedTexts(a, b string) {
	if state.wantsHints && len(a) <= longestHint && len(b) <= longestHint {
		compared(seenText(a), seenText(b))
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
		compared(seenInt(tag), seenInt(labels[i]))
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
		hint(seen{"sought": encodeText(sought), "within": encodeText(within)})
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
		keys := sortedKeys(reflect.ValueOf(table))
		for i := 0; i < len(keys); i += 1 + len(keys)/6 {
			comparedTexts(key, keys[i].String())
		}
	}
	return key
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
