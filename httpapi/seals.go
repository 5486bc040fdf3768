package httpapi

import (
	"io"

	"example.com/numero/api"
)

func sealCluster(c *requestContext) error {
	if _, err := decodeBody[struct{}](c); err != nil {
		return err
	}
	return c.response.sendResult(c.service.Seals.Seal(c.ctx, c.principal))
}

func unsealCluster(c *requestContext) error { return handleRequest(c, c.service.Seals.Unseal) }

func liftFloor(c *requestContext) error {
	request, err := decodeBody[api.LiftFloorRequest](c)
	if err != nil {
		return err
	}
	return c.response.sendResult(c.service.Seals.LiftFloor(c.ctx, c.principal, request))
}

func downloadBackup(c *requestContext) error {
	return c.response.sendFile("application/octet-stream", c.service.Backups.GetFileName(), func(file io.Writer) error {
		return c.service.Backups.Write(c.ctx, c.principal, file)
	})
}
