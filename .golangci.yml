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
        # Each rule below lists all that a package may import of the project.
        # A package that no rule names is not checked, so a new package needs a rule.
        # docs/architecture.md has the same order as a diagram.
        leaves:
          files: ["**/internal/api/cors/*.go", "**/internal/source/sender/*.go", "**/internal/api/forwarded/*.go", "**/internal/api/openapi/*.go", "**/internal/background/*.go", "**/internal/budget/*.go", "**/internal/connections/*.go", "**/internal/kafka/*.go", "**/internal/schema/choice/*.go", "**/internal/schema/codec/*.go", "**/internal/tracing/*.go", "!$test"]
          deny: &later
            - pkg: ackgate/internal
              desc: imports run one way; see the diagram in docs/architecture.md
        config:
          list-mode: lax
          files: ["**/internal/config/*.go", "**/internal/config/*/*.go", "!$test"]
          allow:
            - ackgate/internal/config/
            - ackgate/internal/schema/choice$
          deny: *later
        kafka-conn:
          list-mode: lax
          files: ["**/internal/kafka/conn/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
          deny: *later
        kafka-cluster:
          list-mode: lax
          files: ["**/internal/kafka/cluster/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/conn$
          deny: *later
        users-of-the-cluster:
          list-mode: lax
          files: ["**/internal/kafka/diagnose/*.go", "**/internal/produce/pool/*.go", "**/internal/consume/*.go", "**/internal/topicadmin/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/conn$
            - ackgate/internal/kafka/cluster$
          deny: *later
        cursor-and-recordbatch:
          list-mode: lax
          files: ["**/internal/consume/cursor/*.go", "**/internal/consume/recordbatch/*.go", "!$test"]
          allow:
            - ackgate/internal/kafka$
          deny: *later
        fetch-and-coordinator:
          list-mode: lax
          files: ["**/internal/consume/fetch/*.go", "**/internal/consume/coordinator/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/conn$
            - ackgate/internal/kafka/cluster$
            - ackgate/internal/consume$
            - ackgate/internal/consume/recordbatch$
          deny: *later
        groups:
          list-mode: lax
          files: ["**/internal/consume/group/*.go", "**/internal/consume/offsets/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/conn$
            - ackgate/internal/kafka/cluster$
            - ackgate/internal/consume/coordinator$
            - ackgate/internal/consume/cursor$
            - ackgate/internal/consume/fetch$
          deny: *later
        instance:
          list-mode: lax
          files: ["**/internal/consume/instance/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/cluster$
            - ackgate/internal/consume/coordinator$
            - ackgate/internal/consume/cursor$
            - ackgate/internal/consume/fetch$
            - ackgate/internal/consume/group$
          deny: *later
        lag:
          list-mode: lax
          files: ["**/internal/consume/lag/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/consume/offsets$
          deny: *later
        txnoffsets:
          list-mode: lax
          files: ["**/internal/consume/txnoffsets/*.go", "!$test"]
          allow:
            - ackgate/internal/kafka$
            - ackgate/internal/consume/coordinator$
            - ackgate/internal/consume/cursor$
          deny: *later
        produce:
          list-mode: lax
          files: ["**/internal/produce/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/conn$
            - ackgate/internal/kafka/cluster$
            - ackgate/internal/kafka/diagnose$
            - ackgate/internal/produce/pool$
          deny: *later
        produce-txnpool:
          list-mode: lax
          files: ["**/internal/produce/txnpool/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/conn$
            - ackgate/internal/kafka/cluster$
            - ackgate/internal/produce$
          deny: *later
        produce-txn:
          list-mode: lax
          files: ["**/internal/produce/txn/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/conn$
            - ackgate/internal/kafka/cluster$
            - ackgate/internal/produce$
            - ackgate/internal/produce/pool$
            - ackgate/internal/produce/txnpool$
          deny: *later
        receipts:
          list-mode: lax
          files: ["**/internal/receipts/*.go", "!$test"]
          allow:
            - ackgate/internal/consume$
            - ackgate/internal/consume/cursor$
            - ackgate/internal/kafka$
            - ackgate/internal/kafka/cluster$
            - ackgate/internal/produce/txn$
          deny: *later
        decode:
          list-mode: lax
          files: ["**/internal/decode/*.go", "!$test"]
          allow:
            - ackgate/internal/consume$
            - ackgate/internal/kafka$
            - ackgate/internal/schema/choice$
          deny: *later
        schema-formats:
          list-mode: lax
          files: ["**/internal/schema/avro/*.go", "**/internal/schema/protobuf/*.go", "**/internal/schema/jsonschema/*.go", "**/internal/devregistry/*.go", "!$test"]
          allow:
            - ackgate/internal/schema/codec$
          deny: *later
        schema-registry:
          list-mode: lax
          files: ["**/internal/schema/registry/*.go", "!$test"]
          allow:
            - ackgate/internal/config$
            - ackgate/internal/kafkaauth$
            - ackgate/internal/reload$
            - ackgate/internal/schema/choice$
            - ackgate/internal/schema/codec$
          deny: *later
        schema:
          list-mode: lax
          files: ["**/internal/schema/*.go", "!$test"]
          allow:
            - ackgate/internal/background$
            - ackgate/internal/consume$
            - ackgate/internal/kafka$
            - ackgate/internal/schema/
          deny: *later
        credentials:
          list-mode: lax
          files: ["**/internal/access/*.go", "**/internal/kafkaauth/*.go", "**/internal/reload/*.go", "!$test"]
          allow:
            - ackgate/internal/config$
            - ackgate/internal/config/configfile$
            - ackgate/internal/kafka$
            - ackgate/internal/policy$
            - ackgate/internal/reload$
            - ackgate/internal/schema/choice$
            - ackgate/internal/source$
          deny: *later
        source:
          list-mode: lax
          files: ["**/internal/source/*.go", "!$test"]
          allow:
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/source/sender$
          deny: *later
        api-sources:
          list-mode: lax
          files: ["**/internal/api/sources/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/body$
            - ackgate/internal/api/problem$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/source
          deny: *later
        api-console:
          list-mode: lax
          files: ["**/internal/api/console/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/problem$
          deny: *later
        api-pages:
          list-mode: lax
          files: ["**/internal/api/pages/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/problem$
            - ackgate/internal/api/view$
            - ackgate/internal/budget$
            - ackgate/internal/consume$
            - ackgate/internal/consume/fetch$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/schema
          deny: *later
        api-consumers:
          list-mode: lax
          files: ["**/internal/api/groups/*.go", "**/internal/api/follow/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/body$
            - ackgate/internal/api/pages$
            - ackgate/internal/api/problem$
            - ackgate/internal/background$
            - ackgate/internal/consume
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
          deny: *later
        api-manage:
          list-mode: lax
          files: ["**/internal/api/manage/*.go", "**/internal/api/confluent/topics/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/body$
            - ackgate/internal/api/confluent/formats$
            - ackgate/internal/api/confluent/v3$
            - ackgate/internal/api/manage$
            - ackgate/internal/api/problem$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/topicadmin$
          deny: *later
        api-devfault:
          list-mode: lax
          files: ["**/internal/api/devfault/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/manage$
            - ackgate/internal/api/problem$
            - ackgate/internal/decode$
            - ackgate/internal/devbroker$
          deny: *later
        devbroker:
          list-mode: lax
          files: ["**/internal/devbroker/*.go", "**/internal/devbroker/intercept/*.go", "!$test"]
          allow:
            - ackgate/internal/devbroker/intercept$
            - ackgate/internal/kafka/conn$
          deny: *later
        api-metrics:
          list-mode: lax
          files: ["**/internal/api/metrics/*.go", "!$test"]
          allow:
            - ackgate/internal/api/problem$
            - ackgate/internal/budget$
            - ackgate/internal/kafka$
            - ackgate/internal/produce/pool$
          deny: *later
        api-admin:
          list-mode: lax
          files: ["**/internal/api/admin/*.go", "!$test"]
          allow:
            - ackgate/internal/connections$
          deny: *later
        api-view:
          list-mode: lax
          files: ["**/internal/api/view/*.go", "!$test"]
          allow:
            - ackgate/internal/consume$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/schema$
            - ackgate/internal/schema/choice$
            - ackgate/internal/schema/codec$
          deny: *later
        api-problem:
          list-mode: lax
          files: ["**/internal/api/problem/*.go", "!$test"]
          allow:
            - ackgate/internal/budget$
            - ackgate/internal/kafka$
            - ackgate/internal/schema$
          deny: *later
        api-body:
          list-mode: lax
          files: ["**/internal/api/body/*.go", "!$test"]
          allow:
            - ackgate/internal/api/problem$
            - ackgate/internal/budget$
            - ackgate/internal/connections$
            - ackgate/internal/decode$
          deny: *later
        api:
          list-mode: lax
          files: ["**/internal/api/*.go", "!$test"]
          allow:
            - ackgate/internal/access$
            - ackgate/internal/api/admin$
            - ackgate/internal/api/body$
            - ackgate/internal/api/cors$
            - ackgate/internal/api/forwarded$
            - ackgate/internal/api/metrics$
            - ackgate/internal/api/openapi$
            - ackgate/internal/api/problem$
            - ackgate/internal/api/view$
            - ackgate/internal/budget$
            - ackgate/internal/connections$
            - ackgate/internal/consume$
            - ackgate/internal/consume/cursor$
            - ackgate/internal/consume/txnoffsets$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/produce$
            - ackgate/internal/produce/txn$
            - ackgate/internal/receipts$
            - ackgate/internal/schema$
            - ackgate/internal/schema/choice$
            - ackgate/internal/source$
          deny: *later
        api-confluent-shared:
          list-mode: lax
          files: ["**/internal/api/confluent/formats/*.go", "**/internal/api/confluent/baseuri/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/problem$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/schema$
          deny: *later
        api-confluent-consumers:
          list-mode: lax
          files: ["**/internal/api/confluent/consumers/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/body$
            - ackgate/internal/api/confluent/baseuri$
            - ackgate/internal/api/confluent/formats$
            - ackgate/internal/api/pages$
            - ackgate/internal/api/problem$
            - ackgate/internal/api/view$
            - ackgate/internal/consume
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/schema$
            - ackgate/internal/schema/choice$
          deny: *later
        api-confluent:
          list-mode: lax
          files: ["**/internal/api/confluent/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/body$
            - ackgate/internal/api/confluent/formats$
            - ackgate/internal/api/problem$
            - ackgate/internal/api/view$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/schema$
            - ackgate/internal/schema/choice$
            - ackgate/internal/schema/codec$
          deny: *later
        api-confluent-v3:
          list-mode: lax
          files: ["**/internal/api/confluent/v3/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/problem$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
          deny: *later
        api-confluent-reports:
          list-mode: lax
          files: ["**/internal/api/confluent/reports/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/confluent/formats$
            - ackgate/internal/api/confluent/v3$
            - ackgate/internal/api/problem$
            - ackgate/internal/consume$
            - ackgate/internal/consume/coordinator$
            - ackgate/internal/consume/offsets$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
          deny: *later
        api-example:
          list-mode: lax
          files: ["**/internal/api/example/*.go", "!$test"]
          allow:
            - ackgate/internal/api$
            - ackgate/internal/api/problem$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
          deny: *later
        policy:
          list-mode: lax
          files: ["**/internal/policy/*.go", "!$test"]
          allow:
            - ackgate/internal/config$
            - ackgate/internal/config/configfile$
            - ackgate/internal/decode$
            - ackgate/internal/kafka$
            - ackgate/internal/schema/choice$
            - ackgate/internal/source
          deny: *later
        sarama:
          files:
            - $all
            - "!**/internal/kafka/*/*.go"
            - "!**/internal/produce/*/*.go"
            - "!**/internal/produce/*_test.go"
            - "!**/internal/consume/*.go"
            - "!**/internal/consume/coordinator/*.go"
            - "!**/internal/consume/fetch/*.go"
            - "!**/internal/topicadmin/*.go"
            - "!**/test/bench/plain/**"
            - "!**/test/clients/cloudevents_test.go"
          deny:
            - pkg: github.com/IBM/sarama
              desc: only the packages that talk to brokers name sarama
        http:
          files: ["**/internal/kafka/**", "**/internal/produce/**", "**/internal/consume/**", "**/internal/topicadmin/**"]
          deny:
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
