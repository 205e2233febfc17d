// Package mutation makes manifests at the edges of what the CRDs allow.
//
// It starts from examples and changes one field at a time. Each field of each kind is visited
// once, in the first accepted manifest that has it or can be given it.
package mutation

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// Mutator hands manifests to a judge, which says whether it accepts them.
type Mutator struct {
	judge func(change string, document map[string]any) bool
	// The schema of each spec, by apiVersion and kind.
	specs   map[string]*schema
	seeds   []map[string]any
	visited map[string]bool
}

// New takes a JSON list of CustomResourceDefinitions.
func New(definitions []byte, judge func(change string, document map[string]any) bool) (*Mutator, error) {
	var list struct {
		Items []struct {
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct {
					Name   string
					Schema struct{ OpenAPIV3Schema schema }
				}
			}
		}
	}
	err := json.Unmarshal(definitions, &list)
	m := &Mutator{judge: judge, specs: map[string]*schema{}, visited: map[string]bool{}}
	for _, item := range list.Items {
		for _, version := range item.Spec.Versions {
			name := fmt.Sprintf("%s/%s %s", item.Spec.Group, version.Name, item.Spec.Names.Kind)
			m.specs[name] = version.Schema.OpenAPIV3Schema.Properties["spec"]
		}
	}
	return m, err
}

func typeOf(document map[string]any) string {
	return fmt.Sprint(document["apiVersion"], " ", document["kind"])
}

// SubmitFolder judges a folder's objects, and keeps the accepted custom ones as seeds. Names are
// dropped so that none clashes, unless the file is called names.yaml.
func (m *Mutator) SubmitFolder(folder string) error {
	return filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		content, err := os.ReadFile(path)
		decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(string(content)))
		for err == nil {
			var document map[string]any
			if err = decoder.Decode(&document); err == nil && isRead(document) {
				m.submit(path, document)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return fmt.Errorf("%s: %w", path, err)
	})
}

// isRead says whether Gatewright reads this kind.
func isRead(document map[string]any) bool {
	group, _, _ := strings.Cut(fmt.Sprint(document["apiVersion"]), "/")
	return slices.Contains([]string{"gateway.networking.k8s.io", "gatewright.dev", "discovery.k8s.io"}, group) ||
		group == "gateway.networking.x-k8s.io" && document["kind"] != "XMesh" ||
		slices.Contains([]string{"v1 Service", "v1 Secret", "v1 ConfigMap"}, typeOf(document))
}

func (m *Mutator) submit(path string, document map[string]any) {
	if metadata, ok := document["metadata"].(map[string]any); ok && filepath.Base(path) != "names.yaml" {
		delete(metadata, "name")
	}
	if m.judge(path, document) && m.specs[typeOf(document)] != nil {
		m.seeds = append(m.seeds, map[string]any{"apiVersion": document["apiVersion"], "kind": document["kind"], "spec": document["spec"]})
	}
}

// Mutate judges the variations of every seed.
func (m *Mutator) Mutate() {
	for _, seed := range m.seeds {
		m.visit(place{seed, []any{"spec"}, fmt.Sprint(seed["kind"], ".spec")}, m.specs[typeOf(seed)], seed["spec"])
	}
}

func (m *Mutator) visit(at place, s *schema, value any) {
	if !m.visited[at.name] {
		m.visited[at.name] = true
		for _, other := range s.edges(value) {
			m.judge(fmt.Sprintf("%s = %.80s", at.name, fmt.Sprint(other)), at.with(other).document)
		}
	}
	switch value := value.(type) {
	case []any:
		for index, item := range value {
			m.visit(at.child(index), s.Items, item)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if field := value[name]; field != nil {
				m.visit(at.child(name), s.Properties[name], field)
			} else {
				m.add(at.child(name), s.Properties[name])
			}
		}
	}
}

// add tries a field that the manifest lacks, and goes on from there if that is accepted.
func (m *Mutator) add(at place, s *schema) {
	if m.visited[at.name] || m.visited["+"+at.name] {
		return
	}
	m.visited["+"+at.name] = true
	value := s.sample()
	if at = at.with(value); m.judge(at.name+" added", at.document) {
		m.visit(at, s, value)
	}
}

// A place is a field or an item of a document. Its name has no indices.
type place struct {
	document map[string]any
	path     []any
	name     string
}

func (p place) child(step any) place {
	name := p.name + "[]"
	if field, ok := step.(string); ok {
		name = p.name + "." + field
	}
	return place{p.document, append(slices.Clone(p.path), step), name}
}

// with is the same place in a copy of the document, where it holds value.
func (p place) with(value any) place {
	p.document = Copy(p.document)
	var holder any = p.document
	for depth, step := range p.path {
		isLast := depth == len(p.path)-1
		switch within := holder.(type) {
		case map[string]any:
			if holder = within[step.(string)]; isLast {
				within[step.(string)] = value
			}
		case []any:
			if holder = within[step.(int)]; isLast {
				within[step.(int)] = value
			}
		}
	}
	return p
}

// Copy is a deep copy.
func Copy(document map[string]any) (copied map[string]any) {
	text, _ := json.Marshal(document)
	_ = json.Unmarshal(text, &copied)
	return copied
}
