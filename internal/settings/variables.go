package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const variablePrefix = "SHOAL_"

var notInVariables = regexp.MustCompile(`[^A-Z0-9]`)

// Variable is the name of the environment variable that sets a full key.
func Variable(key string) string {
	return variablePrefix + notInVariables.ReplaceAllString(strings.ToUpper(key), "_")
}

// Variables lists the variables that are set for the keys that were looked up.
func (s *Source) Variables() []string {
	var set []string
	for _, key := range s.known {
		if name := Variable(key); os.Getenv(name) != "" && !slices.Contains(set, name) {
			set = append(set, name)
		}
	}
	return set
}

// checkVariables reports a variable that would set two keys, and one that sets none but
// seems meant to. Others use the prefix too, as a cluster's modules do for SHOAL_HOME.
func (s *Source) checkVariables() error {
	keys := map[string]string{} // by variable
	var names []string          // without the prefix
	for _, key := range s.known {
		variable := Variable(key)
		other, taken := keys[variable]
		if taken && !strings.EqualFold(other, key) && os.Getenv(variable) != "" {
			return fmt.Errorf("%s: it stands for both %s and %s; "+
				"unset it and use --set, or give the entries names that differ in a letter or digit", variable, other, key)
		}
		keys[variable] = key
		names = append(names, strings.TrimPrefix(variable, variablePrefix))
	}
	for _, entry := range os.Environ() {
		variable, text, _ := strings.Cut(entry, "=")
		name, ours := strings.CutPrefix(variable, variablePrefix)
		if !ours || text == "" || keys[variable] != "" {
			continue
		}
		best, _ := nearest(name, names)
		if s.misspelt(name, best, text) {
			return fmt.Errorf("%s: matches no key of this study; unset it, or correct it (the nearest is %s%s)", variable, variablePrefix, best)
		}
	}
	return nil
}

// misspelt reports whether a variable that sets no key was probably meant to. The test is stricter
// than that for a suggestion, since HOME is two edits from NAME, and OPT one from OUT.
func (s *Source) misspelt(name, nearest, text string) bool {
	edits := levenshtein.ComputeDistance(name, nearest)
	length := max(len(name), len(nearest))
	switch {
	case filepath.IsAbs(text) && !isFile(text): // a folder, as a cluster's modules set
		return false
	case edits == 1 && length >= 5, edits == 2 && length >= 6:
		return true
	}
	return slices.ContainsFunc(s.sections, func(prefix string) bool { return strings.HasPrefix(variablePrefix+name, prefix) })
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
