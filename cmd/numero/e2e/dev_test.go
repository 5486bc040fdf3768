package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

// devProcess is a running `numero dev`.
type devProcess struct {
	command *exec.Cmd
	welcome string
	urls    []string
	log     strings.Builder
	// temp is its directory for temporary files.
	temp string
}

func startDev(t *testing.T, c *testcluster.Cluster, flags ...string) *devProcess {
	t.Helper()
	d := &devProcess{command: c.NewCommand(t.Context(), append([]string{"dev", "--http", "127.0.0.1:0"}, flags...)...), temp: t.TempDir()}
	d.command.Env, d.command.Stderr = append(d.command.Env, "TMPDIR="+d.temp), &d.log
	out, err := d.command.StdoutPipe()
	requireNoError(t, err)
	requireNoError(t, d.command.Start())
	t.Cleanup(func() { _ = d.command.Wait() }) // the test's context has killed it
	for lines := bufio.NewScanner(out); !strings.Contains(d.welcome, "Ctrl-C"); d.welcome += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("dev ended with %v:\n%s", d.command.Wait(), d.log.String())
		}
	}
	first, _, _ := strings.Cut(d.welcome, "\n")
	d.urls = regexp.MustCompile(`http://[\d.:]+`).FindAllString(first, -1)
	return d
}

func (d *devProcess) stop(t *testing.T) {
	t.Helper()
	requireNoError(t, d.command.Process.Signal(syscall.SIGINT))
	if err := d.command.Wait(); err != nil || d.log.Len() > 0 {
		t.Fatalf("dev ended with %v, and logged:\n%s", err, d.log.String())
	}
}

// curl runs the line that dev printed.
func (d *devProcess) curl(t *testing.T, env ...string) string {
	t.Helper()
	requirePrograms(t, "curl")
	command := exec.Command("sh", "-c", regexp.MustCompile(`curl .*`).FindString(d.welcome))
	command.Env = append(os.Environ(), env...)
	output, err := command.Output()
	requireNoError(t, err)
	return string(output)
}

func requirePrograms(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
}

func TestDevPrintsALineThatWorksAndLeavesNothing(t *testing.T) {
	t.Parallel()
	d := startDev(t, testcluster.Prepare(t, 0))
	if answer := d.curl(t); !regexp.MustCompile(`"ORD-\d{8}-000001"`).MatchString(answer) || len(d.urls) != 3 {
		t.Fatalf("got %s after:\n%s", answer, d.welcome)
	}
	for _, url := range d.urls {
		_, err := reserveOnce(url, "", "")
		requireNoError(t, err)
	}
	d.stop(t)
	if left, err := os.ReadDir(d.temp); err != nil || len(left) > 0 {
		t.Fatalf("it left %v: %v", left, err)
	}
}

func TestDevKeepsItsDirectoryAndAsksForItsToken(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 0)
	requireNoError(t, os.WriteFile(filepath.Join(c.Dir, "own.yaml"), []byte("a: {format: 'A{seq}', scoped: true}\r\norders: {format: '"+orderFormat+"'}\r\n"), 0o600))
	for i := range 2 {
		d := startDev(t, c, "--dir", "kept", "--nodes", "2", "--token", "for-ci", "--apply", "own.yaml")
		assertReserveRejected(t, d.urls[1], "", wire.CodeUnauthenticated)
		assertContains(t, d.curl(t, "NUMERO_TOKEN=for-ci"), formatOrder(i+1))
		d.stop(t)
		if strings.Contains(d.welcome, "for-ci") {
			t.Fatalf("it printed the token:\n%s", d.welcome)
		}
	}
	assertContains(t, runNumeroExpectingError(t, c, "dev", "--http", "127.0.0.1:0", "--dir", "kept", "--nodes", "1"), "--nodes 2")
}

func TestDevKeepsAnEditedExample(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 0)
	flags := []string{"--dir", "kept", "--nodes", "1"}
	d := startDev(t, c, flags...)
	runNumero(t, c, "sequence", "update", "orders", "--format", "NEW-{seq}", "--url", d.urls[0])
	assertContains(t, runNumeroExpectingError(t, c, append([]string{"dev", "--http", "127.0.0.1:0"}, flags...)...), "in use", "with --dir")
	d.stop(t)
	assertContains(t, startDev(t, c, flags...).curl(t), "NEW-1")
}

func TestDevRefusesWhatItCannotDoSafely(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 0)
	requireNoError(t, os.WriteFile(filepath.Join(c.Dir, "bad.yaml"), []byte("orders: {format: '{YYYY}-{seq}'}"), 0o600))
	assertContains(t, runNumeroExpectingError(t, c, "dev", "--http", "0.0.0.0:0"), "--token")
	assertContains(t, runNumeroExpectingError(t, c, "dev", "--http", "127.0.0.1:0", "--dir", "."), "choose an empty one")
	assertContains(t, runNumeroExpectingError(t, c, "dev", "--http", "127.0.0.1:0", "--nodes", "1", "--apply", "bad.yaml"), "orders", "yyyy")
}
