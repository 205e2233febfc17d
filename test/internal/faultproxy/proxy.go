// Package faultproxy stands between a controller and the real API server, and makes reads fail.
//
// A target is a resource's plural, such as "secrets", for its lists and watches, or a plural and
// a name, such as "secrets/web", for reads of one object. Writes always pass.
package faultproxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"gatewright.dev/test/internal/harness"
)

// pageSize is small, so that a test's few objects take several pages.
const pageSize = 4

// Proxy serves plain HTTP on loopback.
type Proxy struct {
	// Kubeconfig is the path of a file that points a client at the proxy.
	Kubeconfig string

	upstream  *url.URL
	transport http.RoundTripper

	mutex     sync.Mutex
	injection *injection
	injected  chan struct{} // Closed and replaced at each injection.
	attempts  map[string][]time.Time
	rewriter  *strings.Replacer
}

type injection struct {
	fault   Fault
	targets []string
	lifted  chan struct{}
}

// Start runs a proxy until the test ends. Requests go on with the credentials in config.
func Start(t testing.TB, config *rest.Config) *Proxy {
	t.Helper()
	transport, err := rest.TransportFor(config)
	harness.Must(t, err)
	upstream, err := url.Parse(config.Host)
	harness.Must(t, err)
	proxy := &Proxy{
		upstream:  upstream,
		transport: transport,
		injected:  make(chan struct{}),
		attempts:  map[string][]time.Time{},
		rewriter:  strings.NewReplacer(),
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	proxy.Kubeconfig = harness.WriteFile(t, "kubeconfig", fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: proxy
contexts: [{name: proxy, context: {cluster: proxy, user: proxy}}]
clusters: [{name: proxy, cluster: {server: %q}}]
users: [{name: proxy, user: {}}]
`, server.URL))
	return proxy
}

// Inject makes the targets fail until lift is called, and forgets the attempts so far.
func (p *Proxy) Inject(fault Fault, targets ...string) (lift func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	current := &injection{fault, targets, make(chan struct{})}
	p.injection = current
	clear(p.attempts)
	close(p.injected)
	p.injected = make(chan struct{})
	return sync.OnceFunc(func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.injection = nil
		close(current.lifted)
	})
}

// Rewrite replaces text in every answer from now on.
func (p *Proxy) Rewrite(from, to string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.rewriter = strings.NewReplacer(from, to)
}

// Attempts says when each read of a target began: a list's first page, or a read of one object.
// Lists with a label selector are left out.
func (p *Proxy) Attempts(target string) []time.Time {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.attempts[target])
}

// Targets lists those that have attempts.
func (p *Proxy) Targets() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Sorted(maps.Keys(p.attempts))
}

var resourcePath = regexp.MustCompile(`^/(?:api|apis/[^/]+)/[^/]+/(?:namespaces/[^/]+/)?(.+)$`)

func targetOf(r *http.Request) string {
	if match := resourcePath.FindStringSubmatch(r.URL.Path); match != nil && r.Method == http.MethodGet {
		return match[1]
	}
	return ""
}

func setLimit(r *http.Request, limit int) {
	if query := r.URL.Query(); query.Has("limit") {
		query.Set("limit", strconv.Itoa(limit))
		r.URL.RawQuery = query.Encode()
	}
}

// state returns the target's fault, if it has one, and a channel that closes when it may get one.
func (p *Proxy) state(target string) (*injection, <-chan struct{}) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.injection != nil && slices.Contains(p.injection.targets, target) {
		return p.injection, p.injected
	}
	return nil, p.injected
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	target, query, now := targetOf(r), r.URL.Query(), time.Now()
	if target != "" && !query.Has("watch") && !query.Has("continue") && !query.Has("labelSelector") {
		p.mutex.Lock()
		p.attempts[target] = append(p.attempts[target], now)
		p.mutex.Unlock()
	}
	setLimit(r, pageSize)
	if fault, _ := p.state(target); fault != nil && fault.intercept(w, r) {
		return
	}
	request := r.Clone(r.Context())
	request.URL.Scheme, request.URL.Host = p.upstream.Scheme, p.upstream.Host
	request.RequestURI, request.Host = "", ""
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		refuse(w, http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound && !strings.Contains(target, "/") {
		// The kind's next version is asked for at once, in the same attempt.
		p.mutex.Lock()
		if attempts, found := p.attempts[target]; found {
			p.attempts[target] = slices.DeleteFunc(slices.Clone(attempts), now.Equal)
		}
		p.mutex.Unlock()
	}
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	w.WriteHeader(response.StatusCode)
	if !query.Has("watch") {
		target = "" // An answer that has begun is finished.
	}
	p.relay(w, r, target, lines(r.Context(), response.Body))
}

func (p *Proxy) relay(w http.ResponseWriter, r *http.Request, target string, lines <-chan string) {
	for {
		_ = http.NewResponseController(w).Flush()
		fault, injected := p.state(target)
		if fault != nil {
			fault.interrupt(w, r)
			return
		}
		select {
		case <-injected:
		case line, open := <-lines:
			if !open {
				return
			}
			p.mutex.Lock()
			rewriter := p.rewriter
			p.mutex.Unlock()
			_, _ = rewriter.WriteString(w, line)
		}
	}
}

// lines splits a body where a watch's events end.
func lines(ctx context.Context, body io.Reader) <-chan string {
	out := make(chan string)
	go func() {
		defer close(out)
		reader := bufio.NewReader(body)
		for err := error(nil); err == nil; {
			var line string
			line, err = reader.ReadString('\n')
			select {
			case out <- line:
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}
