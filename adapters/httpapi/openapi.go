package httpapi

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nod-approvals/nod/adapters/client"
)

// describe returns the OpenAPI document of the routes.
func describe(routes []route, version string) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "nod", Version: cmp.Or(version, "unknown"),
			Description: "Agents ask whether an action may run, and people answer.",
		},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	// Bodies come first: nod refuses unknown fields in them, but may add fields to its answers.
	for _, route := range routes {
		if route.body != nil {
			schemas.Schema(route.body, true, "")
		}
	}
	var strict []string
	for name := range schemas.Map() {
		strict = append(strict, name)
	}
	for _, route := range routes {
		document.AddOperation(route.describe(schemas))
	}
	for name, schema := range schemas.Map() {
		annotate(name, schema, schemas.TypeFromRef("#/components/schemas/"+name))
		if !slices.Contains(strict, name) {
			schema.AdditionalProperties = nil
		}
	}
	return document
}

func (r route) describe(schemas huma.Registry) *huma.Operation {
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(t, true, "")}}
	}
	success := &huma.Response{Description: "The answer.", Content: map[string]*huma.MediaType{}}
	if r.answer != nil {
		success.Content = content(jsonType, r.answer)
	}
	for _, mediaType := range r.streams {
		success.Content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	op := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, Description: string(r.who),
		Responses: map[string]*huma.Response{
			"200":     success,
			"default": {Description: "A refusal.", Content: content(problemType, reflect.TypeFor[client.Problem]())},
		},
	}
	if r.who != anyone {
		op.Security = []map[string][]string{{"token": {}}}
	}
	if r.body != nil {
		op.RequestBody = &huma.RequestBody{
			Content: content(jsonType, r.body), Required: len(schemas.Schema(r.body, false, "").Required) > 0,
		}
	}
	add := func(p parameter, in string) {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: p.name, In: in, Description: p.doc, Required: in == "path", Schema: &huma.Schema{Type: huma.TypeString},
		})
	}
	for _, p := range pathParameters() {
		if strings.Contains(r.path, "{"+p.name+"}") {
			add(p, "path")
		}
	}
	for _, p := range r.query {
		add(p, "query")
	}
	return op
}

// annotate adds what the engine's types do not carry: the words and choices of their fields.
func annotate(name string, schema *huma.Schema, t reflect.Type) {
	docs, choices := fieldDocs(), choices()
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := schema.Properties[key]; property != nil {
			property.Description = cmp.Or(property.Description, docs[name+"."+key])
			property.Enum = choices[field.Type]
		}
	}
}
