package soak

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

const requestInterval = 20 * time.Millisecond

// proxy is healthy from when its readiness probe passes until the test kills it.
type proxy struct {
	lab.Proxy
	stops []func()
}

type tally struct{ sent, failed atomic.Int64 }

func (p *proxy) client() *lab.Client { return &lab.Client{Address: p.Host.Address + ":80"} }

func (s *system) await(started lab.Proxy) *proxy {
	harness.Eventually(s.t, "a proxy to be ready", started.Ready)
	return &proxy{Proxy: started}
}

func (s *system) replaceProxy() {
	s.kills++
	slot := &s.proxies[s.kills/2%len(s.proxies)]
	(*slot).endTraffic()
	(*slot).Kill()
	*slot = s.await((*slot).Successor())
	s.load(*slot)
}

func (s *system) startTraffic() {
	for _, proxy := range s.proxies {
		s.load(proxy)
	}
}

// load asks for each lasting route in turn, from one client that keeps its connection and one that
// does not. The answer must come from one of that route's own backends.
func (s *system) load(proxy *proxy) {
	for _, reconnect := range []bool{false, true} {
		client, n := proxy.client(), 0
		stop := repeat(s.t, requestInterval, func() {
			n = (n + 1) % lastingRoutes
			status, body, err := client.Get(lasting(n, 0).Host, "/")
			if err == nil && (status != http.StatusOK || !belongsTo(n, body)) {
				err = fmt.Errorf("got %d %q", status, body)
			}
			s.tally.sent.Add(1)
			if err != nil && s.tally.failed.Add(1) <= 20 {
				s.t.Errorf("%s: %s through %s: %v", time.Now().UTC().Format("15:04:05.000"), lasting(n, 0).Host, client.Address, err)
			}
			if reconnect {
				client.Close()
			}
		})
		proxy.stops = append(proxy.stops, stop, client.Close)
	}
}

func (p *proxy) endTraffic() {
	for _, stop := range p.stops {
		stop()
	}
}

func (s *system) finishTraffic() {
	for _, proxy := range s.proxies {
		proxy.endTraffic()
	}
	s.t.Logf("%d requests, %d failed", s.tally.sent.Load(), s.tally.failed.Load())
}
