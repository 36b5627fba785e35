package conn

import "ackgate/internal/kafka"

// Advice says what a caller can do about a broker that keeps it waiting. A read needs other advice
// than a write, because it has no timeout_ms.
type Advice struct {
	IfSilent    string
	IfThrottled string
}

// writeAdvice is what this package's errors have, unless WithAdvice gives them another.
var writeAdvice = Advice{
	IfSilent:    "check its load and the network, or allow a longer timeout_ms",
	IfThrottled: "send less, raise the quota or allow a longer timeout_ms",
}

// WithAdvice returns an error of ExplainNoAnswer or Throttle.Explain with this advice in place of a
// write's. An error whose advice suits every caller is returned as it is.
//
// It works on a finished error because the metadata cache shares one between readers and writers.
func WithAdvice(err *kafka.Error, advice Advice) *kafka.Error {
	if err.Situation == "" {
		return err
	}
	return advice.explain(err.Cause, err.Situation)
}

// explain returns the reason for a wait, whose cause is BrokerSlow or Throttled.
func (a Advice) explain(cause kafka.Cause, situation string) *kafka.Error {
	advice := a.IfSilent
	if cause == kafka.Throttled {
		advice = a.IfThrottled
	}
	reason := kafka.WaitReason(cause, "%s; %s", situation, advice)
	reason.Situation = situation
	return reason
}
