package render

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"
	"github.com/reeflective/readline"
)

const (
	taskPrompt = "› "
	// insertDraft is bound to a key that no keyboard sends.
	insertDraft = "\x1b[999~"
	pasteOff    = "\x1b[?2004l"
)

// ReadTask returns the next thing that the human wants done: a message queued
// during the last task, or a new one. Call it only if CanAsk.
func (c *Console) ReadTask(ctx context.Context) (string, error) {
	for {
		c.prompts.gap()
		text, queued := c.keyboard.takeTyped()
		var err error
		if queued {
			c.prompts.line(taskPrompt, text)
		} else {
			text, err = c.edit(ctx, taskPrompt, text)
		}
		switch text = strings.TrimSpace(text); {
		case errors.Is(err, readline.ErrInterrupt):
			c.Info("To leave, type exit or press Ctrl-D.")
		case errors.Is(err, io.EOF) || IsQuit(text):
			return "", ErrQuit
		case err != nil || text != "":
			return text, err
		}
	}
}

// editCommand returns the new text, or nothing if the human thought better of it.
func (c *Console) editCommand(ctx context.Context, run string) (string, error) {
	edited, err := c.edit(ctx, "$ ", Visible(run))
	switch edited = strings.TrimSpace(edited); {
	case errors.Is(err, readline.ErrInterrupt) || errors.Is(err, io.EOF):
		return "", nil
	case edited == strings.TrimSpace(Visible(run)):
		return run, err
	case IsQuit(edited):
		return "", ErrQuit
	}
	return edited, err
}

// edit lets the human change a draft in the line editor.
func (c *Console) edit(ctx context.Context, prompt, draft string) (string, error) {
	defer c.takeKeyboard()()
	if !c.prompts.capable {
		return c.editPlainly(ctx, prompt, draft)
	}
	// An editor that is used again starts by erasing as many rows as its last text had.
	editor := newEditor()
	if prompt == taskPrompt {
		editor.History.Add("tasks", c.history)
	}
	editor.Prompt.Primary(func() string { return c.prompts.paint(prompt, color.FgBlue, color.Bold) })
	editor.Keymap.Register(map[string]func(){"insert-draft": func() { editor.Cursor().InsertAt([]rune(draft)...) }})
	editor.Keys.Feed(true, []rune(insertDraft)...)

	// The editor can only draw on standard output.
	stdout := os.Stdout
	os.Stdout = c.prompts.file
	c.keyboard.changed = true
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		line, err := editor.Readline()
		done <- result{line, err}
	}()
	select {
	case r := <-done:
		os.Stdout, c.prompts.blankAbove = stdout, false
		return r.line, r.err
	case <-ctx.Done():
		// Only a signal from outside gets here, and the editor cannot be stopped.
		c.prompts.write(pasteOff + "\r\n")
		return "", ErrQuit
	}
}

// editPlainly serves terminals that cannot move the cursor.
func (c *Console) editPlainly(ctx context.Context, prompt, draft string) (string, error) {
	c.keyboard.typing.take()
	if draft != "" {
		c.prompts.line("", "Enter keeps this: "+draft)
	}
	line, err := c.readAnswer(ctx, prompt)
	switch {
	case errors.Is(err, errCtrlD):
		return "", io.EOF
	case line == "":
		return draft, err
	}
	return line, err
}

func newEditor() *readline.Shell {
	editor := readline.NewShell()
	for name, value := range map[string]bool{
		"enable-bracketed-paste": true,
		"cursor-position-probe":  false, // it would wait for ever on a terminal that does not answer
		"convert-meta":           false, // these three let text other than ASCII through
		"input-meta":             true,
		"output-meta":            true,
	} {
		_ = editor.Config.Set(name, value)
	}
	for _, keymap := range []string{"emacs", "vi-insert"} {
		_ = editor.Config.Bind(keymap, insertDraft, "insert-draft", false)
	}
	return editor
}
