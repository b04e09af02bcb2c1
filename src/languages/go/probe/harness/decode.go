package harness

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/ioutil"
	"reflect"
	"strconv"
	"strings"
	"testing/iotest"
	"time"
	"unsafe"
)

// channelRoom is the capacity of a channel that the code is to fill. generator/spell.ts agrees.
const channelRoom = 16

// unusable is the panic for a case that refers to an object which did not come about.
type unusable struct{}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

// copyOf is an addressable copy, as a variable in a test would be.
func copyOf(v reflect.Value) reflect.Value {
	place := reflect.New(v.Type()).Elem()
	place.Set(v)
	return place
}

// fieldOf opens a field of an addressable struct, exported or not, as it is open to a test in the package.
func fieldOf(v reflect.Value, index int) reflect.Value {
	field := v.Field(index)
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

func fieldNamed(v reflect.Value, name string) reflect.Value {
	field, _ := v.Type().FieldByName(name)
	return fieldOf(v, field.Index[0])
}

// decode makes the Go value that generator/spell.ts spells.
func (e *execution) decode(v value, typ reflect.Type) reflect.Value {
	made := reflect.New(typ).Elem()
	switch {
	case v.T == "null":
	case v.T == "ref":
		made.Set(e.object(v.Step, typ))
	case typ.Kind() == reflect.Ptr && v.Name != "buffer" && v.Name != "utc" && v.Name != "zone":
		made.Set(e.decode(v, typ.Elem()).Addr())
	case v.T == "native":
		moment, _ := time.Parse(time.RFC3339Nano, v.text())
		made.Set(reflect.ValueOf(moment))
	case v.T == "variant":
		made.Set(e.variant(v, typ))
	case typ.Kind() == reflect.Interface:
		plain := map[string]interface{}{"bool": false, "int": 0, "float": 0.0, "str": ""}[v.T]
		made.Set(e.decode(v, reflect.TypeOf(plain)))
	default:
		e.fill(made, v)
	}
	return made
}

func (e *execution) fill(place reflect.Value, v value) {
	switch typ := place.Type(); v.T {
	case "bool":
		place.SetBool(v.V.(bool))
	case "int", "float":
		setNumber(place, v.text())
	case "str":
		if kind := typ.Kind(); kind == reflect.Uint8 {
			place.SetUint(uint64(v.text()[0]))
			return
		} else if kind == reflect.Int32 {
			place.SetInt(int64([]rune(v.text())[0]))
			return
		}

		// The capacity is pinned, so that slicing beyond the length fails here as it might in a test.
		text := reflect.ValueOf(v.text()).Convert(typ)
		if typ.Kind() == reflect.Slice {
			text = text.Slice3(0, text.Len(), text.Len())
		}
		place.Set(text)
	case "list":
		if typ.Kind() == reflect.Slice {
			place.Set(reflect.MakeSlice(typ, len(v.Items), len(v.Items)))
		}
		for i := 0; i < len(v.Items) && i < place.Len(); i++ {
			place.Index(i).Set(e.decode(v.Items[i], typ.Elem()))
		}
	case "map":
		place.Set(reflect.MakeMap(typ))
		for _, entry := range v.Entries {
			key := e.decode(entry[0], typ.Key())
			if place.MapIndex(key).IsValid() {
				panic(unusable{})
			}
			place.SetMapIndex(key, e.decode(entry[1], typ.Elem()))
		}
	case "record":
		if typ.Kind() == reflect.Map {
			place.Set(reflect.MakeMap(typ))
			for _, given := range v.Fields {
				place.SetMapIndex(reflect.ValueOf(given.name), e.decode(given.value, typ.Elem()))
			}
			return
		}
		for _, given := range v.Fields {
			field := fieldNamed(place, given.name)
			field.Set(e.decode(given.value, field.Type()))
		}
	}
}

func setNumber(place reflect.Value, text string) {
	switch kind := place.Kind(); {
	case isSigned(kind):
		number, _ := strconv.ParseInt(text, 10, 64)
		place.SetInt(number)
	case isUnsigned(kind):
		number, _ := strconv.ParseUint(text, 10, 64)
		place.SetUint(number)
	default:
		number, _ := strconv.ParseFloat(text, place.Type().Bits())
		place.SetFloat(number)
	}
}

func isSigned(kind reflect.Kind) bool   { return kind >= reflect.Int && kind <= reflect.Int64 }
func isUnsigned(kind reflect.Kind) bool { return kind >= reflect.Uint && kind <= reflect.Uint64 }

// variant makes what no literal can. Those that record what the code does to them are numbered as they are finished.
func (e *execution) variant(v value, typ reflect.Type) reflect.Value {
	if typ.Kind() == reflect.Func {
		return e.function(v, typ)
	}
	if strings.HasPrefix(v.Name, "=") {
		// A constant, which is kept apart from other values so that it does not shrink into one.
		kind := map[bool]string{true: "str", false: "int"}[typ.Kind() == reflect.String]
		return e.decode(value{T: kind, V: v.Name[1:]}, typ)
	}
	switch v.Name {
	case "as":
		if types[v.Type] == nil {
			panic(unusable{})
		}
		return e.decode(v.Items[0], types[v.Type])
	case "fake":
		fake := e.variant(value{Name: "as", Type: v.Type, Items: v.Items}, typ)
		e.record(func() reflect.Value { return fieldNamed(fake.Elem(), "calls") })
		e.standIns = append(e.standIns, func() int { return fieldNamed(fake.Elem(), "calls").Len() })
		e.fakes = append(e.fakes, fake.Elem())
		return fake
	case "target", "json", "form":
		return reflect.ValueOf(wireText(v))
	case "room":
		size, _ := strconv.Atoi(v.Items[0].text())
		return reflect.MakeSlice(typ, size, size)
	case "filled", "empty":
		return e.channel(v, typ)
	case "buffer":
		out := new(bytes.Buffer)
		e.record(func() reflect.Value { return reflect.ValueOf(out.String()) })
		return reflect.ValueOf(out)
	case "sentinel":
		return reflect.ValueOf(registry.Errors[v.Type])
	}
	return reflect.ValueOf(standard(v))
}

func standard(v value) interface{} {
	switch v.Name {
	case "reader":
		return strings.NewReader(v.Items[0].text())
	case "closer":
		return ioutil.NopCloser(strings.NewReader(v.Items[0].text()))
	case "trickle":
		return iotest.OneByteReader(strings.NewReader(v.Items[0].text()))
	case "failing-reader":
		return iotest.ErrReader(io.ErrClosedPipe)
	case "failing-writer":
		return failingWriter{}
	case "utc":
		return time.UTC
	case "zone":
		return time.FixedZone("UTC+2", 2*60*60)
	case "background":
		return context.Background()
	case "cancelled":
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return ctx
	}
	return errors.New("boom")
}

func (e *execution) channel(v value, typ reflect.Type) reflect.Value {
	both := reflect.ChanOf(reflect.BothDir, typ.Elem())
	if v.Name == "filled" {
		items := v.Items[0].Items
		made := reflect.MakeChan(both, len(items))
		for _, item := range items {
			made.Send(e.decode(item, typ.Elem()))
		}
		made.Close()
		return made
	}
	made := reflect.MakeChan(both, channelRoom)
	sent := reflect.Zero(reflect.SliceOf(typ.Elem()))
	e.record(func() reflect.Value {
		for made.Len() > 0 {
			item, _ := made.Recv()
			sent = reflect.Append(sent, item)
		}
		return sent
	})
	return made
}

func (e *execution) function(v value, typ reflect.Type) reflect.Value {
	var calls reflect.Value
	given := make([]reflect.Value, len(v.Items))
	for i, item := range v.Items {
		if v.Name == "exceeds" {
			given[i] = e.decode(item, typ.In(0))
		} else {
			given[i] = e.decode(item, typ.Out(i))
		}
	}
	if v.Name == "records" {
		calls = reflect.Zero(reflect.SliceOf(typ.In(0)))
		e.record(func() reflect.Value { return calls })
	}
	count := 0
	if v.Name == "counts" || v.Name == "fails-once" {
		e.record(func() reflect.Value { return reflect.ValueOf(count) })
	}
	e.standIns = append(e.standIns, func() int { return count })
	return reflect.MakeFunc(typ, func(args []reflect.Value) []reflect.Value {
		Burn()
		count++
		result := func(v interface{}) []reflect.Value { return []reflect.Value{reflect.ValueOf(v).Convert(typ.Out(0))} }
		switch v.Name {
		case "records":
			calls = reflect.Append(calls, args[0])
		case "fails-once":
			if last := len(given) - 1; count > 1 {
				return append(given[:last:last], reflect.Zero(errorType))
			}
		case "identity":
			return args[:1]
		case "doubles":
			return result(args[0].Int() * 2)
		case "adds":
			return result(args[0].Int() + args[1].Int())
		case "subtracts":
			return result(args[0].Int() - args[1].Int())
		case "less":
			return result(args[0].Int() < args[1].Int())
		case "exceeds":
			return result(args[0].Int() > given[0].Int())
		}
		return given
	})
}
