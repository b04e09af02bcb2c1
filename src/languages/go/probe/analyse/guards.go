package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// guard puts a call before a statement that would have an effect, or read what differs between runs.
func (in *instrumenter) guard(statement ast.Stmt, at token.Pos) {
	found := in.within(statement)
	_, isLater := statement.(*ast.GoStmt)
	in.eachUse(statement, func(object types.Object) {
		if fn, ok := object.(*types.Func); ok && !in.sorts && walksMap(fn) {
			found.add(mapOrder)
		}
		switch object := object.(type) {
		case *types.Func:
			isLater = isLater || slices.Contains([]string{"AfterFunc", "SetFinalizer", "AddCleanup", "Go"}, object.Name())
		case *types.Label:
			each(in.decl, func(target *ast.LabeledStmt) {
				if jump, ok := statement.(*ast.BranchStmt); ok && jump.Tok == token.GOTO && target.Pos() == object.Pos() {
					found.add(in.within(target))
				}
			})
		}
	})
	// A guard inside work that is put off might be met only after its case has been judged harmless.
	if isLater {
		found.add(hazard{effect: in.eventually(statement, in.decl, map[ast.Node]bool{}).effect})
	}
	if found.effect != "" {
		in.insert(guard, at, "@Effect(%q);", found.wording())
	}
	if found.volatile != "" && in.serves && found.volatile != mapOrder.volatile && in.onlyStamps(statement) {
		in.insert(guard, at, "@Stamp(%q);", found.volatile)
	} else if found.volatile != "" {
		in.insert(guard, at, "@Volatile(%q);", found.volatile)
	}
	if in.serves && in.weighsTime(statement) {
		in.insert(guard, at, "@Weigh();")
	}
	for _, name := range in.globalsFollowed(statement) {
		in.insert(search, at, "@Follow(%q, %s == nil);", name, name)
	}
}

// globalsFollowed lists the package-level pointers and interfaces through which a statement itself reaches.
func (in *instrumenter) globalsFollowed(statement ast.Stmt) (names []string) {
	used := map[types.Object]bool{}
	in.eachUse(statement, func(object types.Object) { used[object] = true })
	each(statement, func(selector *ast.SelectorExpr) {
		holder, _ := selector.X.(*ast.Ident)
		if qualified, ok := selector.X.(*ast.SelectorExpr); ok {
			holder = qualified.Sel
		}
		variable, ok := in.info.Uses[holder].(*types.Var)
		if !ok || !used[variable] || variable.Parent() != variable.Pkg().Scope() {
			return
		}
		_, isPointer := variable.Type().Underlying().(*types.Pointer)
		name := types.ExprString(selector.X)
		if (isPointer || types.IsInterface(variable.Type())) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	return names
}

func walksMap(fn *types.Func) bool {
	switch strings.TrimPrefix(fn.FullName(), "golang.org/x/exp/") {
	case "maps.Keys", "maps.Values", "maps.All", "(reflect.Value).MapKeys", "(reflect.Value).MapRange", "(*sync.Map).Range":
		return true
	}
	return false
}

// eventually is the hazard of all that some code may come to run in the package. home is the declaration around it.
func (h *hazards) eventually(code, home ast.Node, seen map[ast.Node]bool) (found hazard) {
	if seen[code] {
		return found
	}
	seen[code] = true
	each(code, func(id *ast.Ident) {
		object := h.info.Uses[id]
		found.add(h.of(object))
		switch object := object.(type) {
		case *types.Func:
			receiver := object.Type().(*types.Signature).Recv()
			isAbstract := receiver != nil && types.IsInterface(receiver.Type())
			for _, decl := range h.declarations() {
				if decl.Name.Pos() == object.Origin().Pos() || isAbstract && decl.Recv != nil && decl.Name.Name == object.Name() {
					found.add(h.eventually(decl, decl, seen))
				}
			}
		case *types.Var:
			if _, isFunction := object.Type().Underlying().(*types.Signature); isFunction {
				found.add(h.eventually(home, home, seen))
				if spec := h.initialisers[object]; spec != nil {
					found.add(h.eventually(spec, spec, seen))
				}
			}
		}
	})
	return found
}
