package convert

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"example.com/schedulerd/ingest/records"
)

func parseJSON(c *converter, text []byte, _ *records.Cell) ([]byte, Reason) {
	if !json.Valid(text) {
		return nil, Malformed
	}
	if c.Type == JSONText {
		return text, c.checkFits(text)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) != nil {
		return nil, Malformed
	}
	out := bytes.NewBuffer(c.out[:0])
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	// The decoder puts U+FFFD for half a surrogate pair, which MySQL refuses.
	if encoder.Encode(respellNumbers(document)) != nil || countReplacements(out.Bytes()) > countReplacements(text) {
		return nil, Malformed
	}
	return c.keep(bytes.TrimSuffix(out.Bytes(), []byte("\n")))
}

func countReplacements(text []byte) int {
	return bytes.Count(text, []byte("\uFFFD")) + bytes.Count(bytes.ToLower(text), []byte(`\ufffd`))
}

// respellNumbers gives each number in a document one spelling. MySQL keeps a
// number as a 64-bit integer if it is written as one, and else as a double.
func respellNumbers(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = respellNumbers(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = respellNumbers(item)
		}
	case json.Number:
		return respellNumber(value)
	}
	return value
}

func respellNumber(n json.Number) json.Number {
	if whole, err := n.Int64(); err == nil {
		return json.Number(strconv.FormatInt(whole, 10))
	}
	if _, err := strconv.ParseUint(string(n), 10, 64); err == nil {
		return n
	}
	// A number too large for a double is spelt Inf, which the encoder refuses.
	double, _ := n.Float64()
	text := strconv.FormatFloat(double, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return json.Number(text)
}
