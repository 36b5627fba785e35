package produce

import (
	"fmt"
	"time"
)

// verdict sums up the closed runs. It is the one place that keeps a code that
// means "nothing was written" from a request of which something may be.
func (d *delivery) verdict() *Error {
	var blamed *run
	for i := range d.runs {
		// A refusal tells the caller more than an expiry does.
		if r := &d.runs[i]; r.failure != nil && (blamed == nil || blamed.expired && !r.expired) {
			blamed = r
		}
	}
	if blamed == nil {
		return nil
	}

	count := Tally(d.results)
	touched := count[NotWritten] < len(d.results)
	firstFailed := -1
	for i := range d.runs {
		r := &d.runs[i]
		reason := r.failure
		if r.expired {
			reason = d.expiry(reason, touched)
		}
		for _, index := range r.indexes {
			if result := &d.results[index]; result.Outcome == NotWritten || result.Outcome == Unknown {
				result.Err = reason
				if r == blamed && firstFailed < 0 {
					firstFailed = int(index)
				}
			}
		}
	}

	verdict := *d.results[firstFailed].Err
	if !blamed.expired {
		verdict.Detail = fmt.Sprintf("records[%d]: %s", firstFailed, verdict.Detail)
	}
	if touched {
		if !blamed.expired {
			verdict.Code = DeliveryFailed
		}
		verdict.Detail += fmt.Sprintf(". Records: %d delivered, %d unknown, %d not written. Resending a not_written record is safe; resending an unknown one may double it",
			count[Written]+count[Sent], count[Unknown], count[NotWritten])
	}
	return &verdict
}

// expiry is the error for a deadline that passed while records waited.
func (b *Batch) expiry(waitingFor *Error, touched bool) *Error {
	code := Expired
	if touched {
		code = Timeout
	} else if waitingFor.Code == NotEnoughReplicas {
		code = NotEnoughReplicas
	}
	ending := "the deadline passed: "
	if time.Now().Before(b.Deadline) {
		ending = "the caller closed its side of the connection, which ended the wait: "
	}
	return &Error{Code: code, Cause: waitingFor.Cause, Detail: ending + waitingFor.Detail}
}
