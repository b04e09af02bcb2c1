package harness

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"sort"
	"strings"
	"time"
)

// Limits on what a reader of the test can take in.
const (
	longestText   = 400
	mostParts     = 60
	mostSightings = 14
	deepestPath   = 3
)

var (
	errorType = reflect.TypeOf((*error)(nil)).Elem()
	timeType  = reflect.TypeOf(time.Time{})
	address   = regexp.MustCompile(`0x[0-9a-f]{9,}`)
)

func isOwn(typ reflect.Type) bool {
	return typ.PkgPath() == manifest.ImportPath
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Ptr, reflect.Interface, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan:
		return v.IsNil()
	}
	return false
}

// literal is a value that a test can spell whole and compare with reflect.DeepEqual, or nil.
func literal(v reflect.Value) seen {
	room := mostParts
	return literalIn(v, &room)
}

func literalIn(v reflect.Value, room *int) seen {
	if *room--; *room < 0 {
		return nil
	}
	switch kind := v.Kind(); {
	case isNil(v):
		return seenNil()
	case kind == reflect.Bool:
		return seenBool(v.Bool())
	case isSigned(kind):
		return seenInt(v.Int())
	case isUnsigned(kind):
		return seenUint(v.Uint())
	case kind == reflect.Float32 || kind == reflect.Float64:
		if math.IsNaN(v.Float()) && *room < mostParts-1 {
			return nil
		}
		return seenFloat(v.Float()+0, v.Type().Bits())
	case kind == reflect.String:
		return portableText(v.String())
	case kind == reflect.Slice && v.Type().Elem() == reflect.TypeOf(byte(0)):
		return portableText(string(v.Bytes()))
	case kind == reflect.Slice || kind == reflect.Array:
		return listLiteral(v, room)
	case kind == reflect.Map:
		return mapLiteral(v, room)
	case kind == reflect.Struct:
		return structLiteral(copyOf(v), room)
	case kind == reflect.Ptr && v.Elem().Kind() != reflect.Ptr && !isNil(v.Elem()):
		return literalIn(v.Elem(), room)
	case kind == reflect.Interface:
		return dynamicLiteral(v, room)
	}
	return nil
}

func portableText(text string) seen {
	if len(text) > longestText || strings.Contains(text, "0x") && address.MatchString(text) {
		return nil
	}
	return seenText(text)
}

func listLiteral(v reflect.Value, room *int) seen {
	items := []seen{}
	for i := 0; i < v.Len(); i++ {
		item := literalIn(v.Index(i), room)
		if item == nil {
			return nil
		}
		items = append(items, item)
	}
	return seen{"t": "list", "items": items, "type": typeKeys[v.Type()]}
}

func mapLiteral(v reflect.Value, room *int) seen {
	if v.Len() > *room || v.Type().Key().Kind() == reflect.Ptr {
		return nil
	}
	entries := [][2]seen{}
	for _, key := range sortedKeys(v) {
		if !v.MapIndex(key).IsValid() {
			return nil
		}
		entry := [2]seen{literalIn(key, room), literalIn(v.MapIndex(key), room)}
		if entry[0] == nil || entry[1] == nil {
			return nil
		}
		entries = append(entries, entry)
	}
	return seen{"t": "map", "entries": entries, "type": typeKeys[v.Type()]}
}

func structLiteral(v reflect.Value, room *int) seen {
	if v.Type() == timeType {
		moment := v.Interface().(time.Time)
		if *room == mostParts-1 {
			// A time on its own is compared as an instant, whatever its zone.
			moment = moment.Round(0).UTC()
		}
		if moment != moment.Round(0).UTC() || moment.Year() < 1 || moment.Year() > 9999 {
			return nil
		}
		return seen{"t": "native", "type": "time", "v": moment.Format(time.RFC3339Nano)}
	}
	key := typeKeys[v.Type()]
	if !manifest.Open[key] {
		return nil
	}
	fields := [][]interface{}{}
	for i := 0; i < v.NumField(); i++ {
		if strings.HasPrefix(v.Field(i).Type().PkgPath(), "sync") {
			// A test that held such a value would copy a lock.
			return nil
		}
		if field := fieldOf(v, i); !field.IsZero() {
			spelled := literalIn(field, room)
			if spelled == nil {
				return nil
			}
			fields = append(fields, []interface{}{v.Type().Field(i).Name, spelled})
		}
	}
	return seen{"t": "record", "fields": fields, "type": key}
}

func dynamicLiteral(v reflect.Value, room *int) seen {
	inner := v.Elem()
	switch held := inner.Interface().(type) {
	case bool, int, float64, string:
		return literalIn(inner, room)
	case error:
		if name := sentinelOf(held); name != "" && inner.Type().Comparable() && held == registry.Errors[name] {
			return seenVariant(name, "sentinel")
		}
	}
	if spelled := literalIn(inner, room); spelled != nil && !isNil(inner) && typeKeys[inner.Type()] != "" {
		return seenVariant(typeKeys[inner.Type()], "as", spelled)
	}
	return nil
}

// sentinelOf names the known error that an error is, or wraps.
func sentinelOf(err error) string {
	var names []string
	for name, sentinel := range registry.Errors {
		if sentinel != nil && errors.Is(err, sentinel) {
			names = append(names, name)
		}
	}
	sort.Strings(names)
	return append(names, "")[0]
}

// sightings says what a test can see of a value: all of it, or else its fields and what its getters return.
func sightings(v reflect.Value) (found []fact) {
	type place struct {
		v    reflect.Value
		path []string
	}
	for queue := []place{{v, []string{}}}; len(queue) > 0 && len(found) < mostSightings; queue = queue[1:] {
		at := queue[0]
		within := func(name string, inner reflect.Value) {
			queue = append(queue, place{inner, append(at.path[:len(at.path):len(at.path)], name)})
		}
		if whole := literal(at.v); whole != nil {
			found = append(found, fact{Path: at.path, Value: whole, Approximate: isComputed(at.v)})
		} else if len(at.path) < deepestPath {
			eachPart(at.v, len(at.path) == 0, within)
		}
	}
	return found
}

// isComputed says whether a float has more digits than anyone would write, so that its last ones may vary.
func isComputed(v reflect.Value) bool {
	if v.Kind() != reflect.Float64 {
		return false
	}
	scaled := v.Float() * 1024
	return scaled != math.Trunc(scaled) && math.Abs(v.Float()) < 1e6
}

func eachPart(v reflect.Value, isRoot bool, visit func(name string, part reflect.Value)) {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		visit("len", reflect.ValueOf(v.Len()))
		if v.Kind() == reflect.Slice && v.Len() > 0 && v.Type().Elem().Kind() != reflect.Uint8 {
			visit("[0]", v.Index(0))
		}
	}
	static, parts := v.Type(), 0
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if isNil(v) {
		return
	}
	base := addressable(v)
	for _, getter := range available(manifest.Getters, static, base.Type()) {
		// What a getter returns has no address to call a pointer method on.
		if _, isInSet := static.MethodByName(getter.Path[0]); !isInSet && !isRoot {
			continue
		}
		if result, ok := tryGetter(getter, base); ok {
			visit(getter.Path[0]+"()", result)
			parts++
		}
	}
	if base.Kind() != reflect.Struct || static.Kind() == reflect.Interface {
		return
	}
	for i := 0; i < base.NumField(); i++ {
		if field := base.Type().Field(i); field.PkgPath == "" {
			visit(field.Name, fieldOf(base, i))
			parts++
		}
	}
	isOpen := isOwn(base.Type()) && manifest.Open[typeKeys[base.Type()]]
	// A type of the package that shows nothing is known by its plain fields, as its own tests would know it.
	for i := 0; i < base.NumField() && parts == 0 && isRoot && (isOpen || manifest.Mute[typeKeys[base.Type()]]); i++ {
		field := base.Type().Field(i)
		kind := field.Type.Kind()
		if field.Name != "_" && (kind <= reflect.Float64 || kind == reflect.String || isOpen && (kind == reflect.Slice || kind == reflect.Map)) {
			visit("."+field.Name, fieldOf(base, i))
		}
	}
}

// addressable is what a pointer points to, or a value that methods can take the address of.
func addressable(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Ptr {
		return v.Elem()
	}
	if v.CanAddr() {
		return v
	}
	return copyOf(v)
}

// available lists the operations of a type that a variable of the static type allows.
func available(byType map[string][]operation, static, base reflect.Type) (found []operation) {
	for _, op := range callable(byType[typeKeys[base]]) {
		if static.Kind() != reflect.Interface {
			found = append(found, op)
		} else if op.How == "call" && len(op.Path) > 0 {
			if _, ok := static.MethodByName(op.Path[0]); ok {
				found = append(found, op)
			}
		}
	}
	return found
}

func tryGetter(getter operation, base reflect.Value) (result reflect.Value, ok bool) {
	volatile := state.volatile
	state.volatile = ""
	defer func() {
		ok = recover() == nil && state.volatile == ""
		state.volatile = volatile
	}()
	return reflect.ValueOf(registry.Targets[getter.Target]).Call([]reflect.Value{base.Addr()})[0], true
}
