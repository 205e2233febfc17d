package docs

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"gatewright.dev/test/internal/harness"
)

func TestEveryLinkLeadsSomewhereAndEveryPageIsLinked(t *testing.T) {
	t.Parallel()
	linked := map[string]bool{}
	for _, from := range markdownFiles(t) {
		for _, link := range read(t, from).links {
			to, err := url.Parse(link)
			harness.Must(t, err)
			if to.IsAbs() {
				continue
			}
			path := from
			if to.Path != "" {
				path = filepath.Join(filepath.Dir(from), to.Path)
				linked[path] = true
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %s: %v", from, link, err)
			} else if to.Fragment != "" && !slices.Contains(read(t, path).anchors, to.Fragment) {
				t.Errorf("%s: %s: no such heading", from, link)
			}
		}
	}
	for _, path := range markdownFiles(t) {
		if strings.HasPrefix(path, "docs/") && !linked[path] {
			t.Errorf("no page links to %s", path)
		}
	}
}

// As in `TrafficPolicy.timeouts.idle`.
var fieldName = regexp.MustCompile(`^[A-Z]+[a-z]\w*(\.\w+)+$`)

func TestEveryFieldThatAPageNamesIsInItsSchema(t *testing.T) {
	t.Parallel()
	schemas, count := schemasByKind(t), 0
	for _, path := range markdownFiles(t) {
		for _, name := range read(t, path).code {
			if _, err := os.Stat(name); err == nil || !fieldName.MatchString(name) {
				continue
			}
			count++
			kind, fields, _ := strings.Cut(name, ".")
			if !hasField(schemas[kind], strings.Split("spec."+strings.TrimPrefix(fields, "spec."), ".")) {
				t.Errorf("%s: there is no field %s", path, name)
			}
		}
	}
	if count == 0 {
		t.Error("no field was found to check")
	}
}

func schemasByKind(t *testing.T) map[string]map[string]any {
	t.Helper()
	var crds unstructured.UnstructuredList
	crds.SetGroupVersionKind(schema.FromAPIVersionAndKind("apiextensions.k8s.io/v1", "CustomResourceDefinitionList"))
	harness.Must(t, harness.Connect(t).Client.List(context.Background(), &crds))
	schemas := map[string]map[string]any{}
	for _, crd := range crds.Items {
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
		schemas[kind], _, _ = unstructured.NestedMap(versions[0].(map[string]any), "schema", "openAPIV3Schema")
	}
	return schemas
}

func hasField(schema map[string]any, path []string) bool {
	if items, isList := schema["items"].(map[string]any); isList {
		schema = items
	}
	properties, _ := schema["properties"].(map[string]any)
	field, found := properties[path[0]].(map[string]any)
	return found && (len(path) == 1 || hasField(field, path[1:]))
}
