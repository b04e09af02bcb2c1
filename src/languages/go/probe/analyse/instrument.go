package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// hook is the name by which instrumented code knows the harness, or the tracer.
const hook = "testloop_"

// The purposes of an edit. A guard is never dropped; a count is all that tracing needs.
const (
	guard  = "guard"
	count  = "count"
	search = "search"
	hollow = "hollow"
)

type point struct {
	Line     int    `json:"line"`
	Kind     string `json:"kind"`
	Target   *int   `json:"target,omitempty"`
	Mutable  bool   `json:"mutable"`
	When     string `json:"when,omitempty"`
	Opposite *int   `json:"opposite,omitempty"`
}

// edit replaces a range of bytes, and keeps the lines. Edits at one offset apply in their order.
type edit struct {
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Text   string `json:"text"`
	Splice int    `json:"splice"`
}

// splice is a set of edits that stand or fall together.
type splice struct {
	Purpose   string `json:"purpose"`
	FirstLine int    `json:"firstLine"`
	LastLine  int    `json:"lastLine"`
}

type splices struct {
	Path string `json:"path"`
	// ImportAt is the offset at which an import may be added.
	ImportAt int      `json:"importAt"`
	Splices  []splice `json:"splices,omitempty"`
	Edits    []edit   `json:"edits,omitempty"`
}

// instrumenter gives the source file points and mutants, and every file of the package guards and fuel.
type instrumenter struct {
	*hazards
	file *ast.File
	decl ast.Decl
	out  *splices

	points []point
	target *int
	// zeros is what the current function would return if it did nothing.
	zeros string
	// counts is set inside the source file's functions.
	counts bool
	// sorts is set in a function that sorts something, and so presumably what it took from a map.
	sorts bool
}

func instrument(s *subject, h *hazards) (files []*splices, points []point) {
	in := &instrumenter{hazards: h}
	targets := 0
	for _, file := range s.files {
		in.file = file
		in.out = &splices{Path: s.position(file.Pos()).Filename, ImportAt: s.position(file.Name.End()).Offset}
		files = append(files, in.out)
		for _, decl := range file.Decls {
			in.decl, in.target, in.counts, in.zeros = decl, nil, false, ""
			in.sorts = strings.Contains(strings.ToLower(s.textOf(decl)), "sort")
			fn, ok := decl.(*ast.FuncDecl)
			if !ok {
				in.children(decl)
			} else if fn.Body != nil && s.info.Defs[fn.Name] != nil {
				if index := targets; file == s.files[0] {
					in.target, in.counts = &index, true
					in.zeros = in.zerosOf(fn.Type)
					in.insert(hollow, fn.Body.Lbrace+1, "if true { return %s };", in.zeros)
				}
				targets++
				in.body(fn.Body, "")
			}
		}
	}
	return files, in.points
}

func (in *instrumenter) point(at token.Pos, kind string, mutable bool) int {
	in.points = append(in.points, point{Line: in.position(at).Line, Kind: kind, Target: in.target, Mutable: mutable})
	return len(in.points) - 1
}

// editor adds the edits of one splice.
type editor struct {
	in     *instrumenter
	splice int
}

func (in *instrumenter) splice(purpose string, from, to token.Pos) editor {
	in.out.Splices = append(in.out.Splices, splice{purpose, in.position(from).Line, in.position(to).Line})
	return editor{in, len(in.out.Splices) - 1}
}

// replace writes `@` in a format as the hook.
func (e editor) replace(from, to token.Pos, format string, args ...any) {
	start, end := e.in.position(from), e.in.position(to)
	text := fmt.Sprintf(strings.ReplaceAll(format, "@", hook+"."), args...) + strings.Repeat("\n", end.Line-start.Line)
	e.in.out.Edits = append(e.in.out.Edits, edit{start.Offset, end.Offset, text, e.splice})
}

func (e editor) insert(at token.Pos, format string, args ...any) {
	e.replace(at, at, format, args...)
}

func (in *instrumenter) insert(purpose string, at token.Pos, format string, args ...any) {
	in.splice(purpose, at, at).insert(at, format, args...)
}

// zerosOf spells a zero for each result of a function.
func (in *instrumenter) zerosOf(fn *ast.FuncType) string {
	var zeros []string
	for i := 0; fn.Results != nil && i < len(fn.Results.List); i++ {
		result := fn.Results.List[i]
		zero := "*new(" + types.ExprString(result.Type) + ")"
		if id, ok := result.Type.(*ast.Ident); ok && id.Name == "error" {
			zero = "nil"
		}
		for range max(1, len(result.Names)) {
			zeros = append(zeros, zero)
		}
	}
	return strings.Join(zeros, ", ")
}

// forgetResults adds a mutant that returns zeros, so that some test has a result worth looking at.
func (in *instrumenter) forgetResults(statement ast.Stmt) {
	ret, ok := statement.(*ast.ReturnStmt)
	isComputed := func(e ast.Expr) bool { return !in.isConstant(e) && !in.info.Types[e].IsNil() }
	if ok && in.counts && in.zeros != "" && slices.ContainsFunc(ret.Results, isComputed) {
		in.insert(search, ret.Pos(), "if !@Run(%d) { return %s };", in.point(ret.Pos(), "difference", true), in.zeros)
	}
}

// body is that of a function or a loop, where fuel burns.
func (in *instrumenter) body(block *ast.BlockStmt, opening string) {
	in.insert(guard, block.Lbrace+1, opening+"@Burn();")
	in.statements(block.List)
}

func (in *instrumenter) statements(list []ast.Stmt) {
	for _, statement := range list {
		at := statement.Pos()
		// A goto should count the statement too, but a loop's label must stay on its loop.
		if labelled, ok := statement.(*ast.LabeledStmt); ok && isSimple(labelled.Stmt) {
			at = labelled.Stmt.Pos()
		}
		in.guard(statement, at)
		in.forgetResults(statement)

		if _, isEmpty := statement.(*ast.EmptyStmt); isEmpty || !in.counts {
			in.visit(statement)
			continue
		}
		if !in.isSkippable(statement) {
			in.insert(count, at, "@Run(%d);", in.point(at, "statement", false))
			in.visit(statement)
			continue
		}
		e := in.splice(count, at, statement.End())
		e.insert(at, "if @Run(%d) {", in.point(at, "statement", true))
		in.visit(statement)
		e.insert(statement.End(), "}")
	}
}

func isSimple(statement ast.Stmt) bool {
	switch statement.(type) {
	case *ast.ExprStmt, *ast.AssignStmt, *ast.IfStmt, *ast.ReturnStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	}
	return false
}

// isSkippable admits statements that declare nothing and do not end the function. Locks are left alone: no test
// that runs on one goroutine can miss them, but it would block.
func (in *instrumenter) isSkippable(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		return statement.Tok != token.DEFINE
	case *ast.IncDecStmt:
		return true
	case *ast.ExprStmt:
		call, ok := statement.X.(*ast.CallExpr)
		if !ok {
			return false
		}
		callee := in.callee(call)
		if callee == nil || callee.Pkg() == nil {
			return callee == nil || callee.Name() != "panic" && callee.Name() != "close"
		}
		return callee.Pkg().Path() != "sync"
	}
	return false
}

func (in *instrumenter) children(parent ast.Node) {
	ast.Inspect(parent, func(node ast.Node) bool {
		if node != nil && node != parent {
			in.visit(node)
		}
		return node == parent
	})
}

func (in *instrumenter) visit(node ast.Node) {
	switch node := node.(type) {
	case nil:
	case *ast.BlockStmt:
		in.statements(node.List)
	case *ast.FuncLit:
		in.literal(node, "")
	case *ast.GoStmt:
		in.spawn(node)
	case *ast.IfStmt:
		in.visit(node.Init)
		in.condition(node.Cond)
		in.visit(node.Body)
		in.visit(node.Else)
	case *ast.ForStmt:
		in.visit(node.Init)
		in.condition(node.Cond)
		in.visit(node.Post)
		in.body(node.Body, "")
	case *ast.RangeStmt:
		in.loop(node)
	case *ast.SwitchStmt:
		in.visit(node.Init)
		in.switchOn(node)
		in.clauses(node.Body, node.Tag, node.Tag == nil)
	case *ast.TypeSwitchStmt:
		in.visit(node.Init)
		in.visit(node.Assign)
		in.clauses(node.Body, nil, false)
	case *ast.SelectStmt:
		for _, clause := range node.Body.List {
			in.visit(clause.(*ast.CommClause).Comm)
			in.statements(clause.(*ast.CommClause).Body)
		}
	case ast.Expr:
		in.expression(node)
	default:
		in.children(node)
	}
}

func (in *instrumenter) literal(fn *ast.FuncLit, opening string) {
	counts, zeros := in.counts, in.zeros
	in.counts, in.zeros = in.file == in.files[0], in.zerosOf(fn.Type)
	in.body(fn.Body, opening)
	in.counts, in.zeros = counts, zeros
}

// spawn keeps a goroutine's panic from ending the probe, and lets replays start goroutines in other orders.
func (in *instrumenter) spawn(statement *ast.GoStmt) {
	literal, ok := statement.Call.Fun.(*ast.FuncLit)
	if !ok {
		in.children(statement)
		return
	}
	in.literal(literal, "defer @Rescue(); @Stagger();")
	for _, arg := range statement.Call.Args {
		in.visit(arg)
	}
}

func (in *instrumenter) clauses(body *ast.BlockStmt, tag ast.Expr, areConditions bool) {
	for _, statement := range body.List {
		clause := statement.(*ast.CaseClause)
		for _, label := range clause.List {
			if areConditions {
				in.condition(label)
			} else {
				in.visit(label)
			}
		}
		if in.counts && !areConditions {
			index := in.point(clause.Pos(), "branch", false)
			if tag != nil && len(clause.List) == 1 {
				in.points[index].When, _ = in.wordings(&ast.BinaryExpr{X: tag, Op: token.EQL, Y: clause.List[0]})
			}
			in.insert(count, clause.Colon+1, "@Run(%d);", index)
		}
		in.statements(clause.Body)
	}
}

// loop walks a map in an order that the harness chooses. The runtime's own is too seldom different to be found out.
func (in *instrumenter) loop(loop *ast.RangeStmt) {
	var key, elem string
	table, isMap := underlying(in.info.TypeOf(loop.X)).(*types.Map)
	if isMap {
		key, elem = in.spell(table.Key()), in.spell(table.Elem())
	}
	if !isMap || loop.Key == nil || key == "" || elem == "" {
		in.visit(loop.X)
		if isMap && loop.Key != nil && !in.sorts {
			in.insert(guard, loop.Body.Lbrace+1, "@Volatile(%q);", mapOrder.volatile)
		}
		in.body(loop.Body, "")
		return
	}
	bind := func(target ast.Expr, part, typ string) string {
		if target == nil || in.textOf(target) == "_" {
			return ""
		}
		return fmt.Sprintf("%s, _ %s %sentry.%s.(%s);", in.textOf(target), loop.Tok, hook, part, typ)
	}
	e := in.splice(search, loop.Pos(), loop.Body.Lbrace)
	e.replace(loop.Key.Pos(), loop.X.Pos(), "%sentry := @Range(", hook)
	in.visit(loop.X)
	e.insert(loop.X.End(), "); %sentry.Next(); ", hook)
	e.insert(loop.Body.Lbrace+1, "%s%s{", bind(loop.Key, "Key", key), bind(loop.Value, "Value", elem))
	in.body(loop.Body, "")
	e.insert(loop.Body.Rbrace, "}")
}

// spell names a type as this file can, or returns nothing.
func (in *instrumenter) spell(typ types.Type) string {
	ok := in.isSpellable(typ)
	text := types.TypeString(typ, func(p *types.Package) string {
		for _, spec := range in.file.Imports {
			if importPath(spec) == p.Path() && spec.Name == nil {
				return p.Name()
			}
		}
		ok = ok && p == in.pkg
		return ""
	})
	if !ok || strings.Contains(text, "untyped ") {
		return ""
	}
	return text
}

func underlying(typ types.Type) types.Type {
	if typ == nil {
		return nil
	}
	return typ.Underlying()
}
