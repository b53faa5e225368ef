package api

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const pagePath = "/api/docs"

//go:embed page
var pageFiles embed.FS

// What page/index.html shows of the OpenAPI document.
type (
	page struct {
		Prefix, Version string
		Groups          []pageGroup
		Objects         []pageObject
	}
	pageGroup struct {
		Name       string
		Operations []pageOperation
	}
	pageOperation struct {
		*huma.Operation
		Roles   string
		Params  []pageField
		Bodies  []pageBody
		Answers []pageBody
	}
	pageBody struct {
		Label  string // a content type, or a status
		Type   pageType
		Fields []pageField
	}
	pageObject struct {
		Name   string
		Fields []pageField
	}
	pageField struct {
		Name, In, About string
		Type            pageType
		Required        bool
	}
	pageType struct{ Text, Object string }
)

// pageRoutes serves the OpenAPI document as a page that needs nothing from the network.
func (h *handlers) pageRoutes(mux *http.ServeMux) error {
	layout, err := template.ParseFS(pageFiles, "page/index.html")
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := layout.Execute(&html, h.describe()); err != nil {
		return fmt.Errorf("render the API's page: %w", err)
	}
	mux.HandleFunc("GET "+pagePath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(html.Bytes()) // The caller has gone.
	})
	for _, name := range []string{"style.css", "try.js"} {
		mux.HandleFunc("GET "+pagePath+"/"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, pageFiles, "page/"+name)
		})
	}
	return nil
}

func (h *handlers) describe() page {
	doc := h.api.OpenAPI()
	p := page{Prefix: h.Prefix, Version: h.Version}
	for _, tag := range []string{tagTasks, tagSchedules, tagRuns, tagFeeds, tagCalendars, tagOverview} {
		group := pageGroup{Name: tag}
		for _, item := range doc.Paths {
			for _, op := range operations(item) {
				if op != nil && op.Tags[0] == tag {
					group.Operations = append(group.Operations, describeOperation(op, doc.Components.Schemas))
				}
			}
		}
		slices.SortFunc(group.Operations, func(a, b pageOperation) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(len(a.Method), len(b.Method))) // GET, POST, PATCH, DELETE
		})
		p.Groups = append(p.Groups, group)
	}
	objects := doc.Components.Schemas.Map()
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		p.Objects = append(p.Objects, pageObject{name, describeFields(objects[name])})
	}
	return p
}

func describeOperation(op *huma.Operation, schemas huma.Registry) pageOperation {
	out := pageOperation{Operation: op, Roles: strings.Join(op.Security[0]["token"], ", ")}
	for _, param := range op.Parameters {
		out.Params = append(out.Params, pageField{param.Name, param.In, param.Description, describeType(param.Schema), param.Required})
	}
	if op.RequestBody != nil {
		for _, kind := range slices.Sorted(maps.Keys(op.RequestBody.Content)) {
			schema := op.RequestBody.Content[kind].Schema
			fields := describeFields(cmp.Or(schemas.SchemaFromRef(schema.Ref), schema))
			out.Bodies = append(out.Bodies, pageBody{Label: kind, Fields: fields})
		}
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		answer := pageBody{Label: strings.Replace(status, "default", "errors", 1), Type: pageType{Text: "no body"}}
		for _, content := range op.Responses[status].Content {
			answer.Type = describeType(content.Schema)
		}
		out.Answers = append(out.Answers, answer)
	}
	return out
}

func describeFields(object *huma.Schema) []pageField {
	var fields []pageField
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		fields = append(fields, pageField{
			Name: name, About: field.Description, Type: describeType(field), Required: slices.Contains(object.Required, name),
		})
	}
	return fields
}

func describeType(s *huma.Schema) pageType {
	switch {
	case s.Ref != "":
		return pageType{Object: path.Base(s.Ref)}
	case s.Items != nil:
		item := describeType(s.Items)
		return pageType{"list of " + item.Text, item.Object}
	case len(s.Enum) > 0:
		return pageType{Text: strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Enum), "[]"), " ", " | ")}
	case s.Format == "binary":
		return pageType{Text: "file"}
	case s.Format == "date-time":
		return pageType{Text: "RFC 3339 time"}
	case s.Default != nil:
		return pageType{Text: fmt.Sprintf("%s, default %v", s.Type, s.Default)}
	}
	return pageType{Text: cmp.Or(s.Type, "JSON")}
}
