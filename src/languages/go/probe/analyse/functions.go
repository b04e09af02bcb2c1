package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

type function struct {
	signature
	Receiver      string   `json:"receiver,omitempty"`
	ClassName     string   `json:"className,omitempty"`
	Reference     string   `json:"reference,omitempty"`
	TypeArgs      string   `json:"typeArgs,omitempty"`
	Inferable     bool     `json:"inferable,omitempty"`
	InSource      bool     `json:"inSource,omitempty"`
	Pure          bool     `json:"pure,omitempty"`
	HasCallers    bool     `json:"hasCallers,omitempty"`
	Panics        bool     `json:"panics,omitempty"`
	Builds        []string `json:"builds,omitempty"`
	Assigns       []string `json:"assigns,omitempty"`
	Returns       []string `json:"returns,omitempty"`
	StartLine     int      `json:"startLine"`
	EndLine       int      `json:"endLine"`
	Served        *served  `json:"served,omitempty"`
	Collaborators []string `json:"collaborators,omitempty"`
	Blocker       string   `json:"blocker,omitempty"`
}

type variable struct {
	Name      string `json:"name"`
	Reference string `json:"reference"`
	Type      string `json:"type"`
	Changes   bool   `json:"changes,omitempty"`
}

// describeFunctions lists the source file's functions first, then the package's others, then foreign helpers.
func describeFunctions(s *subject, table *typeTable, h *hazards) (found []*function) {
	used := map[types.Object]bool{}
	for _, decl := range s.declarations() {
		each(decl.Body, func(id *ast.Ident) {
			if fn, ok := s.info.Uses[id].(*types.Func); ok && fn.Origin() != s.info.Defs[decl.Name] {
				used[fn.Origin()] = true
			}
		})
	}
	for _, decl := range s.declarations() {
		f := describeFunction(s, table, decl)
		f.HasCallers = used[s.info.Defs[decl.Name]]
		if f.InSource {
			f.Collaborators = h.collaboratorsOf(decl)
		}
		found = append(found, f)
	}
	for _, typ := range slices.Clone(table.queue) {
		for _, f := range foreignHelpers(s, table, h, namedOf(typ)) {
			if !slices.ContainsFunc(found, func(other *function) bool { return other.Reference == f.Reference }) {
				found = append(found, f)
			}
		}
	}
	return found
}

func describeFunction(s *subject, table *typeTable, decl *ast.FuncDecl) *function {
	object := s.info.Defs[decl.Name].(*types.Func)
	f := &function{
		InSource:  s.inSource(decl.Pos()),
		Pure:      s.isPure(decl, map[*ast.FuncDecl]bool{}),
		StartLine: s.position(decl.Pos()).Line,
		EndLine:   s.position(decl.End()).Line,
	}
	sig := f.resolve(table, object)
	if sig == nil {
		f.Blocker, f.Reference = "no simple type satisfies its type parameters", ""
		sig = types.NewSignatureType(nil, nil, nil, nil, nil, false)
	}
	if name := object.Name(); name == "_" || decl.Recv == nil && (name == "init" || name == "main" && s.Name == "main") {
		f.Blocker, f.Reference = "a test cannot call it", ""
	}
	declared := object.Type().(*types.Signature)
	if f.Blocker == "" && declared.TypeParams().Len()+declared.RecvTypeParams().Len() == 0 {
		if f.Served = servingOf(table, decl, sig); f.Served != nil {
			sig = f.Served.unserved(sig)
			declared = sig
		}
	}
	f.signature = table.signature(object.Name(), sig)
	for i := range f.Params {
		param := declared.Params().At(i)
		f.Params[i].Nilable, f.Params[i].Written = s.usesOf(param, decl)
	}
	each(decl.Body, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.ReturnStmt:
			if text := strings.TrimSpace(s.textOf(node)[len("return"):]); text != "" && f.InSource {
				f.Returns = append(f.Returns, text)
			}
		case *ast.CallExpr:
			f.Panics = f.Panics || s.callee(node) == types.Universe.Lookup("panic")
			if conversion, ok := s.callee(node).(*types.TypeName); ok && conversion.Pkg() == s.pkg {
				f.Builds = append(f.Builds, conversion.Name())
			}
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				if id, ok := target.(*ast.Ident); ok && s.info.Uses[id] != nil && s.info.Uses[id].Parent() == s.pkg.Scope() {
					f.Assigns = append(f.Assigns, id.Name)
				}
			}
		case *ast.CompositeLit:
			if named := namedOf(s.info.TypeOf(node)); named != nil && named.Obj().Pkg() == s.pkg {
				f.Builds = append(f.Builds, named.Obj().Name())
			}
		}
	})
	return f
}

// resolve finds the expression that names the function, and its signature once any type parameters are chosen.
func (f *function) resolve(table *typeTable, object *types.Func) *types.Signature {
	sig := object.Type().(*types.Signature)
	if sig.Recv() != nil {
		named := namedOf(sig.Recv().Type()).Origin()
		f.ClassName = named.Obj().Name()
		var receiver types.Type = named
		if named.TypeParams().Len() > 0 {
			if receiver, _ = instantiate(named, named.TypeParams()); receiver == nil {
				return nil
			}
		}
		f.Receiver = table.key(receiver)
		f.Reference = "(*" + f.Receiver + ")." + object.Name()
		method, _, _ := types.LookupFieldOrMethod(receiver, true, object.Pkg(), object.Name())
		if method == nil {
			return nil
		}
		return method.Type().(*types.Signature)
	}
	f.Reference = qualified(object)
	if sig.TypeParams().Len() == 0 {
		return sig
	}
	instance, args := instantiate(sig, sig.TypeParams())
	if instance == nil {
		return nil
	}
	var keys []string
	words := strings.FieldsFunc(sig.Params().String(), func(r rune) bool { return strings.ContainsRune("()[]*., ", r) })
	f.Inferable = true
	for i, arg := range args {
		keys = append(keys, table.key(arg))
		f.Inferable = f.Inferable && slices.Contains(words, sig.TypeParams().At(i).Obj().Name())
	}
	f.TypeArgs = "[" + strings.Join(keys, ", ") + "]"
	return instance.(*types.Signature)
}

// foreignHelpers finds the constructors of another package's struct, and its String method.
func foreignHelpers(s *subject, table *typeTable, h *hazards, named *types.Named) (found []*function) {
	if named == nil || named.Obj().Pkg() == nil || named.Obj().Pkg() == s.pkg || !s.isSpellable(named) {
		return nil
	}
	if _, isStruct := named.Underlying().(*types.Struct); !isStruct || named.TypeParams().Len() > 0 || named.Obj().Pkg().Path() == "time" {
		return nil
	}
	add := func(object *types.Func) {
		f := &function{Pure: true}
		if sig := f.resolve(table, object); sig != nil && h.of(object) == (hazard{}) {
			f.signature = table.signature(object.Name(), sig)
			found = append(found, f)
		}
	}
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		fn, ok := scope.Lookup(name).(*types.Func)
		if !ok || !strings.HasPrefix(name, "New") && name != "Parse" && name != "Compile" {
			continue
		}
		if results := fn.Type().(*types.Signature).Results(); results.Len() > 0 && namedOf(results.At(0).Type()) == named {
			add(fn)
		}
	}
	for i := range named.NumMethods() {
		if named.Method(i).Name() == "String" {
			add(named.Method(i))
		}
	}
	return found
}

var takesInput = regexp.MustCompile(`(?i)^(write|append|parse|unmarshal)`)

// usesOf says whether the function expects a parameter to be nil at times, and whether it fills it.
func (s *subject) usesOf(param *types.Var, decl *ast.FuncDecl) (nilable, written bool) {
	is := func(e ast.Expr) bool { id, ok := e.(*ast.Ident); return ok && s.info.Uses[id] == param }
	each(decl.Body, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.BinaryExpr:
			nilable = nilable || is(node.X) && s.info.Types[node.Y].IsNil()
		case *ast.SendStmt:
			written = written || is(node.Chan)
		}
	})
	isReadBuffer := decl.Recv != nil && (decl.Name.Name == "Read" || decl.Name.Name == "ReadAt")
	isOutput := slices.Contains([]string{"dst", "dest", "out", "buf"}, param.Name()) && !takesInput.MatchString(decl.Name.Name)
	return nilable, written || isReadBuffer || isOutput
}

func describeVariables(s *subject, table *typeTable, h *hazards) (found []variable) {
	changes := map[types.Object]bool{}
	for _, decl := range s.declarations() {
		if decl.Name.Name != "init" {
			s.eachChange(decl.Body, func(target ast.Expr, _ *types.Func) { changes[s.rootOf(target)] = true })
		}
	}
	for _, name := range s.pkg.Scope().Names() {
		if v, ok := s.pkg.Scope().Lookup(name).(*types.Var); ok && h.of(v) == (hazard{}) {
			found = append(found, variable{name, qualified(v), table.key(v.Type()), changes[v]})
		}
	}
	return found
}

func (s *subject) typeDoc(name string) (doc string) {
	for _, file := range s.files {
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				for _, spec := range group.Specs {
					if spec := spec.(*ast.TypeSpec); spec.Name.Name == name {
						doc = group.Doc.Text() + spec.Doc.Text()
					}
				}
			}
		}
	}
	return doc
}
