package fsm

import (
	"math"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

const (
	// maxQueuedJobs bounds the unfinished jobs of one queue.
	maxQueuedJobs = 64
	// maxFinishedJobs is how many finished jobs keep their counts for View.GetJob.
	maxFinishedJobs = 1024
)

// The queues that belong to no tenant.
const (
	clusterQueue = 0
	sweepQueue   = math.MaxUint32
)

// jobQueue holds the unfinished and recently finished jobs. Each tenant has a
// queue, whose jobs run in order. Ticks serve the queues round-robin, so one
// tenant's backlog does not delay another tenant's job.
type jobQueue struct {
	*state
	// lastTickIndex is the log index of the last entry in which a tick did work.
	lastTickIndex uint64
}

// startJob appends a job to the queue that it names, and returns its number.
func (s *jobQueue) startJob(j *Job) (int64, *CommandError) {
	if s.countQueuedJobs(j.Queue) >= maxQueuedJobs {
		return 0, newError(errorcode.Overloaded, catalog.JobQueueFull(maxQueuedJobs))
	}
	return s.enqueueJob(j), nil
}

// enqueueJob is startJob without the limit, for work that must not be skipped.
func (s *jobQueue) enqueueJob(j *Job) int64 {
	s.meta.JobsStarted++
	number := s.meta.JobsStarted
	if s.meta.hasJobQueues() {
		s.put(tableJobQueue.getTenantPrefix(j.Queue).appendInt64(number), nil)
	} else {
		j.Queue = 0
	}
	s.save(getJobKey(number), j)
	return number
}

func (s *jobQueue) countQueuedJobs(queue uint32) (count int64) {
	if !s.meta.hasJobQueues() {
		return s.meta.JobsStarted - s.meta.JobsDone
	}
	for range s.scanPrefix(tableJobQueue.getTenantPrefix(queue)) {
		count++
	}
	return count
}

// selectNextJob returns the first job of the queue after the one last served.
func (s *jobQueue) selectNextJob() int64 {
	if s.meta.hasJobQueues() {
		queues := tableJobQueue.getPrefix()
		for _, from := range []key{tableJobQueue.getTenantPrefix(s.meta.LastJobQueue).getUpperBound(), queues} {
			for k := range s.scanRange(from, queues.getUpperBound(), false) {
				return k.parseLastInt64()
			}
		}
	}
	return s.meta.JobsDone + 1
}

// stepJob does one step of one job. At least one job must be unfinished.
func (s *jobQueue) stepJob() {
	number := s.selectNextJob()
	j, _ := s.load[Job](getJobKey(number))
	s.meta.LastJobQueue = j.Queue
	if j.step(s.state, number) {
		s.finishJob(number, j.Queue)
		j = Job{Records: j.Records, Counters: j.Counters, Done: true}
	}
	s.save(getJobKey(number), &j)
}

func (s *jobQueue) finishJob(number int64, queue uint32) {
	s.meta.JobsDone++
	if !s.meta.hasJobQueues() {
		s.remove(getJobKey(number - maxQueuedJobs))
		return
	}
	s.remove(tableJobQueue.getTenantPrefix(queue).appendInt64(number))
	slot := tableFinishedJob.getPrefix().appendInt64(s.meta.JobsDone % maxFinishedJobs)
	if evicted, found := s.load[int64](slot); found {
		s.remove(getJobKey(evicted))
	}
	s.save(slot, &number)
}

// enqueueFormat1Jobs puts the unfinished jobs of format 1 in the cluster's queue.
func (s *jobQueue) enqueueFormat1Jobs() {
	for number := s.meta.JobsDone + 1; number <= s.meta.JobsStarted; number++ {
		s.put(tableJobQueue.getTenantPrefix(clusterQueue).appendInt64(number), nil)
	}
}

// claimTick reports whether a tick may do work. Only the first of an entry may,
// so that many waiting requests cannot make one entry long.
func (s *jobQueue) claimTick() bool {
	isFirst := s.lastTickIndex != s.meta.Applied
	s.lastTickIndex = s.meta.Applied
	return isFirst || !s.meta.hasJobQueues()
}

// GetJob returns a job's progress. The counts of a job are retained only for a bounded number of later jobs.
func (v *View) GetJob(number int64) (j Job, err error) {
	defer recoverStorageError(&err)
	j, found := v.state.load[Job](getJobKey(number))
	j.Done = j.Done || !found && number <= v.state.meta.JobsStarted
	return j, nil
}
