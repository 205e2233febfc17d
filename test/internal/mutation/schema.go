package mutation

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

type schema struct {
	Type, Format, Pattern string
	Enum                  []any
	Minimum, Maximum      *float64
	MaxLength, MaxItems   *int
	Required              []string
	Items                 *schema
	Properties            map[string]*schema
	AdditionalProperties  *schema
}

var texts = []string{"a", "1s", "/a", "GET", "https://a.test", "1", "a.test/b", "50%", "System"}

// sample is a small value that the schema's keywords allow. Its rules may not.
func (s *schema) sample() any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type == "boolean":
		return true
	case s.Type == "array":
		return []any{s.Items.sample()}
	case s.Type == "string":
		return texts[max(0, slices.IndexFunc(texts, regexp.MustCompile(s.Pattern).MatchString))]
	case s.Type != "object" && s.Minimum != nil:
		return *s.Minimum
	case s.Type != "object":
		return 1
	case s.AdditionalProperties != nil:
		return map[string]any{"a.test/b": s.AdditionalProperties.sample()}
	}
	fields := map[string]any{}
	for _, name := range s.Required {
		fields[name] = s.Properties[name].sample()
	}
	return fields
}

// edges are what to put in the place of value: nothing, the wrong type, and both sides of each limit.
func (s *schema) edges(value any) []any {
	edges := []any{nil}
	if len(s.Enum) > 0 {
		return append(edges, "Other", s.Enum[len(s.Enum)-1])
	}
	switch value := value.(type) {
	case string:
		edges = append(edges, "", "Not/../Ä name", true)
		if s.MaxLength != nil {
			edges = append(edges, strings.Repeat("a", *s.MaxLength), strings.Repeat("a", *s.MaxLength+1))
		}
	case []any:
		edges = append(edges, []any{}, append(slices.Clone(value), value...))
		if s.MaxItems != nil && len(value) > 0 {
			edges = append(edges, slices.Repeat(value[:1], *s.MaxItems+1))
		}
	case map[string]any:
		stray := maps.Clone(value)
		stray["stray field"] = "a"
		edges = append(edges, map[string]any{}, stray)
	case bool:
		edges = append(edges, "true")
	default:
		edges = append(edges, "1", 1.5, 1<<31)
		if s.Minimum != nil {
			edges = append(edges, *s.Minimum-1)
		}
		if s.Maximum != nil {
			edges = append(edges, *s.Maximum, *s.Maximum+1)
		}
	}
	return edges
}
