package main

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"
)

const (
	mostTypes      = 600
	mostCandidates = 6
)

type typeInfo struct {
	Kind         string      `json:"kind"`
	Basic        string      `json:"basic,omitempty"`
	Name         string      `json:"name,omitempty"`
	Own          bool        `json:"own,omitempty"`
	Hidden       bool        `json:"hidden,omitempty"`
	Sealed       bool        `json:"sealed,omitempty"`
	ZeroIsReady  bool        `json:"zeroIsReady,omitempty"`
	Elem         string      `json:"elem,omitempty"`
	Key          string      `json:"key,omitempty"`
	Length       int64       `json:"length,omitempty"`
	Direction    string      `json:"direction,omitempty"`
	Fields       []slot      `json:"fields,omitempty"`
	Methods      []signature `json:"methods,omitempty"`
	Signature    *signature  `json:"signature,omitempty"`
	Constants    []member    `json:"constants,omitempty"`
	Implementers []string    `json:"implementers,omitempty"`
}

// slot is a field, a parameter or a result.
type slot struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Nilable bool   `json:"nilable,omitempty"`
	Written bool   `json:"written,omitempty"`
}

type signature struct {
	Name     string `json:"name"`
	Params   []slot `json:"params"`
	Results  []slot `json:"results"`
	Variadic bool   `json:"variadic,omitempty"`
	Used     bool   `json:"used,omitempty"`
}

type member struct {
	Name  string `json:"name"`
	Value value  `json:"value"`
}

// typeTable describes types breadth first, so that those nearest to the source file are there when it is full.
type typeTable struct {
	*subject
	entries map[string]*typeInfo
	queue   []types.Type
	// nilFields holds the fields that the package compares with nil.
	nilFields map[types.Object]bool
	// used holds all that the package names.
	used   map[types.Object]bool
	routes []registration
}

func newTypeTable(s *subject) *typeTable {
	t := &typeTable{subject: s, entries: map[string]*typeInfo{}, nilFields: map[types.Object]bool{}}
	for _, decl := range s.declarations() {
		each(decl.Body, func(test *ast.BinaryExpr) {
			if field, ok := test.X.(*ast.SelectorExpr); ok && s.info.Types[test.Y].IsNil() {
				t.nilFields[s.info.Uses[field.Sel]] = true
			}
		})
	}
	t.used = map[types.Object]bool{}
	for _, object := range s.info.Uses {
		if fn, ok := object.(*types.Func); ok {
			t.used[fn.Origin()] = true
		}
	}
	// Tests count calls, whatever the package does.
	t.key(types.Typ[types.Int])
	return t
}

// marked brackets a package's path, so that whoever prints the text can choose the qualifier.
func marked(p *types.Package) string {
	return "\x01" + p.Path() + "\x02"
}

func qualified(object types.Object) string {
	return marked(object.Pkg()) + "." + object.Name()
}

func (t *typeTable) key(typ types.Type) string {
	typ = types.Unalias(typ)
	key := types.TypeString(typ, marked)
	if t.entries[key] == nil {
		t.entries[key] = &typeInfo{Kind: "other", Hidden: !t.isSpellable(typ)}
		t.queue = append(t.queue, typ)
	}
	return key
}

func (t *typeTable) finish() map[string]*typeInfo {
	for at := 0; at < len(t.queue) && at < mostTypes; at++ {
		t.fill(t.entries[t.key(t.queue[at])], t.queue[at])
	}
	return t.entries
}

func (t *typeTable) fill(info *typeInfo, typ types.Type) {
	if named, ok := typ.(*types.Named); ok {
		info.Name, info.Own = named.Obj().Name(), named.Obj().Pkg() == t.pkg
		// Only Gin can make a context that works, and only a driver a handle of a database.
		if home := named.Obj().Pkg(); home != nil && (webName(named) == "gin.Context" || isHandle(home.Path(), info.Name)) {
			info.Hidden = true
			return
		}
		info.Constants = t.constantsOf(named)
		info.ZeroIsReady = info.Own && strings.Contains(strings.ToLower(t.typeDoc(info.Name)), "zero value")
	}
	switch u := typ.Underlying().(type) {
	case *types.Basic:
		info.Kind, info.Basic = basicKind(u), u.Name()
	case *types.Pointer:
		info.Kind, info.Elem = "pointer", t.key(u.Elem())
	case *types.Slice:
		info.Kind, info.Elem = "slice", t.key(u.Elem())
	case *types.Array:
		info.Kind, info.Elem, info.Length = "array", t.key(u.Elem()), u.Len()
	case *types.Map:
		info.Kind, info.Key, info.Elem = "map", t.key(u.Key()), t.key(u.Elem())
	case *types.Chan:
		info.Kind, info.Elem = "chan", t.key(u.Elem())
		info.Direction = map[types.ChanDir]string{types.SendOnly: "send", types.RecvOnly: "receive"}[u.Dir()]
	case *types.Signature:
		described := t.signature("", u)
		info.Kind, info.Signature = "func", &described
	case *types.Struct:
		info.Kind = "struct"
		for i := range u.NumFields() {
			field := u.Field(i)
			info.Sealed = info.Sealed || !field.Exported()
			if t.isVisible(field) && field.Name() != "_" {
				info.Fields = append(info.Fields, slot{Name: field.Name(), Type: t.key(field.Type()), Nilable: t.nilFields[field.Origin()]})
			}
		}
	case *types.Interface:
		info.Kind, info.Implementers = "interface", t.implementersOf(u)
		for i := range u.NumMethods() {
			method := u.Method(i)
			info.Sealed = info.Sealed || !method.Exported()
			described := t.signature(method.Name(), method.Type().(*types.Signature))
			described.Used = t.used[method.Origin()]
			info.Methods = append(info.Methods, described)
		}
	}
}

func basicKind(basic *types.Basic) string {
	switch info := basic.Info(); {
	case info&types.IsBoolean != 0:
		return "bool"
	case info&types.IsInteger != 0 && basic.Kind() != types.Uintptr:
		return "int"
	case info&types.IsFloat != 0:
		return "float"
	case info&types.IsString != 0:
		return "string"
	}
	return "other"
}

func (t *typeTable) signature(name string, sig *types.Signature) signature {
	slots := func(tuple *types.Tuple) []slot {
		found := []slot{}
		for i := range tuple.Len() {
			found = append(found, slot{Name: tuple.At(i).Name(), Type: t.key(tuple.At(i).Type())})
		}
		return found
	}
	return signature{Name: name, Params: slots(sig.Params()), Results: slots(sig.Results()), Variadic: sig.Variadic()}
}

func (s *subject) isVisible(object types.Object) bool {
	if object.Pkg() == nil || object.Pkg() == s.pkg {
		return true
	}
	owner, _, isInternal := strings.Cut("/"+object.Pkg().Path()+"/", "/internal/")
	return object.Exported() && (!isInternal || owner != "" && strings.HasPrefix("/"+s.ImportPath+"/", owner+"/"))
}

func (s *subject) isSpellable(typ types.Type) bool {
	switch u := types.Unalias(typ).(type) {
	case *types.Named:
		for i := range u.TypeArgs().Len() {
			if !s.isSpellable(u.TypeArgs().At(i)) {
				return false
			}
		}
		return s.isVisible(u.Obj())
	case *types.Map:
		return s.isSpellable(u.Key()) && s.isSpellable(u.Elem())
	case interface{ Elem() types.Type }:
		return s.isSpellable(u.Elem())
	case *types.Basic:
		return u.Kind() != types.Invalid && u.Kind() != types.UnsafePointer
	}
	return true
}

func (t *typeTable) constantsOf(named *types.Named) (found []member) {
	if _, isBasic := named.Underlying().(*types.Basic); !isBasic || named.Obj().Pkg() == nil {
		return nil
	}
	var constants []*types.Const
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Type() == named && t.isVisible(c) {
			constants = append(constants, c)
		}
	}
	slices.SortStableFunc(constants, func(a, b *types.Const) int { return int(a.Pos() - b.Pos()) })
	for _, c := range constants {
		if kind := c.Val().Kind(); kind == constant.Int || kind == constant.String {
			found = append(found, member{qualified(c), valueOf(c.Val())})
		}
	}
	return found
}

// implementersOf lists the package's own types that satisfy an interface with methods.
func (t *typeTable) implementersOf(iface *types.Interface) (found []string) {
	for _, name := range t.pkg.Scope().Names() {
		object, ok := t.pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || iface.Empty() || types.IsInterface(object.Type()) {
			continue
		}
		if named, ok := object.Type().(*types.Named); !ok || named.TypeParams().Len() > 0 {
			continue
		}
		for _, candidate := range []types.Type{object.Type(), types.NewPointer(object.Type())} {
			if types.Implements(candidate, iface) {
				found = append(found, t.key(candidate))
				break
			}
		}
	}
	return found
}

// asserted lists the types in the source file's assertions and type switches. Code that reflects gets a mixture.
func (t *typeTable) asserted() (found []string) {
	add := func(typ types.Type) {
		if typ != nil && t.isSpellable(typ) && !slices.Contains(found, t.key(typ)) {
			found = append(found, t.key(typ))
		}
	}
	each(t.files[0], func(node ast.Node) {
		var named []ast.Expr
		switch node := node.(type) {
		case *ast.TypeAssertExpr:
			named = []ast.Expr{node.Type}
		case *ast.CaseClause:
			named = node.List
		case *ast.ImportSpec:
			if number := types.Typ[types.Int]; importPath(node) == "reflect" {
				add(types.Typ[types.Float64])
				add(types.Typ[types.Uint])
				add(types.NewPointer(number))
				add(types.NewSlice(number))
				add(types.NewMap(types.Typ[types.String], number))
			}
		}
		for _, e := range named {
			if t.info.Types[e].IsType() {
				add(t.info.TypeOf(e))
			}
		}
	})
	return found
}

// namedOf is the named type that a type is, or points to.
func namedOf(typ types.Type) *types.Named {
	if pointer, ok := types.Unalias(typ).(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	named, _ := types.Unalias(typ).(*types.Named)
	return named
}

// withMethods lists what may satisfy a constraint that asks for methods: the interface, then the package's own types.
func withMethods(param *types.TypeParam) (found []types.Type) {
	iface, ok := param.Constraint().Underlying().(*types.Interface)
	if !ok || iface.NumMethods() == 0 {
		return nil
	}
	if named := namedOf(param.Constraint()); named != nil && named.TypeArgs().Len() == 0 && iface.IsMethodSet() {
		found = append(found, named)
	}
	scope := param.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		object, isType := scope.Lookup(name).(*types.TypeName)
		named, isNamed := scope.Lookup(name).Type().(*types.Named)
		if !isType || !isNamed || named.TypeParams().Len() > 0 || types.IsInterface(named) || len(found) > mostCandidates {
			continue
		}
		if method, _, _ := types.LookupFieldOrMethod(named, true, object.Pkg(), iface.Method(0).Name()); method != nil {
			found = append(found, named, types.NewPointer(named))
		}
	}
	return found
}

// instantiate chooses the simplest type arguments that the constraints admit. It returns nil where none do.
func instantiate(generic types.Type, params *types.TypeParamList) (types.Type, []types.Type) {
	number, text := types.Typ[types.Int], types.Typ[types.String]
	var try func(args []types.Type) (types.Type, []types.Type)
	try = func(args []types.Type) (types.Type, []types.Type) {
		if len(args) == params.Len() {
			if instance, err := types.Instantiate(nil, generic, args, true); err == nil {
				return instance, args
			}
			return nil, nil
		}
		candidates := []types.Type{
			number, text, types.Typ[types.Float64], types.Typ[types.Uint],
			types.NewSlice(number), types.NewSlice(text), types.NewMap(text, number),
		}
		if params.At(len(args)).Obj().Name() == "K" {
			candidates[0], candidates[1] = text, number
		}
		for _, candidate := range append(candidates, withMethods(params.At(len(args)))...) {
			if instance, chosen := try(append(slices.Clip(args), candidate)); instance != nil {
				return instance, chosen
			}
		}
		return nil, nil
	}
	if params.Len() > 4 {
		return nil, nil
	}
	return try(nil)
}
