package harness

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
)

// serving is how a target that answers requests is observed.
type serving struct {
	Headers  []string
	IsRouter bool
}

var (
	// placeholder is a parameter of a route. generator/requests.ts agrees.
	placeholder  = regexp.MustCompile(`[:*](\w+)|\{(\w*)[^}]*\}`)
	likeTime     = regexp.MustCompile(`\d{4}`)
	missingSetUp = regexp.MustCompile(`nil pointer|nil map|interface conversion|does not exist`)
)

// Stamp stands before a statement that makes a new time or id. That alone does not change the status of a response.
func Stamp(what string) {
	if state.stamp = what; !state.serving {
		Volatile(what)
	}
}

// Weigh stands before a statement that may decide something by a time.
func Weigh() {
	if state.stamp != "" {
		Volatile(state.stamp)
	}
}

// Follow stands before a statement that reaches through a package-level variable, such as the program's settings.
func Follow(name string, isNil bool) {
	if isNil {
		state.unset = name
	}
}

// crashKind keeps a panic that may come of our own stand-ins, or of what we left out, from being taken for a bug.
func (e *execution) crashKind(message string) string {
	if manifest.Application && (len(e.standIns) > 0 || missingSetUp.MatchString(message)) {
		return "setup"
	}
	return "crash"
}

// wireText is a part of a request as it is sent.
func wireText(v value) string {
	switch v.Name {
	case "json":
		return jsonText(v.Items[0])
	case "form":
		return pairs(v.Items[0])
	}
	path := placeholder.ReplaceAllStringFunc(v.Items[0].text(), func(part string) string {
		names := placeholder.FindStringSubmatch(part)
		for _, given := range v.Items[1].Fields {
			if given.name == names[1]+names[2] {
				return given.value.text()
			}
		}
		return ""
	})
	return strings.TrimSuffix(path+"?"+pairs(v.Items[2]), "?")
}

func pairs(v value) string {
	var parts []string
	for _, given := range v.Fields {
		parts = append(parts, given.name+"="+given.value.text())
	}
	return strings.Join(parts, "&")
}

func jsonText(v value) string {
	var parts []string
	switch v.T {
	case "record":
		for _, given := range v.Fields {
			parts = append(parts, jsonText(value{V: given.name})+":"+jsonText(given.value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case "list":
		for _, item := range v.Items {
			parts = append(parts, jsonText(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case "int", "float":
		return v.text()
	}
	text, _ := json.Marshal(v.V)
	return string(text)
}

// noteResponse gives all the facts of a request: the response, and what became of the collaborators.
func (e *execution) noteResponse(call invocation, response reflect.Value, how *serving) {
	status, body := response.FieldByName("Status"), response.FieldByName("Body")
	if how.IsRouter && status.Int() == 500 && body.Len() == 0 {
		obstruct("setup", "the router answers 500 with no body, as it does after a panic")
	}
	note := func(found fact, v reflect.Value) {
		found.Step, found.Value = call.ID, literal(v)
		// Replays expose a random id, but may all agree on a time.
		text, _ := json.Marshal(v.Interface())
		if found.Value != nil && (state.stamp == "" || v.Kind() == reflect.Int || !likeTime.Match(text)) {
			e.facts = append(e.facts, found)
		}
	}
	note(fact{About: "result", Path: []string{"Status"}}, status)
	note(fact{About: "result", Path: []string{"Body"}}, body)
	for _, name := range how.Headers {
		sent := response.FieldByName("Header").Interface().(interface{ Get(string) string }).Get(name)
		note(fact{About: "result", Path: []string{"Header.Get(`" + name + "`)"}}, reflect.ValueOf(sent))
	}
	for index, read := range e.recorders {
		note(fact{About: "calls", Index: index, Path: []string{}}, read())
	}
}

// onlyEchoes says whether a call did nothing but hand back what its fakes were given, and if so weakens its facts.
func (e *execution) onlyEchoes(id int, values []reflect.Value, failure error) bool {
	if !manifest.Application || len(e.fakes) == 0 || len(values) == 0 && failure == nil {
		return false
	}
	if failure != nil {
		values = []reflect.Value{reflect.ValueOf(failure)}
	}
	for _, v := range values {
		if !e.isCanned(v) {
			return false
		}
	}
	for _, found := range e.facts {
		if found.Step == id && !found.Weak && found.About != "result" && found.About != "error" {
			return false
		}
	}
	for i := range e.facts {
		e.facts[i].Weak = true
	}
	return true
}

func (e *execution) isCanned(v reflect.Value) bool {
	for _, fake := range e.fakes {
		for i := 0; i < fake.NumField(); i++ {
			if reflect.DeepEqual(fieldOf(fake, i).Interface(), v.Interface()) {
				return true
			}
		}
	}
	return false
}
