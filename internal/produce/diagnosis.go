package produce

import (
	"context"
	"maps"
	"sync"
	"time"

	"go.uber.org/zap"
)

const (
	// examineInterval is the least time between examinations of one broker.
	examineInterval = 10 * time.Second
	// repeatInterval is the least time between two equal findings in the log.
	repeatInterval = time.Minute
)

// diagnosis logs why a broker cannot be used, in the words of ackgate check.
type diagnosis struct {
	engine *Engine

	mu      sync.Mutex
	brokers map[string]*finding
}

type finding struct {
	examining          bool
	examinedAt, saidAt time.Time
	said               string
}

// suspect has a broker examined in the background, and never blocks.
func (d *diagnosis) suspect(address string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	f := d.brokers[address]
	if f == nil {
		maps.DeleteFunc(d.brokers, func(_ string, old *finding) bool { return !old.examining && now.Sub(old.examinedAt) > repeatInterval })
		f = &finding{}
		d.brokers[address] = f
	}
	if !f.examining && now.Sub(f.examinedAt) >= examineInterval {
		f.examining = d.engine.tasks.start(func(ctx context.Context) { d.examine(ctx, address, f) })
	}
}

func (d *diagnosis) examine(ctx context.Context, address string, f *finding) {
	_, err := d.engine.control.examine(ctx, address, d.engine.settings.Brokers)
	d.mu.Lock()
	defer d.mu.Unlock()
	f.examining, f.examinedAt = false, time.Now()
	if err == nil || ctx.Err() != nil || err.Error() == f.said && time.Since(f.saidAt) < repeatInterval {
		return
	}
	f.said, f.saidAt = err.Error(), f.examinedAt
	d.engine.log.Warn("cannot connect to a broker", zap.String("broker", address), zap.Error(err))
}

// missingACL is for the operator; callers get the shorter words of refusal.
func missingACL(address, topic, operations string) error {
	return errorf(NotAuthorized, "broker %s: its ACLs do not allow this proxy %s on topic %q; grant that with kafka-acls.sh, or connect as another principal (--sasl-username or --kafka-tls-cert)",
		address, operations, topic)
}

func (e *Engine) logMissingACL(topic string) {
	operations := "Write"
	if t, _ := e.view.cached(topic); t == nil {
		operations = "Describe and Write"
	}
	e.log.Warn("Kafka refuses a topic", zap.Error(missingACL(e.view.candidates(false)[0], topic, operations)))
}
