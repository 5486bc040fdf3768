package service

import (
	"context"
	"runtime"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/internal/fairshare"
)

const (
	// FreeBufferBytes is the buffer size that a request can use without a
	// reservation, so that large and slow requests cannot starve ordinary ones.
	FreeBufferBytes = 4 << 10
	// maxBufferBytes bounds the larger buffers of all requests together.
	maxBufferBytes = 32 << 20
	// MaxTenantBufferBytes is the part of those that one tenant can reserve.
	MaxTenantBufferBytes = maxBufferBytes * 3 / 4

	// freeNumberCount is the count that a reserve can have however long the backlog is.
	freeNumberCount = 100
	// maxBacklogCount bounds the numbers of larger reserves that are not yet formatted.
	maxBacklogCount = 20 * api.MaxTotalCount

	// slotTimeout bounds the wait for a view, an analysis slot or a share of Apply.
	slotTimeout = 10 * time.Second
)

// Admission divides the node's memory and processors among tenants. One tenant
// can use at most three quarters of a quota, and waiting tenants take turns at
// a semaphore.
type Admission struct {
	buffers, backlog *fairshare.Quota
	// cpu bounds the goroutines that decode or format large requests. Go's
	// scheduler has no priorities, so a thousand of them would delay Raft's
	// heartbeats until the leader lost its term. A tenant leaves a processor idle,
	// because Go polls the network only every 10 ms while none is.
	cpu *fairshare.Semaphore
	// views bounds the open views and dry runs.
	views *fairshare.Semaphore
	// analyses bounds the collision analyses, of which a tenant runs one at a time.
	analyses *fairshare.Semaphore
	// applyCosts bounds the work that each tenant has queued for Apply.
	applyCosts *fairshare.WeightedSemaphores
}

func newAdmission() *Admission {
	processorCount := runtime.GOMAXPROCS(0)
	viewsPerTenant := max(processorCount, 2)
	return &Admission{
		buffers:    fairshare.NewQuota(maxBufferBytes, MaxTenantBufferBytes),
		backlog:    fairshare.NewQuota(maxBacklogCount, maxBacklogCount*3/4),
		cpu:        fairshare.NewSemaphore(processorCount, max(processorCount*3/4, 1)),
		views:      fairshare.NewSemaphore(max(4*viewsPerTenant, 16), viewsPerTenant),
		analyses:   fairshare.NewSemaphore(max(processorCount/2, 2), 1),
		applyCosts: fairshare.NewWeightedSemaphores(maxTenantApplyCost),
	}
}

// Usage is what all requests of a node hold.
type Usage struct {
	BufferBytes, BacklogCount int64
	// CPUTenantCount is the number of tenants that hold or await a CPU slot.
	CPUTenantCount int
}

// GetUsage returns the present usage.
func (a *Admission) GetUsage() Usage {
	return Usage{BufferBytes: a.buffers.GetUsed(), BacklogCount: a.backlog.GetUsed(), CPUTenantCount: a.cpu.CountKeys()}
}

func newBusyError(resource catalog.Message) error {
	return NewError(errorcode.Overloaded, "", catalog.NodeBusy(resource))
}

// acquireSlot waits for a slot of key, and returns overloaded after slotTimeout.
func acquireSlot(ctx context.Context, semaphore *fairshare.Semaphore, key string, resource func() catalog.Message) error {
	if semaphore.TryAcquire(key) {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, slotTimeout)
	defer cancel()
	err := semaphore.Acquire(bounded, key)
	if err != nil && ctx.Err() == nil {
		return newBusyError(resource())
	}
	return err
}

// addToBacklog rejects a large reserve, before it consumes anything, if too many
// numbers wait to be formatted. Only the first attempt adds to the backlog.
func (e *execution) addToBacklog(count int64) error {
	if count <= freeNumberCount || e.backlogCount > 0 {
		return nil
	}
	if !e.admission.backlog.TryAdd(e.principal.tenant, count) {
		return newBusyError(catalog.ResourceBacklog())
	}
	e.backlogCount = count
	return nil
}

// ResetBuffer returns buffer emptied for reuse, or nil if it is too large to be
// kept without a reservation.
func ResetBuffer(buffer []byte) []byte {
	if cap(buffer) > FreeBufferBytes {
		return nil
	}
	return buffer[:0]
}

// Lease records the memory and the CPU slot that a protocol uses to decode one
// request and to encode its response. It is for one goroutine at a time, which
// must call Close. The zero value holds nothing and can only be closed.
type Lease struct {
	admission *Admission
	tenant    string

	bufferBytes, numberCount int64
	hasCPU                   bool
}

// NewLease returns an empty lease for the principal's tenant.
func (a *Admission) NewLease(principal Principal) Lease {
	return Lease{admission: a, tenant: principal.tenant}
}

// CheckBufferBytes returns the error that ReserveBufferBytes would, and reserves nothing.
func (l *Lease) CheckBufferBytes(byteCount int) error {
	if int64(byteCount) > l.admission.buffers.GetAvailable(l.tenant) {
		return newBusyError(catalog.ResourceBuffers())
	}
	return nil
}

// ReserveBufferBytes reserves memory until Close, or returns overloaded.
func (l *Lease) ReserveBufferBytes(byteCount int) error {
	if !l.admission.buffers.TryAdd(l.tenant, int64(byteCount)) {
		return newBusyError(catalog.ResourceBuffers())
	}
	l.bufferBytes += int64(byteCount)
	return nil
}

// SetNumberCount declares how many numbers the response has. They count towards
// the backlog while the lease holds or awaits a CPU slot. Call it without one.
func (l *Lease) SetNumberCount(count int64) {
	if count > freeNumberCount {
		l.numberCount = count
	}
}

// AcquireCPU blocks until the lease has a CPU slot. Call it before long
// computation, and call ReleaseCPU before any wait for a client or for the log.
func (l *Lease) AcquireCPU() {
	if l.hasCPU {
		return
	}
	l.admission.backlog.Add(l.tenant, l.numberCount)
	_ = l.admission.cpu.Acquire(context.Background(), l.tenant) // fails only when the context ends
	l.hasCPU = true
}

// ReleaseCPU releases the CPU slot, if the lease has one.
func (l *Lease) ReleaseCPU() {
	if !l.hasCPU {
		return
	}
	l.admission.cpu.Release(l.tenant)
	l.admission.backlog.Add(l.tenant, -l.numberCount)
	l.hasCPU = false
}

// Close releases all that the lease holds. The lease can then be used again.
func (l *Lease) Close() {
	l.ReleaseCPU()
	if l.bufferBytes > 0 {
		l.admission.buffers.Add(l.tenant, -l.bufferBytes)
	}
	l.bufferBytes, l.numberCount = 0, 0
}
