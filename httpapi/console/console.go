// Package console serves the web console: static files that use only the
// public HTTP API.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
)

//go:embed static
var static embed.FS

//go:embed index.html
var indexTemplate string

// Trusted Types make innerHTML and its kin throw, so that no later change can
// turn a user's text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// The system's own table is not used: on some it calls JavaScript plain text,
// which browsers refuse to run.
var contentTypes = map[string]string{
	".js":  "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml",
}

// site is the page and its files. The files are served under a hash of them
// all, so that a browser keeps them until an upgrade changes one.
type site struct {
	Hash    string
	Modules []string
	index   []byte
	files   map[string][]byte
}

var loadSite = sync.OnceValue(func() *site {
	s, err := readSite()
	if err != nil {
		panic(fmt.Errorf("console: embedded files: %w", err))
	}
	return s
})

func readSite() (*site, error) {
	s := &site{files: map[string][]byte{}}
	hash := sha256.New()
	err := fs.WalkDir(static, "static", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimPrefix(file, "static/")
		// A visitor needs one language at most, so those are not preloaded.
		if path.Ext(name) == ".js" && path.Dir(name) != "lang" {
			s.Modules = append(s.Modules, name)
		}
		s.files[name], err = static.ReadFile(file)
		fmt.Fprintf(hash, "%s %x\n", name, sha256.Sum256(s.files[name]))
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Hash = fmt.Sprintf("%x", hash.Sum(nil)[:6])
	var index bytes.Buffer
	err = template.Must(template.New("index").Parse(indexTemplate)).Execute(&index, s)
	s.index = index.Bytes()
	return s, err
}

// Handler serves the page at / and its files under /console/.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { loadSite().serve(w, r) })
}

func (s *site) serve(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")

	hash, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/console/"), "/")
	body, found := s.files[name]
	switch {
	case r.URL.Path == "/":
		header.Set("Content-Type", "text/html; charset=utf-8")
		body = s.index
	case r.URL.Path == "/console/":
		http.Redirect(w, r, "/", http.StatusFound)
		return
	case found:
		header.Set("Content-Type", contentTypes[path.Ext(name)])
		// During a rolling upgrade the page may have come from another build.
		if hash == s.Hash {
			header.Set("Cache-Control", "max-age=31536000, immutable")
		}
	default:
		http.NotFound(w, r)
		return
	}
	header.Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // It fails only when the visitor has left.
}
