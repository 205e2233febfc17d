package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	yamlutil "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// Namespace is a test's place in the cluster. Its methods end the test on an error, except for
// those that return one.
type Namespace struct {
	*Cluster
	T    testing.TB
	Name string
}

// Parallel starts a test that touches only its own objects, so runs beside others like it.
func Parallel(t *testing.T) *Namespace {
	t.Helper()
	t.Parallel()
	return NewNamespace(t)
}

// Exclusive starts a test that disturbs the controller or the cluster, so runs alone. It begins
// and ends with a healthy controller.
func Exclusive(t *testing.T) *Namespace {
	t.Helper()
	t.Setenv("EXCLUSIVE_TEST", t.Name()) // Go refuses this in a parallel test.
	AwaitController(t)
	t.Cleanup(func() { AwaitController(t) })
	return NewNamespace(t)
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// NewNamespace makes a namespace at the restricted Pod Security level. When the test ends, it is
// described if the test failed, and deleted.
func NewNamespace(t testing.TB) *Namespace {
	t.Helper()
	cluster := Connect(t)
	prefix := notInNames.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: fmt.Sprintf("e2e-%.24s-", prefix),
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	Must(t, cluster.Client.Create(context.Background(), object))
	ns := &Namespace{cluster, t, object.Name}
	t.Cleanup(func() {
		if t.Failed() {
			ns.describe()
		}
		ns.remove(object)
	})
	return ns
}

// In returns a handle on a namespace that exists already.
func In(t testing.TB, name string) *Namespace { return &Namespace{Connect(t), t, name} }

// For returns the same namespace, reporting to a subtest.
func (ns *Namespace) For(t testing.TB) *Namespace { return In(t, ns.Name) }

func (ns *Namespace) remove(object client.Object) {
	if err := client.IgnoreNotFound(ns.Client.Delete(context.Background(), object)); err != nil {
		ns.T.Errorf("cleaning up %s: %v", object.GetName(), err)
	}
}

// Apply applies YAML documents, formatted as by fmt.Sprintf. Applying an object again replaces
// the fields given before. Objects that it creates outside the namespace go when the test ends.
func (ns *Namespace) Apply(format string, args ...any) {
	ns.T.Helper()
	Must(ns.T, ns.TryApply(fmt.Sprintf(format, args...)))
}

// TryApply is Apply for manifests that may be refused.
func (ns *Namespace) TryApply(manifests string) error {
	decoder := yamlutil.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w in:\n%s", err, manifests)
		}
		if len(object.Object) == 0 {
			continue
		}
		if err := ns.apply(object); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

func (ns *Namespace) apply(object *unstructured.Unstructured) error {
	ctx := context.Background()
	if err := ns.place(object); err != nil {
		return err
	}
	if object.GetNamespace() != ns.Name {
		err := ns.Client.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopy())
		if client.IgnoreNotFound(err) != nil {
			return err
		} else if err != nil {
			ns.T.Cleanup(func() { ns.remove(object) })
		}
	}
	configuration := client.ApplyConfigurationFromUnstructured(object)
	return ns.Client.Apply(ctx, configuration, client.FieldOwner("e2e"), client.ForceOwnership)
}

func (ns *Namespace) place(object *unstructured.Unstructured) error {
	namespaced, err := ns.Client.IsObjectNamespaced(object)
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace(ns.Name)
	}
	return err
}

func (ns *Namespace) reference(kind, name string) (*unstructured.Unstructured, error) {
	resource := schema.GroupVersionResource{Resource: strings.ToLower(kind)}
	found, err := ns.kinds.KindFor(resource)
	if meta.IsNoMatchError(err) {
		ns.kinds.Reset()
		found, err = ns.kinds.KindFor(resource)
	}
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(found)
	object.SetName(name)
	return object, ns.place(object)
}

// TryGet reads an object of any kind, cluster-scoped ones too.
func (ns *Namespace) TryGet(kind, name string) (*unstructured.Unstructured, error) {
	object, err := ns.reference(kind, name)
	if err != nil {
		return nil, err
	}
	return object, ns.Client.Get(context.Background(), client.ObjectKeyFromObject(object), object)
}

// Get reads an object into its Go type.
func (ns *Namespace) Get(name string, into client.Object) {
	ns.T.Helper()
	Must(ns.T, ns.Client.Get(context.Background(), client.ObjectKey{Namespace: ns.Name, Name: name}, into))
}

// List reads the namespace's objects of one kind into its Go list type.
func (ns *Namespace) List(into client.ObjectList, options ...client.ListOption) {
	ns.T.Helper()
	Must(ns.T, ns.Client.List(context.Background(), into, append(options, client.InNamespace(ns.Name))...))
}

// Patch sends a merge patch, written in YAML and formatted as by fmt.Sprintf.
func (ns *Namespace) Patch(kind, name, format string, args ...any) {
	ns.T.Helper()
	object, err := ns.reference(kind, name)
	Must(ns.T, err)
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	Must(ns.T, err)
	Must(ns.T, ns.Client.Patch(context.Background(), object, client.RawPatch(types.MergePatchType, patch)))
}

// Delete deletes an object, without waiting for it to go.
func (ns *Namespace) Delete(kind, name string, options ...client.DeleteOption) {
	ns.T.Helper()
	object, err := ns.reference(kind, name)
	Must(ns.T, err)
	Must(ns.T, ns.Client.Delete(context.Background(), object, options...))
}

// describe logs what a person needs to understand a failure.
func (ns *Namespace) describe() {
	for _, arguments := range [][]string{
		{"-n", ns.Name, "get", "pods,deployments,services,endpointslices,events", "-o", "wide"},
		{"-n", ns.Name, "get", "gateway-api", "-o", "yaml"},
		{"-n", ns.Name, "logs", "--prefix", "--tail=30", "--ignore-errors", "-l", GatewayLabel},
		{"-n", System, "get", "pods,leases", "-o", "wide"},
		{"-n", System, "logs", "--prefix", "--tail=50", "--ignore-errors", "-l", "app.kubernetes.io/instance=" + Release},
	} {
		output, err := TryRun("kubectl", append(arguments, "--request-timeout=20s")...)
		if err != nil {
			output = err.Error()
		}
		ns.T.Logf("kubectl %s\n%s", strings.Join(arguments, " "), output)
	}
}
