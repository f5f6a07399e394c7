package mockmodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

const maxAnthropicUnions = 16

// schema holds the keywords that the rules look into.
type schema struct {
	Type, AdditionalProperties json.RawMessage
	Properties                 map[string]json.RawMessage
	Defs                       map[string]json.RawMessage `json:"$defs"`
	Required                   []string
	Items                      json.RawMessage
	AnyOf, Enum                []json.RawMessage
	MinItems                   int
}

func (s schema) listsTypes() bool { return len(s.Type) > 0 && s.Type[0] == '[' }

// walk applies the rules that both vendors share, then rule, at every depth.
func walk(data json.RawMessage, banned []string, rule func(schema) error) error {
	var s schema
	var keywords map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(data, &s), json.Unmarshal(data, &keywords)); err != nil {
		return err
	}
	for _, keyword := range banned {
		if keywords[keyword] != nil {
			return fmt.Errorf("'%s' is not permitted", keyword)
		}
	}
	switch {
	case s.Type == nil && s.AnyOf == nil && s.Enum == nil && keywords["$ref"] == nil:
		return errors.New("a schema must have a 'type' key")
	case (s.Properties != nil || string(s.Type) == `"object"`) && string(s.AdditionalProperties) != "false":
		return errors.New("'additionalProperties' must be false")
	}
	err := rule(s)
	for _, child := range slices.Concat(s.AnyOf, slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Defs)), []json.RawMessage{s.Items}) {
		if err == nil && child != nil {
			err = walk(child, banned, rule)
		}
	}
	return err
}

func checkOpenAIFormat(f format) error {
	if !f.Strict {
		return nil
	}
	atRoot := true
	banned := []string{"allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"}
	err := walk(f.Schema, banned, func(s schema) error {
		if atRoot && (string(s.Type) != `"object"` || s.AnyOf != nil) {
			return errors.New("the root must be an object")
		}
		atRoot = false
		for name := range s.Properties {
			if !slices.Contains(s.Required, name) {
				return fmt.Errorf("'required' lacks '%s'", name)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("invalid schema for response_format: %w", err)
	}
	return nil
}

func checkAnthropicFormat(f format) error {
	if f.Type == "" {
		return nil
	}
	if f.Type != "json_schema" {
		return errors.New("output_config.format.type: Input should be 'json_schema'")
	}
	unions := 0
	banned := []string{"oneOf", "not", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "maxItems", "uniqueItems"}
	err := walk(f.Schema, banned, func(s schema) error {
		if s.listsTypes() || s.AnyOf != nil {
			unions++
		}
		switch {
		case unions > maxAnthropicUnions:
			return errors.New("too many parameters with union types")
		case s.listsTypes() && s.Enum != nil:
			return fmt.Errorf("an enum value does not match declared type %s", s.Type)
		case s.AnyOf != nil && (s.Type != nil || s.Properties != nil):
			return errors.New("'anyOf' cannot stand beside 'type' or 'properties'")
		case s.MinItems > 1:
			return errors.New("'minItems' must be 0 or 1")
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("output_config.format.schema: %w", err)
	}
	return nil
}
