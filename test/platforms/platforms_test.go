// Package platforms checks the code for the platforms that are built and not run.
package platforms

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// go vet would compile every dependency for each platform, which takes minutes.
// This reads only their declarations.
func TestThePluginTypeChecksOnEveryPlatform(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, platform := range []string{
		"linux/amd64", "linux/arm64",
		"darwin/amd64", "darwin/arm64",
		"windows/amd64", "windows/arm64",
	} {
		t.Run(platform, func(t *testing.T) {
			goos, goarch, _ := strings.Cut(platform, "/")
			loaded, err := packages.Load(&packages.Config{
				Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps |
					packages.NeedTypes | packages.NeedModule,
				Dir: root,
				Env: append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOFLAGS="), // -race needs cgo.
				ParseFile: func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
					file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
					if err == nil && !strings.HasPrefix(name, root+string(filepath.Separator)) {
						emptyFunctions(file)
					}
					return file, err
				},
			}, "./cmd/kubectl-release")
			if err != nil {
				t.Fatal(err)
			}
			var checked int
			for p := range packages.Postorder(loaded) {
				if p.Module == nil || !p.Module.Main {
					continue
				}
				checked++
				for _, err := range p.Errors {
					t.Error(err)
				}
			}
			if checked == 0 {
				t.Error("none of the project's packages was found")
			}
		})
	}
}

func emptyFunctions(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil {
			function.Body.List = nil
		}
	}
}
