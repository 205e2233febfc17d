// Package lab is what the benchmark and the soak test share: controllers and proxies that run as
// plain processes inside the local cluster's namespaces, and any number of cheap backends.
package lab

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/internal/harness"
)

const (
	// Class is Gatewright's GatewayClass, and ControllerName is what that class names.
	Class          = "gatewright"
	ControllerName = "gatewright.dev/gateway-controller"
)

// Lab is the prepared cluster. What it makes lasts until the test that opened it ends.
type Lab struct {
	*harness.Cluster
	// Node is the cluster's own network, where the test and the backends are.
	Node  Host
	t     testing.TB
	hosts int
}

// Open starts the backends, and makes the controller's namespace.
func Open(t testing.TB) *Lab {
	t.Helper()
	if _, err := os.Stat("/run/cluster-state"); err != nil {
		t.Fatal("this changes the network it runs in, so runs only inside the local cluster: use `make bench` or `make soak`")
	}
	lab := &Lab{Cluster: harness.Connect(t), Node: Host{Address: harness.HostAddress(t)}, t: t}
	serveBackends(t)
	lab.Ensure(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: harness.System}})
	lab.Ensure(t, GatewayClass(Class, ControllerName))
	return lab
}

// Ensure creates an object unless it exists.
func (l *Lab) Ensure(t testing.TB, object client.Object) {
	t.Helper()
	harness.Must(t, client.IgnoreAlreadyExists(l.Client.Create(t.Context(), object)))
}

// Namespace makes a namespace. It outlives a subtest, whose successor would otherwise share the
// machine with the deletion of thousands of objects.
func (l *Lab) Namespace(t testing.TB, prefix string) *harness.Namespace {
	t.Helper()
	object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix + "-"}}
	harness.Must(t, l.Client.Create(t.Context(), object))
	l.t.Cleanup(func() { harness.Must(l.t, l.Client.Delete(context.Background(), object)) })
	return harness.In(t, object.Name)
}

// CreateAll creates objects in a namespace, with that many requests in flight.
func CreateAll(ns *harness.Namespace, writers int, objects []client.Object) error {
	ctx, fail := context.WithCancelCause(ns.T.Context())
	defer fail(nil)
	var next atomic.Int64
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for i := next.Add(1); int(i) <= len(objects) && ctx.Err() == nil; i = next.Add(1) {
				// The copy takes the server's answer, and is not kept.
				object := objects[i-1].DeepCopyObject().(client.Object)
				object.SetNamespace(ns.Name)
				if err := ns.Client.Create(ctx, object); err != nil {
					fail(err)
				}
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}

// Host is a place for processes to listen in.
type Host struct {
	Address string
	netns   string
}

// NewHost makes a network namespace on the pods' bridge, so that each process keeps its usual ports.
func (l *Lab) NewHost(t testing.TB) Host {
	t.Helper()
	l.hosts++
	host := Host{fmt.Sprint("10.88.255.", l.hosts), fmt.Sprint("lab", l.hosts)}
	ip := func(format string) {
		harness.Run(t, "ip", strings.Fields(strings.NewReplacer("NAME", host.netns, "IP", host.Address).Replace(format))...)
	}
	ip("netns add NAME")
	t.Cleanup(func() { ip("netns delete NAME") })
	ip("link add NAME up master cni0 type veth peer name eth0 netns NAME")
	t.Cleanup(func() { ip("link delete NAME") })
	ip("-n NAME address add IP/16 dev eth0")
	ip("-n NAME link set eth0 up")
	ip("-n NAME link set lo up")
	ip("-n NAME route add default via " + l.Node.Address)
	return host
}

// Condition says whether a route's one parent has a true condition for the current generation.
func Condition(route *gatewayv1.HTTPRoute, kind string) bool {
	for _, parent := range route.Status.Parents {
		for _, condition := range parent.Conditions {
			if condition.Type == kind {
				return condition.Status == metav1.ConditionTrue && condition.ObservedGeneration == route.Generation
			}
		}
	}
	return false
}
