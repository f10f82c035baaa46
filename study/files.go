package study

import (
	"regexp"
	"slices"

	"github.com/shoal-rl/shoal/internal/settings"
)

// A FileReader is an environment or a task that reads files. A study goes by their
// content and not by their place, and its folder keeps a copy of each.
type FileReader interface {
	// Files lists absolute paths, spelt as they stand in the values of the keys.
	Files() []string
}

// A dataFiles is a [FileReader] that does all that the built-in ones do.
type dataFiles interface {
	// Locate makes relative paths start from a folder.
	Locate(folder string)
	// ShareFiles takes over what other settings have read, if they name the same files in the same way.
	ShareFiles(other any)
}

// dataFiles returns nil unless the study's environment or task is one.
func (c *Config) dataFiles() dataFiles {
	files, _ := c.point().Subject().(dataFiles)
	return files
}

// files lists the files that a study reads, each once.
func (c *Config) files() (paths []string) {
	for s := range c.allSections {
		if reader, ok := s.settings.(FileReader); ok {
			paths = append(paths, reader.Files()...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// decodeLocated decodes settings that may name files, which it finds from the config's folder.
func decodeLocated(section *settings.Section, into any) error {
	if err := section.Decode(nil, into); err != nil {
		return err
	}
	return locate(section, into)
}

func locate(section *settings.Section, into any) error {
	files, ok := into.(interface{ Locate(folder string) })
	if !ok {
		return nil
	}
	folder, err := section.Folder()
	files.Locate(folder)
	return err
}

var folders = regexp.MustCompile(`(^|")/[^"]*/`)

// withShortPaths leaves the folders out of a grid's files, unless only they tell the values apart.
func (c *Config) withShortPaths(values []string) []string {
	if c.dataFiles() == nil {
		return values
	}
	var short []string
	for _, value := range values {
		value = folders.ReplaceAllString(value, "$1")
		if slices.Contains(short, value) {
			return values
		}
		short = append(short, value)
	}
	return short
}
