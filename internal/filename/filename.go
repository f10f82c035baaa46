// Package filename makes the names of files from names that users choose.
package filename

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
)

// maxBytes is the longest name that common file systems take.
const maxBytes = 255

// Escape writes a slash, a space and the other ASCII characters that a URL's path cannot
// hold as %XX. Other scripts stay readable.
func Escape(name string) string {
	var escaped strings.Builder
	for _, r := range name {
		if r < utf8.RuneSelf {
			escaped.WriteString(url.PathEscape(string(r)))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Fit joins a name and a suffix. If they are too long for a file, the end of the name
// gives way to a hash of all of it, so that different names stay different.
func Fit(name, suffix string) string {
	if len(name)+len(suffix) <= maxBytes {
		return name + suffix
	}
	suffix = fmt.Sprintf("~%.8x%s", sha256.Sum256([]byte(name)), suffix)
	return strings.ToValidUTF8(name[:maxBytes-len(suffix)], "") + suffix
}
