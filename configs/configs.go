// Package configs holds the shipped studies, so that an installed binary can write them out.
package configs

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.yaml *.csv bench/*.yaml
var files embed.FS

const extension = ".yaml"

// Default names the example to start from.
const Default = "ou"

// An Example is one shipped study.
type Example struct {
	Name string // its path within this folder, without the extension
	Text string
	Data map[string]string // the files that it reads, which lie beside it, by name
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
			e := Example{strings.TrimSuffix(path, extension), string(text), map[string]string{}}
			data, _ := fs.Glob(files, e.Name+"-*.csv")
			for _, name := range data {
				content, _ := files.ReadFile(name)
				e.Data[name] = string(content)
			}
			examples = append(examples, e)
		}
	}
	return examples
}
