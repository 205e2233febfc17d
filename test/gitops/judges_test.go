package gitops

import (
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func eachCase(t *testing.T, check func(*testing.T, *Judges, *unstructured.Unstructured, Health)) {
	judges, err := Load(folder)
	must(t, err)
	for _, list := range glob(t, folder+"/argocd/resource_customizations/*/*/health_test.yaml") {
		var cases argoCases
		must(t, read(list, &cases))
		for _, test := range cases.Tests {
			object := &unstructured.Unstructured{}
			must(t, read(filepath.Join(filepath.Dir(list), test.InputPath), object))
			t.Run(object.GetKind()+"/"+filepath.Base(test.InputPath), func(t *testing.T) {
				check(t, judges, object, test.HealthStatus)
			})
		}
	}
}

func TestArgoJudgesEachCase(t *testing.T) {
	eachCase(t, func(t *testing.T, judges *Judges, object *unstructured.Unstructured, want Health) {
		if got, err := judges.Argo(object); err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	})
}

func TestFluxAgreesWithArgoOnGatewayAPIKinds(t *testing.T) {
	eachCase(t, func(t *testing.T, judges *Judges, object *unstructured.Unstructured, want Health) {
		if object.GroupVersionKind().Group == "gatewright.dev" {
			return
		}
		got, err := judges.Flux(object)
		// CEL cannot ask whether a top-level field exists.
		if object.Object["status"] == nil && err != nil {
			return
		}
		if err != nil || got != FluxEquivalent[want.Status] {
			t.Errorf("got %s, %v; want %s", got, err, FluxEquivalent[want.Status])
		}
	})
}

func TestEveryCRDOfTheChartHasAScript(t *testing.T) {
	judges, err := Load(folder)
	must(t, err)
	for _, path := range glob(t, "../../charts/gatewright/files/crds/*.yaml") {
		var crd struct {
			Spec struct {
				Group string
				Names struct{ Kind string }
			}
		}
		must(t, read(path, &crd))
		if judges.argo.Data[argoKey(crd.Spec.Group, crd.Spec.Names.Kind)] == "" {
			t.Errorf("add %s to gitops/source/kinds.yaml", crd.Spec.Names.Kind)
		}
	}
}
