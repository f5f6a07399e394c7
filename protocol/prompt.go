package protocol

import (
	_ "embed"
	"fmt"
	"runtime"
	"time"
)

//go:embed prompt.txt
var instructions string

// SystemPrompt teaches the protocol and says where the model is working. The
// facts that vary come last, so that providers can cache the rest.
func SystemPrompt(workspace string, today time.Time) string {
	return fmt.Sprintf("%s\nOS: %s/%s. Shell: bash. Date: %s. Workspace: %s\n",
		instructions, runtime.GOOS, runtime.GOARCH, today.Format(time.DateOnly), workspace)
}
