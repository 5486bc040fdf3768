package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/numero/internal/testcluster"
)

var shellBlock = regexp.MustCompile("(?ms)^ *```sh\n(.*?)^ *```")

// manualPage is a file of the manual. Its test must run each block that is fenced as
// sh, in order. A block that no test can run is fenced as shell.
type manualPage struct {
	t      *testing.T
	c      *testcluster.Cluster
	blocks []string
	// bin holds a program named numero.
	bin string
}

func openPage(t *testing.T, c *testcluster.Cluster, file string) *manualPage {
	t.Helper()
	requirePrograms(t, "bash")
	p := &manualPage{t: t, c: c, bin: t.TempDir()}
	requireNoError(t, os.Symlink(c.Binary, filepath.Join(p.bin, "numero")))
	for _, match := range shellBlock.FindAllStringSubmatch(readFile(t, testcluster.GetRepositoryRoot(), file), -1) {
		p.blocks = append(p.blocks, match[1])
	}
	t.Cleanup(func() {
		if len(p.blocks) > 0 && !t.Failed() {
			t.Errorf("no test runs this block of %s:\n%s", file, p.blocks[0])
		}
	})
	return p
}

func (p *manualPage) nextBlock() (block string) {
	p.t.Helper()
	if len(p.blocks) == 0 {
		p.t.Fatal("the page has no more blocks")
	}
	block, p.blocks = p.blocks[0], p.blocks[1:]
	return block
}

// runNextBlock runs the next block, with pairs of old and new text replaced, as someone who says yes to each question.
func (p *manualPage) runNextBlock(replace ...string) string {
	p.t.Helper()
	return p.runShell(strings.NewReplacer(replace...).Replace(p.nextBlock()))
}

func (p *manualPage) runShell(script string, env ...string) string {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), 2*testcluster.Timeout)
	defer cancel()
	const endJobs = `trap 'for job in $(jobs -p); do kill "$job"; wait "$job"; done' EXIT` + "\n"
	command := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", endJobs+script)
	command.Dir, command.Stdin, command.WaitDelay = p.c.Dir, strings.NewReader("yes\n"), time.Second
	command.Env = append(append(p.c.NewCommand(ctx).Env, p.formatPathVariable()), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s\nended with %v:\n%s", script, err, output)
	}
	return string(output)
}

func (p *manualPage) formatPathVariable() string {
	return "PATH=" + p.bin + string(os.PathListSeparator) + os.Getenv("PATH")
}
