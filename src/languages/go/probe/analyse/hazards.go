package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// hazards says what may come of using a name in the subject's package.
type hazards struct {
	*subject
	reach *reach
	// initialisers holds the declaration of each package-level variable, which may keep a function such as time.Now.
	initialisers map[types.Object]*ast.ValueSpec
	// foreign lists the types from other packages that an interface here might hold.
	foreign []*types.TypeName
	known   map[types.Object]hazard
}

func newHazards(s *subject, isolated bool) *hazards {
	h := &hazards{
		subject:      s,
		reach:        &reach{s.listing, isolated, map[symbol][]symbol{}, map[string]bool{}, map[symbol]hazard{}, nil},
		initialisers: map[types.Object]*ast.ValueSpec{},
		known:        map[types.Object]hazard{},
	}
	h.eachInitialiser(func(spec *ast.ValueSpec) {
		for _, name := range spec.Names {
			h.initialisers[s.info.Defs[name]] = spec
		}
	})
	for _, file := range s.files {
		each(file, func(id *ast.Ident) {
			name, ok := s.info.Uses[id].(*types.TypeName)
			if ok && name.Pkg() != nil && name.Pkg() != s.pkg && !types.IsInterface(name.Type()) && !slices.Contains(h.foreign, name) {
				h.foreign = append(h.foreign, name)
			}
		})
	}
	return h
}

func (h *hazards) eachInitialiser(visit func(*ast.ValueSpec)) {
	for _, file := range h.files {
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok != token.TYPE && group.Tok != token.IMPORT {
				for _, spec := range group.Specs {
					visit(spec.(*ast.ValueSpec))
				}
			}
		}
	}
}

// of is the hazard of using a name. The package's own functions have none, since they carry guards themselves.
func (h *hazards) of(object types.Object) hazard {
	if object == nil || object.Pkg() == nil {
		return harmless
	}
	if _, ok := h.known[object]; !ok {
		h.known[object] = harmless
		h.known[object] = h.find(object)
	}
	return h.known[object]
}

func (h *hazards) find(object types.Object) (found hazard) {
	switch object := object.(type) {
	case *types.PkgName:
		if object.Imported().Path() == "C" {
			found.effect = native
		}
	case *types.Func:
		receiver := object.Type().(*types.Signature).Recv()
		found = h.handedTo(object)
		if receiver == nil {
			found.add(h.outside(object.Pkg(), object.Name()))
			return found
		}
		if named := namedOf(receiver.Type()); named != nil {
			found.add(h.outside(object.Pkg(), named.Obj().Name()+"."+object.Name()))
		}
		if iface, ok := receiver.Type().Underlying().(*types.Interface); ok {
			for _, name := range h.foreign {
				// An *os.File cannot be had without a guarded call, and is too common a writer to spoil them all.
				if name.Pkg().Path() != "os" && types.Implements(types.NewPointer(name.Type()), iface) {
					found.add(h.outside(name.Pkg(), name.Name()+"."+object.Name()))
				}
			}
		}
	case *types.Var, *types.Const:
		if spec := h.initialisers[object]; spec != nil {
			return h.keptBy(spec)
		}
		if _, isConst := object.(*types.Const); object.Parent() == object.Pkg().Scope() && (!isConst || object.Pkg().Path() == "runtime") {
			return h.outside(object.Pkg(), object.Name())
		}
	}
	return found
}

// handedTo is the effect of the methods that another package's function may call on its arguments.
func (h *hazards) handedTo(fn *types.Func) (found hazard) {
	params := fn.Type().(*types.Signature).Params()
	for i := 0; i < params.Len() && fn.Pkg() != h.pkg; i++ {
		if iface, ok := params.At(i).Type().Underlying().(*types.Interface); ok {
			for j := range iface.NumMethods() {
				found.add(hazard{effect: h.of(iface.Method(j)).effect})
			}
		}
	}
	return found
}

func (h *hazards) outside(pkg *types.Package, name string) hazard {
	if pkg == h.pkg {
		return harmless
	}
	if found, isRuled := knownHazard(pkg.Path(), name); isRuled {
		return found
	}
	found := h.reach.hazardOf(symbol{pkg.Path(), name})
	if found.effect != "" {
		found.via = pkg.Name() + "." + name
	}
	return found
}

// keptBy is what a package-level variable holds on to. The effects of the calls that made it are over by then.
func (h *hazards) keptBy(spec *ast.ValueSpec) (found hazard) {
	called := map[types.Object]bool{}
	eachCalledAtOnce(spec, func(fun ast.Expr) { called[h.callee(&ast.CallExpr{Fun: fun})] = true })
	h.eachUse(spec, func(object types.Object) {
		used := h.of(object)
		if called[object] && rules[object.Pkg().Path()] != nil && used.effect != "" {
			used = environment
		}
		found.add(used)
		// What one of our own functions read while the package loaded is in the variable now.
		if fn, ok := object.(*types.Func); ok && called[fn] && h.declarationOf(fn) != nil {
			each(h.declarationOf(fn), func(id *ast.Ident) { found.add(hazard{volatile: h.of(h.info.Uses[id]).volatile}) })
		}
	})
	return found
}

// within is the hazard of a statement itself, without the statements that it holds.
func (h *hazards) within(statement ast.Node) (found hazard) {
	h.eachUse(statement, func(object types.Object) { found.add(h.of(object)) })
	return found
}

func (h *hazards) eachUse(code ast.Node, visit func(types.Object)) {
	var look func(node ast.Node) bool
	lookAt := func(node ast.Node) { ast.Inspect(node, look) }
	look = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if object := h.info.Uses[node]; object != nil && object.Pkg() != nil {
				visit(object)
			}
		case *ast.BlockStmt:
			for _, statement := range node.List {
				if clause, ok := statement.(*ast.CaseClause); ok {
					for _, label := range clause.List {
						lookAt(label)
					}
				} else if clause, ok := statement.(*ast.CommClause); ok && clause.Comm != nil {
					lookAt(clause.Comm)
				}
			}
			return false
		}
		return true
	}
	lookAt(code)
}

// onLoad is an effect of importing the package that no guard can stand before. Reading a file is allowed then.
func (h *hazards) onLoad() string {
	var found hazard
	h.eachInitialiser(func(spec *ast.ValueSpec) {
		eachCalledAtOnce(spec, func(fun ast.Expr) { found.add(h.within(fun)) })
	})
	var paths []string
	for path, p := range h.listing {
		if _, isRuled := knownHazard(path, ""); !isRuled && !p.Standard && p != h.listed && h.reach.isStrict(p) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	for _, path := range paths {
		// Exiting is how start-up code gives up, and harms nothing.
		if effect := h.reach.walk(symbol{path, loading}, false).effect; effect != "" && effect != readsFiles && effect != exits.effect {
			return "imports " + path + ", which " + effect
		}
	}
	if found.effect == readsFiles {
		return ""
	}
	return found.effect
}
