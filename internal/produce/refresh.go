package produce

import (
	"context"
	"time"

	"go.uber.org/zap"
)

const (
	refreshInterval = 3 * time.Second
	// The pace while Kafka or a topic in use is unhealthy.
	unhealthyInterval = 250 * time.Millisecond
	// The least time between refreshes, however many nudges come.
	nudgeInterval = 100 * time.Millisecond

	// downAfter is how long every broker may be silent before Kafka counts as
	// down. The request goes on, and a late answer still ends the outage.
	downAfter = 2 * time.Second
)

func (v *view) refreshLoop(ctx context.Context) {
	var refreshedAt, configsAt time.Time
	for {
		names, healthy := v.topicsInUse()
		early := time.Since(refreshedAt) < refreshInterval
		refreshedAt = time.Now()
		if answer, err := v.refresh(ctx, names, early); err == nil {
			v.apply(answer)
			if time.Since(configsAt) >= refreshInterval/3 {
				configsAt = time.Now()
				v.applyConfigs(v.fetchConfigs(ctx, answer))
			}
			v.control.keepOnly(v.candidates(false))
			_, healthy = v.topicsInUse()
		}
		wait := refreshInterval
		if !healthy || v.down() {
			wait = unhealthyInterval
		}
		if !pause(ctx, nudgeInterval, nil) || !pause(ctx, wait-nudgeInterval, v.nudges) {
			return
		}
	}
}

// refresh is fetchTopics that also notes an outage.
func (v *view) refresh(ctx context.Context, names []string, rotate bool) (*metadata, error) {
	noted := make(chan struct{})
	overdue := time.AfterFunc(downAfter, func() {
		defer close(noted)
		v.markDown(v.control.silence())
		v.control.suspect(v.candidates(rotate)[0])
	})
	answer, err := v.fetchTopics(ctx, names, false, rotate)
	if !overdue.Stop() {
		<-noted
	}
	if err == nil {
		// The timer may have fired just after the answer came.
		v.endOutage()
	} else if ctx.Err() == nil {
		v.markDown(err)
	}
	return answer, err
}

func (v *view) markUp(answeredBy string, brokers []string) {
	v.mu.Lock()
	v.preferred, v.brokers = answeredBy, brokers
	v.mu.Unlock()
	v.endOutage()
}

func (v *view) endOutage() {
	v.reached.Store(true)
	if v.outage.Swap(nil) != nil {
		v.log.Info("Kafka is reachable", zap.Strings("brokers", v.candidates(false)))
		v.changes.announce()
	}
}

func (v *view) markDown(err error) {
	outage := connectionTrouble("Kafka", err)
	if earlier := v.outage.Swap(outage); earlier == nil || !v.reached.Load() && v.warned.CompareAndSwap(false, true) {
		v.log.Warn("Kafka is unavailable; writes wait for it until their deadlines", zap.Strings("tried", v.candidates(false)), zap.Error(err))
	}
}
