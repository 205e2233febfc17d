package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gatewright.dev/test/internal/harness"
	"gatewright.dev/test/internal/mutation"
)

// A verdict is what the API server said to the creation of one object.
type verdict struct {
	change   string
	manifest string
	refusal  error
}

type corpus struct {
	ns       *harness.Namespace
	verdicts []verdict
}

// submit makes a strict dry run, and says whether the object would be created.
func (c *corpus) submit(change string, document map[string]any) bool {
	object := &unstructured.Unstructured{Object: mutation.Copy(document)}
	if object.GetName() == "" {
		object.SetName(fmt.Sprintf("case-%d", len(c.verdicts)))
	}
	object.SetNamespace(c.ns.Name)
	manifest, err := json.Marshal(object.Object)
	harness.Must(c.ns.T, err)
	err = c.ns.Client.Create(context.Background(), object, client.DryRunAll, client.FieldValidation("Strict"))
	if err != nil && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		c.ns.T.Fatalf("no verdict on %s: %v", manifest, err)
	}
	c.verdicts = append(c.verdicts, verdict{change, string(manifest), err})
	return err == nil
}

// compare runs `gatewright check` on the verdicts' manifests, one to a line, and on more files.
func compare(t *testing.T, verdicts []verdict, files ...string) (refused int) {
	var input bytes.Buffer
	for _, verdict := range verdicts {
		fmt.Fprintln(&input, verdict.manifest)
	}
	command := exec.Command("gatewright", append([]string{"check", "-o", "json", "-f", "-"}, files...)...)
	var notes strings.Builder
	command.Stdin, command.Stderr = &input, &notes
	output, failure := command.Output()
	var findings []struct {
		RefusedBy, Message string
		Line               int
	}
	if err := json.Unmarshal(output, &findings); err != nil {
		t.Fatalf("%v: %v: %s", err, failure, &notes)
	}
	said := map[int]string{}
	for _, finding := range findings {
		if finding.RefusedBy == "apiServer" {
			said[finding.Line-1] += finding.Message
		}
	}
	// What only the previous release's CRDs take is a note.
	for note := range strings.Lines(notes.String()) {
		var line int
		if _, err := fmt.Sscanf(note, "note: <stdin>:%d:", &line); err == nil {
			said[line-1] += note
		}
	}
	for line, verdict := range verdicts {
		if (verdict.refusal == nil) != (said[line] == "") {
			t.Errorf("%s\nthe API server: %v\ncheck: %s\n%.1500s", verdict.change, verdict.refusal, said[line], verdict.manifest)
		}
	}
	return len(said)
}

func TestCheckRefusesWhatTheAPIServerRefuses(t *testing.T) {
	c := &corpus{ns: harness.Parallel(t)}
	upstream := filepath.Join(strings.TrimSpace(harness.Run(t, "test/get-crds")), "../..")
	definitions := harness.Run(t, "kubectl", "get", "crds", "-o", "json")
	mutator, err := mutation.New([]byte(definitions), c.submit)
	harness.Must(t, err)

	for _, folder := range []string{"examples/policies", filepath.Join(upstream, "examples"), filepath.Join(upstream, "hack/invalid-examples")} {
		harness.Must(t, mutator.SubmitFolder(folder))
	}
	examples := len(c.verdicts)
	harness.Must(t, mutator.SubmitFolder("test/e2e/testdata/check"))
	mutator.Mutate()

	refused := compare(t, c.verdicts)
	t.Logf("%d examples and %d other manifests, of which %d are refused", examples, len(c.verdicts)-examples, refused)
	if accepted := len(c.verdicts) - refused; accepted < 500 || refused < 500 {
		t.Errorf("the corpus is too one-sided: %d accepted, %d refused", accepted, refused)
	}
	compare(t, c.verdicts[:examples], harness.WriteFile(t, "crds.json", definitions))
}
