package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// symbol is a top-level name of a package. A method is `Type.Method`, and `.Method` stands for all of that name.
type symbol struct{ path, name string }

// loading stands for all that importing a package runs.
const loading = "init"

// buildable stands for the types that other packages can make with no call, and so for all that those hold.
const buildable = "type"

// reach finds what the functions of other packages may do. It reads their syntax alone, so a call of a method counts
// as a call of every method of that name in the package and in those of the module that it imports.
type reach struct {
	listing  map[string]*listed
	isolated bool
	edges    map[symbol][]symbol
	read     map[string]bool
	known    map[symbol]hazard
	// loaded holds all that may exist before any call is made. It is nil until it is known.
	loaded map[symbol]bool
}

func (r *reach) hazardOf(start symbol) hazard {
	found, ok := r.known[start]
	if !ok {
		r.findLoaded()
		// What a type's other methods read says nothing about a result, but any of them may be called through an interface.
		found = hazard{effect: r.walk(start, true).effect, volatile: r.walk(start, false).volatile}
		r.known[start] = found
	}
	return found
}

func (r *reach) findLoaded() {
	if r.loaded != nil {
		return
	}
	seen := map[symbol]bool{}
	for _, start := range []string{loading, buildable} {
		for path, p := range r.listing {
			if !p.Standard && r.isStrict(p) {
				r.walkOn(symbol{path, start}, start == loading, seen)
			}
		}
	}
	r.loaded = seen
}

// isUnmade tells of a method whose receiver only a later call can make. That call answers for all the type's methods.
func (r *reach) isUnmade(method symbol) bool {
	owner, _, _ := strings.Cut(method.name, ".")
	return r.loaded != nil && !token.IsExported(owner) && !r.loaded[symbol{method.path, owner}]
}

func (r *reach) walk(start symbol, throughTypes bool) hazard {
	return r.walkOn(start, throughTypes, map[symbol]bool{})
}

func (r *reach) walkOn(start symbol, throughTypes bool, seen map[symbol]bool) (found hazard) {
	seen[start] = true
	for queue := []symbol{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		known, isRuled := knownHazard(at.path, at.name)
		if known == callStack {
			// Libraries keep one in each error. A test that did show it would fail its first run, and be dropped.
			continue
		}
		p := r.listing[at.path]
		if isRuled || p == nil || p.Standard {
			asType, _ := knownHazard(at.path, at.name+".")
			if found.add(known); asType == network || asType == database {
				found.add(asType)
			}
			continue
		}
		r.parse(p)
		next := r.edges[at]
		if throughTypes && r.isStrict(p) {
			next = slices.Concat(next, r.edges[symbol{at.path, at.name + "."}])
			if strings.HasPrefix(at.name, ".") {
				next = slices.DeleteFunc(next, r.isUnmade)
			}
		}
		for _, to := range next {
			if !seen[to] {
				seen[to], queue = true, append(queue, to)
			}
		}
	}
	return found
}

// isStrict spares a dependency the most cautious reading, where the system's sandbox stands behind us.
func (r *reach) isStrict(p *listed) bool {
	return !r.isolated || p.Module != nil && p.Module.Main
}

func (r *reach) parse(p *listed) {
	if r.read[p.ImportPath] {
		return
	}
	r.read[p.ImportPath] = true
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err == nil {
			r.parseFile(p.ImportPath, file)
		}
	}
}

func (r *reach) parseFile(path string, file *ast.File) {
	imports, homes, neighbours := r.importsOf(path, file)
	link := func(name string, to ...symbol) {
		r.edges[symbol{path, name}] = append(r.edges[symbol{path, name}], to...)
	}
	uses := func(code ast.Node) (found []symbol) {
		ast.Inspect(code, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.InterfaceType:
				// It makes and holds nothing of the types that its methods name.
				return false
			case *ast.SelectorExpr:
				if id, ok := node.X.(*ast.Ident); ok && imports[id.Name] != "" {
					found = append(found, symbol{imports[id.Name], node.Sel.Name})
					return false
				}
				for _, neighbour := range neighbours {
					found = append(found, symbol{neighbour, "." + node.Sel.Name})
				}
			case *ast.Ident:
				for _, home := range homes {
					if node.Name != loading && (home == path || node.IsExported()) {
						found = append(found, symbol{home, node.Name})
					}
				}
			}
			return true
		})
		return found
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			name := fn.Name.Name
			if owner := receiverName(fn); owner != "" {
				name = owner + "." + name
				link("."+fn.Name.Name, symbol{path, name})
				link(owner+".", symbol{path, name})
			}
			link(name, uses(fn)...)
			continue
		}
		for _, spec := range decl.(*ast.GenDecl).Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				link(spec.Name.Name, uses(spec.Type)...)
				if spec.Name.IsExported() {
					link(buildable, symbol{path, spec.Name.Name})
				}
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					link(name.Name, uses(spec)...)
				}
				eachCalledAtOnce(spec, func(fun ast.Expr) { link(loading, uses(fun)...) })
			}
		}
	}
}

// importsOf gives a file's imports by name, the packages whose names it uses bare, and those whose methods it may call.
func (r *reach) importsOf(path string, file *ast.File) (imports map[string]string, homes, neighbours []string) {
	imports, homes, neighbours = map[string]string{"C": "C"}, []string{path}, []string{path}
	for _, spec := range file.Imports {
		p := r.listing[importPath(spec)]
		switch {
		case p == nil:
			continue
		case spec.Name == nil:
			imports[p.Name] = p.ImportPath
		case spec.Name.Name == ".":
			homes = append(homes, p.ImportPath)
		default:
			imports[spec.Name.Name] = p.ImportPath
		}
		if _, isRuled := knownHazard(p.ImportPath, ""); !isRuled && !p.Standard && r.isStrict(p) {
			neighbours = append(neighbours, p.ImportPath)
		}
	}
	return imports, homes, neighbours
}

func receiverName(fn *ast.FuncDecl) (name string) {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		each(fn.Recv.List[0].Type, func(id *ast.Ident) {
			if name == "" {
				name = id.Name
			}
		})
	}
	return name
}

// eachCalledAtOnce visits what a variable's initialiser calls, as against what it keeps for later.
func eachCalledAtOnce(spec ast.Node, visit func(fun ast.Expr)) {
	ast.Inspect(spec, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && !isTypedNil(call) {
			visit(call.Fun)
		}
		_, isLater := node.(*ast.FuncLit)
		return !isLater
	})
}

// isTypedNil tells of `(*T)(nil)`, with which a type is declared to fit an interface. It makes and calls nothing.
func isTypedNil(call *ast.CallExpr) bool {
	_, isPointer := ast.Unparen(call.Fun).(*ast.StarExpr)
	if !isPointer || len(call.Args) != 1 {
		return false
	}
	arg, isName := call.Args[0].(*ast.Ident)
	return isName && arg.Name == "nil"
}
