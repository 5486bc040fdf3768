package e2e

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/numero/client"
	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

// writeCertificate writes a new self-signed tls.crt and tls.key for loopback, and gives a pool that trusts only it.
func writeCertificate(t testing.TB, dir string) *x509.CertPool {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	requireNoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	requireNoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	requireNoError(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	requireNoError(t, os.WriteFile(filepath.Join(dir, "tls.crt"), text, 0o600))
	requireNoError(t, os.WriteFile(filepath.Join(dir, "tls.key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(text)
	return pool
}

// secureNode is a node's HTTPS port, for a caller who trusts its first certificate.
type secureNode struct {
	url string
	web *http.Client
	api *client.Client
}

func startWithTLS(t *testing.T, flags ...string) (*testcluster.Cluster, secureNode) {
	t.Helper()
	c := testcluster.Prepare(t, 1, flags...)
	c.EnableRESP = true
	n, pool := c.Nodes[0], writeCertificate(t, c.Dir)
	certificate := filepath.Join(c.Dir, "tls.crt")
	n.Flags = []string{"--tls-cert", certificate, "--tls-key", filepath.Join(c.Dir, "tls.key")}
	requireNoError(t, n.Start())
	runNumero(t, c, "health", "--http", n.HTTP, "--tls-cert", certificate, "--live", "--wait", "1m")
	secure := secureNode{url: "https://" + n.HTTP, web: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: pool}}}}
	assertContains(t, runNumero(t, c, "cluster", "init", "--url", secure.url, "--tls-ca", certificate), secure.url)
	var err error
	secure.api, err = client.New(client.Config{URLs: []string{secure.url}, Token: c.Token, HTTPClient: secure.web})
	requireNoError(t, err)
	return c, secure
}

func (s secureNode) get(t testing.TB, path, token string) string {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, s.url+path, nil)
	requireNoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := s.web.Do(request)
	requireNoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	requireNoError(t, err)
	return string(body)
}

func TestARenewedCertificateNeedsNoRestart(t *testing.T) {
	t.Parallel()
	c, secure := startWithTLS(t)
	n := c.Nodes[0]
	defineSequence(t, secure.api, "orders", wire.Definition{Format: orderFormat})
	assertContains(t, runNumeroExpectingError(t, c, "health", "--http", n.HTTP), "--tls-cert")

	renewed := writeCertificate(t, c.Dir)
	waitUntil(t, func() error {
		conn, err := tls.Dial("tcp", n.HTTP, &tls.Config{RootCAs: renewed})
		if err != nil {
			return err
		}
		return conn.Close()
	})
	assertNextNumber(t, secure.api, formatOrder(1)) // on the connection that was open
}

func TestTheSecretChangesUnderLoad(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	token, err := c.NewClient().CreateToken(t.Context(), wire.TokenRequest{Name: "shop", Role: wire.RoleReserve})
	requireNoError(t, err)
	shop, err := client.New(client.Config{URLs: c.URLs(), Token: token.Token})
	requireNoError(t, err)
	l := startLoad(t, new(externalRecords), newRetryingCaller(shop))

	old, next := readFile(t, c.SecretFile), rand.Text()+rand.Text()
	for _, round := range []string{old + "\nalso: " + next, next + "\r\nalso: " + old + "\r\n", next} {
		requireNoError(t, os.WriteFile(c.SecretFile, []byte(round), 0o600))
		for _, n := range c.Nodes {
			requireNoError(t, n.Stop())
			startNodes(t, n)
		}
	}
	l.stopAndAssertContiguous()
	assertReserveRejected(t, c.Nodes[0].URL(), c.Token, wire.CodeUnauthenticated)
	c.Token = cluster.RootCredential([]byte(next))
	assertMembers(t, c, c.Nodes...)
}

func TestARevocationHoldsOnEveryNodeAtOnce(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	for _, revoker := range c.Nodes {
		api := c.NewClient(revoker)
		token, err := api.CreateToken(t.Context(), wire.TokenRequest{Name: "via-" + revoker.Name, Role: wire.RoleReserve})
		requireNoError(t, err)
		for _, n := range c.Nodes {
			_, err := reserveOnce(n.URL(), token.Token, "")
			requireNoError(t, err)
		}
		requireNoError(t, api.RevokeToken(t.Context(), token.ID))
		for _, n := range c.Nodes {
			assertReserveRejected(t, n.URL(), token.Token, wire.CodeUnauthenticated)
		}
	}
	assertNextNumber(t, c.NewClient(), formatOrder(10))
}

func TestSecretsStayOutOfLogsAndFiles(t *testing.T) {
	t.Parallel()
	backups := filepath.Join(t.TempDir(), "backups")
	c := startWithOrders(t, 2, "--log-level", "debug", "--backup-dir", backups)
	token, err := c.NewClient().CreateToken(t.Context(), wire.TokenRequest{Name: "shop", Role: wire.RoleReserve})
	requireNoError(t, err)
	const mistyped = "nmr_mistyped-but-nearly-right"
	shown := runNumero(t, c, "reserve", "orders", "--token", token.Token)
	for _, args := range [][]string{
		{"reserve", "orders", "--token", mistyped}, {"cluster", "verify", "--token", token.Token}, {"token", "list"}, {"cluster", "status"},
		{"serve", "--help"}, {"snapshot", "save", filepath.Join(backups, "saved.backup")},
	} {
		output, _ := runCommand(t, c, args) // only what they print matters
		shown += output
	}
	for _, path := range []string{"/metrics", "/debug/pprof/cmdline", "/debug/pprof/goroutine?debug=2"} {
		var page strings.Builder
		_ = c.Nodes[0].Get(t.Context(), path, &page) // only what a node serves matters
		shown += page.String()
	}
	alone := addNode(t, c, "alone")
	alone.SecretFile, alone.Flags = "", []string{"--backup-dir", t.TempDir()} // the shared archive holds a cluster
	startNodes(t, alone)
	for _, n := range c.Nodes {
		requireNoError(t, n.Stop())
		shown += n.ReadLog()
	}

	ownSecret := filepath.Join(alone.Dir, cluster.SecretFile)
	secrets := []string{readFile(t, c.SecretFile), strings.TrimSpace(readFile(t, ownSecret)), c.Token, token.Token, mistyped}
	assertNoSecret := func(where string, content []byte) {
		for _, secret := range secrets {
			if bytes.Contains(content, []byte(secret)) {
				t.Errorf("%s holds the secret %s", where, secret)
			}
		}
	}
	assertNoSecret("the output", []byte(shown))
	for _, dir := range []string{c.Nodes[0].Dir, c.Nodes[1].Dir, alone.Dir, backups} {
		requireNoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			requireNoError(t, err)
			// What lies deeper is behind two private directories.
			if (path == dir || filepath.Dir(path) == dir) && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %s", path, info.Mode())
			}
			if !entry.IsDir() && path != ownSecret {
				assertNoSecret(path, []byte(readFile(t, path)))
			}
			return nil
		}))
	}
}
