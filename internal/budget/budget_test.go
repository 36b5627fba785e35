package budget

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// With this limit, "almost to itself" means that the others hold 100 or less.
const (
	limit    = 6400
	maxBlock = time.Second
)

func never() time.Time { return time.Now().Add(time.Hour) }

// hold opens a lease of the given size, which must be there at once.
func hold(t *testing.T, b *Budget, group string, bytes int64) *Lease {
	t.Helper()
	l := b.Open(group)
	if err := l.Grow(t.Context(), bytes, time.Now()); err != nil {
		t.Fatalf("holding %d bytes in %s: %v", bytes, group, err)
	}
	return l
}

var errWaiting = errors.New("still waiting")

// A growth is a call to Grow in the background of a synctest bubble.
type growth chan error

func startGrowth(t *testing.T, l *Lease, bytes int64) growth {
	g := make(growth, 1)
	go func() { g <- l.Grow(t.Context(), bytes, never()) }()
	synctest.Wait()
	return g
}

// expect checks the call's state without letting the bubble's time pass.
func (g growth) expect(t *testing.T, want error) {
	t.Helper()
	synctest.Wait()
	got := errWaiting
	select {
	case got = <-g:
	default:
	}
	if !errors.Is(got, want) {
		t.Fatalf("Grow: %v, want %v", got, want)
	}
}

func expectEmpty(t *testing.T, b *Budget) {
	t.Helper()
	if b.Used() != 0 || b.aside != 0 || b.blocked != 0 || len(b.groups) != 0 || len(b.waiting) != 0 {
		t.Errorf("left behind: %d bytes used, %d blocked, %d groups, %d waiting", b.Used(), b.blocked, len(b.groups), len(b.waiting))
	}
}

func TestWhoMayGrow(t *testing.T) {
	type lease struct {
		group string
		bytes int64
	}
	tests := []struct {
		name   string
		leases []lease // oldest first
		grower int
		bytes  int64
		want   error
	}{
		{"alone, the whole budget", []lease{{"a", 0}}, 0, limit, nil},
		{"alone, more than the budget", []lease{{"a", 0}}, 0, limit + 1, ErrTooLarge},
		{"more than the budget in two steps", []lease{{"a", limit}}, 0, 1, ErrTooLarge},
		{"a group up to what stays free", []lease{{"a", 1000}, {"a", 0}}, 1, 2200, nil},
		{"a group past what stays free", []lease{{"a", 1000}, {"a", 0}}, 1, 2201, ErrFull},
		{"up to a share that another group shrank", []lease{{"b", 2400}, {"a", 1000}, {"a", 0}}, 2, 1000, nil},
		{"past a share that another group shrank", []lease{{"b", 2400}, {"a", 1000}, {"a", 0}}, 2, 1001, ErrFull},
		{"beside a group at its share", []lease{{"a", 1000}, {"a", 2200}, {"b", 0}}, 2, 3200, nil},
		{"the oldest up to the total", []lease{{"a", 1000}, {"a", 2200}}, 0, 3200, nil},
		{"the oldest past the total", []lease{{"a", 1000}, {"a", 2200}}, 0, 3201, ErrFull},
		{"almost alone in its group", []lease{{"a", 100}, {"a", 0}}, 1, limit - 100, nil},
		{"not quite alone in its group", []lease{{"a", 101}, {"a", 0}}, 1, limit - 101, ErrFull},
		{"nothing, in a group past its share", []lease{{"a", 5000}, {"a", 0}}, 1, 0, nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := New(limit, 0)
			var leases []*Lease
			for _, l := range test.leases {
				leases = append(leases, hold(t, b, l.group, l.bytes))
			}
			grower := leases[test.grower]
			wantUsed, wantSize := b.Used(), grower.Size()
			if test.want == nil {
				wantUsed, wantSize = wantUsed+test.bytes, wantSize+test.bytes
			}
			if err := grower.Grow(t.Context(), test.bytes, never()); !errors.Is(err, test.want) {
				t.Errorf("Grow: %v, want %v", err, test.want)
			}
			if b.Used() != wantUsed || grower.Size() != wantSize {
				t.Errorf("%d used and a lease of %d, want %d and %d", b.Used(), grower.Size(), wantUsed, wantSize)
			}
			for _, l := range leases {
				l.Release()
			}
			expectEmpty(t, b)
		})
	}
}

func TestBytesReturnWithTheLastHolder(t *testing.T) {
	b := New(limit, maxBlock)
	l := hold(t, b, "a", 500)
	l.Retain()
	l.Release()
	if b.Used() != 500 || b.Limit() != limit {
		t.Errorf("%d of %d used with one holder left, want 500 of %d", b.Used(), b.Limit(), limit)
	}
	l.Release()
	expectEmpty(t, b)
}

func TestWhatEndsAWait(t *testing.T) {
	const ms, late = time.Millisecond, time.Hour
	tests := []struct {
		name                      string
		deadline, cancel, release time.Duration
		want                      error
		after                     time.Duration
	}{
		{"a release", late, late, 300 * ms, nil, 300 * ms},
		{"the allowance", late, late, late, ErrFull, maxBlock},
		{"the deadline", 200 * ms, late, late, ErrFull, 200 * ms},
		{"a deadline already past", -ms, late, late, ErrFull, 0},
		{"the context", late, 100 * ms, late, ErrFull, 100 * ms},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := New(limit, maxBlock)
				time.AfterFunc(test.release, hold(t, b, "a", limit).Release)
				ctx, cancel := context.WithTimeout(t.Context(), test.cancel)
				defer cancel()

				l, start := b.Open("b"), time.Now()
				err := l.Grow(ctx, 10, start.Add(test.deadline))
				if !errors.Is(err, test.want) || time.Since(start) != test.after {
					t.Errorf("%v after %s, want %v after %s", err, time.Since(start), test.want, test.after)
				}
				time.Sleep(2 * late)
				if test.want != nil && b.Used() != 0 {
					t.Errorf("a refused lease was later given %d bytes", b.Used())
				}
				l.Release()
				expectEmpty(t, b)
			})
		})
	}
}

func TestTheAllowanceCoversAllOfALeasesWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(limit, maxBlock)
		hold(t, b, "a", limit-10)
		time.AfterFunc(700*time.Millisecond, hold(t, b, "b", 10).Release)
		l, start := b.Open("c"), time.Now()
		if err := l.Grow(t.Context(), 10, never()); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := l.Grow(t.Context(), 10, never()); !errors.Is(err, ErrFull) || time.Since(start) != maxBlock {
				t.Errorf("%v at %s, want ErrFull at %s", err, time.Since(start), maxBlock)
			}
		}
	})
}

func TestTheOlderLeaseIsServedFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(limit, maxBlock)
		hold(t, b, "a", limit-50)
		small := hold(t, b, "b", 50)
		older, younger := b.Open("c"), b.Open("c")
		second := startGrowth(t, younger, 50)
		first := startGrowth(t, older, 50)

		small.Release()
		first.expect(t, nil)
		second.expect(t, errWaiting)
		older.Release()
		second.expect(t, nil)
	})
}

func TestALargeWaiterDoesNotHoldUpASmallOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(limit, maxBlock)
		hold(t, b, "a", limit-50)
		small := hold(t, b, "b", 50)
		large := startGrowth(t, b.Open("c"), 1000)
		fitting := startGrowth(t, b.Open("c"), 50)

		small.Release()
		fitting.expect(t, nil)
		large.expect(t, errWaiting)
	})
}

func TestOneReleaseServesEveryWaiterThatFits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(limit, maxBlock)
		all := hold(t, b, "a", limit)
		var waiters []growth
		for range 3 * waitersTried {
			waiters = append(waiters, startGrowth(t, b.Open("b"), 1), startGrowth(t, b.Open("c"), 1))
		}
		all.Release()
		for _, w := range waiters {
			w.expect(t, nil)
		}
	})
}

func TestTheNextLeaseBecomesTheOldest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(limit, maxBlock)
		oldest, next := b.Open("a"), b.Open("a")
		hold(t, b, "a", 1000)
		pastTheShare := startGrowth(t, next, 5000)
		pastTheShare.expect(t, errWaiting)
		oldest.Release()
		pastTheShare.expect(t, nil)
	})
}

func TestADeadlockRefusesTheYoungestAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(limit, maxBlock)
		oldest, middle, youngest := hold(t, b, "a", 2000), hold(t, b, "b", 2000), hold(t, b, "c", 2000)
		emptyHanded := startGrowth(t, b.Open("d"), 5000)
		third := startGrowth(t, youngest, 3000)
		second := startGrowth(t, middle, 3000)
		third.expect(t, errWaiting)

		first := startGrowth(t, oldest, 3000)
		third.expect(t, ErrFull)
		second.expect(t, errWaiting)
		youngest.Release()
		second.expect(t, ErrFull)
		middle.Release()
		first.expect(t, nil)
		oldest.Release()
		emptyHanded.expect(t, nil)
	})
}

func TestLargeLeasesDoNotShutOutSmallOnes(t *testing.T) {
	b := New(limit, maxBlock)
	hold(t, b, "a", limit*3/4)
	granted := 0
	for b.Open("a").Grow(t.Context(), 5, time.Now()) == nil {
		granted += 5
	}
	if granted != limit/16 {
		t.Errorf("small leases got %d bytes past the group's share, want %d", granted, limit/16)
	}
}

func TestALeaseSetAsideLeavesItsGroupsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(limit, maxBlock)
		first, second, third := hold(t, b, "a", 1000), hold(t, b, "a", 2000), b.Open("a")
		waiting := startGrowth(t, third, 1000)
		waiting.expect(t, errWaiting)
		if total := second.SetAside(); total != 2000 || b.Used() != 4000 {
			t.Errorf("%d bytes aside and %d used, want 2000 and 4000", total, b.Used())
		}
		waiting.expect(t, nil)
		for _, l := range []*Lease{first, second, third} {
			l.Release()
		}
		expectEmpty(t, b)
	})
}

func TestTrimWaitsForTheOtherHolders(t *testing.T) {
	b := New(limit, maxBlock)
	l := hold(t, b, "a", 1000)
	l.Retain()
	if l.Trim(10); b.Used() != 1000 {
		t.Errorf("%d bytes used while another holder needs all 1000", b.Used())
	}
	l.Release()
	if l.Trim(10); b.Used() != 10 {
		t.Errorf("%d bytes used, want 10", b.Used())
	}
	l.Release()
	expectEmpty(t, b)
}
