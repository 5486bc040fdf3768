package main

import (
	"runtime"
	"runtime/debug"

	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/fsm"
)

// version is set by the linker in a release.
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

type versionCommand struct {
	JSON bool `help:"Print JSON."`
}

func (*versionCommand) Help() string {
	return formatHelp("The format is the newest of data and backups that this build reads.",
		"numero version")
}

func (c *versionCommand) Run(term *terminal.Terminal) error {
	build := struct {
		Version  string `json:"version"`
		Format   int    `json:"format"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{buildVersion(), fsm.Version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if c.JSON {
		return term.JSON(build)
	}
	return term.Printf("numero %s (format %d, %s, %s)", build.Version, build.Format, build.Go, build.Platform)
}
