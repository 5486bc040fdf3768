package e2e

import (
	"regexp"
	"strings"
	"testing"

	"example.com/numero/internal/testcluster"
)

// alreadyDone matches the commands that this test has done in its own way, or is part of.
var alreadyDone = regexp.MustCompile(`(?m)^(go install|go test|scripts/test|numero dev)\b.*$`)

func TestReadme(t *testing.T) {
	t.Parallel()
	requirePrograms(t, "curl", "redis-cli")
	c := testcluster.Prepare(t, 0)
	d, p := startDev(t, c), openPage(t, c, "README.md")
	address := func(i int) string { return strings.TrimPrefix(d.urls[i], "http://") }
	respPort := regexp.MustCompile(`to port (\d+)`).FindStringSubmatch(d.welcome)[1]
	toDev := strings.NewReplacer("go run ./cmd/numero", "numero", "-p 7403", "-p "+respPort,
		"127.0.0.1:7400", address(0), "localhost:7400", address(0), "127.0.0.1:7410", address(1), "127.0.0.1:7420", address(2))

	script := `unset NUMERO_SECRET_FILE; curl() { command curl --silent --show-error --fail "$@"; }` + "\n"
	for len(p.blocks) > 0 {
		script += alreadyDone.ReplaceAllString(toDev.Replace(p.nextBlock()), "")
	}
	assertContains(t, p.runShell(script, "NUMERO_URL="+d.urls[0]), "ORD-", "-0003\n")
}
