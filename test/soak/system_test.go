package soak

import (
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

// longerThanALease is how long a fault lasts that should move the leadership.
const longerThanALease = 20 * time.Second

// system is two controllers behind a Service, and two proxies, each on a host of its own.
type system struct {
	t  testing.TB
	ns *harness.Namespace
	// xds is the Service's address.
	xds string
	// The survivor is never killed, so that its memory tells.
	victim, survivor lab.Controller
	proxies          [2]*proxy
	kills            int
	tally            tally
}

func startSystem(cluster *lab.Lab, ns *harness.Namespace) *system {
	s := &system{t: ns.T, ns: ns}
	first, second := cluster.NewHost(s.t), cluster.NewHost(s.t)
	ns.Apply(`
apiVersion: v1
kind: Service
metadata: {name: xds}
spec: {ports: [{port: %[1]d}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: xds, labels: {kubernetes.io/service-name: xds}}
addressType: IPv4
ports: [{name: "", port: %[1]d}]
endpoints: [{addresses: [%s]}, {addresses: [%s]}]
`, lab.XDSPort, first.Address, second.Address)
	var service corev1.Service
	ns.Get("xds", &service)
	s.xds = service.Spec.ClusterIP
	// The victim starts first, and so leads.
	s.victim = s.startController(first)
	s.survivor = s.startController(second)
	for i := range s.proxies {
		s.proxies[i] = s.await(cluster.NewHost(s.t).StartProxy(ns, gateway))
	}
	return s
}

func (s *system) startController(host lab.Host) lab.Controller {
	controller := host.StartController(s.t, s.xds)
	harness.Eventually(s.t, "a controller to be ready", controller.Ready)
	return controller
}

type fault struct {
	name    string
	inflict func()
}

// Their order moves the leadership to the survivor and back in each round.
func (s *system) faults() []fault {
	return []fault{
		{"killing a controller", func() { s.withoutVictim(func() { time.Sleep(longerThanALease) }) }},
		{"killing a proxy", s.replaceProxy},
		{"freezing the other controller", s.freezeSurvivor},
		{"stopping the API server, and killing a proxy and a controller meanwhile", s.outage},
	}
}

func (s *system) withoutVictim(meanwhile func()) {
	s.victim.Kill()
	meanwhile()
	s.victim = s.startController(s.victim.Host)
}

func (s *system) freezeSurvivor() {
	s.survivor.Signal(syscall.SIGSTOP)
	defer s.survivor.Signal(syscall.SIGCONT)
	time.Sleep(longerThanALease)
}

// The new proxy has only the survivor's last snapshot to start from, and the new controller
// must wait for the API server rather than serve an empty one.
func (s *system) outage() {
	startAPIServer := harness.StopAPIServer(s.t)
	s.victim.Kill()
	s.victim = s.victim.Host.StartController(s.t, s.xds)
	s.replaceProxy()
	time.Sleep(calm)
	startAPIServer()
	harness.Eventually(s.t, "the controller that started in the outage", s.victim.Ready)
}
