package httpapi

import (
	"net/http"

	"example.com/numero/service"
)

// route is one method and path of the API.
type route struct {
	method, path string
	// permission is that of the route's operation, checked before the body is read.
	permission service.Permission
	handle     func(*requestContext) error
	// query lists the accepted query parameters, separated by spaces.
	query string
}

const (
	get  = http.MethodGet
	put  = http.MethodPut
	post = http.MethodPost
	del  = http.MethodDelete

	sequencePath  = "/v1/sequences/{key}"
	livenessPath  = "/livez"
	readinessPath = "/readyz"

	paged    = "page_size page_token"
	dated    = "period date_from date_to "
	anyQuery = "*"
)

// public is the permission of a route that needs no token.
var public service.Permission

func listRoutes() []route {
	return []route{
		{post, sequencePath + "/reserve", service.PermissionReserve, reserveNumbers, ""},
		{post, "/v1/reserve/each", service.PermissionReserve, reserveEach, ""},
		{post, "/v1/reserve", service.PermissionReserve, reserveAll, ""},
		{post, sequencePath + "/holds", service.PermissionHold, createHold, ""},
		{post, sequencePath + "/holds/confirm", service.PermissionReserve, confirmHold, ""},
		{post, sequencePath + "/preview", service.PermissionPreview, previewSequence, ""},
		{post, "/v1/preview", service.PermissionRead, previewDefinition, ""},
		{post, sequencePath + "/claim", service.PermissionReserve, claimNumber, ""},
		{post, sequencePath + "/void", service.PermissionReserve, voidNumber, ""},

		{get, "/v1/sequences", service.PermissionRead, listSequences, "q category enabled " + paged},
		{get, "/v1/categories", service.PermissionRead, listCategories, paged},
		{get, sequencePath, service.PermissionRead, getSequence, ""},
		{put, sequencePath, service.PermissionManage, putSequence, "dry_run restart actor source"},
		{del, sequencePath, service.PermissionManage, deleteSequence, "force actor source"},
		{get, sequencePath + "/revisions", service.PermissionRead, listRevisions, paged},
		{get, sequencePath + "/counters", service.PermissionRead, listCounters, "q sort scope order " + dated + paged},
		{post, sequencePath + "/advance", service.PermissionManage, advanceCounter, "dry_run"},
		{post, sequencePath + "/import", service.PermissionManage, importRows, ""},
		{post, sequencePath + "/close", service.PermissionManage, closePeriods, ""},
		{get, sequencePath + "/scopes", service.PermissionRead, listScopes, "q sort scope order " + paged},
		{post, sequencePath + "/scopes", service.PermissionManage, setScope, ""},
		{del, sequencePath + "/scopes/{scope}", service.PermissionAdmin, deleteScope, "actor source"},
		{get, sequencePath + "/ranges", service.PermissionRead, listRanges, "scope " + paged},
		{post, sequencePath + "/ranges", service.PermissionManage, addRange, ""},

		{get, sequencePath + "/ledger", service.PermissionRead, listLedger, "from to scope source caller actor reference kind order expand format " + dated + paged},
		{get, sequencePath + "/gaps", service.PermissionRead, listGaps, "format scope order " + dated + paged},
		{get, sequencePath + "/report", service.PermissionRead, listReport, "format scope order " + dated + paged},
		{get, "/v1/ledger", service.PermissionRead, readFeed, "after wait sequence expand page_size"},
		{get, sequencePath + "/refusals", service.PermissionRead, listRefusals, paged},
		{get, sequencePath + "/activity", service.PermissionRead, listActivity, "from to " + paged},
		{get, sequencePath + "/explain", service.PermissionRead, explainNumber, "number scope date"},
		{get, "/v1/explain", service.PermissionRead, findNumber, "near number scope date " + paged},
		{post, sequencePath + "/erase", service.PermissionAdmin, eraseRecords, ""},

		{get, sequencePath + "/checkpoints", service.PermissionAudit, listCheckpoints, "period order " + paged},
		{get, sequencePath + "/audit-export", service.PermissionAudit, downloadAuditExport, "period"},
		{get, "/v1/audit-key", service.PermissionRead, getAuditKey, ""},
		{get, "/v1/audit-log", service.PermissionReadAuditLog, listAuditLog, "action order " + paged},

		{get, "/v1/whoami", service.PermissionAnyToken, getOwnToken, ""},
		{get, "/v1/tokens", service.PermissionAdmin, listTokens, "q sort order " + paged},
		{post, "/v1/tokens", service.PermissionAdmin, createToken, ""},
		{del, "/v1/tokens/{id}", service.PermissionAdmin, revokeToken, ""},
		{get, "/v1/tenants", service.PermissionAdmin, listTenants, "q " + paged},
		{post, "/v1/tenants", service.PermissionOperate, createTenant, ""},
		{get, "/v1/tenants/{name}", service.PermissionRead, getTenant, ""},
		{del, "/v1/tenants/{name}", service.PermissionAdmin, deleteTenant, ""},

		{get, "/v1/cluster", service.PermissionRead, getCluster, ""},
		{post, "/v1/cluster/init", service.PermissionOperate, initCluster, ""},
		{post, "/v1/cluster/join", service.PermissionOperate, joinCluster, ""},
		{post, "/v1/cluster/leave", service.PermissionOperate, leaveCluster, ""},
		{post, "/v1/cluster/transfer", service.PermissionOperate, transferLeadership, ""},
		{post, "/v1/cluster/verify", service.PermissionOperate, verifyCluster, ""},
		{post, "/v1/cluster/seal", service.PermissionOperate, sealCluster, ""},
		{post, "/v1/cluster/unseal", service.PermissionOperate, unsealCluster, ""},
		{post, "/v1/cluster/lift-floor", service.PermissionOperate, liftFloor, ""},
		{get, "/v1/snapshot", service.PermissionOperate, downloadBackup, ""},

		{get, livenessPath, public, checkLiveness, anyQuery},
		{get, readinessPath, public, checkReadiness, anyQuery},
		{get, "/metrics", service.PermissionMonitor, getMetrics, anyQuery},
		{get, "/debug/pprof/{profile:[a-z]*}", service.PermissionOperate, getProfile, anyQuery},
		{get, "/openapi.yaml", public, getSpec, anyQuery},
		{get, "/", public, getConsoleFile, anyQuery},
		{get, "/console/{file:.*}", public, getConsoleFile, anyQuery},
	}
}
