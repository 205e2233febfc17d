package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

const (
	gateway      = "edge"
	editInterval = 150 * time.Millisecond
	// Lasting routes take the traffic. They are edited, but always have somewhere to send it.
	lastingRoutes = 50
	// Passing routes come and go, each under a new name, so that whatever is kept per name adds up.
	passingRoutes = 50
)

func route(name, service string) lab.Route {
	return lab.Route{Name: name, Gateway: gateway, Host: name + ".example.com", Path: "/", Service: service}
}

// lasting is the nth lasting route, on one of its two Services.
func lasting(n, side int) lab.Route {
	return route(fmt.Sprint("lasting-", n), fmt.Sprintf("lasting-%d-%d", n, side))
}

// lastingAddress is one of the 256 addresses that only the nth lasting route ever has.
func lastingAddress(n, variant int) string { return lab.BackendAddress(n<<8 | variant) }

func belongsTo(n int, address string) bool {
	parsed, err := netip.ParseAddr(address)
	return err == nil && parsed.Is4() && address == lastingAddress(n, int(parsed.As4()[3]))
}

func passing(n int) lab.Route { return route(fmt.Sprint("passing-", n), fmt.Sprint("passing-", n)) }

// passingObjects lacks a backend one time in five, so that some statuses must say so.
func passingObjects(n int) []client.Object {
	objects := []client.Object{passing(n).Object()}
	if n%5 == 0 {
		return objects
	}
	return append(objects, lab.Backend(passing(n).Service, lab.BackendAddress(1<<15|n))...)
}

// churn makes the edits. One that fails is not retried: the final check reads what the cluster holds.
type churn struct {
	ns     *harness.Namespace
	random *rand.Rand
	// The passing routes from oldest to just before next may exist.
	oldest, next int
	made, failed int
	lastError    error
}

func newChurn(ns *harness.Namespace, random *rand.Rand) *churn {
	objects := []client.Object{lab.Gateway(gateway, lab.Class)}
	for n := range lastingRoutes {
		objects = append(objects, lasting(n, 0).Object())
		for side := range 2 {
			objects = append(objects, lab.Backend(lasting(n, side).Service, lastingAddress(n, side))...)
		}
	}
	for n := range passingRoutes {
		objects = append(objects, passingObjects(n)...)
	}
	harness.Must(ns.T, lab.CreateAll(ns, 4, objects))
	return &churn{ns: ns, random: random, next: passingRoutes}
}

func (c *churn) edit() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var err error
	n := c.random.IntN(lastingRoutes)
	switch route := lasting(n, c.random.IntN(2)); c.random.IntN(4) {
	case 0:
		err = c.patch(ctx, route.Object())
	case 1:
		err = c.replacePassingRoute(ctx)
	default:
		err = c.patch(ctx, lab.Slice(route.Service, lastingAddress(n, c.random.IntN(256))))
	}
	if err != nil {
		c.failed, c.lastError = c.failed+1, err
	} else {
		c.made++
	}
}

func (c *churn) patch(ctx context.Context, object client.Object) error {
	object.SetNamespace(c.ns.Name)
	return c.ns.Client.Patch(ctx, object, client.Merge)
}

func (c *churn) replacePassingRoute(ctx context.Context) (err error) {
	for ; c.next-c.oldest >= passingRoutes; c.oldest++ {
		for _, object := range c.shuffled(c.oldest) {
			if err := client.IgnoreNotFound(c.ns.Client.Delete(ctx, object)); err != nil {
				return err
			}
		}
	}
	for _, object := range c.shuffled(c.next) {
		err = errors.Join(err, c.ns.Client.Create(ctx, object))
	}
	c.next++
	return err
}

func (c *churn) shuffled(n int) []client.Object {
	objects := passingObjects(n)
	for _, object := range objects {
		object.SetNamespace(c.ns.Name)
	}
	c.random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	return objects
}
