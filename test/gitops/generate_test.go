package gitops

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"sigs.k8s.io/yaml"
)

const (
	folder = "../../gitops"
	notice = "Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.\n"
)

// A family is the kinds whose status has one shape.
type family struct {
	Group, Version, Entries string
	Kinds, Required         []string
	Summarized              bool
	Cases                   map[string]struct {
		Want   Health
		Status map[string]any
	}
}

type argoCase struct {
	HealthStatus Health `json:"healthStatus"`
	InputPath    string `json:"inputPath"`
}

type argoCases struct {
	Tests []argoCase `json:"tests"`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func document(t *testing.T, value any) string {
	text, err := yaml.Marshal(value)
	must(t, err)
	return "# " + notice + string(text)
}

func (f family) script(body []byte) string {
	entries, required := "nil", "{}"
	if f.Entries != "" {
		entries = `"` + f.Entries + `"`
	}
	if len(f.Required) > 0 {
		required = `{ "` + strings.Join(f.Required, `", "`) + `" }`
	}
	return fmt.Sprintf("-- %slocal REQUIRED = %s\nlocal ENTRIES = %s\nlocal SUMMARIZED = %t\n%s",
		notice, required, entries, f.Summarized, body)
}

func (f family) addCases(t *testing.T, files map[string]string, directory, kind string) {
	var cases argoCases
	for _, name := range slices.Sorted(maps.Keys(f.Cases)) {
		object := map[string]any{
			"apiVersion": f.Group + "/" + f.Version,
			"kind":       kind,
			"metadata":   map[string]any{"name": "example", "generation": 2},
		}
		if status := f.Cases[name].Status; status != nil {
			object["status"] = status
		}
		input := "testdata/" + name + ".yaml"
		files[path.Join(directory, input)] = document(t, object)
		cases.Tests = append(cases.Tests, argoCase{f.Cases[name].Want, input})
	}
	files[path.Join(directory, "health_test.yaml")] = document(t, cases)
}

// generate returns the content of each generated file, by its path in the folder.
func generate(t *testing.T) map[string]string {
	var source struct{ Families []family }
	must(t, read(folder+"/source/kinds.yaml", &source))
	body, err := os.ReadFile(folder + "/source/health.lua")
	must(t, err)

	files, scripts := map[string]string{}, map[string]string{}
	for _, family := range source.Families {
		for _, kind := range family.Kinds {
			directory := path.Join("argocd/resource_customizations", family.Group, kind)
			files[directory+"/health.lua"] = family.script(body)
			scripts[argoKey(family.Group, kind)] = family.script(body)
			family.addCases(t, files, directory, kind)
		}
	}
	files[argoPatch] = document(t, map[string]any{
		"apiVersion": "v1",
		"kind":       "ConfigMap",
		"metadata":   map[string]any{"name": "argocd-cm"},
		"data":       scripts,
	})

	var flux strings.Builder
	must(t, template.Must(template.ParseFiles(folder+"/source/flux.yaml.tmpl")).Execute(&flux, source.Families))
	files[fluxPatch] = "# " + notice + flux.String()
	return files
}

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	files, outputs := generate(t), []string{"argocd", "flux"}
	if os.Getenv("UPDATE_GOLDEN") != "" {
		for _, output := range outputs {
			must(t, os.RemoveAll(filepath.Join(folder, output)))
		}
		for name, text := range files {
			must(t, os.MkdirAll(filepath.Join(folder, path.Dir(name)), 0o755))
			must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
		}
	}
	for _, output := range outputs {
		must(t, fs.WalkDir(os.DirFS(folder), output, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(filepath.Join(folder, name))
			if string(text) != files[name] {
				t.Errorf("%s is out of date: run make gitops UPDATE_GOLDEN=1", name)
			}
			delete(files, name)
			return err
		}))
	}
	for name := range files {
		t.Errorf("%s is missing: run make gitops UPDATE_GOLDEN=1", name)
	}
}
