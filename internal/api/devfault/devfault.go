// Package devfault has the routes that show and change the fault of the embedded broker. They are
// served only with --dev.
package devfault

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"ackgate/internal/api"
	"ackgate/internal/api/manage"
	"ackgate/internal/api/problem"
	"ackgate/internal/decode"
	"ackgate/internal/devbroker"
)

// A Switch holds the broker's fault.
type Switch interface {
	Fault() devbroker.Fault
	// SetFault returns when the next request to this proxy will meet the fault. After an error, the
	// fault has not changed.
	SetFault(ctx context.Context, fault devbroker.Fault) error
}

// Routes is the api.Dialect of these routes.
type Routes struct {
	Switch Switch
}

// Routes lists the routes.
func (r Routes) Routes() []api.Route {
	routes := []api.Route{
		{Method: http.MethodGet, Pattern: "/dev/fault", Rule: api.AnyClient, Handle: r.get},
		{Method: http.MethodPut, Pattern: "/dev/fault", Rule: api.ManagesSomeTopic, Handle: r.put},
	}
	return api.WithSeriesOnFirstUse(routes)
}

// FormatOfUnmatched returns nil, because these routes answer in the native format.
func (Routes) FormatOfUnmatched(*http.Request) api.Format { return nil }

// A faultJSON is the body of the PUT, and of both answers.
type faultJSON struct {
	Fault devbroker.Fault `json:"fault"`
}

const exampleBody = `{"fault": "down"}`

func (r Routes) get(x *api.Exchange) error {
	err := decode.NoQuery(x.Request().URL.RawQuery)
	if err != nil {
		return err
	}
	x.RespondJSON(faultJSON{Fault: r.Switch.Fault()})
	return nil
}

func (r Routes) put(x *api.Exchange) error {
	err := decode.NoQuery(x.Request().URL.RawQuery)
	if err != nil {
		return err
	}
	var asked faultJSON
	err = manage.ReadJSON(x, &asked, exampleBody)
	if err != nil {
		return err
	}
	err = checkFault(asked.Fault)
	if err != nil {
		return err
	}
	err = r.Switch.SetFault(x.Context(), asked.Fault)
	if err != nil {
		return err
	}
	x.RespondJSON(asked)
	return nil
}

// checkFault refuses a fault that is missing or unknown, and lists the right ones.
func checkFault(asked devbroker.Fault) error {
	if slices.Contains(devbroker.Faults, asked) {
		return nil
	}
	var names []string
	for _, fault := range devbroker.Faults {
		names = append(names, string(fault))
	}
	choices := strings.Join(names, ", ")
	if asked == "" {
		return problem.New(problem.InvalidRequest, "the body names no fault; send an object such as %s with one of %s", exampleBody, choices)
	}
	return problem.New(problem.InvalidRequest, "%s is not a fault; use one of %s", decode.Quote(string(asked)), choices)
}
