// Package gitops judges objects as Argo CD and Flux would, with the checks in gitops/.
package gitops

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/cel-go/cel"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"
)

const (
	argoPatch = "argocd/argocd-cm.yaml"
	fluxPatch = "flux/health-checks.yaml"
)

// Health is Argo CD's judgement.
type Health struct {
	Status  string `json:"status"`
	Message string `json:"message"`
}

// FluxEquivalent is what Flux says of an object that has this health in Argo CD.
var FluxEquivalent = map[string]status.Status{
	"Healthy":     status.CurrentStatus,
	"Suspended":   status.CurrentStatus,
	"Progressing": status.InProgressStatus,
	"Degraded":    status.FailedStatus,
}

// Judges holds the two patches that users apply.
type Judges struct {
	argo struct{ Data map[string]string }
	flux struct {
		Spec struct {
			HealthCheckExprs []struct{ APIVersion, Kind, Failed, Current string }
		}
	}
}

// Load reads the patches from the gitops folder.
func Load(folder string) (*Judges, error) {
	judges := &Judges{}
	if err := read(filepath.Join(folder, argoPatch), &judges.argo); err != nil {
		return nil, err
	}
	return judges, read(filepath.Join(folder, fluxPatch), &judges.flux)
}

func read(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return yaml.Unmarshal(text, into)
}

func argoKey(group, kind string) string {
	return "resource.customizations.health." + group + "_" + kind
}

// Argo runs the kind's script. One that comes from a ConfigMap gets no string or math library.
func (j *Judges) Argo(object *unstructured.Unstructured) (Health, error) {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	state.SetGlobal("obj", toLua(state, object.Object))
	key := argoKey(object.GroupVersionKind().Group, object.GetKind())
	if err := state.DoString(j.argo.Data[key]); err != nil {
		return Health{}, err
	}
	result, ok := state.Get(-1).(*lua.LTable)
	if !ok {
		return Health{}, fmt.Errorf("%s is missing, or returns no table", key)
	}
	return Health{result.RawGetString("status").String(), result.RawGetString("message").String()}, nil
}

func toLua(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case map[string]any:
		table := state.NewTable()
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	case []any:
		table := state.NewTable()
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	}
	return lua.LNil
}

// Flux evaluates the kind's expressions, or asks kstatus if it has none.
func (j *Judges) Flux(object *unstructured.Unstructured) (status.Status, error) {
	for _, check := range j.flux.Spec.HealthCheckExprs {
		if check.APIVersion != object.GetAPIVersion() || check.Kind != object.GetKind() {
			continue
		}
		if failed, err := holds(check.Failed, object); failed || err != nil {
			return status.FailedStatus, err
		}
		if current, err := holds(check.Current, object); current || err != nil {
			return status.CurrentStatus, err
		}
		return status.InProgressStatus, nil
	}
	result, err := status.Compute(object)
	if err != nil {
		return status.UnknownStatus, err
	}
	return result.Status, nil
}

func holds(expression string, object *unstructured.Unstructured) (bool, error) {
	environment, err := cel.NewEnv(cel.OptionalTypes())
	if err != nil {
		return false, err
	}
	parsed, issues := environment.Parse(expression)
	if issues.Err() != nil {
		return false, issues.Err()
	}
	program, err := environment.Program(parsed, cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return false, err
	}
	result, _, err := program.Eval(object.Object)
	if err != nil {
		return false, err
	}
	return result.Value() == true, nil
}
