// Command _asm writes the generated files under kernels: the assembly, the Go tables that list it,
// and gonumblas's methods in single precision. Run it with go generate in package kernels.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/quern/quern/kernels/_asm/kernel"
)

// root is the folder of package kernels.
const root = ".."

func main() {
	out := flag.String("out", root, "the folder to write to")
	flag.Parse()
	if err := generate(*out); err != nil {
		log.Fatal(err)
	}
}

func generate(out string) error {
	files, err := kernel.Generate(root)
	if err != nil {
		return err
	}
	for source, twin := range twins {
		files[twin], err = singleTwin(filepath.Join(root, source))
		if err != nil {
			return err
		}
	}
	for name, contents := range files {
		path := filepath.Join(out, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, contents, 0o644); err != nil {
			return err
		}
	}
	return nil
}
