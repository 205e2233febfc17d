// Package upgrade takes a cluster from the last release to this tree and back, under load.
package upgrade

import (
	"encoding/base64"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gatewright.dev/test/internal/harness"
	"gatewright.dev/test/internal/surface"
)

var (
	lastRelease = flag.String("last-release", "", "the installed release's folder")
	tag         = flag.String("tag", "", "the tag of this tree's image")
	record      = flag.Bool("record", false, "write the last release's surface to "+surface.Record)
)

const host = "shop.example.com"

func TestTheRecordedSurfaceIsTheLastReleases(t *testing.T) {
	facts := surface.Describe(harness.Exclusive(t), filepath.Join(*lastRelease, "gatewright"), filepath.Join(*lastRelease, harness.Chart))
	if *record {
		harness.Must(t, os.WriteFile(surface.Record, []byte(strings.Join(facts, "\n")+"\n"), 0o644))
	}
	if !slices.Equal(facts, surface.Recorded(t)) {
		t.Error("they differ; to see how, run: make upgrade-check ARGS=-record")
	}
}

func TestAnUpgradeAndItsRollbackLoseNothing(t *testing.T) {
	ns := harness.Exclusive(t)
	requests, stopIssuer := setScene(ns)
	// From here on, only the stored answer has the issuer's keys.
	stopIssuer()
	stored := storedObjects(ns)

	step := func(name string, helm ...string) {
		t.Run(name, func(t *testing.T) {
			ns := ns.For(t)
			controllers, proxies := harness.Controllers(t), ns.Proxies("edge")
			load := harness.StartLoad(t, requests...)
			harness.Run(t, "helm", append(helm, "--namespace", harness.System, "--wait")...)
			harness.In(t, harness.System).AwaitGone(controllers...)
			harness.AwaitController(t)
			// Old proxies must follow the backend's pods while they wait for their turn.
			backends := ns.Pods(map[string]string{"app": "web"})
			harness.Run(t, "kubectl", "rollout", "restart", "deployment/web", "--namespace", ns.Name)
			ns.AwaitGone(backends...)
			ns.AwaitRollout(ns.Fleet("edge").Name)
			for _, old := range proxies {
				if !slices.ContainsFunc(ns.Proxies("edge"), func(pod corev1.Pod) bool { return pod.UID == old.UID }) {
					t.Logf("proxy %s was replaced", old.Name)
					ns.AwaitGone(old)
				}
			}

			ns.ApplyRoute(name, "edge", "/"+name, "web")
			ns.Await("HTTPRoute", name, harness.Programmed)
			harness.Must(t, harness.Request{URL: "http://" + ns.Address("edge") + "/" + name}.Reaches("web"))
			harness.Must(t, harness.Request{URL: "http://" + ns.Address("edge") + ":9000"}.Reaches("web"))
			harness.Run(t, "gatewright", "status", "--wait", "2m", "--namespace", ns.Name)
			load.Finish()
			now := storedObjects(ns)
			for object, before := range stored {
				if now[object] != before {
					t.Errorf("%s has changed or gone, or was made again", object)
				}
			}
		})
	}
	// As docs/install.md has them.
	step("upgrade", "upgrade", harness.Release, harness.Chart, "--reset-then-reuse-values", "--set", "image.tag="+*tag)
	step("rollback", "rollback", harness.Release)
}

// setScene returns requests that all get their answers.
func setScene(ns *harness.Namespace) (requests []harness.Request, stopIssuer func()) {
	t := ns.T
	scene, err := os.ReadFile("test/upgrade/scene.yaml")
	harness.Must(t, err)
	authority := harness.NewAuthority(t)
	ns.ApplySecret("tls", authority.Issue(t, host))
	token, stopIssuer := startIssuer(ns)
	ns.Backend("web", "outside")
	ns.Apply("%s", strings.Replace(string(scene), "192.0.2.1", "outside."+ns.Name+".svc.cluster.local", 1))
	address := ns.Address("edge")
	ns.AwaitRollout(ns.Fleet("edge").Name)

	var controller corev1.Service
	harness.In(t, harness.System).Get(harness.Release, &controller)
	ns.StartEnvoy("own", controller.Spec.ClusterIP, harness.XDSPort)

	password := "Basic " + base64.StdEncoding.EncodeToString([]byte("demo:password"))
	to := func(url string, status int, authorization ...string) harness.Request {
		header := http.Header{"Authorization": authorization}
		return harness.Request{URL: url, Host: host, Header: header, TLS: authority.Trusted(host), Status: status}
	}
	for _, base := range []string{"http://" + address, "https://" + address, "http://127.0.0.1:18480", "https://127.0.0.1:18443"} {
		requests = append(requests, to(base+"/password", 200, password), to(base+"/token", 401))
	}
	base := "http://" + address
	requests = append(requests, to(base+"/token", 200, "Bearer "+token), to(base+"/outside", 200), to(base+"/robots.txt", 200))
	for _, request := range append(requests, to(base+":9000", 200)) {
		request.AwaitStatus(t, request.Status)
	}
	harness.Eventually(t, "the key set to be stored", func() error {
		var secret corev1.Secret
		key := client.ObjectKey{Namespace: harness.System, Name: "gatewright-lookups"}
		if err := ns.Client.Get(t.Context(), key, &secret); err != nil {
			return err
		}
		if answers := string(secret.Data["answers.v1"]); !strings.Contains(answers, "Ed25519") {
			return fmt.Errorf("it holds %q", answers)
		}
		return nil
	})
	return requests, stopIssuer
}

// storedObjects gives, for each object that must outlast a release, the parts that must not change.
func storedObjects(ns *harness.Namespace) map[string]string {
	objects := map[string]string{}
	add := func(namespace, fields string, what ...string) {
		template := `jsonpath={range .items[*]}{.kind}/{.metadata.name}{"\t"}{.metadata.uid}` + fields + `{"\n"}{end}`
		lines := harness.Run(ns.T, "kubectl", append([]string{"get", "--namespace", namespace, "-o", template}, what...)...)
		for line := range strings.Lines(lines) {
			name, content, _ := strings.Cut(line, "\t")
			objects[name] = content
		}
	}
	add(ns.Name, "{.spec}", "backends,backendconfigpolicies,directresponses,gatewayextensions,"+
		"gatewayparameters,listenerpolicies,trafficpolicies")
	add(ns.Name, "{.spec.selector}{.spec.clusterIP}", "deployments,services,serviceaccounts")
	add(ns.Name, `{.data.tls\.crt}{.data.tls\.key}{.data.ca\.crt}`, "secrets")
	add(harness.System, "{.data}", "secrets", "--field-selector", "metadata.name=gatewright-ca")
	return objects
}
