package service

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

const maxRateLimiters = 16 << 10

// rateLimits holds a token bucket for each token that has a rate.
type rateLimits struct {
	limiters *lru.Cache[fsm.TokenID, *rate.Limiter]
}

func newRateLimits() *rateLimits {
	limiters, _ := lru.New[fsm.TokenID, *rate.Limiter](maxRateLimiters) // fails only for a size below 1
	return &rateLimits{limiters}
}

// getTokenRate returns the token's limit in numbers a second, or 0 if it has none.
func getTokenRate(token *fsm.Token) int {
	if token.Rate == 0 && api.Role(token.Role) == api.RoleHold {
		return api.DefaultHoldTokenRate
	}
	return token.Rate
}

// consume takes count numbers from the token's bucket, or returns an error.
func (r *rateLimits) consume(token *fsm.Token, count int64) error {
	limit := getTokenRate(token)
	switch {
	case limit == 0:
		return nil
	case count > int64(limit):
		return newForbiddenError(catalog.CountAboveRate(limit, count))
	case !r.getLimiter(token.Hash.ID(), limit).AllowN(time.Now(), int(count)):
		return NewError(errorcode.RateLimited, "", catalog.RateExceeded(limit))
	}
	return nil
}

func (r *rateLimits) getLimiter(id fsm.TokenID, limit int) *rate.Limiter {
	limiter, found := r.limiters.Get(id)
	if found {
		return limiter
	}
	limiter = rate.NewLimiter(rate.Limit(limit), limit)
	concurrent, found, _ := r.limiters.PeekOrAdd(id, limiter)
	if found {
		return concurrent
	}
	return limiter
}

// checkRateLimit counts an operation against the token's rate, in its first attempt only.
func (e *execution) checkRateLimit(count int64) error {
	if e.isRateLimitChecked {
		return nil
	}
	e.isRateLimitChecked = true
	return e.rateLimits.consume(e.principal.token, count)
}
