//go:build linux

package system

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"example.com/numero/internal/testcluster"
)

// The versions that are installed. conda-forge's etcd is years old and it has
// no NATS, so those two are built from their makers' modules.
const (
	EtcdVersion     = "3.7.5"
	NATSVersion     = "2.15.4"
	RedisVersion    = "8.8.0"
	PostgresVersion = "18.6"
)

// Programs finds the servers, and installs each on first use.
type Programs struct {
	// Dir is where the peers are installed.
	Dir string
	// Numero is the binary to measure.
	Numero string
}

// buildFromModule builds a main package. `go install` refuses a module that has
// replace directives, as etcd's has, so a module is made for the purpose.
func (p Programs) buildFromModule(ctx context.Context, name, module, version string) (string, error) {
	program := filepath.Join(p.Dir, "bin", name+"-"+version)
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	log.Printf("building %s %s", name, version)
	source, err := os.MkdirTemp(p.Dir, "build-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	for _, step := range [][]string{{"mod", "init", "peer"}, {"get", module + "@v" + version}, {"build", "-o", program, module}} {
		if _, err := runCommand(NewCommand(ctx, append([]string{"go", "-C", source}, step...)...)); err != nil {
			return "", err
		}
	}
	return program, nil
}

// installFromConda installs a package, and gives the directory of its programs.
func (p Programs) installFromConda(ctx context.Context, name, version string) (string, error) {
	prefix := filepath.Join(p.Dir, name+"-"+version)
	bin := filepath.Join(prefix, "bin")
	if _, err := os.Stat(bin); err == nil {
		return bin, nil
	}
	log.Printf("installing %s %s from conda-forge", name, version)
	if _, err := runCommand(NewCommand(ctx, "micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge", name+"="+version)); err != nil {
		os.RemoveAll(prefix)
		return "", err
	}
	return bin, nil
}

// NewCommand prepares a program to run with its default settings, whatever this environment sets.
func NewCommand(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Env = testcluster.GetCleanEnvironment()
	return command
}

// runCommand returns the standard output of command. An error includes its standard error.
func runCommand(command *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout, nil
}
