package main

import "strings"

// formatHelp lays out the lower part of a command's --help.
func formatHelp(prose string, examples ...string) string {
	return strings.TrimSpace(prose + "\n\nExamples:\n\n\t" + strings.Join(examples, "\n\t"))
}
