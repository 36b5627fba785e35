package api

import (
	"mime"
	"net/http"
	"strings"

	"ackgate/internal/decode"
)

// bodyCharset returns the declared charset of a body that is to be read as JSON.
func bodyCharset(header http.Header) (decode.Charset, error) {
	contentType := header.Get("Content-Type")
	if contentType == "application/json" || contentType == "" {
		return decode.UTF8, nil
	}
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	// The last two are what fetch and curl send when they are told nothing.
	isJSON := mediaType == "application/json" || mediaType == "text/plain" || mediaType == "application/x-www-form-urlencoded"
	if isJSON && err != nil {
		return 0, newProblem(unsupportedMediaType, "Content-Type %s has a malformed parameter; leave it out, or write it as charset=utf-8", decode.Quote(contentType))
	}
	if !isJSON {
		return 0, newProblem(unsupportedMediaType, "Content-Type %s is not read here; send JSON as application/json, with any other data in value_text or value_base64", decode.Quote(contentType))
	}
	charset, known := decode.ParseCharset(parameters["charset"])
	if !known {
		return 0, newProblem(unsupportedMediaType, "the charset %s is not read here; send UTF-8 (UTF-16, ISO-8859-1 and Windows-1252 work too)", decode.Quote(parameters["charset"]))
	}
	return charset, nil
}

func bodyIsGzipped(header http.Header) (bool, error) {
	switch encoding := strings.Join(header.Values("Content-Encoding"), ", "); strings.ToLower(encoding) {
	case "", "identity":
		return false, nil
	case "gzip", "x-gzip":
		return true, nil
	default:
		return false, newProblem(unsupportedMediaType, "Content-Encoding %s is not read here; use gzip or leave the header out (a charset goes in Content-Type)", decode.Quote(encoding))
	}
}
