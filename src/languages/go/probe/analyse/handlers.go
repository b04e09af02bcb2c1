package main

import (
	"go/ast"
	"go/constant"
	"go/types"
	"path"
	"slices"
	"strings"
)

const ginPath = "github.com/gin-gonic/gin"

// served says how a request gets to a function. generator/description.ts explains the fields.
type served struct {
	Roles      []string    `json:"roles"`
	Gives      string      `json:"gives,omitempty"`
	Middleware bool        `json:"middleware,omitempty"`
	IsRouter   bool        `json:"isRouter,omitempty"`
	Endpoints  []*endpoint `json:"endpoints"`
}

// registration is a call that gives a route to a router.
type registration struct {
	method, route string
	call          *ast.CallExpr
}

var verbs = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

var roles = map[string]string{
	"*gin.Context": "context", "http.ResponseWriter": "writer", "*http.Request": "request",
	"*gin.Engine": "engine", "gin.IRouter": "engine", "gin.IRoutes": "engine", "*gin.RouterGroup": "group",
	"*http.ServeMux": "mux", "http.Handler": "next", "http.HandlerFunc": "next",
}

var products = map[string]string{
	"gin.HandlerFunc": "gin", "func(*gin.Context)": "gin", "func(http.ResponseWriter,*http.Request)": "func",
	"http.Handler": "handler", "http.HandlerFunc": "handler", "*http.ServeMux": "handler", "*gin.Engine": "handler",
	"func(http.Handler)http.Handler": "wrapper", "func(http.HandlerFunc)http.HandlerFunc": "wrapper",
}

// webName spells a type so that only net/http and Gin have short names, and parameters have none.
func webName(typ types.Type) string {
	if sig, ok := types.Unalias(typ).(*types.Signature); ok {
		list := func(tuple *types.Tuple) string {
			var names []string
			for i := range tuple.Len() {
				names = append(names, webName(tuple.At(i).Type()))
			}
			return strings.Join(names, ",")
		}
		return "func(" + list(sig.Params()) + ")" + list(sig.Results())
	}
	return types.TypeString(types.Unalias(typ), func(p *types.Package) string {
		if p.Path() == ginPath || p.Path() == "net/http" {
			return p.Name()
		}
		return marked(p)
	})
}

// servingOf is nil for a function that neither answers requests nor makes or registers what does.
func servingOf(table *typeTable, decl *ast.FuncDecl, sig *types.Signature) *served {
	found := &served{Roles: []string{}}
	for i := range sig.Params().Len() {
		found.Roles = append(found.Roles, roles[webName(sig.Params().At(i).Type())])
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(found.Roles, func(role string) bool { return slices.Contains(wanted, role) })
	}
	if sig.Results().Len() == 1 {
		found.Gives = products[webName(sig.Results().At(0).Type())]
	}
	answers, registers := has("context", "writer"), has("engine", "group", "mux")
	isMaker := found.Gives != "" && !answers && !registers && !has("request")
	if sig.Variadic() || !isMaker && (sig.Results().Len() > 0 || answers == registers) {
		return nil
	}
	own := readEndpoint(table, decl)
	found.Middleware = own.passesOn || !own.responds
	routes := table.registrations(decl, "", map[ast.Node]bool{})
	if decl.Name.Name == "ServeHTTP" && !own.responds {
		routes = table.allRegistrations()
	}
	for _, route := range routes {
		found.Endpoints = append(found.Endpoints, readEndpoint(table, route.call).at(route))
	}
	if found.IsRouter = len(routes) > 0; found.IsRouter {
		return found
	}
	if registers {
		return nil
	}
	found.Endpoints = []*endpoint{own.at(table.registrationOf(decl))}
	return found
}

func (t *typeTable) allRegistrations() []registration {
	if t.routes == nil {
		t.routes = []registration{}
		for _, decl := range t.declarations() {
			t.routes = append(t.routes, t.registrations(decl, "", nil)...)
		}
	}
	return t.routes
}

// registrationOf finds where the package gives a route to a handler.
func (t *typeTable) registrationOf(decl *ast.FuncDecl) (found registration) {
	for _, route := range t.allRegistrations() {
		each(route.call.Args[len(route.call.Args)-1], func(id *ast.Ident) {
			if found.call == nil && t.info.Uses[id] == t.info.Defs[decl.Name] {
				found = route
			}
		})
	}
	return found
}

// registrations lists the routes that a function registers, and unless seen is nil those of the functions it calls.
func (s *subject) registrations(decl *ast.FuncDecl, base string, seen map[ast.Node]bool) (found []registration) {
	if seen[decl] {
		return nil
	} else if seen != nil {
		seen[decl] = true
	}
	groups := map[types.Object]string{}
	each(decl.Body, func(node ast.Node) {
		if set, ok := node.(*ast.AssignStmt); ok && len(set.Lhs) == 1 {
			if id, ok := set.Lhs[0].(*ast.Ident); ok {
				groups[s.info.ObjectOf(id)] = s.prefixOf(set.Rhs[0], base, groups)
			}
		}
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return
		}
		fn, _ := s.callee(call).(*types.Func)
		if fn == nil || fn.Pkg() == nil {
			return
		}
		selector, isMethod := call.Fun.(*ast.SelectorExpr)
		switch route, isConstant := s.textArgument(call); {
		case isConstant && isMethod && fn.Pkg().Path() == ginPath && slices.Contains(verbs, fn.Name()):
			found = append(found, registration{fn.Name(), joinRoute(s.prefixOf(selector.X, base, groups), route), call})
		case isConstant && strings.HasPrefix(fn.FullName(), "(*net/http.ServeMux).Handle") && strings.Contains(route, "/"):
			method, _, _ := strings.Cut(route[:strings.Index(route, "/")], " ")
			found = append(found, registration{method, route[strings.Index(route, "/"):], call})
		case seen != nil && s.declarationOf(fn) != nil:
			prefix := base
			for _, arg := range call.Args {
				if given := s.prefixOf(arg, base, groups); given != base {
					prefix = given
				}
			}
			found = append(found, s.registrations(s.declarationOf(fn), prefix, seen)...)
		}
	})
	return found
}

// prefixOf is the path of the Gin group that an expression stands for.
func (s *subject) prefixOf(e ast.Expr, base string, groups map[types.Object]string) string {
	switch e := e.(type) {
	case *ast.Ident:
		if prefix, ok := groups[s.info.Uses[e]]; ok {
			return prefix
		}
	case *ast.CallExpr:
		if selector, ok := e.Fun.(*ast.SelectorExpr); ok {
			prefix := s.prefixOf(selector.X, base, groups)
			if route, isConstant := s.textArgument(e); isConstant && selector.Sel.Name == "Group" {
				return joinRoute(prefix, route)
			}
			return prefix
		}
	}
	return base
}

func joinRoute(prefix, route string) string {
	joined := path.Join("/", prefix, route)
	if joined != "/" && strings.HasSuffix(prefix+route, "/") {
		return joined + "/"
	}
	return joined
}

// textArgument is a call's first argument, where that is a constant text.
func (s *subject) textArgument(call *ast.CallExpr) (string, bool) {
	if len(call.Args) > 0 {
		if given := s.info.Types[call.Args[0]].Value; given != nil && given.Kind() == constant.String {
			return constant.StringVal(given), true
		}
	}
	return "", false
}

// unserved is the signature without what serving a request supplies and consumes.
func (how *served) unserved(sig *types.Signature) *types.Signature {
	var kept []*types.Var
	for i, role := range how.Roles {
		if role == "" {
			kept = append(kept, sig.Params().At(i))
		}
	}
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(kept...), nil, false)
}
