package bench

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

// The proxies that a request's cost is compared with listen here.
const (
	barePort    = 8080
	traefikPort = 8090
)

//go:embed static.yaml
var staticConfig string

// asJSON is for maps, lists, text and numbers, which cannot fail.
func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (p *product) startBareEnvoy(route lab.Route, address string, certificate *harness.Certificate) *lab.Process {
	var socket fields
	if certificate != nil {
		pair := fields{
			"certificate_chain": fields{"inline_bytes": certificate.CertPEM},
			"private_key":       fields{"inline_bytes": certificate.KeyPEM},
		}
		socket = fields{"name": "tls", "typed_config": fields{
			"@type":              "type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext",
			"common_tls_context": fields{"tls_certificates": []fields{pair}},
		}}
	}
	config := strings.NewReplacer("$HOST", route.Host, "$ADDRESS", address, "$PORT", fmt.Sprint(lab.BackendPort),
		"$ACCESS_LOG", p.accessLog(), "$TLS", asJSON(socket))
	return p.Node.StartEnvoy(p.T, ".", "--config-yaml", config.Replace(staticConfig))
}

// accessLog is the format of our proxy's log, as Envoy reports it, so that both write the same lines.
func (p *product) accessLog() string {
	admin := lab.Client{Address: "127.0.0.1:19000"}
	defer admin.Close()
	_, dump, err := admin.Get("admin", "/config_dump?resource=dynamic_listeners")
	harness.Must(p.T, err)
	const logger = "type.googleapis.com/envoy.extensions.access_loggers.stream.v3.StdoutAccessLog"
	_, after, _ := strings.Cut(dump, logger)
	_, after, _ = strings.Cut(after, `"log_format":`)
	var format json.RawMessage
	harness.Must(p.T, json.NewDecoder(strings.NewReader(after)).Decode(&format))
	return asJSON(fields{"name": "stdout", "typed_config": fields{"@type": logger, "log_format": format}})
}

// startTraefikOnFile gives Traefik the site's routes from a file, which it loads far sooner than
// from the API server, into the same router.
func (p *product) startTraefikOnFile(certificate *harness.Certificate) *lab.Process {
	routers, services := fields{}, fields{}
	for n := range p.routes {
		route, backend := p.layout(n)
		router := fields{"rule": fmt.Sprintf("Host(`%s`) && PathPrefix(`%s`)", route.Host, route.Path), "service": route.Service}
		if certificate != nil {
			router["tls"] = fields{}
		}
		server := fields{"url": fmt.Sprintf("http://%s:%d", p.addresses[backend], lab.BackendPort)}
		routers[route.Name], services[route.Service] = router, fields{"loadBalancer": fields{"servers": []fields{server}}}
	}
	config := fields{"http": fields{"routers": routers, "services": services}}
	if certificate != nil {
		pair := fields{"certFile": string(certificate.CertPEM), "keyFile": string(certificate.KeyPEM)}
		config["tls"] = fields{"certificates": []fields{pair}}
	}
	return p.Node.StartSilent(p.T, p.T.TempDir(), "traefik", fmt.Sprint("--entrypoints.web.address=:", traefikPort),
		"--providers.file.filename="+harness.WriteFile(p.T, "routes.yaml", asJSON(config)), "--accesslog.format=json",
		"--global.checknewversion=false", "--global.sendanonymoususage=false")
}
