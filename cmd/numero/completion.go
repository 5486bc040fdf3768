package main

import (
	"strings"

	"example.com/numero/cmd/numero/internal/terminal"
)

// completionScripts have the shell ask the binary itself, so they never go stale.
var completionScripts = map[string]string{
	"bash": `complete -o default -C numero numero`,
	"zsh": `autoload -U +X bashcompinit && bashcompinit
complete -o default -C numero numero`,
	"fish": `function __numero_complete
    set -lx COMP_LINE (commandline -cp)
    numero
end
complete -f -c numero -a "(__numero_complete)"`,
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (*completionCmd) Help() string {
	return formatHelp("Put the line in your shell's start-up file.", `eval "$(numero completion bash)"`, "numero completion fish | source")
}

func (c *completionCmd) Run(term *terminal.Terminal) error {
	return term.Lines(strings.Split(completionScripts[c.Shell], "\n"))
}
