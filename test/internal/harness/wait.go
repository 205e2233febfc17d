package harness

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// Patience bounds every wait. It is long because no test is about speed.
	Patience     = 2 * time.Minute
	pollInterval = 200 * time.Millisecond
)

// Eventually waits until check returns nil.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(pollInterval)
	}
}

// Consistently requires check to return nil throughout a period.
func Consistently(t testing.TB, period time.Duration, what string, check func() error) {
	t.Helper()
	for start := time.Now(); time.Since(start) < period; time.Sleep(pollInterval) {
		if err := check(); err != nil {
			t.Fatalf("%s stopped holding after %v: %v", what, time.Since(start).Round(time.Millisecond), err)
		}
	}
}

// Want describes a condition. An empty Reason matches any. Listener selects one listener's
// conditions; without it, they are the object's own, or those of every parent or ancestor.
type Want struct{ Type, Status, Reason, Listener string }

// Programmed is what a Gateway or a route says once it serves.
var Programmed = Want{Type: "Programmed", Status: "True"}

type conditions struct {
	Name       string             `json:"name"`
	Conditions []metav1.Condition `json:"conditions"`
}

type withStatus struct {
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Listeners  []conditions       `json:"listeners"`
		Parents    []conditions       `json:"parents"`
		Ancestors  []conditions       `json:"ancestors"`
	} `json:"status"`
}

func (object withStatus) selected(listener string) []conditions {
	status := object.Status
	for _, entry := range status.Listeners {
		if entry.Name == listener {
			return []conditions{entry}
		}
	}
	if listener != "" {
		return []conditions{{}}
	}
	if entries := append(status.Parents, status.Ancestors...); len(entries) > 0 {
		return entries
	}
	return []conditions{{Conditions: status.Conditions}}
}

// Condition returns the wanted condition if it holds now, for the object's current generation.
func (ns *Namespace) Condition(kind, name string, want Want) (metav1.Condition, error) {
	var found metav1.Condition
	object, err := ns.TryGet(kind, name)
	if err != nil {
		return found, err
	}
	var parsed withStatus
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &parsed); err != nil {
		return found, err
	}
	for _, entry := range parsed.selected(want.Listener) {
		condition := meta.FindStatusCondition(entry.Conditions, want.Type)
		if condition == nil {
			return found, fmt.Errorf("no condition %s among %+v", want.Type, entry.Conditions)
		}
		found = *condition
		if found.ObservedGeneration != object.GetGeneration() {
			return found, fmt.Errorf("generation is %d, but the condition is %+v", object.GetGeneration(), found)
		}
		if string(found.Status) != want.Status || want.Reason != "" && found.Reason != want.Reason {
			return found, fmt.Errorf("the condition is %+v", found)
		}
	}
	return found, nil
}

// Await waits for a Gateway API object's condition and returns it.
func (ns *Namespace) Await(kind, name string, want Want) (found metav1.Condition) {
	ns.T.Helper()
	Eventually(ns.T, fmt.Sprintf("%s %s to have %+v", kind, name, want), func() (err error) {
		found, err = ns.Condition(kind, name, want)
		return err
	})
	return found
}
