package access

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
)

const (
	// The keys are fetched once in this many --reload-intervals, so that a
	// withdrawn one stops working.
	reloadsPerFetch = 30
	// fetchGap is the least time between fetches, whatever tokens arrive.
	fetchGap = time.Second
	// retryGap is the most time between fetches while they fail.
	retryGap = 5 * time.Second
	// fetchPatience is how long a request waits for a fetch.
	fetchPatience = 3 * time.Second
)

// A keySet is the issuer's keys as of one fetch.
type keySet struct {
	keys     []jose.JSONWebKey
	fresh    bool          // false if that fetch failed, and the keys are older
	replaced chan struct{} // closed when the next fetch has ended
}

// issuerKeys follows an issuer's keys. One goroutine makes every fetch.
type issuerKeys struct {
	source            *keySource
	period            time.Duration
	log               *zap.Logger
	succeeded, failed prometheus.Counter

	current atomic.Pointer[keySet]
	wanted  chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newIssuerKeys(source *keySource, period time.Duration, log *zap.Logger, registry prometheus.Registerer) *issuerKeys {
	fetches := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "ackgate_jwks_fetches_total",
		Help: "Fetches of the token issuer's keys. After a failure the older keys stay in use.",
	}, []string{"result"})
	k := &issuerKeys{
		source: source, period: period, log: log, wanted: make(chan struct{}, 1),
		succeeded: fetches.WithLabelValues("success"), failed: fetches.WithLabelValues("failure"),
	}
	k.current.Store(&keySet{replaced: make(chan struct{})})
	return k
}

func (k *issuerKeys) start() {
	var ctx context.Context
	ctx, k.cancel = context.WithCancel(context.Background())
	k.running.Go(func() {
		for ctx.Err() == nil {
			pause := k.period
			if !k.refresh(ctx) {
				pause = min(pause, retryGap)
			}
			due := time.After(pause)
			select {
			case <-time.After(fetchGap):
			case <-ctx.Done():
			}
			select {
			case <-due:
			case <-k.wanted:
			case <-ctx.Done():
			}
		}
	})
}

func (k *issuerKeys) refresh(ctx context.Context) bool {
	old := k.current.Load()
	keys, err := k.source.fetch(ctx)
	if err == nil {
		k.succeeded.Inc()
	} else if keys = old.keys; ctx.Err() == nil {
		k.failed.Inc()
		k.log.Warn("the token issuer's keys cannot be fetched; any older ones stay in use. Check --jwt-issuer and --jwt-jwks-url", zap.Error(err))
	}
	k.current.Store(&keySet{keys: keys, fresh: err == nil, replaced: make(chan struct{})})
	close(old.replaced)
	return err == nil
}

// after asks for a fetch and waits for it, so that the first token of a new key
// is not refused.
func (k *issuerKeys) after(ctx context.Context, old *keySet) *keySet {
	select {
	case k.wanted <- struct{}{}:
	default:
	}
	select {
	case <-old.replaced:
		return k.current.Load()
	case <-time.After(fetchPatience):
	case <-ctx.Done():
	}
	return &keySet{keys: old.keys}
}

func (k *issuerKeys) close() {
	k.cancel()
	k.running.Wait()
}
