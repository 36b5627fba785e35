//go:build deploy

package chart

import (
	"testing"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/proxytest"
)

const (
	withIngress = "--set=ingress.enabled=true,ingress.hosts={ingest.example.com}"
	routedPath  = "spec.rules.0.http.paths.0.path"
)

func TestProgramServesThePathThatTheIngressRoutes(t *testing.T) {
	kafka := fakekafka.Start(t, 1)
	kafka.AddTopic("orders", 1)
	all := render(t, "--set=brokers="+kafka.Addrs()[0], withIngress,
		"--set=ingress.path=/kafka-proxy/,config.base_path=/kafka-proxy,config.drain_delay=0s")
	p := startContainer(t, proxytest.Build(t), all)

	path := at(all.one(t, "Ingress"), routedPath).(string)
	p.SendUnchecked("POST", path+"/topics/orders/records", `{"value": 7}`).WantOK()
	proxytest.WantValues(t, kafka.Addrs(), "orders", "7")
}

func TestIngressPathsThatReachTheAPIAreAccepted(t *testing.T) {
	for given, want := range map[string]string{
		`{ingress: {path: null}}`:                               "/",
		`{config: {base_path: /a}}`:                             "/",
		`{ingress: {path: /a}, config: {basePath: a/}}`:         "/a",
		`{ingress: {path: /a}, config: {base_path: /a/b}}`:      "/a",
		`{ingress: {path: /a/topics}, config: {base_path: /a}}`: "/a/topics",
		`{ingress: {path: /topics}, config: {base_path: /}}`:    "/topics",

		`{ingress: {path: /sources/}, sources: [{name: a, topic: t}]}`: "/sources",
		`{ingress: {path: /sources/a}, configSecret: s}`:               "/sources/a",
	} {
		t.Run(given, func(t *testing.T) {
			all := render(t, someBrokers, withIngress, values(t, given))
			wantAt(t, all.one(t, "Ingress"), routedPath, want)
		})
	}
}

func TestIngressPathsThatMissTheAPIAreRefused(t *testing.T) {
	for given, mention := range map[string]string{
		`{ingress: {path: /a}}`:                            "set config.base_path=/a",
		`{ingress: {path: /a}, config: {base_path: null}}`: "set config.base_path=/a",
		`{ingress: {path: /a}, config: {base_path: /ab}}`:  "give both the same path",
		`{ingress: {path: /ab}, config: {base_path: /a}}`:  "give both the same path",

		`{ingress: {path: /sources}, config: {base_path: /a}, sources: [{name: a, topic: t}]}`: "give both the same path",
		`{ingress: {path: /sources-x}, sources: [{name: a, topic: t}]}`:                        "set config.base_path=/sources-x",

		`{ingress: {path: /sources}}`:   "list them in sources",
		`{ingress: {path: /sources/a}}`: "list them in sources",
	} {
		t.Run(given, func(t *testing.T) {
			wantRefusal(t, helmTemplate(t, someBrokers, withIngress, values(t, given)), "ingress.path", mention)
		})
	}
}
