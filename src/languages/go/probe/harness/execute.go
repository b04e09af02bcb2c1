package harness

import (
	"fmt"
	"io"
	"io/ioutil"
	"reflect"
	"runtime"
	"strings"
)

const manyCalls = 100

var readerType = reflect.TypeOf((*io.Reader)(nil)).Elem()

// execution is one run of one case.
type execution struct {
	request
	// objects holds the first result of each step.
	objects   map[int]reflect.Value
	recorders []func() reflect.Value
	// standIns say how often each callback and fake was called.
	standIns []func() int
	fakes    []reflect.Value
	results  []*stepResult
	facts    []fact
}

// invocation is a step whose receiver and arguments have been made.
type invocation struct {
	step
	receiver reflect.Value
	args     []reflect.Value
	perform  func() []reflect.Value
}

func (e *execution) record(read func() reflect.Value) {
	e.recorders = append(e.recorders, read)
}

// excuseHang clears code that only loops for as long as a stand-in of ours gives it the same answer.
func (e *execution) excuseHang(found *obstacle) {
	for _, calls := range e.standIns {
		if found.Kind == "hang" && calls() > manyCalls {
			found.Kind, found.Detail = "waits", "keeps calling a stand-in that always gives the same answer"
		}
	}
}

func (e *execution) object(id int, typ reflect.Type) reflect.Value {
	object, ok := e.objects[id]
	if !ok || typ != nil && !object.Type().AssignableTo(typ) {
		panic(unusable{})
	}
	return object
}

func (e *execution) all() {
	for at, s := range e.Steps {
		call, ok := e.prepare(s)
		if !ok {
			e.facts = []fact{}
			return
		}
		if !e.run(call, at == len(e.Steps)-1) || state.obstacle != nil {
			return
		}
	}
}

func (e *execution) prepare(s step) (call invocation, ok bool) {
	defer func() { ok = recover() == nil }()
	call.step = s
	if s.On != nil {
		call.receiver = e.object(*s.On, nil)
	}
	target := reflect.ValueOf(registry.Targets[s.Op.Target])
	var self []reflect.Value
	switch manifest.Targets[s.Op.Target] {
	case "variable":
		call.perform = func() []reflect.Value { return []reflect.Value{target.Elem()} }
		return call, true
	case "literal":
		made := e.decode(s.Args[0], target.Type().Elem())
		call.perform = func() []reflect.Value { return []reflect.Value{made} }
		return call, true
	case "field":
		field := fieldNamed(addressable(call.receiver), s.Op.Path[0])
		made := e.decode(s.Args[0], field.Type())
		call.perform = func() []reflect.Value { field.Set(made); return nil }
		return call, true
	case "closure":
		target = call.receiver
	case "method":
		held := call.receiver
		if held.Kind() == reflect.Interface {
			held = held.Elem()
		}
		self = []reflect.Value{addressable(held).Addr().Convert(target.Type().In(0))}
	}
	typ := target.Type()
	for i, arg := range s.Args {
		if at := len(self) + i; typ.IsVariadic() && at >= typ.NumIn()-1 {
			call.args = append(call.args, e.decode(arg, typ.In(typ.NumIn()-1).Elem()))
		} else {
			call.args = append(call.args, e.decode(arg, typ.In(at)))
		}
	}
	call.perform = func() []reflect.Value { return target.Call(append(self, call.args...)) }
	return call, true
}

// run says whether the case can go on.
func (e *execution) run(call invocation, isLast bool) bool {
	result := &stepResult{ID: call.ID}
	e.results = append(e.results, result)
	kind := manifest.Targets[call.Op.Target]
	isTest := isLast && !e.Brief && kind != "variable" && kind != "literal" && kind != "field"
	how := manifest.Served[call.Op.Target]
	var before []fact
	if isTest && how == nil {
		before = e.surroundings(call)
	}
	values, panicked := e.attempt(call)
	if panicked {
		result.Raised = true
		return false
	}
	if how != nil {
		if isTest {
			e.noteResponse(call, values[0], how)
		}
		return true
	}
	var failure error
	canFail := len(values) > 0 && values[len(values)-1].Type() == errorType && kind != "variable"
	if canFail {
		failure, _ = values[len(values)-1].Interface().(error)
		values, result.Raised = values[:len(values)-1], failure != nil
	}
	// A method that fails leaves its receiver in a state worth going on from.
	isFinal := failure != nil && (isLast || call.On == nil)
	if isFinal {
		e.noteFailure(call.ID, failure)
	} else if canFail && !isLast {
		e.facts = append(e.facts, fact{Step: call.ID, About: "result", Index: len(values), Path: []string{}, Value: seenBool(failure != nil), Weak: true})
	}
	if isLast && failure == nil && kind != "variable" && kind != "literal" && e.drain(call, values) {
		values = nil
	}
	if !e.Brief && kind != "variable" && kind != "literal" {
		e.noteResults(call, values, isLast, failure != nil)
	}
	if len(values) > 0 && failure == nil && !isNil(values[0]) {
		e.keep(call, values[0], result)
	}
	if isTest {
		e.noteChanges(call, before, values, failure != nil)
		if canFail && failure == nil {
			e.facts = append(e.facts, fact{Step: call.ID, About: "result", Index: len(values), Path: []string{}, View: "text", Value: seenNil()})
		}
		if !e.onlyEchoes(call.ID, values, failure) {
			e.insist(call.ID)
		}
	}
	return !isFinal
}

func (e *execution) attempt(call invocation) (values []reflect.Value, panicked bool) {
	defer func() {
		cause := recover()
		if panicked = cause != nil; !panicked {
			return
		}
		message := describePanic(cause)
		if state.unset != "" && strings.Contains(message, "nil pointer") {
			obstruct("setup", state.unset+" is nil until the program sets it")
		} else if _, isRuntime := cause.(runtime.Error); isRuntime || !isDeliberate() || strings.Contains(message, "runtime error") {
			obstruct(e.crashKind(message), "panic: "+message)
		} else if text := portableText(fmt.Sprint(cause)); text == nil || state.serving {
			obstruct("crash", "panic: "+message)
		} else {
			e.noteError(call.ID, []interface{}{"name", seenText("panic")}, []interface{}{"message", text})
		}
	}()
	return call.perform(), false
}

func describePanic(cause interface{}) string {
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(strings.ToValidUTF8(fmt.Sprint(cause), "?")), " "))
}

// isDeliberate says, during a panic, whether the package's own code raised it.
func isDeliberate() bool {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return strings.HasPrefix(strings.Replace(frame.Function, "%2e", ".", -1), manifest.ImportPath+".")
		}
	}
}

func (e *execution) noteError(id int, fields ...[]interface{}) {
	e.facts = append(e.facts, fact{Step: id, About: "error", Path: []string{}, Value: seen{"t": "record", "fields": fields}})
}

func (e *execution) noteFailure(id int, failure error) {
	// Tests compare messages, so this call counts as theirs unless the error has a name.
	sentinel := sentinelOf(failure)
	state.looking = sentinel != "" && failure == registry.Errors[sentinel]
	message := failure.Error()
	if strings.Contains(message, "runtime error:") {
		obstruct("crash", describePanic(message))
	}
	fields := [][]interface{}{{"name", seenText("an error")}}
	if text := portableText(message); text != nil && message != "" {
		fields = append(fields, []interface{}{"message", text})
	}
	if state.looking {
		fields = append(fields, []interface{}{"is", seenVariant(sentinel, "sentinel")})
	} else if sentinel != "" {
		fields = append(fields, []interface{}{"wraps", seenVariant(sentinel, "sentinel")})
	}
	state.looking = false
	e.noteError(id, fields...)
}

// drain reads a lone result that is a channel or a reader to its end, as the test will.
func (e *execution) drain(call invocation, values []reflect.Value) bool {
	if len(values) != 1 || isNil(values[0]) {
		return false
	}
	v, found := values[0], fact{Step: call.ID, About: "result", Path: []string{}}
	if v.Kind() == reflect.Chan && v.Type().ChanDir()&reflect.RecvDir != 0 {
		items := reflect.Zero(reflect.SliceOf(v.Type().Elem()))
		for item, open := v.Recv(); open; item, open = v.Recv() {
			Burn()
			items = reflect.Append(items, item)
		}
		found.View, found.Value = "items", literal(items)
	} else if v.Kind() == reflect.Interface && v.Type().Implements(readerType) {
		if text, err := ioutil.ReadAll(io.LimitReader(v.Interface().(io.Reader), longestText+1)); err == nil {
			found.View, found.Value = "text", portableText(string(text))
		}
	}
	if found.Value != nil {
		e.facts = append(e.facts, found)
	}
	return found.View == "items"
}

func (e *execution) keep(call invocation, v reflect.Value, result *stepResult) {
	_, isKnown := e.earlier(v)
	e.objects[call.ID] = copyOf(v)
	if isKnown || e.Brief || e.Mutant != nil {
		return
	}
	result.Type = call.Op.Makes
	held := v
	if v.Kind() == reflect.Interface {
		held = v.Elem()
	}
	if isNil(held) {
		return
	}
	for _, op := range available(manifest.Offers, v.Type(), addressable(held).Type()) {
		// Other tests share the package's variables.
		if op.How != "set" || manifest.Targets[call.Op.Target] != "variable" {
			result.Offers = append(result.Offers, op)
		}
	}
}

// earlier finds the step that gave the same pointer.
func (e *execution) earlier(v reflect.Value) (id int, found bool) {
	for _, s := range e.Steps {
		known, ok := e.objects[s.ID]
		if ok && v.Kind() == reflect.Ptr && known.Type() == v.Type() && known.Pointer() == v.Pointer() && v.Type().Elem().Size() > 0 {
			return s.ID, true
		}
	}
	return 0, false
}
