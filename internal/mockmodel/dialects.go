package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// quote returns text as a JSON string.
func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return quoted
}

type chatDialect struct{ x *Exchange }

func (d chatDialect) chunk(fields string) {
	d.x.Raw(`data: {"id":"chatcmpl-1","object":"chat.completion.chunk",` + fields + "}\n\n")
}

func (d chatDialect) delta(field, text string) {
	d.chunk(fmt.Sprintf(`"choices":[{"index":0,"delta":{%q:%s},"finish_reason":null}]`, field, quote(text)))
}

func (d chatDialect) item(string)            {}
func (d chatDialect) redacted()              {}
func (d chatDialect) text(delta string)      { d.delta("content", delta) }
func (d chatDialect) reasoning(delta string) { d.delta("reasoning_content", delta) }
func (d chatDialect) refusal(delta string)   { d.delta("refusal", delta) }

func (d chatDialect) failure(code, message string) {
	d.x.Raw(fmt.Sprintf(`data: {"error":{"code":%q,"message":%s}}`+"\n\n", code, quote(message)))
}

func (d chatDialect) finish(cutOff bool) {
	reason := "stop"
	if cutOff {
		reason = "length"
	}
	d.chunk(fmt.Sprintf(`"choices":[{"index":0,"delta":{},"finish_reason":%q}]`, reason))
	d.chunk(`"choices":[],` + d.usage())
	d.x.Raw("data: [DONE]\n\n")
}

func (d chatDialect) whole(text string) {
	d.x.Respond(http.StatusOK, fmt.Sprintf(`{
  "object": "chat.completion",
  "choices": [{"index":0,"message":{"role":"assistant","content":%s},"finish_reason":"stop"}],
  %s
}`, quote(text), d.usage()))
}

func (chatDialect) usage() string {
	return fmt.Sprintf(`"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d}`,
		InputTokens, CachedTokens, OutputTokens)
}

type responsesDialect struct {
	x     *Exchange
	done  []string // the finished items, as JSON
	open  bool
	phase string
	body  strings.Builder
}

func (d *responsesDialect) event(name, fields string) {
	d.x.Raw(fmt.Sprintf("event: %s\ndata: {\"type\":%q,%s}\n\n", name, name, fields))
}

// message returns the open item as JSON.
func (d *responsesDialect) message() string {
	phase, content := "null", ""
	if d.phase != "" {
		phase = string(quote(d.phase))
	}
	if d.body.Len() > 0 {
		content = fmt.Sprintf(`{"type":"output_text","text":%s}`, quote(d.body.String()))
	}
	return fmt.Sprintf(`{"id":"msg_%d","type":"message","role":"assistant","phase":%s,"content":[%s]}`, len(d.done), phase, content)
}

func (d *responsesDialect) item(phase string) {
	d.closeItem()
	d.open, d.phase = true, phase
	d.event("response.output_item.added", fmt.Sprintf(`"output_index":%d,"item":%s`, len(d.done), d.message()))
}

func (d *responsesDialect) closeItem() {
	if !d.open {
		return
	}
	d.event("response.output_item.done", fmt.Sprintf(`"output_index":%d,"item":%s`, len(d.done), d.message()))
	d.done, d.open = append(d.done, d.message()), false
	d.body.Reset()
}

func (d *responsesDialect) delta(name, text string) {
	d.event(name, fmt.Sprintf(`"item_id":"msg_%d","output_index":%[1]d,"content_index":0,"delta":%s`, len(d.done), quote(text)))
}

func (d *responsesDialect) text(delta string) {
	if !d.open {
		d.item("")
	}
	d.body.WriteString(delta)
	d.delta("response.output_text.delta", delta)
}

func (d *responsesDialect) reasoning(delta string) {
	d.delta("response.reasoning_text.delta", delta)
	if !d.open && len(d.done) == 0 {
		d.redacted()
	}
}

func (d *responsesDialect) redacted() {
	d.closeItem()
	id := fmt.Sprintf("rs_%d", len(d.done))
	item := fmt.Sprintf(`{"id":%q,"type":"reasoning","summary":[],"encrypted_content":%q}`, id, d.x.body.encrypt(id))
	d.event("response.output_item.done", fmt.Sprintf(`"output_index":%d,"item":%s`, len(d.done), item))
	d.done = append(d.done, item)
}

func (d *responsesDialect) refusal(delta string) { d.delta("response.refusal.delta", delta) }

func (d *responsesDialect) failure(code, message string) {
	d.event("error", fmt.Sprintf(`"code":%q,"message":%s,"param":null`, code, quote(message)))
}

func (d *responsesDialect) finish(cutOff bool) {
	d.closeItem()
	if cutOff {
		d.event("response.incomplete", `"response":`+d.response("incomplete", `{"reason":"max_output_tokens"}`))
		return
	}
	d.event("response.completed", `"response":`+d.response("completed", "null"))
}

func (d *responsesDialect) whole(text string) {
	d.body.WriteString(text)
	d.done = append(d.done, d.message())
	d.x.Respond(http.StatusOK, d.response("completed", "null"))
}

func (d *responsesDialect) response(status, incompleteDetails string) string {
	return fmt.Sprintf(`{"id":"resp_1","object":"response","status":%q,"error":null,"incomplete_details":%s,"output":[%s],`+
		`"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d}}`,
		status, incompleteDetails, strings.Join(d.done, ","), InputTokens, CachedTokens, OutputTokens)
}
