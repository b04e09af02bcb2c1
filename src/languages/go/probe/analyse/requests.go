package main

import (
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const deepestSchema = 4

// endpoint is what some code reads of a request, and which headers it sets.
type endpoint struct {
	Methods []string `json:"methods,omitempty"`
	Route   string   `json:"route,omitempty"`
	Params  []schema `json:"params,omitempty"`
	Query   []schema `json:"query,omitempty"`
	Form    []schema `json:"form,omitempty"`
	Headers []schema `json:"headers,omitempty"`
	Keys    []slot   `json:"keys,omitempty"`
	Body    *schema  `json:"body,omitempty"`
	Sets    []string `json:"sets,omitempty"`
	Words   []string `json:"words,omitempty"`

	table              *typeTable
	seen               map[ast.Node]bool
	responds, passesOn bool
	// bound is what Gin fills from the query or from the body, as the method decides.
	bound types.Type
}

// schema is a part of a request, with the rules of its binding or validate tag.
type schema struct {
	Name   string   `json:"name"`
	Kind   string   `json:"kind"`
	Rules  string   `json:"rules,omitempty"`
	Fields []schema `json:"fields,omitempty"`
}

var (
	packagePath = regexp.MustCompile(`[\w.-]+/|[()*]`)
	responding  = regexp.MustCompile(`^gin\.Context\.(\w*JSONP?|XML|YAML|String|Data\w*|HTML|Status|Redirect|Render|File\w*)$|^http\.(Error|NotFound|Redirect|ResponseWriter\.Write\w*)$|^json\.Encoder\.Encode$|^fmt\.Fprint`)
	decoding    = regexp.MustCompile(`(?i)bind|decode|parse|read|unmarshal`)
	keyGetters  = map[string]types.BasicKind{
		"Get": types.String, "MustGet": types.String, "GetString": types.String, "GetBool": types.Bool,
		"GetInt": types.Int, "GetInt64": types.Int64, "GetUint": types.Uint, "GetUint64": types.Uint64,
	}
)

func readEndpoint(table *typeTable, code ast.Node) *endpoint {
	e := &endpoint{table: table, seen: map[ast.Node]bool{}}
	e.read(code)
	return e
}

// at settles the method and the route, by a registration where there is one.
func (e *endpoint) at(route registration) *endpoint {
	e.Route = route.route
	if route.method != "" {
		e.Methods = []string{route.method}
	}
	if e.bound != nil && route.method == "GET" {
		e.Query = append(e.Query, schemaOf(e.bound, "form", 0).Fields...)
	} else if e.bound != nil {
		e.expectBody(e.bound)
	}
	return e
}

// read looks through code, and through the package's functions that it names.
func (e *endpoint) read(code ast.Node) {
	if e.seen[code] {
		return
	}
	e.seen[code] = true
	s := e.table.subject
	each(code, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Ident:
			if fn, ok := s.info.Uses[node].(*types.Func); ok && s.declarationOf(fn) != nil {
				e.read(s.declarationOf(fn))
			}
		case *ast.CallExpr:
			if fn, ok := s.callee(node).(*types.Func); ok {
				e.readCall(packagePath.ReplaceAllString(fn.FullName(), ""), node, code)
			}
		case *ast.BinaryExpr:
			e.noteCompared(node.X, node.Y)
		case *ast.CaseClause:
			e.noteCompared(node.List...)
		}
	})
}

func (e *endpoint) noteCompared(operands ...ast.Expr) {
	for _, operand := range operands {
		if c := e.table.info.Types[operand].Value; c != nil && (c.Kind() == constant.String || c.Kind() == constant.Int) {
			if word := valueOf(c).V.(string); slices.Contains(verbs, word) {
				e.Methods = appendNew(e.Methods, word)
			} else {
				e.Words = appendNew(e.Words, word)
			}
		}
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (e *endpoint) readCall(callee string, call *ast.CallExpr, within ast.Node) {
	name, isNamed := e.table.textArgument(call)
	note := func(list *[]schema) {
		if isNamed && !slices.ContainsFunc(*list, func(part schema) bool { return part.Name == name }) {
			*list = append(*list, schema{Name: name, Kind: "string"})
		}
	}
	e.responds = e.responds || responding.MatchString(callee)
	method, isGin := strings.CutPrefix(callee, "gin.Context.")
	switch method {
	case "Param", "http.Request.PathValue":
		note(&e.Params)
	case "Query", "DefaultQuery", "GetQuery", "QueryArray", "url.Values.Get", "url.Values.Has", "http.Request.FormValue":
		note(&e.Query)
	case "PostForm", "DefaultPostForm", "GetPostForm", "http.Request.PostFormValue":
		note(&e.Form)
	case "GetHeader", "http.Header.Get":
		note(&e.Headers)
	case "Header", "http.Header.Set", "http.Header.Add":
		if isNamed {
			e.Sets = appendNew(e.Sets, name)
		}
	case "Redirect", "http.Redirect":
		e.Sets = appendNew(e.Sets, "Location")
	case "Next":
		e.passesOn = true
	default:
		if kind, isGetter := keyGetters[method]; isGin && isGetter && isNamed {
			e.noteKey(name, types.Typ[kind], call, within)
		} else if decoding.MatchString(callee[strings.LastIndex(callee, ".")+1:]) {
			e.noteBinding(method, call)
		}
	}
}

// noteKey takes a key's type from the assertion on the call, or on the variable that holds its result.
func (e *endpoint) noteKey(name string, typ types.Type, call *ast.CallExpr, within ast.Node) {
	info := e.table.info
	var holder types.Object
	each(within, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if id, ok := node.Lhs[0].(*ast.Ident); ok && node.Rhs[0] == call {
				holder = info.ObjectOf(id)
			}
		case *ast.TypeAssertExpr:
			if id, _ := node.X.(*ast.Ident); node.Type != nil && (node.X == call || holder != nil && info.Uses[id] == holder) {
				typ = info.TypeOf(node.Type)
			}
		}
	})
	if !slices.ContainsFunc(e.Keys, func(key slot) bool { return key.Name == name }) {
		e.Keys = append(e.Keys, slot{Name: name, Type: e.table.key(typ)})
	}
}

// noteBinding finds what a call fills from the request: an argument that points to data.
func (e *endpoint) noteBinding(callee string, call *ast.CallExpr) {
	var filled types.Type
	isFromRequest := !strings.Contains(callee, ".") || strings.HasPrefix(callee, "json.")
	for _, arg := range call.Args {
		if typ := e.table.info.TypeOf(arg); typ != nil && roles[webName(typ)] != "" {
			isFromRequest = true
		} else if _, isPointer := typ.(*types.Pointer); isPointer {
			filled = typ
		}
	}
	switch {
	case filled == nil || !isFromRequest:
	case strings.HasSuffix(callee, "BindQuery"):
		e.Query = append(e.Query, schemaOf(filled, "form", 0).Fields...)
	case strings.HasSuffix(callee, "BindUri"):
		e.Params = append(e.Params, schemaOf(filled, "uri", 0).Fields...)
	case strings.HasSuffix(callee, "BindHeader"):
		e.Headers = append(e.Headers, schemaOf(filled, "header", 0).Fields...)
	case callee == "Bind" || callee == "ShouldBind":
		e.bound = filled
	default:
		e.expectBody(filled)
	}
}

func (e *endpoint) expectBody(typ types.Type) {
	if body := schemaOf(typ, "json", 0); e.Body == nil {
		e.Body = &body
	}
}

// schemaOf describes a type as a request spells it. The only field of a list is its item.
func schemaOf(typ types.Type, tag string, depth int) schema {
	if named := namedOf(typ); named != nil && (named.Obj().Name() == "Time" || named.Obj().Name() == "UUID") {
		return schema{Kind: strings.ToLower(named.Obj().Name())}
	}
	if depth > deepestSchema {
		return schema{Kind: "other"}
	}
	switch u := typ.Underlying().(type) {
	case *types.Basic:
		return schema{Kind: basicKind(u)}
	case *types.Pointer:
		return schemaOf(u.Elem(), tag, depth)
	case *types.Slice:
		return schema{Kind: "list", Fields: []schema{schemaOf(u.Elem(), tag, depth+1)}}
	case *types.Map:
		return schema{Kind: "object"}
	case *types.Struct:
		return schema{Kind: "object", Fields: fieldSchemas(u, tag, depth)}
	}
	return schema{Kind: "other"}
}

func fieldSchemas(u *types.Struct, tag string, depth int) (found []schema) {
	for i := range u.NumFields() {
		field, tags := u.Field(i), reflect.StructTag(u.Tag(i))
		part := schemaOf(field.Type(), tag, depth+1)
		part.Name, _, _ = strings.Cut(tags.Get(tag), ",")
		part.Rules = strings.Trim(tags.Get("binding")+","+tags.Get("validate"), ",")
		if field.Embedded() && part.Name == "" {
			found = append(found, part.Fields...)
		} else if field.Exported() && part.Name != "-" {
			if part.Name == "" {
				part.Name = field.Name()
			}
			found = append(found, part)
		}
	}
	return found
}
