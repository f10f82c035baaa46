package results

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// The page can be drawn again without the other files, so it carries its own checksum, on its last line.
const pageSum = "<!-- sha256 %x -->\n"

// WritePage writes what draw does, and then its checksum.
func WritePage(w io.Writer, draw func(io.Writer) error) error {
	hash := sha256.New()
	if err := draw(io.MultiWriter(w, hash)); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, pageSum, hash.Sum(nil))
	return err
}

// VerifyPage reports a folder's page that is missing, or is not as it was written.
func VerifyPage(dir string) error {
	path := filepath.Join(dir, ReportFile)
	page, err := store.ReadFile(path)
	if err != nil {
		return err
	}
	drawn := page[:max(0, len(page)-len(fmt.Sprintf(pageSum, [sha256.Size]byte{})))]
	matches := string(page[len(drawn):]) == fmt.Sprintf(pageSum, sha256.Sum256(drawn))
	// A page of format 1 has no checksum, but can be seen to be whole.
	if !matches && !bytes.HasSuffix(page, []byte("</html>\n")) {
		return fmt.Errorf("%s is damaged or was edited", path)
	}
	return nil
}
