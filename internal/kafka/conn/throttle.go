package conn

import (
	"fmt"
	"time"

	"ackgate/internal/kafka"
)

// A broker that finds a client over a quota puts a throttle time in its response. It then reads
// nothing more from that connection for so long, and sarama writes nothing to it. The quota
// itself belongs to the broker, and is shared by all of the client's connections there.

// QuotaWindow is Kafka's default quota.window.size.seconds. No pause for the quota on request
// time is longer.
const QuotaWindow = time.Second

// A RequestKind groups requests by the quotas that apply to them, and by who waits for them.
type RequestKind int

// The kinds of request. RequestKinds is their number.
const (
	ProduceRequests RequestKind = iota
	// FetchRequests read records for one caller.
	FetchRequests
	// ReceiptsRequests are the fetches that follow the receipts topic.
	ReceiptsRequests
	OtherRequests
	RequestKinds
)

func (k RequestKind) String() string { return [...]string{"produce", "fetch", "receipts", "other"}[k] }

// Quota names the quotas that can throttle this kind. A broker does not say which of them did.
func (k RequestKind) Quota() string {
	switch k {
	case ProduceRequests:
		return "producer_byte_rate or request_percentage"
	case FetchRequests, ReceiptsRequests:
		return "consumer_byte_rate or request_percentage"
	default:
		return "request_percentage"
	}
}

// A Throttle is a pause that a broker has asked for. The zero value means that there is none.
type Throttle struct {
	Broker string
	Kind   RequestKind // of the request that it answered
	Pause  time.Duration
	Until  time.Time
}

// Explain returns the reason for a wait that the pause has caused.
func (t Throttle) Explain() *kafka.Error {
	situation := fmt.Sprintf("this proxy is over a Kafka quota (%s), and the broker at %s made it pause for %s", t.Kind.Quota(), t.Broker, t.Pause)
	return writeAdvice.explain(kafka.Throttled, situation)
}

// throttleMemory is how long a pause counts as recent after its end. It is longer than the
// time between requests for metadata, so a quota that stays exceeded is always recent.
const throttleMemory = 4 * time.Second

// A throttleSeries is the pauses of one broker for one kind of request, of which each came
// while the one before it was recent.
type throttleSeries struct {
	latest Throttle // the one that ends last
	began  time.Time
	paused time.Duration // from began to the end of latest, with overlaps counted once
}

func (s throttleSeries) isRecent(now time.Time) bool {
	return now.Before(s.latest.Until.Add(throttleMemory))
}

// with returns the series after a pause that begins now.
func (s throttleSeries) with(throttle Throttle, now time.Time) throttleSeries {
	if !s.isRecent(now) {
		return throttleSeries{latest: throttle, began: now, paused: throttle.Pause}
	}
	if throttle.Until.After(s.latest.Until) {
		s.paused += min(throttle.Pause, throttle.Until.Sub(s.latest.Until))
		s.latest = throttle
	}
	return s
}

// pausedBetween estimates how much of the time from since until now went by in pauses. It takes
// the earlier pauses to be spread evenly.
func (s throttleSeries) pausedBetween(since, now time.Time) time.Duration {
	// A broker also pauses a new connection after its first request, and sarama does not report
	// that. So a short pause is taken to be followed by another.
	end := s.latest.Until.Add(min(s.latest.Pause, QuotaWindow))
	overlapFrom := func(start time.Time) time.Duration {
		return min(now.Sub(since), now.Sub(start), end.Sub(since), end.Sub(start))
	}
	share := s.paused.Seconds() / s.latest.Until.Sub(s.began).Seconds()
	ofSeries := time.Duration(share * float64(overlapFrom(s.began)))
	ofLatest := overlapFrom(s.latest.Until.Add(-s.latest.Pause))
	return max(ofSeries, ofLatest, 0)
}
