package main

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"example.com/numero/cmd/numero/internal/terminal"
)

func eachCommand(visit func(*kong.Node)) {
	var walk func(*kong.Node)
	walk = func(node *kong.Node) {
		visit(node)
		for _, child := range node.Children {
			walk(child)
		}
	}
	walk(silentParser().Model.Node)
}

func silentParser() *kong.Kong { return newParser(terminal.New(nil, io.Discard, io.Discard), nil) }

var (
	exampleCall = regexp.MustCompile(`(?m)(?:^\s+|\$\(|\| )numero ((?:'[^']*'|[^'|>)&#\n])+)`)
	shellWord   = regexp.MustCompile(`'[^']*'|\S+`)
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	parser := silentParser()
	eachCommand(func(node *kong.Node) {
		examples := exampleCall.FindAllStringSubmatch(strings.ReplaceAll(node.Help+"\n"+node.Detail, "\\\n", ""), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", commandPath(node))
		}
		for _, example := range examples {
			args := shellWord.FindAllString(example[1], -1)
			for i := range args {
				args[i] = strings.Trim(args[i], "'")
			}
			if traced, err := kong.Trace(parser, args); err != nil || traced.Error != nil {
				t.Errorf("%s: the example %q does not parse: %v", commandPath(node), example[1], traced.Error)
			}
		}
	})
}

// A node's variables are set wherever it runs, and must not steer a command that is run beside it.
func TestClientCommandsShareOnlyCredentialsWithServe(t *testing.T) {
	serve, clients := map[string]bool{}, map[string]string{}
	eachCommand(func(node *kong.Node) {
		isClient := slices.ContainsFunc(node.Flags, func(flag *kong.Flag) bool { return flag.Name == "url" })
		for _, flag := range node.Flags {
			if isClient && len(flag.Envs) == 0 {
				t.Errorf("%s --%s has no variable", commandPath(node), flag.Name)
			}
			for _, variable := range flag.Envs {
				serve[variable] = serve[variable] || node.Name == "serve"
				if isClient {
					clients[variable] = commandPath(node)
				}
			}
		}
	})
	for variable, command := range clients {
		if serve[variable] && variable != "NUMERO_SECRET_FILE" {
			t.Errorf("%s reads %s", command, variable)
		}
	}
}

func TestArgumentsMustBeText(t *testing.T) {
	var stderr strings.Builder
	if code := run(t.Context(), []string{"completion", "\xff"}, terminal.New(nil, io.Discard, &stderr)); code != exitUsage || !strings.Contains(stderr.String(), "UTF-8") {
		t.Errorf("exit code %d: %s", code, &stderr)
	}
}
