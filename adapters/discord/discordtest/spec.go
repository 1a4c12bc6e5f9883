package discordtest

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// spec holds the OpenAPI document, which is read once in a process, and the
// schemas compiled from it so far.
var spec struct {
	sync.Mutex
	compiler *jsonschema.Compiler
	schemas  map[string]*jsonschema.Schema
}

// checkSpec checks a request's body against the document at path.
func checkSpec(path string, r route, body []byte) error {
	if len(body) == 0 {
		return nil
	}
	schema, err := schemaOf(path, r)
	if err != nil {
		return fmt.Errorf("load the OpenAPI document: %w", err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func schemaOf(path string, r route) (*jsonschema.Schema, error) {
	const name = "urn:discord:openapi"
	spec.Lock()
	defer spec.Unlock()
	if spec.compiler == nil {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			return nil, err
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource(name, document); err != nil {
			return nil, err
		}
		spec.compiler, spec.schemas = compiler, map[string]*jsonschema.Schema{}
	}
	at := name + "#/paths/" + url.PathEscape(strings.ReplaceAll(r.path, "/", "~1")) +
		"/" + strings.ToLower(r.method) + "/requestBody/content/application~1json/schema"
	if spec.schemas[at] == nil {
		schema, err := spec.compiler.Compile(at)
		if err != nil {
			return nil, err
		}
		spec.schemas[at] = schema
	}
	return spec.schemas[at], nil
}
