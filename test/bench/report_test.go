package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

type target struct {
	Relation string  `json:"relation"`
	Limit    float64 `json:"limit"`
	Formula  string  `json:"formula,omitempty"`
	Met      bool    `json:"met"`
}

func atMost(limit float64, formula string) *target {
	return &target{Relation: "≤", Limit: limit, Formula: formula}
}

func atLeast(limit float64) *target { return &target{Relation: "≥", Limit: limit} }

type row struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Unit   string  `json:"unit,omitempty"`
	Target *target `json:"target,omitempty"`
}

type series struct {
	Name   string  `json:"name"`
	Points []point `json:"points"`
}

type report struct {
	Program string   `json:"program"`
	Machine string   `json:"machine"`
	Rows    []row    `json:"rows"`
	Series  []series `json:"series"`
	Failed  []string `json:"failedScenarios,omitempty"`
}

func newReport(t *testing.T) *report {
	cpus, err := os.ReadFile("/proc/cpuinfo")
	harness.Must(t, err)
	model := runtime.GOARCH
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpus); match != nil {
		model = string(match[1])
	}
	return &report{
		Program: strings.TrimSpace(harness.Run(t, lab.Program(), "--version")),
		Machine: fmt.Sprintf("%d cores of %s", runtime.NumCPU(), model),
	}
}

// add records a figure. One with no goal is there to explain the others.
func (r *report) add(name string, value float64, unit string, goal *target) {
	if goal != nil {
		goal.Met = goal.Relation == "≤" && value <= goal.Limit || goal.Relation == "≥" && value >= goal.Limit
	}
	r.Rows = append(r.Rows, row{name, value, unit, goal})
	fmt.Print(r.Rows[len(r.Rows)-1].markdown())
}

func (r *report) addPoint(name string, at point) {
	if r.points(name) == nil {
		r.Series = append(r.Series, series{Name: name})
	}
	last := &r.Series[len(r.Series)-1]
	last.Points = append(last.Points, at)
}

func (r *report) points(name string) []point {
	if i := slices.IndexFunc(r.Series, func(s series) bool { return s.Name == name }); i >= 0 {
		return r.Series[i].Points
	}
	return nil
}

func figure(value float64, unit string) string {
	format := "%.3g"
	if math.Abs(value) >= 100 {
		format = "%.0f"
	}
	if unit != "" && unit != "×" && unit != "%" {
		unit = " " + unit
	}
	return fmt.Sprintf(format, value) + unit
}

func (r row) markdown() string {
	var goal, result string
	if r.Target != nil {
		goal, result = r.Target.Relation+" "+figure(r.Target.Limit, r.Unit), "**missed**"
		if r.Target.Formula != "" {
			goal += " (" + r.Target.Formula + ")"
		}
		if r.Target.Met {
			result = "met"
		}
	}
	return fmt.Sprintf("| %s | %s | %s | %s |\n", r.Name, figure(r.Value, r.Unit), goal, result)
}

func (r *report) markdown() string {
	text := fmt.Sprintf("%s on %s.\n\n", r.Program, r.Machine)
	if len(r.Failed) > 0 {
		text += "**These scenarios did not finish: " + strings.Join(r.Failed, ", ") + ".**\n\n"
	}
	text += "| Measure | Result | Target | |\n|---|---|---|---|\n"
	for _, row := range r.Rows {
		text += row.markdown()
	}
	text += "\n| Latency in ms | Routes | New route | Its p99 | Samples | Its floor F | Endpoint | Its floor F |\n"
	text += "|---|---|---|---|---|---|---|---|\n"
	for _, series := range r.Series {
		for _, at := range series.Points {
			text += fmt.Sprintf("| %s | %d | %.1f | %.1f | %d | %.1f | %.1f | %.1f |\n", series.Name, at.Routes, at.Route.Median,
				at.Route.P99, at.Route.Samples, at.RouteFloor.Median, at.Endpoint.Median, at.EndpointFloor.Median)
		}
	}
	return text
}

func (r *report) write(t *testing.T) {
	text, err := json.MarshalIndent(r, "", "  ")
	harness.Must(t, err)
	files := map[string]string{"results.md": r.markdown(), "results.json": string(text) + "\n"}
	if len(r.Series) > 0 {
		files["latency.svg"] = plot(r.Series)
	}
	harness.Must(t, os.MkdirAll(*output, 0o755))
	for name, content := range files {
		harness.Must(t, os.WriteFile(filepath.Join(*output, name), []byte(content), 0o644))
	}
}
