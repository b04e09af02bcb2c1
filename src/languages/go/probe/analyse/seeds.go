package main

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	mostSeeds   = 250
	longestSeed = 80
)

type value struct {
	T string `json:"t"`
	V any    `json:"v"`
}

type call struct {
	Name string  `json:"name"`
	Args []value `json:"args"`
}

type seeds struct {
	Examples  []value  `json:"examples,omitempty"`
	Calls     []call   `json:"calls,omitempty"`
	Constants []value  `json:"constants,omitempty"`
	Chars     []int64  `json:"chars,omitempty"`
	Regexes   []string `json:"regexes,omitempty"`
}

func valueOf(c constant.Value) value {
	switch c.Kind() {
	case constant.Bool:
		return value{"bool", constant.BoolVal(c)}
	case constant.String:
		return value{"str", constant.StringVal(c)}
	case constant.Int:
		return value{"int", c.ExactString()}
	}
	number, _ := constant.Float64Val(constant.Real(c))
	return value{"float", strconv.FormatFloat(number, 'g', -1, 64)}
}

func keep(list *[]value, v value) {
	text, _ := v.V.(string)
	if len(*list) < mostSeeds && v.T != "bool" && len(text) <= longestSeed && utf8.ValidString(text) && !slices.Contains(*list, v) {
		*list = append(*list, v)
	}
}

func gatherSeeds(s *subject, snippets []string) (found seeds) {
	var names []string
	for _, decl := range s.declarations() {
		if s.inSource(decl.Pos()) {
			names = append(names, decl.Name.Name)
		}
	}
	for _, snippet := range snippets {
		found.readLiterals(snippet)
	}
	for _, file := range s.files {
		found.readConstants(s, file)
		found.readCalls(file, names, s.info)
	}
	for _, group := range s.files[0].Comments {
		found.readProse(group.Text())
	}
	for _, name := range slices.Concat(s.TestGoFiles, s.XTestGoFiles) {
		text, _ := os.ReadFile(filepath.Join(s.Dir, name))
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err == nil && !strings.Contains(string(text), "by testloop") {
			found.readTests(file, names)
		}
	}
	readme, _ := os.ReadFile(filepath.Join(s.Dir, "README.md"))
	for _, line := range strings.Split(string(readme), "\n") {
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(line, name+"(") }) {
			found.readLiterals(line)
		}
	}
	return found
}

var wordsMessage = regexp.MustCompile(`^(panic|errors\.New|fmt\.Errorf|log\.\w+)$`)

func (found *seeds) readConstants(s *subject, file *ast.File) {
	room := mostSeeds
	if file != s.files[0] {
		room = len(found.Constants) + 25
	}
	ast.Inspect(file, func(node ast.Node) bool {
		e, ok := node.(ast.Expr)
		if _, isImport := node.(*ast.ImportSpec); isImport || !ok {
			return !isImport
		}
		if call, ok := e.(*ast.CallExpr); ok && len(call.Args) > 0 {
			name, first := types.ExprString(call.Fun), s.info.Types[call.Args[0]].Value
			if strings.HasPrefix(name, "regexp.") && first != nil && first.Kind() == constant.String {
				found.Regexes = append(found.Regexes, constant.StringVal(first))
				return false
			}
			return !wordsMessage.MatchString(name)
		}
		c := s.info.Types[e]
		if c.Value == nil || len(found.Constants) >= room {
			return true
		}
		literal, _ := e.(*ast.BasicLit)
		basic, _ := c.Type.(*types.Basic)
		code, isWhole := constant.Int64Val(constant.ToInt(c.Value))
		isChar := literal != nil && literal.Kind == token.CHAR || literal == nil && basic != nil && (basic.Name() == "byte" || basic.Name() == "rune")
		if isWhole && isChar && file == s.files[0] {
			if !slices.Contains(found.Chars, code) {
				found.Chars = append(found.Chars, code)
			}
		} else if text, _ := valueOf(c.Value).V.(string); !isChar && !formatVerb.MatchString(text) {
			keep(&found.Constants, valueOf(c.Value))
		}
		return false
	})
}

var formatVerb = regexp.MustCompile(`%[-+# 0-9.]*[vdsqfxT]`)

func literalOf(e ast.Expr, info *types.Info) (value, bool) {
	if info != nil && info.Types[e].Value != nil {
		return valueOf(info.Types[e].Value), true
	}
	switch e := e.(type) {
	case *ast.BasicLit:
		return valueOf(constant.MakeFromLiteral(e.Value, e.Kind, 0)), true
	case *ast.CallExpr:
		// A conversion, or a reader of a text.
		if len(e.Args) == 1 && (types.ExprString(e.Fun) == "[]byte" || strings.HasSuffix(types.ExprString(e.Fun), ".NewReader")) {
			return literalOf(e.Args[0], info)
		}
	}
	return value{}, false
}

func (found *seeds) readCalls(code ast.Node, names []string, info *types.Info) (calls bool) {
	each(code, func(e *ast.CallExpr) {
		path := strings.Split(types.ExprString(e.Fun), ".")
		seen := call{Name: path[len(path)-1]}
		if !slices.Contains(names, seen.Name) {
			return
		}
		calls = true
		for _, arg := range e.Args {
			if v, ok := literalOf(arg, info); ok {
				seen.Args = append(seen.Args, v)
				keep(&found.Examples, v)
			}
		}
		if len(seen.Args) > 0 && len(seen.Args) == len(e.Args) && len(found.Calls) < mostSeeds {
			found.Calls = append(found.Calls, seen)
		}
	})
	return calls
}

// readTests also takes the texts in tables, since that is where a Go test keeps its inputs.
func (found *seeds) readTests(file *ast.File, names []string) {
	if !found.readCalls(file, names, nil) {
		return
	}
	each(file, func(row *ast.CompositeLit) {
		for _, cell := range row.Elts {
			if pair, ok := cell.(*ast.KeyValueExpr); ok && !strings.EqualFold(types.ExprString(pair.Key), "name") {
				cell = pair.Value
			}
			if v, ok := literalOf(cell, nil); ok && v.T == "str" {
				keep(&found.Examples, v)
			}
		}
	})
}

var quoted = regexp.MustCompile(`(?:^|[\s(])("(?:[^"\\\n]|\\.){2,60}")`)

// readProse takes the texts that a comment quotes.
func (found *seeds) readProse(comment string) {
	for _, match := range quoted.FindAllStringSubmatch(comment, -1) {
		if text, err := strconv.Unquote(match[1]); err == nil {
			keep(&found.Examples, value{"str", text})
		}
	}
}

func (found *seeds) readLiterals(code string) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	for sign := token.ADD; ; {
		_, kind, text := tokens.Scan()
		if kind == token.EOF {
			return
		}
		if kind == token.STRING || kind == token.INT || kind == token.FLOAT {
			c := constant.MakeFromLiteral(text, kind, 0)
			if sign == token.SUB && kind != token.STRING {
				c = constant.UnaryOp(sign, c, 0)
			}
			keep(&found.Examples, valueOf(c))
		}
		sign = kind
	}
}
