// Package soak is the soak test: see README.md.
package soak

import (
	"context"
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"gatewright.dev/test/bench/lab"
)

var (
	duration = flag.Duration("duration", 20*time.Minute, "how long the churn and the faults go on")
	seed     = flag.Uint64("seed", 1, "chooses the edits; their timing varies all the same")
)

const (
	calm = 12 * time.Second
	// Memory is flat if the last quarter of the run needs no more than the second, give or take these.
	toleratedGrowth    = 0.05
	toleratedGrowthMiB = 1
)

func TestSoak(t *testing.T) {
	cluster := lab.Open(t)
	ns := cluster.Namespace(t, "soak")
	churn := newChurn(ns, rand.New(rand.NewPCG(*seed, 0)))
	system := startSystem(cluster, ns)
	system.awaitTruth(churn)
	system.startTraffic()
	stopChurn := repeat(t, editInterval, churn.edit)

	faults := system.faults()
	var memory []float64
	start := time.Now()
	// However short the run, each fault happens once.
	for n := 0; n < len(faults) || time.Since(start) < *duration; n++ {
		fault := faults[n%len(faults)]
		t.Logf("%v: %s", time.Since(start).Round(time.Second), fault.name)
		fault.inflict()
		for range int(calm / time.Second) {
			time.Sleep(time.Second)
			memory = append(memory, system.survivor.RSS())
		}
		system.awaitFreshConfig(n)
	}
	stopChurn()
	t.Logf("%d edits were made, and %d failed", churn.made, churn.failed)
	if churn.made < churn.failed {
		t.Errorf("most edits failed, the last with: %v", churn.lastError)
	}
	requireFlat(t, memory)
	system.awaitTruth(churn)
	system.finishTraffic()
}

// repeat calls step in the background until stop is called or the test ends.
func repeat(t testing.TB, pause time.Duration, step func()) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(pause) {
			step()
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func requireFlat(t *testing.T, memory []float64) {
	var quarters [4]float64
	for i := range quarters {
		quarters[i] = lab.Median(memory[i*len(memory)/4 : (i+1)*len(memory)/4])
	}
	t.Logf("the surviving controller's median RSS in each quarter of the run: %.1f MiB", quarters)
	if quarters[3] > quarters[1]*(1+toleratedGrowth)+toleratedGrowthMiB {
		t.Errorf("its memory grew from %.1f to %.1f MiB", quarters[1], quarters[3])
	}
}
