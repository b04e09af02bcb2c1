package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

// family is a kind of operand: the harness's name for it, and the type that it is widened to.
type family struct{ name, wide string }

func (in *instrumenter) familyOf(e ast.Expr) family {
	basic, ok := underlying(in.info.TypeOf(e)).(*types.Basic)
	switch {
	case !ok:
	case basic.Kind() == types.Uint8 || basic.Name() == "rune":
		return family{"Char", "int64"}
	case basic.Info()&types.IsUnsigned != 0:
		return family{"Uint", "uint64"}
	case basic.Info()&types.IsInteger != 0:
		return family{"Int", "int64"}
	case basic.Kind() == types.Float64:
		return family{"Float", "float64"}
	case basic.Info()&types.IsString != 0:
		return family{"String", "string"}
	}
	return family{}
}

func (in *instrumenter) isConstant(e ast.Expr) bool {
	return in.info.Types[e].Value != nil
}

func (in *instrumenter) expression(e ast.Expr) {
	if in.isConstant(e) || in.info.Types[e].IsType() {
		return
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		isPlainBool := types.Default(in.info.TypeOf(e)) == types.Typ[types.Bool]
		if in.counts && isPlainBool {
			in.condition(e)
			return
		}
		if in.counts && in.arithmetic(e) {
			return
		}
	case *ast.CallExpr:
		if in.call(e) {
			return
		}
	case *ast.IndexExpr:
		if in.counts && in.lookup(e) {
			return
		}
	}
	in.children(e)
}

// condition gives each operand of && and || two branches.
func (in *instrumenter) condition(e ast.Expr) {
	if e == nil || !in.counts || in.isConstant(e) {
		in.visit(e)
		return
	}
	inner := ast.Unparen(e)
	binary, isBinary := inner.(*ast.BinaryExpr)
	if isBinary && (binary.Op == token.LAND || binary.Op == token.LOR) {
		in.condition(binary.X)
		in.condition(binary.Y)
		return
	}
	if unary, ok := inner.(*ast.UnaryExpr); ok && unary.Op == token.NOT {
		in.condition(unary.X)
		return
	}
	yes, no := in.point(e.Pos(), "branch", true), in.point(e.Pos(), "branch", true)
	in.points[yes].Opposite, in.points[no].Opposite = &no, &yes
	in.points[yes].When, in.points[no].When = in.wordings(inner)
	edit := in.splice(count, e.Pos(), e.End())
	edit.insert(e.Pos(), "@Test(%d, bool(", yes)
	if !isBinary {
		in.visit(inner)
	} else if !in.comparison(binary) {
		in.children(binary)
	}
	edit.insert(e.End(), "))")
}

func (in *instrumenter) comparison(e *ast.BinaryExpr) bool {
	kind := in.familyOf(e.X)
	if kind.name == "" || kind != in.familyOf(e.Y) {
		return false
	}
	boundary := -1
	if e.Op != token.EQL && e.Op != token.NEQ {
		boundary = in.point(e.OpPos, "difference", true)
	}
	in.operands(e, fmt.Sprintf("@Compare%s(%d, %q, ", kind.name, boundary, e.Op), kind, ")")
	return true
}

func (in *instrumenter) arithmetic(e *ast.BinaryExpr) bool {
	kind, typ := in.familyOf(e), ""
	if kind.name == "" || kind.name == "String" || !strings.Contains("+ - * / %", e.Op.String()) {
		return false
	}
	if typ = in.spell(in.info.TypeOf(e)); typ == "" {
		return false
	}
	name := strings.Replace(kind.name, "Char", "Int", 1)
	in.operands(e, fmt.Sprintf("%s(@Compute%s(%d, %q, ", typ, name, in.point(e.OpPos, "difference", true), e.Op), kind, "))")
	return true
}

// operands turns `x op y` into a call that takes both, widened.
func (in *instrumenter) operands(e *ast.BinaryExpr, opening string, kind family, closing string) {
	edit := in.splice(search, e.Pos(), e.End())
	edit.insert(e.Pos(), strings.ReplaceAll(opening, "%", "%%")+"%s(", kind.wide)
	in.visit(e.X)
	edit.replace(e.OpPos, e.OpPos+token.Pos(len(e.Op.String())), "), %s(", kind.wide)
	in.visit(e.Y)
	edit.insert(e.End(), ")"+closing)
}

// wrap passes an expression through the harness, which takes it widened, and returns it as it was.
func (in *instrumenter) wrap(purpose string, e ast.Expr, function, wide, rest string) bool {
	typ := in.spell(types.Default(in.info.TypeOf(e)))
	if typ == "" {
		return false
	}
	edit := in.splice(purpose, e.Pos(), e.End())
	edit.insert(e.Pos(), "(%s)(@%s(%s(", typ, function, wide)
	in.visit(e)
	edit.insert(e.End(), ")%s))", rest)
	return true
}

func (in *instrumenter) switchOn(statement *ast.SwitchStmt) {
	tag := statement.Tag
	if tag == nil {
		return
	}
	kind, labels := in.familyOf(tag), ""
	for _, clause := range statement.Body.List {
		for _, label := range clause.(*ast.CaseClause).List {
			if in.isConstant(label) {
				labels += ", " + in.info.Types[label].Value.ExactString()
			}
		}
	}
	isHinted := in.counts && labels != "" && (kind.wide == "int64" || kind.wide == "string")
	if !isHinted || !in.wrap(search, tag, "Switch"+kind.name, kind.wide, labels) {
		in.visit(tag)
	}
}

var seeks = regexp.MustCompile(`^(strings|bytes)\.(Has|Contains|(Last)?Index|Cut|Split|Count|Replace|Trim|EqualFold)`)

// call notes what a text is searched for, and keeps sleeps short.
func (in *instrumenter) call(call *ast.CallExpr) bool {
	fn, ok := in.callee(call).(*types.Func)
	if !ok || len(call.Args) == 0 {
		return false
	}
	if fn.FullName() == "time.Sleep" {
		return in.wrap(search, call.Args[0], "Nap", "int64", "")
	}
	if !in.counts || len(call.Args) < 2 || !seeks.MatchString(fn.FullName()) || !in.isConstant(call.Args[1]) {
		return false
	}
	sought := in.info.Types[call.Args[1]].Value
	if code, isChar := constant.Int64Val(constant.ToInt(sought)); isChar {
		sought = constant.MakeString(string(rune(code)))
	}
	if fn.Pkg().Path() == "bytes" {
		return in.wrap(search, call.Args[0], "SeekBytes", "[]byte", ", "+sought.ExactString())
	}
	if !in.wrap(search, call.Args[0], "Seek", "string", ", "+sought.ExactString()) {
		return false
	}
	for _, arg := range call.Args[1:] {
		in.visit(arg)
	}
	return true
}

var plainName = regexp.MustCompile(`^[\w.]+$`)

// lookup offers the keys of a map as what its index might have been.
func (in *instrumenter) lookup(e *ast.IndexExpr) bool {
	table, ok := underlying(in.info.TypeOf(e.X)).(*types.Map)
	if !ok || table.Key() != types.Typ[types.String] || in.isConstant(e.Index) || !plainName.MatchString(in.textOf(e.X)) {
		return false
	}
	return in.wrap(search, e.Index, "Key", "string", ", "+in.textOf(e.X))
}

var opposites = map[token.Token][2]string{
	token.EQL: {"is", "is not"},
	token.NEQ: {"is not", "is"},
	token.LSS: {"<", ">="},
	token.LEQ: {"<=", ">"},
	token.GTR: {">", "<="},
	token.GEQ: {">=", "<"},
}

// cryptic finds what means nothing outside the function: a subscript, a bit mask, a terse local.
var (
	cryptic  = regexp.MustCompile(`[\[&|\n]|(^|[ (])([a-z]{1,2}\d?|\S*err)($|[ ),+-])`)
	receiver = regexp.MustCompile(`\b[a-z]{1,3}\.`)
	length   = regexp.MustCompile(`^len\((.*)\) (is|<=|is not|>) 0$`)
)

// wordings says what holds when a condition is true and when it is false, for a test's name.
func (in *instrumenter) wordings(e ast.Expr) (whenTrue, whenFalse string) {
	left, words, right := e, [2]string{"is true", "is false"}, ""
	if binary, ok := e.(*ast.BinaryExpr); ok {
		left, words, right = binary.X, opposites[binary.Op], " "+in.textOf(binary.Y)
	}
	word := func(verb string) string {
		text := receiver.ReplaceAllString(in.textOf(left)+" "+verb+right, "")
		if parts := length.FindStringSubmatch(text); parts != nil {
			return parts[1] + map[bool]string{true: " is empty", false: " is not empty"}[parts[2] == "is" || parts[2] == "<="]
		}
		return text
	}
	bare := in.textOf(left) + right
	if len(bare) > 45 || cryptic.MatchString(bare) {
		return "", ""
	}
	return word(words[0]), word(words[1])
}
