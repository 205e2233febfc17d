// Package harness is what the end-to-end tests share. See test/README.md.
package harness

import (
	"os"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// Cluster holds an administrator's clients.
type Cluster struct {
	Config    *rest.Config
	Client    client.Client
	Clientset *kubernetes.Clientset
	kinds     meta.ResettableRESTMapper
}

var connect = sync.OnceValues(func() (*Cluster, error) {
	log.SetLogger(logr.Discard())
	// Only KUBECONFIG counts: the tests must never stray into a developer's default cluster.
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: os.Getenv("KUBECONFIG")}
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	if err := gatewayv1.Install(scheme.Scheme); err != nil {
		return nil, err
	}
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kinds := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(clientset))
	generic, err := client.New(config, client.Options{})
	return &Cluster{config, generic, clientset, kinds}, err
})

// Connect returns the clients of the cluster that KUBECONFIG names.
func Connect(t testing.TB) *Cluster {
	t.Helper()
	cluster, err := connect()
	if err != nil {
		t.Fatalf("no cluster (run the tests with `make e2e`): %v", err)
	}
	return cluster
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func setting(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set: run the tests with `make e2e`", name)
	}
	return value
}

// HostAddress is where pods and the API server reach a server that the test itself runs.
func HostAddress(t testing.TB) string { return setting(t, "HOST_ADDRESS") }

// OnNode runs a command on the cluster's node and returns its output.
func OnNode(t testing.TB, command ...string) string {
	t.Helper()
	return Run(t, setting(t, "CLUSTER"), append([]string{"node"}, command...)...)
}

// StopAPIServer stops the API server until start is called or the test ends. Exclusive tests only.
func StopAPIServer(t testing.TB) (start func()) {
	t.Helper()
	start = sync.OnceFunc(func() { Run(t, setting(t, "CLUSTER"), "apiserver", "start") })
	t.Cleanup(start)
	Run(t, setting(t, "CLUSTER"), "apiserver", "stop")
	return start
}
