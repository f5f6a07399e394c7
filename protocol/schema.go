package protocol

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the strict JSON Schema of an Envelope, as providers want it:
// every key is required, and the optional ones may be null.
func Schema() json.RawMessage {
	strict := hostSchema().CloneSchemas()
	// Spelling out seven nulls would double the cost of a typical reply, and small
	// models fill them with nonsense, so "run" alone is a form of its own.
	full := strict.Properties["command"]
	full.Type, full.Types = "object", nil
	short := full.CloneSchemas()
	short.PropertyOrder, short.Properties = full.Required, map[string]*jsonschema.Schema{"run": short.Properties["run"]}
	strict.Properties["command"] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{short, full, {Type: "null"}}}
	walk(strict, func(s *jsonschema.Schema) { s.Required = s.PropertyOrder })
	text, _ := json.Marshal(strict) // built from fixed types, so it encodes
	return text
}

// hostSchema is what replies are checked against. It comes from the Go types,
// and lets an optional key be null or absent.
var hostSchema = sync.OnceValue(func() *jsonschema.Schema {
	schema, err := jsonschema.For[Envelope](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[Status](): enum(Pending, Running, Completed, Blocked),
			reflect.TypeFor[Shell]():  enum(Bash, Sh),
		},
	})
	if err != nil {
		panic(err)
	}
	schema.Required = []string{"message", "command"}
	walk(schema, func(s *jsonschema.Schema) {
		for name, property := range s.Properties {
			if !slices.Contains(s.Required, name) {
				allowNull(property)
			}
		}
	})
	return schema
})

func enum[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func allowNull(s *jsonschema.Schema) {
	if s.Type == "" {
		return // slices and pointers are nullable already
	}
	s.Type, s.Types = "", []string{s.Type, "null"}
	if s.Enum != nil {
		s.Enum = append(slices.Clone(s.Enum), nil)
	}
}

// walk visits a schema and all the schemas inside it.
func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if s == nil {
		return
	}
	visit(s)
	walk(s.Items, visit)
	for _, choice := range s.AnyOf {
		walk(choice, visit)
	}
	for _, property := range s.Properties {
		walk(property, visit)
	}
}
