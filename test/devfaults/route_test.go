package devfaults_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ackgate/test/helpers/pki"
	"ackgate/test/helpers/rig"
)

func TestWithoutDevTheRoutesAreUnknown(t *testing.T) {
	t.Parallel()
	r := rig.New(t, 1).WithProxy("--topic-admin")
	unknown := r.Get("/dev/nothing").Want(404, "not_found")
	r.Get("/dev/fault").Want(404, "not_found", unknown.Detail)
	putFault(r.Proxy, faultBody("down")).Want(404, "not_found", unknown.Detail)
}

func TestABadRequestChangesNothing(t *testing.T) {
	t.Parallel()
	d := start(t)
	d.Get("/dev/fault").WantBody(http.StatusOK, faultBody("none"))
	d.setFault("stall")
	allFaults := strings.Join(faults, ", ")
	for body, mention := range map[string]string{
		``:                        allFaults,
		`{}`:                      allFaults,
		`{"fault":null}`:          allFaults,
		`{"fault":"slow"}`:        `"slow" is not a fault; use one of ` + allFaults,
		`{"fault":1}`:             "wrong type",
		`down`:                    `{"fault": "down"}`,
		`{"fault":"down","ms":5}`: `no field "ms"`,
	} {
		putFault(d.Proxy, body).Want(400, "invalid_request", mention)
	}
	d.Send(http.MethodPut, "/dev/fault?dry_run=true", strings.NewReader(faultBody("down"))).Want(400, "invalid_request")
	d.Post("/dev/fault", faultBody("down")).Want(405, "method_not_allowed", "GET and PUT")
	d.Get("/dev/fault").WantBody(http.StatusOK, faultBody("stall"))
}

func TestOnlyAnAllowedOriginMayChangeTheFault(t *testing.T) {
	t.Parallel()
	d := start(t, "--cors-origins=https://app.example.com")
	putFault(d.Proxy, faultBody("down"), "Origin", "https://other.example.com").Want(403, "forbidden", "--cors-origins")
	putFault(d.Proxy, faultBody("down"), "Sec-Fetch-Site", "cross-site").Want(403, "forbidden")
	d.Get("/dev/fault").WantBody(http.StatusOK, faultBody("none"))
	putFault(d.Proxy, faultBody("stall"), "Origin", "https://app.example.com").WantOK()
	putFault(d.Proxy, faultBody("none"), "Origin", d.URL).WantOK()
}

func TestAListedClientNeedsManageTopics(t *testing.T) {
	t.Parallel()
	secret := pki.Mount(t, map[string]string{"config": fmt.Sprintf(`clients:
  - {name: writer, key_sha256: "%x", topics: ["*"], read_topics: ["*"]}
  - {name: manager, key_sha256: "%x", manage_topics: [orders]}
`, sha256.Sum256([]byte("writer")), sha256.Sum256([]byte("manager")))})
	d := start(t, "--config="+secret.Path("config"))

	d.Get("/dev/fault").Want(401, "unauthenticated")
	putFault(d.Proxy, faultBody("down")).Want(401, "unauthenticated")
	putFault(d.Proxy, faultBody("down"), "Authorization", "Bearer writer").Want(403, "forbidden", "manage_topics")
	d.Get("/dev/fault", "Authorization", "Bearer writer").WantBody(http.StatusOK, faultBody("none"))
	putFault(d.Proxy, faultBody("down"), "Authorization", "Bearer manager").WantOK()
	d.Get("/dev/fault", "Authorization", "Bearer writer").WantBody(http.StatusOK, faultBody("down"))
}
