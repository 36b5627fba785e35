package proxytest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"ackgate"
)

func init() {
	openapi3filter.RegisterBodyDecoder("text/event-stream", openapi3filter.PlainBodyDecoder)
	openapi3filter.RegisterBodyDecoder("text/yaml", openapi3filter.PlainBodyDecoder)
	for _, version := range []string{".v2", ".v1", ""} {
		openapi3filter.RegisterBodyDecoder("application/vnd.kafka"+version+"+json", openapi3filter.JSONBodyDecoder)
		for _, format := range []string{"binary", "json", "text", "avro", "jsonschema", "protobuf"} {
			openapi3filter.RegisterBodyDecoder("application/vnd.kafka."+format+version+"+json", openapi3filter.JSONBodyDecoder)
		}
	}
}

// A Document is a parsed and valid OpenAPI document.
type Document struct {
	*openapi3.T
	// Name is the document's file, or the path at which it is served.
	Name   string
	router routers.Router
}

// Spec is openapi.yaml, which describes the native API.
var Spec = sync.OnceValue(func() *Document { return LoadDocument("openapi.yaml", ackgate.OpenAPI) })

// CompatSpec is openapi-compat.yaml, which describes the routes of Confluent's proxy and Strimzi's bridge.
var CompatSpec = sync.OnceValue(func() *Document { return LoadDocument("openapi-compat.yaml", ackgate.OpenAPICompat) })

// LoadDocument parses a document. It panics if that is not valid OpenAPI.
func LoadDocument(name string, text []byte) *Document {
	parsed, err := openapi3.NewLoader().LoadFromData(text)
	if err != nil {
		panic(name + ": " + err.Error())
	}
	withoutServers := *parsed
	withoutServers.Servers = nil
	// NewRouter validates the document.
	router, err := legacy.NewRouter(&withoutServers)
	if err != nil {
		panic(name + ": " + err.Error())
	}
	return &Document{T: parsed, Name: name, router: router}
}

// find returns the document's operation for a request, with the path's parameters.
func (d *Document) find(request *http.Request) (*openapi3filter.RequestValidationInput, error) {
	// The router would take an escaped slash in a group's name for the end of that name.
	request = request.Clone(request.Context())
	request.URL.Path = request.URL.EscapedPath()
	route, parameters, err := d.router.FindRoute(request)
	if err != nil {
		return nil, err
	}
	return &openapi3filter.RequestValidationInput{Request: request, Route: route, PathParams: parameters}, nil
}

func (d *Document) describes(request *http.Request) bool {
	_, err := d.find(request)
	return err == nil
}

// CheckAnswer returns why the document does not allow this answer to the request, or nil.
func (d *Document) CheckAnswer(request *http.Request, answer *Answer) error {
	operation, err := d.find(request)
	if err != nil {
		return err
	}
	// The spec describes one report of a v3 stream.
	bodies := []string{answer.Body}
	if strings.HasPrefix(request.URL.Path, "/v3/") {
		bodies = strings.Split(strings.TrimSuffix(answer.Body, "\r\n"), "\r\n")
	}
	// The spec can say only in words that a 202 has no body when the caller asks for none.
	isMinimal := answer.Header.Get("Preference-Applied") == "return=minimal"
	if isMinimal && answer.Body != "" {
		return errors.New("an answer with Preference-Applied: return=minimal must have no body")
	}
	for _, body := range bodies {
		err = openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: operation,
			Status:                 answer.Status,
			Header:                 answer.Header,
			Body:                   io.NopCloser(strings.NewReader(body)),
			Options:                &openapi3filter.Options{IncludeResponseStatus: true, ExcludeResponseBody: isMinimal},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// documentFor returns the one document that the answer to a request must fit, or nil if neither has
// the route. Where both have it, a vnd.kafka type in Accept selects openapi-compat.yaml.
func documentFor(request *http.Request) *Document {
	accept := strings.ToLower(strings.Join(request.Header.Values("Accept"), ","))
	if strings.Contains(accept, "vnd.kafka") && CompatSpec().describes(request) {
		return CompatSpec()
	}
	if Spec().describes(request) {
		return Spec()
	}
	if CompatSpec().describes(request) {
		return CompatSpec()
	}
	return nil
}

// CheckAnswer fails the test unless the document that describes the request allows this answer.
func (p *Proxy) CheckAnswer(request *http.Request, answer *Answer) {
	p.t.Helper()
	document := documentFor(request)
	if document == nil {
		p.checkRefusalOfUnknownRoute(request, answer)
		return
	}
	err := document.CheckAnswer(request, answer)
	if err != nil {
		p.t.Errorf("the answer is outside %s: %.600s\n%s", document.Name, err, answer)
	}
}

// checkRefusalOfUnknownRoute checks the answer to a request that has no operation in either document.
// It must be one of the problems with which openapi.yaml refuses such a request.
func (p *Proxy) checkRefusalOfUnknownRoute(request *http.Request, answer *Answer) {
	p.t.Helper()
	refusal := map[int]string{400: "BadRequest", 404: "NotFound", 405: "MethodNotAllowed"}[answer.Status]
	var body any
	err := json.Unmarshal([]byte(answer.Body), &body)
	if refusal == "" || err != nil {
		p.t.Errorf("%s %s is not in the spec, and got %s", request.Method, request.URL.EscapedPath(), answer)
		return
	}
	schema := Spec().Components.Responses[refusal].Value.Content["application/problem+json"].Schema.Value
	err = schema.VisitJSON(body)
	if err != nil {
		p.t.Errorf("the answer is outside openapi.yaml: %v", err)
	}
}

// CheckRequest returns why openapi.yaml does not allow a request, or nil.
func CheckRequest(method, path, jsonBody string) error {
	request, err := http.NewRequest(method, path, strings.NewReader(jsonBody))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	operation, err := Spec().find(request)
	if err != nil {
		return err
	}
	operation.Options = &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	return openapi3filter.ValidateRequest(context.Background(), operation)
}
