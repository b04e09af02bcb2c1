package harness

import (
	"reflect"
	"strings"
)

func look(v reflect.Value, id int, about string, index int) []fact {
	state.looking = true
	found := sightings(v)
	state.looking = false
	for i := range found {
		found[i].Step, found[i].About, found[i].Index = id, about, index
		found[i].Weak = len(found[i].Path) > 0 && strings.HasPrefix(found[i].Path[0], ".")
	}
	return found
}

func (e *execution) noteResults(call invocation, values []reflect.Value, isLast, failed bool) {
	for index, v := range values {
		isScalar := v.Kind() <= reflect.Float64 || v.Kind() == reflect.String
		switch id, isKnown := e.earlier(v); {
		case failed && (v.IsZero() || !isLast || v.Kind() == reflect.Slice && v.Len() == 0):
		case !isLast && (call.On == nil || !isScalar):
		case isKnown:
			// That a method returns its receiver is true of almost any code.
			same := fact{Step: call.ID, About: "result", Index: index, Path: []string{}, Value: seen{"t": "ref", "step": id}}
			same.Weak = call.On != nil && id == *call.On
			e.facts = append(e.facts, same)
		case v.Kind() != reflect.Interface || !v.Type().Implements(readerType) || isNil(v):
			e.facts = append(e.facts, look(v, call.ID, "result", index)...)
		}
	}
}

// surroundings is what can be seen of the recorders, the receiver and the arguments, which a call might change.
func (e *execution) surroundings(call invocation) (found []fact) {
	for index, read := range e.recorders {
		if whole := literal(read()); whole != nil {
			found = append(found, fact{Step: call.ID, About: "calls", Index: index, Path: []string{}, Value: whole})
		}
	}
	if call.receiver.IsValid() && call.receiver.Kind() != reflect.Func {
		found = append(found, look(call.receiver, call.ID, "receiver", 0)...)
	}
	for index, arg := range call.args {
		given := call.Args[index]
		isShared := arg.Kind() == reflect.Ptr || arg.Kind() == reflect.Slice || arg.Kind() == reflect.Map
		if isShared && !isNil(arg) && (given.T != "variant" || given.Name == "room") {
			found = append(found, look(arg, call.ID, "argument", index)...)
		}
	}
	return found
}

// noteChanges adds what the call changed. What it left alone, but for its arguments, is weak, but may still expose a fault.
func (e *execution) noteChanges(call invocation, before []fact, values []reflect.Value, failed bool) {

	for _, now := range e.surroundings(call) {
		changed := true
		for _, then := range before {
			changed = changed && !reflect.DeepEqual(now, then)
		}
		if now.About == "argument" && changed && len(now.Path) == 0 {
			now = filledPart(now, call, values)
		}
		now.Weak = now.Weak || !changed || failed && now.About != "calls"
		// What a service holds is its configuration, which says nothing about a call.
		isScenery := manifest.Application && len(e.fakes) > 0 && now.About == "receiver"
		if changed || now.About != "argument" && !isScenery {
			e.facts = append(e.facts, now)
		}
	}
}

// filledPart cuts a buffer down to the count that the call returned.
func filledPart(whole fact, call invocation, values []reflect.Value) fact {
	if call.Args[whole.Index].Name != "room" || len(values) == 0 || values[0].Type() != reflect.TypeOf(0) {
		return whole
	}
	if buffer, count := call.args[whole.Index], int(values[0].Int()); count >= 0 && count <= buffer.Len() {
		whole.View, whole.Value = "first-items", literal(buffer.Slice(0, count))
	}
	return whole
}

// insist lets a call that has nothing else to show be tested by the state that it leaves.
func (e *execution) insist(id int) {
	var first *fact
	for i := range e.facts {
		candidate := &e.facts[i]
		if candidate.Step == id && !candidate.Weak {
			return
		}
		if first == nil && candidate.Step == id && (candidate.About == "receiver" || candidate.About == "result") && candidate.Value["t"] != "ref" {
			first = candidate
		}
	}
	if first != nil {
		first.Weak = false
	}
}
