package report

import (
	"bytes"
	"maps"
	"os"
	"testing"

	"github.com/google/pprof/profile"
)

// A stack is a list of functions, the innermost first, and how often a profile saw it.
type stack struct {
	count     int64
	functions []string
}

func encodeProfile(t *testing.T, stacks ...stack) []byte {
	t.Helper()
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	for _, s := range stacks {
		sample := &profile.Sample{Value: []int64{s.count}}
		for _, name := range s.functions {
			id := uint64(len(p.Function) + 1)
			function := &profile.Function{ID: id, Name: name}
			location := &profile.Location{ID: id, Line: []profile.Line{{Function: function}}}
			p.Function = append(p.Function, function)
			p.Location = append(p.Location, location)
			sample.Location = append(sample.Location, location)
		}
		p.Sample = append(p.Sample, sample)
	}
	var encoded bytes.Buffer
	err := p.Write(&encoded)
	if err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func TestASampleCountsForItsInnermostPart(t *testing.T) {
	const serve = "net/http.(*conn).serve"
	encoded := encodeProfile(t,
		stack{4, []string{"runtime.mallocgc", "ackgate/internal/decode.Body", "ackgate/internal/api.readRecords", serve}},
		stack{2, []string{"syscall.write", "net.(*conn).Write", serve}},
		stack{1, []string{"go.uber.org/zap.(*Logger).Info", "ackgate/internal/api.(*Exchange).log", serve}},
		stack{1, []string{"runtime.gcDrain", "runtime.gcBgMarkWorker"}},
	)
	got, err := ProfileShares(encoded)
	want := map[string]float64{decoding: 0.5, systemCalls: 0.25, routes: 0.125, goRuntime: 0.125}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v and the error %v, want %v", got, err, want)
	}
}

func TestAProfileWithoutSamplesIsAnError(t *testing.T) {
	shares, err := ProfileShares(encodeProfile(t))
	if err == nil {
		t.Errorf("got the shares %v, want an error", shares)
	}
}

// The compiler's profile is a real one, so it shows that partsByPrefix has the names that Go writes.
func TestEveryPartIsFoundInTheProgramsProfile(t *testing.T) {
	encoded, err := os.ReadFile("../../../cmd/proxy/default.pgo")
	if err != nil {
		t.Fatal(err)
	}
	shares, err := ProfileShares(encoded)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range ProfileParts {
		t.Logf("%s: %.2f", part, shares[part])
		if shares[part] == 0 {
			t.Errorf("no sample counts for %q", part)
		}
	}
}
