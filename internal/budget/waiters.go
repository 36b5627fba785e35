package budget

import "slices"

// The methods in this file need Budget.mu held.

// waitersTried bounds the work that one release does for each group.
const waitersTried = 64

type waiter struct {
	lease  *Lease
	bytes  int64
	held   int64      // the lease's size when it began to wait
	answer chan error // gets one value, as the waiter leaves its queue
}

func (b *Budget) enqueue(l *Lease, bytes int64) *waiter {
	w, g := &waiter{lease: l, bytes: bytes, held: l.Size(), answer: make(chan error, 1)}, l.group
	at := len(g.waiters)
	for at > 0 && g.waiters[at-1].lease.age > l.age {
		at--
	}
	g.waiters = slices.Insert(g.waiters, at, w)
	b.waiting[g] = struct{}{}
	b.blocked += w.held
	return w
}

func (b *Budget) dequeue(g *group, i int, answer error) {
	w := g.waiters[i]
	g.waiters = slices.Delete(g.waiters, i, i+1)
	if len(g.waiters) == 0 {
		delete(b.waiting, g)
	}
	b.blocked -= w.held
	w.answer <- answer
}

// refuse does nothing to a waiter that already has its answer.
func (b *Budget) refuse(w *waiter) {
	g := w.lease.group
	if i := slices.Index(g.waiters, w); i >= 0 {
		b.dequeue(g, i, ErrFull)
	}
}

func (b *Budget) serveWaiters() {
	for g := range b.waiting {
		for i := 0; i < min(len(g.waiters), waitersTried); {
			if w := g.waiters[i]; b.take(w.lease, w.bytes) {
				b.dequeue(g, i, nil)
			} else {
				i++
			}
		}
	}
}

// breakDeadlock refuses the youngest waiter that holds bytes, if no bytes could
// otherwise come back. Its release serves the others, or picks the next one.
func (b *Budget) breakDeadlock() {
	if len(b.waiting) == 0 || b.blocked < b.used {
		return
	}
	var youngest *waiter
	for g := range b.waiting {
		for _, w := range slices.Backward(g.waiters) {
			if w.held > 0 {
				if youngest == nil || w.lease.age > youngest.lease.age {
					youngest = w
				}
				break
			}
		}
	}
	if youngest != nil {
		b.refuse(youngest)
	}
}
