package mutation

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// The mutations touch different lines, so one compilation shows that each still fits the source.
func TestEveryPatchStillApplies(t *testing.T) {
	var patches []Patch
	var packages []string
	for _, m := range Mutations {
		for _, p := range m.Patches {
			patches, packages = append(patches, p), append(packages, path.Join(module, p.Package))
		}
	}
	overlayFile, err := writeOverlay(t.TempDir(), patches)
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), "go", append([]string{"build", "-overlay", overlayFile}, packages...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
}

func TestAPatchThatDoesNotMatchIsRejected(t *testing.T) {
	if _, err := applyPatches([]Patch{{Package: "fsm", Old: "no such text"}}); err == nil {
		t.Fatal("expected an error")
	}
}

func TestTheProductReachesNothingOfTheHarness(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+"/cmd/numero").Output()
	packages := strings.Fields(string(output))
	if err != nil || !slices.Contains(packages, module+"/fsm") {
		t.Fatalf("cannot list the product's packages: %v", err)
	}
	for _, name := range packages {
		if strings.HasPrefix(name, module+"/scripts/") {
			t.Errorf("numero imports %s", name)
		}
	}
}
