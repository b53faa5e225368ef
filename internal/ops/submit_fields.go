package ops

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// DecodeTaskRequest reads a request from JSON, refusing fields that it does not have.
func DecodeTaskRequest(body io.Reader) (r TaskRequest, err error) {
	text, err := io.ReadAll(requestReader{body})
	if err != nil {
		return r, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return r, refuse(ErrInvalid, "%s: must be a JSON %s, and is a %s", wrong.Field, wrong.Type, wrong.Value)
	} else if err != nil {
		return r, refuse(ErrInvalid, "the body is not a file task: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if !json.Valid(text) {
		return r, refuse(ErrInvalid, "the body goes on after its JSON object")
	}
	r.BusinessData, r.Ext = unquotedObject(r.BusinessData), unquotedObject(r.Ext)
	return r, nil
}

// unquotedObject takes a JSON column as applications often hold it: as a string.
func unquotedObject(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) == nil && (text == "" || strings.HasPrefix(text, "{") && json.Valid([]byte(text))) {
		return json.RawMessage(text)
	}
	return value
}

// readField sets the field that a part of a form names.
func (r *TaskRequest) readField(name string, part io.Reader) error {
	value, err := io.ReadAll(io.LimitReader(requestReader{part}, maxTextBytes+1))
	if err != nil {
		return err
	}
	texts := map[string]*string{
		"task_id": &r.TaskID, "user_id": &r.UserID, "task_type": &r.TaskType, "business_type": &r.BusinessType,
		"lang": &r.Lang, "format": &r.Format,
	}
	objects := map[string]*json.RawMessage{"business_data": &r.BusinessData, "ext": &r.Ext}
	switch {
	case texts[name] == nil && objects[name] == nil && name != "dry_run":
		return refuse(ErrInvalid, "%.100q is not a field of a file task; the upload goes in one named \"file\"", name)
	case len(value) > maxTextBytes:
		return refuse(ErrTooLarge, "%s: is longer than %d bytes", name, maxTextBytes)
	case texts[name] != nil:
		*texts[name] = string(value)
	case objects[name] != nil:
		*objects[name] = value
	case string(value) == "on": // a ticked checkbox
		r.DryRun = true
	default:
		if r.DryRun, err = strconv.ParseBool(cmp.Or(string(value), "false")); err != nil {
			return refuse(ErrInvalid, "dry_run: %.100q is neither true nor false", value)
		}
	}
	return nil
}

// requestReader marks a failure to read as the sender's, so that it is not taken for the file store's.
type requestReader struct{ io.Reader }

func (r requestReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // Only io.EOF itself is a clean end.
		err = unreadable(err)
	}
	return n, err
}

func unreadable(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(ErrTooLarge, "the request is larger than %d bytes", tooLarge.Limit)
	}
	return refuse(ErrInvalid, "the request is cut short or malformed, and nothing was queued: %v", err)
}
