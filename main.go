// Command sayso is a terminal agent that acts on your say-so.
package main

import (
	"os"

	"sayso/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args))
}
