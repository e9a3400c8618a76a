package kernel

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"github.com/quern/quern/kernels/_asm/machine"
)

// declarations has the type of everything that a Go file declares as a type, and of each field of its table.
// The kernels' arguments are so written once, where Go uses them. go vet checks the offsets that follow from them.
type declarations map[string]ast.Expr

func readDeclarations(path, table string) (declarations, error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	declared := declarations{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			declared[spec.Name.Name] = spec.Type
		}
	}
	for _, field := range declared.lookUp(table).(*ast.StructType).Fields.List {
		for _, name := range field.Names {
			declared[name.Name] = field.Type
		}
	}
	return declared, nil
}

func (d declarations) lookUp(name string) ast.Expr {
	typ, ok := d[name]
	if !ok {
		panic("no type or field of the table is named " + name)
	}
	return typ
}

var typeParameter = regexp.MustCompile(`\bT\b`)

// goSyntax spells a type for one precision.
func goSyntax(typ ast.Expr, p machine.Precision) string {
	return typeParameter.ReplaceAllString(types.ExprString(typ), p.GoType())
}

// kernel declares a symbol of a function type. In its frame a slice x is known
// as x and len(x), and an unnamed result as ret.
// A struct's fields go by their own names, from a small letter.
func (d declarations) kernel(symbol, kind string, p machine.Precision) machine.Declaration {
	function := d.lookUp(kind).(*ast.FuncType)
	l := layout{declared: d, precision: p}
	l.placeAll("", function.Params)
	if function.Results != nil {
		l.frame.Align(wordSize)
		if results := function.Results.List; results[0].Names == nil {
			l.place("", "ret", results[0].Type)
		} else {
			l.placeAll("", function.Results)
		}
	}
	signature := strings.TrimPrefix(goSyntax(function, p), "func")
	return machine.Declaration{Symbol: symbol, Signature: signature, Frame: &l.frame, Record: l.record}
}

const wordSize = 8

// A layout places arguments in a frame as Go's stack convention does.
type layout struct {
	declared  declarations
	precision machine.Precision
	frame     machine.Frame
	record    *machine.Frame
}

func (l *layout) placeAll(prefix string, fields *ast.FieldList) {
	for _, field := range fields.List {
		if field.Names == nil {
			l.place(prefix, genericName(field.Type), field.Type)
		}
		for _, name := range field.Names {
			l.place(prefix, name.Name, field.Type)
		}
	}
}

func (l *layout) place(prefix, name string, typ ast.Expr) {
	key := strings.ToLower(name[:1]) + name[1:]
	switch typ := typ.(type) {
	case *ast.StarExpr:
		l.frame.Add(key, prefix+name, wordSize)
		if _, isStruct := typ.X.(*ast.IndexExpr); isStruct {
			pointee := layout{declared: l.declared, precision: l.precision}
			pointee.placeAll("", l.fieldsOf(typ.X))
			l.record = &pointee.frame
		}
	case *ast.ArrayType:
		l.frame.Add(key, prefix+name+"_base", wordSize)
		l.frame.Add("len("+key+")", prefix+name+"_len", wordSize)
		l.frame.Add("cap("+key+")", prefix+name+"_cap", wordSize)
	case *ast.IndexExpr:
		l.frame.Align(l.alignment(typ))
		l.placeAll(prefix+name+"_", l.fieldsOf(typ))
		l.frame.Align(l.alignment(typ))
	default:
		l.frame.Add(key, prefix+name, l.alignment(typ))
	}
}

// alignment is also the size of a number or a bool.
func (l *layout) alignment(typ ast.Expr) int {
	switch typ.(type) {
	case *ast.ArrayType:
		return wordSize
	case *ast.IndexExpr:
		largest := 1
		for _, field := range l.fieldsOf(typ).List {
			largest = max(largest, l.alignment(field.Type))
		}
		return largest
	default:
		basic := types.Universe.Lookup(goSyntax(typ, l.precision)).Type()
		return int(types.SizesFor("gc", "amd64").Sizeof(basic))
	}
}

// genericName returns the name in a type such as tileArgs[T].
func genericName(typ ast.Expr) string { return types.ExprString(typ.(*ast.IndexExpr).X) }

func (l *layout) fieldsOf(typ ast.Expr) *ast.FieldList {
	return l.declared.lookUp(genericName(typ)).(*ast.StructType).Fields
}
