// Command analyse describes one source file of a package, and says how to instrument the package.
//
// Usage: analyse REQUEST.json. It prints a description as JSON; generator/description.ts explains the fields.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
)

type request struct {
	// Listing is a file that holds the output of `go list -deps -export -json`, which names the subject last.
	Listing  string
	Source   string
	Isolated bool
	Snippets []string
}

type listed struct {
	Dir, ImportPath, Name, Export                string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	ImportMap                                    map[string]string
	Standard                                     bool
	Module                                       *struct {
		Main      bool
		GoVersion string
	}
}

type description struct {
	Package        string               `json:"package"`
	ImportPath     string               `json:"importPath"`
	GoVersion      string               `json:"goVersion"`
	StandardFolder string               `json:"standardFolder"`
	Packages       map[string]string    `json:"packages"`
	Imports        []string             `json:"imports,omitempty"`
	Declared       []string             `json:"declared,omitempty"`
	Names          []string             `json:"names,omitempty"`
	Types          map[string]*typeInfo `json:"types"`
	Functions      []*function          `json:"functions,omitempty"`
	Variables      []variable           `json:"variables,omitempty"`
	Asserted       []string             `json:"asserted,omitempty"`
	Points         []point              `json:"points,omitempty"`
	Files          []*splices           `json:"files"`
	Seeds          seeds                `json:"seeds"`
	Application    bool                 `json:"application,omitempty"`
	ImportedErrors []string             `json:"importedErrors,omitempty"`
	Fixtures       []string             `json:"fixtures,omitempty"`
	LoadEffect     string               `json:"loadEffect,omitempty"`
}

// subject is the type-checked package. Its first file is the one that tests are wanted for.
type subject struct {
	*listed
	listing   map[string]*listed
	fset      *token.FileSet
	files     []*ast.File
	texts     map[*ast.File][]byte
	functions []*ast.FuncDecl
	pkg       *types.Package
	info      *types.Info
	// serves says that the source file answers requests.
	serves bool
}

func main() {
	var req request
	text, err := os.ReadFile(os.Args[1])
	check(err)
	check(json.Unmarshal(text, &req))
	check(json.NewEncoder(os.Stdout).Encode(describe(load(req), req)))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func describe(s *subject, req request) *description {
	hazards := newHazards(s, req.Isolated)
	table := newTypeTable(s)
	d := &description{
		Package:    s.Name,
		ImportPath: s.ImportPath,
		Names:      s.pkg.Scope().Names(),
		Functions:  describeFunctions(s, table, hazards),
		Variables:  describeVariables(s, table, hazards),
		Seeds:      gatherSeeds(s, req.Snippets),
		LoadEffect: hazards.onLoad(),
		Packages:   map[string]string{},
	}
	d.StandardFolder = filepath.Join(build.Default.GOROOT, "src")
	d.Application, d.Fixtures = s.isApplication(d.Functions), s.testHelpers()
	if d.Application {
		d.ImportedErrors = s.importedErrors()
	}
	s.serves = slices.ContainsFunc(d.Functions, func(f *function) bool { return f.InSource && f.Served != nil })
	d.Asserted = table.asserted()
	d.Types = table.finish()
	d.Files, d.Points = instrument(s, hazards)
	if s.Module != nil {
		d.GoVersion = s.Module.GoVersion
	}
	for path, p := range s.listing {
		d.Packages[path] = p.Name
	}
	for _, spec := range s.files[0].Imports {
		d.Imports = append(d.Imports, importPath(spec))
	}
	for _, name := range d.Names {
		if object, ok := s.pkg.Scope().Lookup(name).(*types.TypeName); ok && s.inSource(object.Pos()) {
			d.Declared = append(d.Declared, name)
		}
	}
	return d
}

func load(req request) *subject {
	s := &subject{listing: map[string]*listed{}, fset: token.NewFileSet(), texts: map[*ast.File][]byte{}}
	listing, err := os.Open(req.Listing)
	check(err)
	for decoder := json.NewDecoder(listing); decoder.More(); {
		s.listed = new(listed)
		check(decoder.Decode(s.listed))
		s.listing[s.ImportPath] = s.listed
	}
	names := slices.Concat(s.GoFiles, s.CgoFiles)
	at := slices.Index(names, filepath.Base(req.Source))
	if at < 0 {
		check(fmt.Errorf("build constraints leave it out of its package on this system"))
	}
	for _, name := range slices.Concat(names[at:at+1], names[:at], names[at+1:]) {
		path := filepath.Join(s.Dir, name)
		text, err := os.ReadFile(path)
		check(err)
		file, err := parser.ParseFile(s.fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
		check(err)
		s.files, s.texts[file] = append(s.files, file), text
	}
	s.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Defs:  map[*ast.Ident]types.Object{},
		Uses:  map[*ast.Ident]types.Object{},
	}
	// The compiler has accepted the package, so what the checker still objects to is cgo.
	config := types.Config{Importer: importer.ForCompiler(s.fset, "gc", s.exportData), FakeImportC: true, Error: func(error) {}}
	s.pkg, _ = config.Check(s.ImportPath, s.fset, s.files, s.info)
	return s
}

func (s *subject) exportData(path string) (io.ReadCloser, error) {
	if mapped, ok := s.ImportMap[path]; ok {
		path = mapped
	}
	if p := s.listing[path]; p != nil {
		return os.Open(p.Export)
	}
	return nil, fmt.Errorf("%s was not listed", path)
}

func (s *subject) inSource(pos token.Pos) bool {
	return s.files[0].FileStart <= pos && pos <= s.files[0].FileEnd
}

// position ignores //line comments, since offsets and lines are those of the file as it is.
func (s *subject) position(pos token.Pos) token.Position {
	return s.fset.PositionFor(pos, false)
}

func (s *subject) textOf(node ast.Node) string {
	for _, file := range s.files {
		if file.FileStart <= node.Pos() && node.Pos() <= file.FileEnd {
			return string(s.texts[file][s.position(node.Pos()).Offset:s.position(node.End()).Offset])
		}
	}
	return ""
}

// declarations lists the functions that have a body, in the order of the files.
func (s *subject) declarations() []*ast.FuncDecl {
	found := s.functions
	if found != nil {
		return found
	}
	for _, file := range s.files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && s.info.Defs[fn.Name] != nil {
				found = append(found, fn)
			}
		}
	}
	s.functions = found

	return found
}

// callee is the function, method or builtin that a call names.
func (s *subject) callee(call *ast.CallExpr) types.Object {
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return s.info.Uses[fun]
	case *ast.SelectorExpr:
		return s.info.Uses[fun.Sel]
	}
	return nil
}

func importPath(spec *ast.ImportSpec) string {
	return spec.Path.Value[1 : len(spec.Path.Value)-1]
}

// each calls visit for every node of one type.
func each[T ast.Node](root ast.Node, visit func(T)) {
	ast.Inspect(root, func(node ast.Node) bool {
		if typed, ok := node.(T); ok {
			visit(typed)
		}
		return true
	})
}
