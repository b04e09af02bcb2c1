// Package harness executes cases inside the package under test. It is compiled as part of the user's module, whose
// language version may be old, so it uses nothing newer than Go 1.12 does.
package harness

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The types of this file mirror model/case.ts and model/value.ts.

type value struct {
	T       string      `json:"t"`
	V       interface{} `json:"v"`
	Type    string      `json:"type"`
	Name    string      `json:"name"`
	Items   []value     `json:"items"`
	Entries [][2]value  `json:"entries"`
	Fields  []field     `json:"fields"`
	Step    int         `json:"step"`
}

type field struct {
	name  string
	value value
}

func (f *field) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[]interface{}{&f.name, &f.value})
}

// seen is a value on its way out: only the keys that its kind has.
type seen map[string]interface{}

type operation struct {
	Target int      `json:"target"`
	How    string   `json:"how"`
	Path   []string `json:"path"`
	Makes  string   `json:"makes,omitempty"`
}

type step struct {
	ID   int
	Op   operation
	On   *int
	Args []value
}

type request struct {
	Steps               []step
	Mutant              *int
	Fresh, Brief, Hints bool
}

type fact struct {
	Step        int      `json:"step"`
	About       string   `json:"about"`
	Index       int      `json:"index"`
	Path        []string `json:"path"`
	View        string   `json:"view,omitempty"`
	Value       seen     `json:"value"`
	Approximate bool     `json:"approximate,omitempty"`
	Weak        bool     `json:"weak,omitempty"`
}

type obstacle struct {
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	Slow   bool   `json:"slow,omitempty"`
	Point  int    `json:"point"`
}

type stepResult struct {
	ID     int         `json:"id"`
	Raised bool        `json:"raised,omitempty"`
	Type   string      `json:"type,omitempty"`
	Offers []operation `json:"offers,omitempty"`
}

type observation struct {
	Hits     [][2]int      `json:"hits"`
	Steps    []*stepResult `json:"steps"`
	Facts    []fact        `json:"facts"`
	Hints    []seen        `json:"hints"`
	Obstacle *obstacle     `json:"obstacle,omitempty"`
	Volatile string        `json:"volatile,omitempty"`
}

// rawBytes is where bytes that are not UTF-8 travel in JSON: a private-use character for each.
const rawBytes = 0xF700

func isRawByte(r rune) bool { return r >= rawBytes+0x80 && r <= rawBytes+0xFF }

func encodeText(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || isRawByte(r) {
			r, size = rawBytes+rune(text[0]), 1
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

func (v value) text() string {
	var out strings.Builder
	encoded, _ := v.V.(string)
	for _, r := range encoded {
		if isRawByte(r) {
			out.WriteByte(byte(r - rawBytes))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func seenText(text string) seen { return seen{"t": "str", "v": encodeText(text)} }
func seenInt(n int64) seen      { return seen{"t": "int", "v": strconv.FormatInt(n, 10)} }
func seenUint(n uint64) seen    { return seen{"t": "int", "v": strconv.FormatUint(n, 10)} }
func seenBool(b bool) seen      { return seen{"t": "bool", "v": b} }
func seenNil() seen             { return seen{"t": "null"} }

func seenFloat(n float64, bits int) seen {
	text := strings.Replace(strconv.FormatFloat(n, 'g', -1, bits), "Inf", "Infinity", 1)
	return seen{"t": "float", "v": strings.TrimPrefix(text, "+")}
}

func seenVariant(typ, name string, items ...seen) seen {
	return seen{"t": "variant", "type": typ, "name": name, "items": append([]seen{}, items...)}
}
