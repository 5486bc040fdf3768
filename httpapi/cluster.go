package httpapi

func getCluster(c *requestContext) error {
	return c.response.sendResult(c.service.Cluster.GetStatus(c.ctx, c.principal))
}

func initCluster(c *requestContext) error { return handleRequest(c, c.service.Cluster.Init) }

func joinCluster(c *requestContext) error { return handleRequest(c, c.service.Cluster.Join) }

func leaveCluster(c *requestContext) error { return handleRequest(c, c.service.Cluster.Leave) }

func transferLeadership(c *requestContext) error {
	return handleRequest(c, c.service.Cluster.TransferLeadership)
}

func verifyCluster(c *requestContext) error {
	return c.response.sendResult(c.service.Cluster.Verify(c.ctx, c.principal))
}
