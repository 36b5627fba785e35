package api

import (
	"net/http"
	"strings"

	"go.uber.org/zap"
)

// serveSpec answers with openapi.yaml.
func (s *server) serveSpec(x *Exchange) error {
	x.respondYAML(s.documents.Native)
	return nil
}

// ServeCompatSpec is the handler of a route that answers with openapi-compat.yaml.
func ServeCompatSpec(x *Exchange) error {
	x.respondYAML(x.server.documents.Compat)
	return nil
}

// ServeCombinedSpec is the handler of a route that answers with both documents as one, in JSON.
func ServeCombinedSpec(x *Exchange) error {
	text, err := x.server.documents.Combined()
	if err != nil {
		return x.reportBug(zap.Error(err))
	}
	x.Respond(http.StatusOK, "application/json", text)
	return nil
}

// respondYAML answers as application/yaml, or as text/yaml if the caller asks for that. The second
// type is there for client generators, some of which know only JSON and text.
func (x *Exchange) respondYAML(text []byte) {
	contentType := "application/yaml"
	if strings.Contains(x.request.Header.Get("Accept"), "text/yaml") {
		contentType = "text/yaml; charset=utf-8"
	}
	x.AnswerHeader().Add("Vary", "Accept")
	x.Respond(http.StatusOK, contentType, text)
}
