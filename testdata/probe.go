// Package probe makes a flake repeatable: a test can tell which of its runs this is.
package probe

import (
	"os"
	"path/filepath"
)

// Run counts one run under name, across processes, and returns the count.
func Run(name string) int {
	file := filepath.Join(os.Getenv("PROBE_DIR"), name)
	f, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	defer f.Close()
	f.WriteString(".")
	count, _ := f.Seek(0, 1)
	return int(count)
}
