// Package budget shares a fixed number of bytes among requests.
//
// Each request holds a Lease in a group, which is its topic. A group may hold
// no more than what stays free, so one that never gives bytes back cannot
// starve the others. A group's oldest lease, and a lease that has its group
// almost to itself, are bound only by the total, so any request that fits the
// budget can run. So are a group's small leases, up to a sixteenth of the total,
// so that large ones never shut them out. Requests that each hold a part cannot
// deadlock: once every byte in use belongs to a lease that waits, the youngest
// of those is refused.
package budget

import (
	"container/list"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// ErrFull means that the bytes did not come free in time.
	ErrFull = errors.New("the buffer is full")
	// ErrTooLarge means that the lease would not fit an empty budget.
	ErrTooLarge = errors.New("the request needs more than the whole buffer")
)

// Budget is safe for concurrent use.
type Budget struct {
	limit    int64
	maxBlock time.Duration

	mu      sync.Mutex
	used    int64
	aside   int64 // the part of used that belongs to no group
	blocked int64 // the part of used that waiting leases hold
	opened  uint64
	groups  map[string]*group
	waiting map[*group]struct{}
}

type group struct {
	name    string
	held    int64
	small   int64     // the part of held that was given to small leases
	leases  list.List // oldest first
	waiters []*waiter // oldest lease first
}

// New returns a budget of limit bytes in which one lease waits for maxBlock
// at most, over all its calls to Grow.
func New(limit int64, maxBlock time.Duration) *Budget {
	return &Budget{
		limit:    limit,
		maxBlock: maxBlock,
		groups:   map[string]*group{},
		waiting:  map[*group]struct{}{},
	}
}

// Limit is the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used is the number of bytes that leases hold.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// Lease is one request's bytes. Grow is for the goroutine that opened it; the
// other methods are safe for concurrent use.
type Lease struct {
	budget  *Budget
	group   *group // nil once set aside
	entry   *list.Element
	age     uint64
	size    atomic.Int64
	small   int64 // its part of group.small
	holders atomic.Int32
	waited  time.Duration
}

// Open returns an empty lease with one holder, who must call Release.
func (b *Budget) Open(groupName string) *Lease {
	b.mu.Lock()
	defer b.mu.Unlock()
	g := b.groups[groupName]
	if g == nil {
		g = &group{name: groupName}
		b.groups[groupName] = g
	}
	b.opened++
	l := &Lease{budget: b, group: g, age: b.opened}
	l.holders.Store(1)
	l.entry = g.leases.PushBack(l)
	return l
}

// Size is the number of bytes that the lease holds.
func (l *Lease) Size() int64 { return l.size.Load() }

// Grow adds bytes to the lease. It waits for them until the lease's allowance
// of waiting is spent, the deadline passes or ctx ends, and then returns
// ErrFull, after which the holder should release what it has.
func (l *Lease) Grow(ctx context.Context, bytes int64, deadline time.Time) error {
	b := l.budget
	if bytes == 0 {
		return nil
	}
	if l.Size()+bytes > b.limit {
		return ErrTooLarge
	}
	b.mu.Lock()
	if b.take(l, bytes) {
		b.mu.Unlock()
		return nil
	}
	start := time.Now()
	patience := min(b.maxBlock-l.waited, deadline.Sub(start))
	if patience <= 0 {
		b.mu.Unlock()
		return ErrFull
	}
	w := b.enqueue(l, bytes)
	b.breakDeadlock()
	b.mu.Unlock()

	defer func() { l.waited += time.Since(start) }()
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case err := <-w.answer:
		return err
	case <-timer.C:
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refuse(w)
	return <-w.answer
}

// Retain adds a holder. Only a holder may call it.
func (l *Lease) Retain() { l.holders.Add(1) }

// Release removes a holder. The bytes return when the last one has gone.
func (l *Lease) Release() {
	if l.holders.Add(-1) > 0 {
		return
	}
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= l.Size()
	if l.group == nil {
		b.aside -= l.Size()
	}
	b.leaveGroup(l)
}

// Trim gives back all but size bytes, if the caller is the only holder.
func (l *Lease) Trim(size int64) {
	b, spare := l.budget, l.Size()-size
	if spare <= 0 || l.holders.Load() > 1 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	l.size.Store(size)
	b.used -= spare
	if l.group == nil {
		b.aside -= spare
	} else {
		l.group.held -= spare
	}
	b.serveWaiters()
}

// SetAside stops counting the lease against its group's share, and returns the
// bytes of all leases that are set aside. It is for a holder that expects a long
// wait and will not call Grow again.
func (l *Lease) SetAside() int64 {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.group != nil {
		b.aside += l.Size()
		b.leaveGroup(l)
	}
	return b.aside
}

func (b *Budget) leaveGroup(l *Lease) {
	if g := l.group; g != nil {
		l.group = nil
		g.held -= l.Size()
		g.small -= l.small
		g.leases.Remove(l.entry)
		if g.leases.Len() == 0 {
			delete(b.groups, g.name)
		}
	}
	b.serveWaiters()
	b.breakDeadlock()
}

// take gives the bytes to the lease if the rules in the package comment allow.
func (b *Budget) take(l *Lease, bytes int64) bool {
	g := l.group
	freeAfter := b.limit - b.used - bytes
	withinShare := g.held+bytes <= freeAfter
	exempt := g.leases.Front() == l.entry || g.held-l.Size() <= b.limit/64
	small := l.Size()+bytes <= b.limit/1024 && g.small+bytes <= b.limit/16
	if freeAfter < 0 || !withinShare && !exempt && !small {
		return false
	}
	if small {
		g.small += bytes
		l.small += bytes
	}
	b.used += bytes
	g.held += bytes
	l.size.Add(bytes)
	return true
}
