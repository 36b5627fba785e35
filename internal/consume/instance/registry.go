// Package instance keeps consumer instances, as Confluent's REST Proxy and Strimzi's bridge have
// them. An instance is a Kafka consumer that lives in one replica, and that a client drives with
// separate calls to subscribe, poll, seek and commit. The package knows nothing of HTTP.
//
//	registry.go         creating and finding instances, and closing them at shutdown
//	instance.go         an instance's state, and deleting it
//	lock.go             one call at a time, and which calls end another's wait
//	subscription.go     subscribing to topics, and finding those that exist
//	assignment.go       assigning partitions without membership of the group
//	membership.go       joining, and the heartbeats and expiry between calls
//	poll.go             a poll's steps
//	deliver.go          handing a page to the client, and moving the positions past it
//	offsets.go          commits
//	seek.go             seeks
//	recreated.go        positions in a topic that has been deleted and created anew
//	partition_limit.go  how many partitions the instances can have between them
//	errors.go           the errors that the routes tell apart
package instance

import (
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/semaphore"

	"ackgate/internal/background"
	"ackgate/internal/consume/coordinator"
	"ackgate/internal/consume/fetch"
	"ackgate/internal/consume/group"
	"ackgate/internal/kafka"
	"ackgate/internal/kafka/cluster"
)

// Settings are the limits of a Registry.
type Settings struct {
	// MaxInstances is the number of instances from which a client may only fill its own share.
	MaxInstances int
	// IdleTimeout is how long an instance may go without a call before it expires.
	IdleTimeout time.Duration
}

// Dependencies are the parts that instances work with.
type Dependencies struct {
	Consumer    *group.Consumer
	Coordinator *coordinator.Client
	Fetcher     *fetch.Fetcher
	Metadata    *cluster.Cache
}

// An ID names an instance. It includes the client, so no client can reach another's instances.
type ID struct{ Client, Group, Name string }

// A Registry has the instances of one replica. It is safe for concurrent use.
type Registry struct {
	settings Settings
	with     Dependencies
	// tasks has one goroutine for each instance.
	tasks   *background.Group
	expired prometheus.Counter
	// sharedPartitions is what the instances' partitionShares are taken from.
	sharedPartitions *semaphore.Weighted

	mu        sync.Mutex
	instances map[ID]*Instance
	// countByClient has the number of instances of each client that has any.
	countByClient map[string]int
}

// NewRegistry returns an empty Registry. The caller must call Close while Kafka can still be reached.
func NewRegistry(settings Settings, with Dependencies, registerer prometheus.Registerer) *Registry {
	r := &Registry{
		settings:         settings,
		with:             with,
		tasks:            background.NewGroup(),
		sharedPartitions: semaphore.NewWeighted(sharedPartitions),
		instances:        map[ID]*Instance{},
		countByClient:    map[string]int{},
	}
	metrics := promauto.With(registerer)
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "ackgate_consumer_instances",
		Help: "Consumer instances that this replica keeps. --max-consumer-instances is the limit.",
	}, r.count)
	r.expired = metrics.NewCounter(prometheus.CounterOpts{
		Name: "ackgate_consumer_instances_expired_total",
		Help: "Consumer instances that were deleted because they had no request for --consumer-instance-timeout.",
	})
	return r
}

func (r *Registry) count() float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return float64(len(r.instances))
}

// Create adds an instance. It does not contact Kafka. clientCount is the number of clients that
// share MaxInstances, or 0 if no clients are listed.
func (r *Registry) Create(id ID, options Options, clientCount int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.instances[id] != nil {
		return ErrNameInUse
	}
	err := r.checkRoom(id.Client, clientCount)
	if err != nil {
		return err
	}
	created := newInstance(r, id, options)
	started := r.tasks.Go(created.runInBackground)
	if !started {
		return kafka.ErrShuttingDown
	}
	r.instances[id] = created
	r.countByClient[id.Client]++
	return nil
}

// checkRoom returns an error if a client may not create another instance. The caller must hold mu.
//
// Below MaxInstances, any client may create one. From there on, a client may only while it has less
// than an equal share of MaxInstances. One client therefore cannot lock the others out, and the
// registry has at most about twice MaxInstances.
func (r *Registry) checkRoom(client string, clientCount int) error {
	limit := r.settings.MaxInstances
	if len(r.instances) < limit {
		return nil
	}
	if clientCount <= 1 {
		return ErrTooManyInstances
	}
	owned := r.countByClient[client]
	if owned*clientCount < limit {
		return nil
	}
	return fmt.Errorf("this client has its share of consumer instances or more (%d), and %w", owned, ErrTooManyInstances)
}

// Find returns an instance, and restarts the time until it expires.
func (r *Registry) Find(id ID) (*Instance, error) {
	r.mu.Lock()
	found := r.instances[id]
	r.mu.Unlock()
	if found == nil {
		return nil, ErrNotFound
	}
	found.lock.noteUse()
	return found, nil
}

func (r *Registry) remove(id ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.instances, id)
	r.countByClient[id.Client]--
	if r.countByClient[id.Client] == 0 {
		delete(r.countByClient, id.Client)
	}
}

// Close takes every instance out of its group, and returns within about shutdownTimeout. It commits
// nothing, because a client may not have handled the records of its last poll.
func (r *Registry) Close() {
	r.tasks.Stop()
	r.tasks.Wait()
}
