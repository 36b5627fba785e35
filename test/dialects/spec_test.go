package dialects

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"ackgate"
	"ackgate/test/helpers/proxytest"
)

// operationsOf lists a document's operations, each as its method and path.
func operationsOf(document *proxytest.Document) []string {
	var operations []string
	for route, item := range document.Paths.Map() {
		for method := range item.Operations() {
			operations = append(operations, method+" "+route)
		}
	}
	slices.Sort(operations)
	return operations
}

func TestBothDocumentsAreServedAsTheyAreWritten(t *testing.T) {
	r := start(t)
	for path, text := range map[string][]byte{"/openapi.yaml": ackgate.OpenAPI, "/openapi-compat.yaml": ackgate.OpenAPICompat} {
		for accept, wantType := range map[string]string{"*/*": "application/yaml", "text/yaml": "text/yaml; charset=utf-8"} {
			answer := r.Get(path, "Accept", accept).WantOK()
			if answer.Body != string(text) {
				t.Errorf("%s differs from its file", path)
			}
			contentType := answer.Header.Get("Content-Type")
			if contentType != wantType {
				t.Errorf("%s with Accept: %s is %s, want %s", path, accept, contentType, wantType)
			}
		}
	}
}

func TestAComponentThatBothDocumentsHaveIsTheSameInEach(t *testing.T) {
	var native, compat struct{ Components map[string]map[string]any }
	err := yaml.Unmarshal(ackgate.OpenAPI, &native)
	if err != nil {
		t.Fatal(err)
	}
	err = yaml.Unmarshal(ackgate.OpenAPICompat, &compat)
	if err != nil {
		t.Fatal(err)
	}
	copies := 0
	for kind, components := range compat.Components {
		for name, component := range components {
			original, isCopy := native.Components[kind][name]
			if !isCopy {
				continue
			}
			copies++
			if !reflect.DeepEqual(component, original) {
				t.Errorf("components/%s/%s differs between openapi.yaml and openapi-compat.yaml", kind, name)
			}
		}
	}
	if copies == 0 {
		t.Error("no component was compared")
	}
}

func TestTheBridgesRoutesForItsSpecDescribeBothAPIs(t *testing.T) {
	r := start(t, strimziStyle)
	want := slices.Concat(operationsOf(proxytest.Spec()), operationsOf(proxytest.CompatSpec()))
	slices.Sort(want)
	want = slices.Compact(want)
	for _, path := range []string{"/openapi", "/openapi/v3"} {
		text := []byte(r.Get(path).WantOK().Body)
		if !json.Valid(text) {
			t.Fatalf("%s is not JSON", path)
		}
		combined := proxytest.LoadDocument(path, text)
		got := operationsOf(combined)
		if !slices.Equal(got, want) {
			t.Errorf("%s has the operations %q, want %q", path, got, want)
		}
		bodyTypes := combined.Paths.Value("/topics/{topic}/records").Post.RequestBody.Value.Content
		if bodyTypes["application/json"] == nil || bodyTypes["application/x-ndjson"] == nil {
			t.Errorf("%s does not list both JSON and NDJSON for a write", path)
		}
	}
}

func TestTheAnswersOfASharedRouteFitOnlyTheirOwnDocumentAndTheCombinedOne(t *testing.T) {
	r := start(t)
	native, compat := proxytest.Spec(), proxytest.CompatSpec()
	combined := proxytest.LoadDocument("/openapi", []byte(r.Get("/openapi").WantOK().Body))
	for _, c := range []struct {
		accept     string
		own, other *proxytest.Document
	}{
		{"application/json", native, compat},
		{"application/vnd.kafka.v2+json", compat, native},
		// This answer has Confluent's shape under the same media type as the native one.
		{"application/vnd.kafka.json.v2+json, application/json", compat, native},
	} {
		for _, path := range []string{"/topics/t", "/topics/missing"} {
			request := httptest.NewRequest(http.MethodGet, path, nil)
			answer := r.Get(path, "Accept", c.accept)
			for _, document := range []*proxytest.Document{c.own, combined} {
				err := document.CheckAnswer(request, answer)
				if err != nil {
					t.Errorf("%s with Accept: %s is outside %s: %v", path, c.accept, document.Name, err)
				}
			}
			err := c.other.CheckAnswer(request, answer)
			if err == nil {
				t.Errorf("%s with Accept: %s also fits %s: %s", path, c.accept, c.other.Name, answer)
			}
		}
	}
}
