version: "2"
run:
  build-tags: [kafka, deploy, clients]
  timeout: 10m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        sarama-stays-in-produce:
          files: ["$all", "!**/internal/produce/**", "!**/test/bench/plain/**", "!**/test/clients/cloudevents_test.go"]
          deny:
            - pkg: github.com/IBM/sarama
              desc: internal/produce is the one package that names sarama
        config-is-a-leaf:
          files: ["**/internal/config/**"]
          deny:
            - pkg: ackgate/
              desc: internal/config imports nothing of the project
        produce-knows-no-http:
          files: ["**/internal/produce/**"]
          deny:
            - pkg: ackgate/internal/api
              desc: imports run from api to produce
            - pkg: net/http
              desc: statuses belong to internal/api
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [ackgate]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
