package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// isPure is a cautious guess that a function changes nothing but its own variables.
func (s *subject) isPure(decl *ast.FuncDecl, visiting map[*ast.FuncDecl]bool) bool {
	if visiting[decl] {
		return true
	}
	visiting[decl] = true
	pure := true
	s.eachChange(decl.Body, func(target ast.Expr, method *types.Func) {
		root := s.rootOf(target)
		isLocal := root != nil && root.Pos() > decl.Body.Pos() && root.Pos() < decl.End()
		_, isWhole := target.(*ast.Ident)
		switch {
		case method == nil && isWhole:
			pure = pure && (root == nil || root.Parent() != s.pkg.Scope())
		case method == nil:
			pure = pure && isLocal && !isPointer(root.Type())
		case method.Pkg() == s.pkg:
			callee := s.declarationOf(method)
			pure = pure && callee != nil && s.isPure(callee, visiting)
		default:
			pure = pure && (isLocal || slices.Contains(harmlessMethods, method.Name()))
		}
	})
	return pure
}

var harmlessMethods = strings.Fields("Lock Unlock RLock RUnlock Len String Error Load MatchString")

func isPointer(typ types.Type) bool {
	_, ok := typ.Underlying().(*types.Pointer)
	return ok
}

func (s *subject) declarationOf(fn *types.Func) *ast.FuncDecl {
	for _, decl := range s.declarations() {
		if decl.Name.Pos() == fn.Origin().Pos() {
			return decl
		}
	}
	return nil
}

// eachChange visits what the code assigns to, and what it calls a method on that might change it.
func (s *subject) eachChange(code ast.Node, visit func(target ast.Expr, method *types.Func)) {
	each(code, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				if node.Tok != token.DEFINE {
					visit(target, nil)
				}
			}
		case *ast.IncDecStmt:
			visit(node.X, nil)
		case *ast.UnaryExpr:
			if root := s.rootOf(node.X); node.Op == token.ARROW || node.Op == token.AND && root != nil && root.Parent() == s.pkg.Scope() {
				visit(node.X, nil)
			}
		case *ast.CallExpr:
			switch callee := s.callee(node).(type) {
			case *types.Builtin:
				if name := callee.Name(); name == "delete" || name == "clear" || name == "copy" || name == "close" {
					visit(&ast.IndexExpr{X: node.Args[0]}, nil)
				}
			case *types.Func:
				receiver := callee.Type().(*types.Signature).Recv()
				if selector, ok := node.Fun.(*ast.SelectorExpr); ok && receiver != nil {
					if isPointer(receiver.Type()) || types.IsInterface(receiver.Type()) && callee.Pkg() != nil {
						visit(selector.X, callee)
					}
				}
			}
		}
	})
}

// rootOf is the variable that an expression such as a.b[i] starts from.
func (s *subject) rootOf(e ast.Expr) types.Object {
	switch e := e.(type) {
	case *ast.Ident:
		return s.info.Uses[e]
	case *ast.SelectorExpr:
		return s.rootOf(e.X)
	case *ast.IndexExpr:
		return s.rootOf(e.X)
	case *ast.SliceExpr:
		return s.rootOf(e.X)
	case *ast.StarExpr:
		return s.rootOf(e.X)
	case *ast.ParenExpr:
		return s.rootOf(e.X)
	}
	return nil
}
