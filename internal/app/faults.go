package app

import (
	"context"
	"time"

	"go.uber.org/zap"

	"ackgate/internal/background"
	"ackgate/internal/devbroker"
	"ackgate/internal/kafka"
	"ackgate/internal/kafka/cluster"
)

// faultChangeTimeout bounds the wait for earlier changes of fault, and then the wait for this proxy
// to notice a change. The second usually takes a few milliseconds, and up to 300 after an outage.
const faultChangeTimeout = 5 * time.Second

// A faultSwitch changes the fault of the embedded broker. It then waits until this proxy has noticed
// the change, so that the outcome of the next write does not depend on how soon that write is sent.
type faultSwitch struct {
	broker *devbroker.Broker
	kafka  *kafkaClients
	log    *zap.Logger
	// turn holds a value during a change, so that changes are made one at a time.
	turn chan struct{}
}

func newFaultSwitch(broker *devbroker.Broker, clients *kafkaClients, log *zap.Logger) *faultSwitch {
	return &faultSwitch{broker: broker, kafka: clients, log: log, turn: make(chan struct{}, 1)}
}

// Fault returns the broker's present fault.
func (s *faultSwitch) Fault() devbroker.Fault { return s.broker.Fault() }

// SetFault implements devfault.Switch.
func (s *faultSwitch) SetFault(ctx context.Context, fault devbroker.Fault) error {
	ctx, cancel := s.kafka.tasks.CallContext(ctx, time.Now().Add(faultChangeTimeout))
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return kafka.Errorf(kafka.Unavailable, "earlier requests are still changing the fault, so this one changed nothing; send it again")
	}

	s.broker.SetFault(fault)
	s.log.Info("the embedded broker's fault was set", zap.String("fault", string(fault)))
	s.awaitNoticed(fault)
	return nil
}

// awaitNoticed brings the metadata up to date. That begins or ends an outage, and shows which
// replicas are in sync. It then waits until a broker that has come back no longer counts as down.
func (s *faultSwitch) awaitNoticed(fault devbroker.Fault) {
	ctx, cancel := context.WithTimeout(s.kafka.tasks.Context(), faultChangeTimeout)
	defer cancel()
	s.kafka.metadata.RefreshNow(ctx)
	if fault == devbroker.Down {
		return
	}
	for s.kafka.health.IsDown(s.broker.Address()) && ctx.Err() == nil {
		background.Sleep(ctx, cluster.ReportInterval)
	}
}
