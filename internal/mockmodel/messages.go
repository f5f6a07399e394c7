package mockmodel

import (
	"fmt"
	"net/http"
	"strings"
)

type messagesDialect struct {
	x       *Exchange
	started bool
	done    []block
	open    string // The type of the block under way.
	body    strings.Builder
	refused string
}

func (d *messagesDialect) event(name, fields string) {
	if !d.started {
		d.started = true
		d.event("message_start", `"message":{"id":"msg_1","type":"message","role":"assistant","content":[],`+d.usage(1)+`}`)
	}
	d.x.Raw(fmt.Sprintf("event: %s\ndata: {\"type\":%q,%s}\n\n", name, name, fields))
}

// usage splits the input three ways, as Anthropic does.
func (*messagesDialect) usage(output int) string {
	const written = 10
	return fmt.Sprintf(`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d}`,
		InputTokens-CachedTokens-written, written, CachedTokens, output)
}

func (d *messagesDialect) blockEvent(name, fields string) {
	d.event("content_block_"+name, fmt.Sprintf(`"index":%d%s`, len(d.done), fields))
}

func (d *messagesDialect) delta(kind, text string) {
	if d.open != kind {
		d.closeBlock()
		d.open = kind
		d.blockEvent("start", fmt.Sprintf(`,"content_block":{"type":%q,%[1]q:""}`, kind))
	}
	d.body.WriteString(text)
	d.blockEvent("delta", fmt.Sprintf(`,"delta":{"type":"%s_delta",%[1]q:%s}`, kind, quote(text)))
}

func (d *messagesDialect) seal(thinking string) string {
	return d.x.body.seal(d.x.body.Messages, d.done, thinking)
}

func (d *messagesDialect) closeBlock() {
	b := block{Type: d.open}
	switch d.open {
	case "":
		return
	case "text":
		b.Text = d.body.String()
	case "thinking":
		b.Thinking, b.Signature = d.body.String(), d.seal(d.body.String())
		d.blockEvent("delta", fmt.Sprintf(`,"delta":{"type":"signature_delta","signature":%q}`, b.Signature))
	case "redacted_thinking":
		b.Data = d.seal("")
	}
	d.blockEvent("stop", "")
	d.done, d.open = append(d.done, b), ""
	d.body.Reset()
}

func (d *messagesDialect) redacted() {
	d.closeBlock()
	d.open = "redacted_thinking"
	d.blockEvent("start", fmt.Sprintf(`,"content_block":{"type":%q,"data":%q}`, d.open, d.seal("")))
	d.closeBlock()
}

func (d *messagesDialect) item(string)            {}
func (d *messagesDialect) text(delta string)      { d.delta("text", delta) }
func (d *messagesDialect) reasoning(delta string) { d.delta("thinking", delta) }
func (d *messagesDialect) refusal(delta string)   { d.refused += delta }

func (d *messagesDialect) failure(code, message string) {
	d.event("error", fmt.Sprintf(`"error":{"type":%q,"message":%s}`, code, quote(message)))
}

func (d *messagesDialect) finish(cutOff bool) {
	d.closeBlock()
	stop := `"end_turn","stop_details":null`
	switch {
	case d.refused != "":
		stop = fmt.Sprintf(`"refusal","stop_details":{"type":"refusal","explanation":%s}`, quote(d.refused))
	case cutOff:
		stop = `"max_tokens"`
	}
	d.event("message_delta", fmt.Sprintf(`"delta":{"stop_reason":%s},"usage":{"output_tokens":%d}`, stop, OutputTokens))
	d.x.Raw("event: message_stop\ndata: {\"type\":\"message_stop\"}\n\n")
}

func (d *messagesDialect) whole(text string) {
	d.x.Respond(http.StatusOK, fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"text","text":%s}],"stop_reason":"end_turn",%s}`,
		quote(text), d.usage(OutputTokens)))
}
