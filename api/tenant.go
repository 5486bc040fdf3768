package api

import "time"

// Tenant is one item of GET /v1/tenants.
type Tenant struct {
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	Sequences int       `json:"sequences"`
}

// TenantRequest is the body of POST /v1/tenants.
type TenantRequest struct {
	Name string `json:"name"`
}
