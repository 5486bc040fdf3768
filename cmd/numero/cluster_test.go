package main

import (
	"strings"
	"testing"

	"example.com/numero/httpapi/wire"
)

func TestDescribeSealNamesBothTheMemberAndTheArchive(t *testing.T) {
	description := describeSeal(&wire.Seal{Reason: "rollback", Member: "n3", Archive: "/mnt/backups"})
	if !strings.Contains(description, "n3") || !strings.Contains(description, "/mnt/backups") {
		t.Errorf("description = %q, expected the member n3 and the archive /mnt/backups", description)
	}
}
