// Package web serves the console, whose built bundle is embedded in the binary.
//
// It promises that a page runs only the bundle's own scripts and styles, and that it can ask no other host for
// anything but the images of the tile server that an administrator chose.
package web

import (
	"context"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

//go:embed dist
var bundle embed.FS

// Handler serves the bundle's files, and the console's page at every other path, since the console routes in the browser.
// tileURL gives the URL template of the chosen tile server, or "" when there is none. It is asked at each page load.
func Handler(tileURL func(context.Context) string) http.Handler {
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "The console answers only GET. The REST API is under /api/v1.", http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		name := path.Join("dist", path.Clean("/"+r.URL.Path))
		info, err := fs.Stat(bundle, name)
		found := err == nil && !info.IsDir()
		asset := strings.HasPrefix(name, "dist/assets/")
		switch {
		case found && asset:
			// An asset's name holds a hash of its content.
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
			http.ServeFileFS(w, r, bundle, name)
		case asset:
			http.NotFound(w, r)
		case found && name != page:
			w.Header().Set("Cache-Control", "public, max-age=3600")
			http.ServeFileFS(w, r, bundle, name)
		default:
			servePage(w, tileURL(r.Context()))
		}
	}))
}

const page = "dist/index.html"

func servePage(w http.ResponseWriter, tileURL string) {
	html, err := bundle.ReadFile(page)
	if err != nil {
		http.Error(w, "The console is not built. Run `npm ci && npm run build` in web/, then build odograph again.", http.StatusServiceUnavailable)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Cache-Control", "no-cache")
	header.Set("Content-Security-Policy", policy(tileURL))
	// OpenStreetMap refuses tiles to a page that hides its origin. Paths, which hold VINs, are never sent.
	header.Set("Referrer-Policy", "strict-origin-when-cross-origin")
	_, _ = w.Write(html)
}
