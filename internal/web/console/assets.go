package console

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/http"
)

// assetVersion changes with any static file, so that a browser may keep each for good.
func assetVersion() (string, error) {
	names, err := fs.Glob(files, "static/*")
	if err != nil {
		return "", err
	}
	var sum uint32
	for _, name := range names {
		content, err := files.ReadFile(name)
		if err != nil {
			return "", err
		}
		sum = crc32.Update(sum, crc32.IEEETable, content)
	}
	return fmt.Sprintf("%08x", sum), nil
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, files, "static/"+r.PathValue("file")) //nolint:gosec // embedded files, and ServeFileFS refuses ".."
}
