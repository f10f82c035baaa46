// Package configs holds the shipped studies, so that an installed binary can write them out.
package configs

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.yaml bench/*.yaml
var files embed.FS

const extension = ".yaml"

// An Example is one shipped study.
type Example struct {
	Name string // its path within this folder, without the extension
	Text string
}

// Summary is the first sentence of the comment that the study starts with.
func (e Example) Summary() string {
	comment, _, _ := strings.Cut(e.Text, "\nname:")
	first, _, _ := strings.Cut(strings.Join(strings.Fields(strings.ReplaceAll(comment, "# ", "")), " "), ". ")
	return strings.TrimSuffix(first, ".") + "."
}

// Examples lists the shipped studies.
func Examples() []Example {
	var examples []Example
	for _, pattern := range []string{"*" + extension, "*/*" + extension} {
		paths, _ := fs.Glob(files, pattern) // embedded files cannot fail
		for _, path := range paths {
			text, _ := files.ReadFile(path)
			examples = append(examples, Example{strings.TrimSuffix(path, extension), string(text)})
		}
	}
	return examples
}
