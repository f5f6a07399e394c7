package protocol

import (
	_ "embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

//go:embed prompt.txt
var instructions string

//go:embed prompt_tools.txt
var toolInstructions string

// SystemPrompt teaches the protocol and the tools, and says where the model is
// working. The facts that vary come last, so that providers can cache the rest.
func SystemPrompt(workspace string, today time.Time, tools ...ToolSpec) string {
	text := instructions
	if len(tools) > 0 {
		text += "\n" + toolInstructions
	}
	for _, tool := range tools {
		text += fmt.Sprintf("- %s {%s}: %s\n", tool.Name, signature(tool.Input), tool.Description)
	}
	return fmt.Sprintf("%s\nOS: %s/%s. Shell: bash. Date: %s. Workspace: %s\n",
		text, runtime.GOOS, runtime.GOARCH, today.Format(time.DateOnly), workspace)
}

// signature lists an input's keys briefly, as in: path, offset?, action=read|stop.
func signature(input *jsonschema.Schema) string {
	var keys []string
	for _, name := range input.PropertyOrder {
		key, property := name, input.Properties[name]
		if !slices.Contains(input.Required, name) {
			key += "?"
		}
		if property.Enum != nil {
			key += "=" + strings.ReplaceAll(choices(property.Enum), ", ", "|")
		} else if property.Items != nil {
			key += "[]"
		}
		keys = append(keys, key)
	}
	return strings.Join(keys, ", ")
}
