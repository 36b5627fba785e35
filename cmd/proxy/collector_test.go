package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestGCPercent(t *testing.T) {
	for _, c := range []struct {
		liveMiB   uint64
		sinceLast time.Duration
		want      uint64
	}{{0, 0, 300}, {5, time.Second, 300}, {15, time.Second, 200}, {17, time.Second, 100}, {500, time.Second, 100}, {5, time.Minute, 100}} {
		if got := gcPercent(c.liveMiB<<20, c.sinceLast); got != c.want {
			t.Errorf("%d MiB, %s after the last: %d, want %d", c.liveMiB, c.sinceLast, got, c.want)
		}
	}
}

func TestFrequentCollectionsRaiseTheTargetUnlessGOGCIsSet(t *testing.T) {
	percentAfter := func(collections int, env ...string) uint64 {
		defer paceCollector(env)()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for metrics.Read(percent); collections > 0 && percent[0].Value.Uint64() == defaultGCPercent; collections-- {
			runtime.GC()
			time.Sleep(time.Millisecond)
			metrics.Read(percent)
		}
		return percent[0].Value.Uint64()
	}
	if got := percentAfter(5000); got != 300 {
		t.Errorf("left to the proxy: %d", got)
	}
	if got := percentAfter(20, "GOGC=100"); got != defaultGCPercent {
		t.Errorf("with GOGC set: %d", got)
	}
}
