package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// codeBlocks gives a page's fenced blocks of one language.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

// shows reports whether output is what a page shows, in which "..." is any text and spacing is free.
func shows(shown, output string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(shown)), `\.\.\.`, ".*") + "$").MatchString(squeeze(output))
}

func TestCommandsOfTheManual(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	for _, page := range []string{"cli.md", "migrating.md", "counters.md", "recipes.md", "auditing.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			env, _ := startCluster(t, 1)
			dir := t.TempDir()
			for _, step := range strings.Split("\n"+strings.Join(codeBlocks(t, page, "console"), ""), "\n$ ")[1:] {
				line, shown, _ := strings.Cut(step, "\n")
				if file, isFile := strings.CutPrefix(line, "cat "); isFile {
					if err := os.WriteFile(filepath.Join(dir, file), []byte(shown), 0o600); err != nil {
						t.Fatal(err)
					}
					continue
				}
				command := exec.CommandContext(t.Context(), "sh", "-c", line)
				command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE")}
				for name, value := range env {
					command.Env = append(command.Env, name+"="+value)
				}
				expectsFailure := strings.HasPrefix(shown, "numero: ")
				if output, err := command.CombinedOutput(); (err != nil) != expectsFailure || !shows(shown, string(output)) {
					t.Errorf("$ %s\n%s(%v) but the page shows\n%s", line, output, err, shown)
				}
			}
		})
	}
}

// The page's first block is a program. The others go at the end of its main, and their comments are their output.
func TestGoCodeOfTheManual(t *testing.T) {
	t.Parallel()
	env, _ := startCluster(t, 1)
	blocks := codeBlocks(t, "go-client.md", "go")
	program := strings.TrimSuffix(blocks[0], "}\n") + strings.Join(blocks[1:], "") + "}\n"
	shown := "ORD-...-000001 <nil>"
	for _, comment := range regexp.MustCompile(`(?m)^\s*// (.*)`).FindAllStringSubmatch(program, -1) {
		shown += "\n" + comment[1]
	}
	const address = `"http://127.0.0.1:7400"}`
	if strings.Count(program, "http://") != 1 || !strings.Contains(program, address) {
		t.Fatal("the program's address cannot be replaced")
	}
	program = strings.NewReplacer(`"fmt"`, `"errors"; "fmt"`, address, `"`+env["NUMERO_URL"]+`"}, Token: "`+testToken+`"`).Replace(program)
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), "go", "run", file).CombinedOutput(); err != nil || !shows(shown, string(output)) {
		t.Errorf("got\n%s(%v) but the page shows\n%s", output, err, shown)
	}
}
