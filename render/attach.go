package render

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/term"
)

// Attach implements exec.Terminal: the command gets every key, Ctrl-C too, and
// draws as it likes. Call it only if CanAsk.
func (c *Console) Attach(keys io.Writer, resize func(columns, rows int)) (screen io.Writer, detach func()) {
	release := c.takeKeyboard()
	c.keyboard.settle(context.Background())
	_, _ = term.MakeRaw(int(c.keyboard.file.Fd())) // release sets the modes again

	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	resize(c.prompts.size())
	var resizing sync.WaitGroup
	resizing.Go(func() {
		for range resized {
			resize(c.prompts.size())
		}
	})
	stopListening := c.keyboard.listen(func(typed []byte) { _, _ = keys.Write(typed) })
	return c.prompts, func() {
		stopListening()
		signal.Stop(resized)
		close(resized)
		resizing.Wait()
		release()
		c.prompts.endLine()
		if c.prompts.capable {
			// A command that was killed had no chance to show the cursor, or to turn
			// off colour, mouse reports and bracketed paste.
			_, _ = io.WriteString(c.prompts.out, "\x1b[0m\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l"+pasteOff)
		}
	}
}
