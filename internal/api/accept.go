package api

import (
	"iter"
	"mime"
	"net/http"
	"strconv"
	"strings"
)

// AcceptedTypes yields each media range of a request's Accept header with its weight, in the order
// sent. A range is in lower case and has no parameters, and one that is malformed is left out. The
// weight is 1 unless the client gave another, and 0 means that the client refuses the type.
func AcceptedTypes(request *http.Request) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		accept := strings.Join(request.Header.Values("Accept"), ",")
		for mediaRange := range strings.SplitSeq(accept, ",") {
			name, parameters, err := mime.ParseMediaType(mediaRange)
			if err != nil {
				continue
			}
			weight, err := strconv.ParseFloat(parameters["q"], 64)
			if err != nil {
				weight = 1
			}
			wantsMore := yield(name, weight)
			if !wantsMore {
				return
			}
		}
	}
}
