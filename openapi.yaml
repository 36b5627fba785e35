openapi: 3.0.3
info:
  title: ackgate
  version: "1"
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0
  description: |
    Writes records to Kafka at the durability that each request asks for.

    - A 2xx means that every record reached that durability.
    - A 4xx or a 503 means that no record is in Kafka and none will arrive. Resending is safe.
    - After a 502 or a 504, `outcome` and `results` say which records to resend.
    - With an `Idempotency-Key`, resending is always safe: the records are committed once.

    Keyed and atomic writes are committed in Kafka transactions, which concurrent requests
    share. Each request keeps its own deadline and outcome. For them "in Kafka" means visible to a
    consumer with `isolation.level=read_committed`, and an error speaks only of that attempt.

    Field and parameter names match whatever their case, `_` or `-`. An optional
    field that is `null` counts as absent. An unknown or repeated name is a 400.

    The operations tagged `v2` and `v3` are for clients of Confluent's REST Proxy and
    Strimzi's bridge. Their field names match exactly. Their 2xx holds failures in three
    cases: a v3 stream, `records:batch`, and a proxy that runs with `--compat-always-200`.

    A proxy that lists clients needs credentials on every request: a key, a JWT or a
    TLS client certificate. One that lists none needs no credentials. A source that has a secret
    takes a signature in place of these, and a public source needs neither.

    HEAD works where GET does. One final slash in a path, or a doubled one at its start,
    changes nothing. The `v3` routes are also served below `/kafka`, as on Confluent Cloud.

    Every body may be sent with a `Content-Encoding` of `gzip`, `zstd`, `deflate` or `snappy`.

    `/healthz` and `/readyz` are served here and on the admin port, and need no credentials.
    `/metrics` is on the admin port only. None of the three is part of this API.
tags:
  - name: v2
    description: Confluent's v1 and v2 APIs, and Strimzi's bridge. An answer's type is the first of the four listed that `Accept` names, or else the first.
  - name: v3
    description: Confluent's v3 API.
  - name: reports
    description: The other proxies' routes that show partitions, brokers and consumer groups. Those about groups are off unless ackgate runs with `--dev` or `--consume`.
  - name: left-out
    description: The parts of Confluent's v3 API that ackgate does not have. Each answers with a 501.
  - name: groups
    description: Consuming in a Kafka consumer group. These routes are off unless ackgate runs with `--dev` or `--consume`.
  - name: consumers
    description: The consumer instances of Confluent's v1 and v2 APIs and of Strimzi's bridge. These routes are off unless ackgate runs with `--dev` or `--consume`. docs/migrating-consumers.md lists their errors.
  - name: topics
    description: Creating, changing and deleting topics, which is off unless ackgate runs with `--dev` or `--topic-admin`, and the v3 routes that describe topics. Field names match as on the native routes.
  - name: dev
    description: Making the embedded broker misbehave. These routes exist only when ackgate runs with `--dev`.
  - name: sources
    description: Routes for a sender that can only be given a URL, such as a webhook or a log shipper.
servers:
  - url: /
security:
  - {}
  - bearer: []
  - basic: []
paths:
  /topics/{topic}/records:
    parameters:
      - $ref: "#/components/parameters/Topic"
      - $ref: "#/components/parameters/RequestId"
    post:
      operationId: writeRecords
      summary: Write records
      description: |
        Every record is checked before the first is queued. Records that share a
        partition keep their order (at `acks` 0 or 1, unless a connection breaks). The answer comes by the deadline, which counts
        from the arrival of the request's headers.

        The body is also read as JSON with no `Content-Type`, as `text/json`, `text/plain`,
        `application/csp-report` and `application/x-www-form-urlencoded`, and as any `+json`
        type but those of CloudEvents and `vnd.kafka`.
        NDJSON has a `Record` on each line.
      parameters:
        - {$ref: "#/components/parameters/Acks"}
        - {$ref: "#/components/parameters/Timeout"}
        - {$ref: "#/components/parameters/Atomic"}
        - {$ref: "#/components/parameters/ValueSchema"}
        - {$ref: "#/components/parameters/ValueSubject"}
        - {$ref: "#/components/parameters/ValueMessage"}
        - {$ref: "#/components/parameters/KeySchema"}
        - {$ref: "#/components/parameters/KeySubject"}
        - {$ref: "#/components/parameters/KeyMessage"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/Prefer"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/Envelope"
                - $ref: "#/components/schemas/RecordList"
                - $ref: "#/components/schemas/Record"
            examples:
              envelope:
                value: {acks: all, timeout_ms: 5000, records: [{key: u1, value: {"n": 1}}]}
              array:
                value: [{value_text: first}, {value_base64: AP8Q, headers: {source: docs}}]
              record:
                value: {key: u1, value: {"n": 1}}
              atomic:
                value: {atomic: true, records: [{value_text: debit}, {value_text: credit}]}
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/Lines"}
            example: |
              {"key": "u1", "value": {"n": 1}}
              {"value_text": "second"}
      responses:
        "200":
          $ref: "#/components/responses/Written"
        "202":
          $ref: "#/components/responses/Sent"
        "204": {$ref: "#/components/responses/WrittenMinimal"}
        "400":
          $ref: "#/components/responses/BadRequest"
        "401":
          $ref: "#/components/responses/Unauthenticated"
        "403":
          $ref: "#/components/responses/Forbidden"
        "404":
          $ref: "#/components/responses/NotFound"
        "405":
          $ref: "#/components/responses/MethodNotAllowed"
        "408":
          $ref: "#/components/responses/BodyTimeout"
        "413":
          $ref: "#/components/responses/TooLarge"
        "415":
          $ref: "#/components/responses/UnsupportedMediaType"
        "422":
          $ref: "#/components/responses/InvalidRecord"
        "429":
          $ref: "#/components/responses/RateLimited"
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500":
          $ref: "#/components/responses/InternalError"
        "502":
          $ref: "#/components/responses/DeliveryFailed"
        "503":
          $ref: "#/components/responses/Unavailable"
        "504":
          $ref: "#/components/responses/DeadlinePassed"
    get:
      operationId: readRecords
      summary: Read committed records back, or follow them as an event stream
      description: |
        A JSON answer is for checking what was written; it is not a consumer, and holds no state. It is
        off unless ackgate runs with `--dev`, `--read-back` or `--consume`. A page stops early at
        about 8 MiB.

        With `Accept: text/event-stream` the answer is a stream of server-sent events that follows the
        topic, with no consumer group. That needs `--dev` or `--consume`. A browser's `EventSource` gives
        up after any status but 200. So where a 429 or a 5xx would be due, the answer is a 200 that has
        a `retry` field and a comment with the reason, and then ends.
      parameters:
        - name: partition
          in: query
          description: Without it, the latest records of all partitions, merged by timestamp. An event stream then follows all partitions.
          schema:
            type: integer
            format: int32
            minimum: 0
        - name: offset
          in: query
          description: Where to start. Without it, the latest records. On a topic of several partitions it needs `partition`.
          schema:
            type: integer
            format: int64
            minimum: 0
        - name: start
          in: query
          description: Only for an event stream, and not with `offset`. It is `latest` (the default), `earliest`, or a time in milliseconds since 1970 or in RFC 3339.
          schema: {type: string}
        - name: Last-Event-ID
          in: header
          description: Only for an event stream. The stream goes on after the event that had this id, whatever `start` and `offset` say.
          schema: {type: string, maxLength: 10240}
        - name: last_event_id
          in: query
          description: The same as `Last-Event-ID`, for a page that cannot set that header. The header overrules it.
          schema: {type: string, maxLength: 10240}
        - name: limit
          in: query
          description: Not for an event stream.
          schema:
            type: integer
            minimum: 1
            maximum: 10000
            default: 100
        - name: decode
          in: query
          description: Give each key and value that is framed with a schema's id or GUID as JSON. It needs a schema registry.
          schema: {type: boolean}
      responses:
        "200":
          description: The records, oldest first.
          headers:
            X-Request-Id:
              $ref: "#/components/headers/RequestId"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
            text/event-stream:
              schema:
                description: |
                  Every event has an id, and one line of JSON as its data. A `message` event has a
                  `ConsumedRecord`, and a `skipped` event has a `Gap`. A `position` event lists `partitions`,
                  each with its `partition` and `next_offset`. Every stream begins with one of those.
                type: string
        "400":
          $ref: "#/components/responses/BadRequest"
        "401":
          $ref: "#/components/responses/Unauthenticated"
        "403":
          $ref: "#/components/responses/Forbidden"
        "404":
          $ref: "#/components/responses/NotFound"
        "429":
          $ref: "#/components/responses/RateLimited"
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500":
          $ref: "#/components/responses/InternalError"
        "503":
          $ref: "#/components/responses/Unavailable"
  /topics/{topic}/events:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeEvents
      summary: Write plain JSON values or CloudEvents
      description: |
        An object is one value. An array, a run of objects or NDJSON is a value each, and
        none may be `null`. Any type that `/records` reads as JSON, or that ends in `+json`, will do.

        A CloudEvent is stored as the Kafka binding's binary record, keyed by `partitionkey`.
        Any `ce-` header selects binary mode, unless the type is `application/cloudevents...`:
        the body, of any type or absent, is then the event's data.
      parameters:
        - {$ref: "#/components/parameters/Acks"}
        - {$ref: "#/components/parameters/Timeout"}
        - {$ref: "#/components/parameters/Atomic"}
        - {$ref: "#/components/parameters/ValueSchema"}
        - {$ref: "#/components/parameters/ValueSubject"}
        - {$ref: "#/components/parameters/ValueMessage"}
        - {$ref: "#/components/parameters/KeySchema"}
        - {$ref: "#/components/parameters/KeySubject"}
        - {$ref: "#/components/parameters/KeyMessage"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/Prefer"}
        - name: key
          in: query
          description: A JSON Pointer to the key in each value, or in each CloudEvent's data, such as `/user/id`.
          schema: {type: string, pattern: "^/([^~]|~[01])*$"}
        - {name: ce-specversion, in: header, description: "Binary mode needs it, as `1.0`. Each other attribute NAME is a header `ce-NAME`.", schema: {type: string}}
        - {name: ce-id, in: header, description: "Binary mode needs it.", schema: {type: string}}
        - {name: ce-source, in: header, description: "Binary mode needs it.", schema: {type: string}}
        - {name: ce-type, in: header, description: "Binary mode needs it.", schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
                - type: object
                - {type: array, minItems: 1, items: {}}
            example: {user: {id: u1}, action: login}
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/Lines"}
            example: |
              {"log": "started"}
              {"log": "stopped"}
          application/cloudevents+json:
            schema: {$ref: "#/components/schemas/CloudEvent"}
            example: {specversion: "1.0", id: e1, source: /till, type: sale.made, data: {"n": 1}}
          application/cloudevents-batch+json:
            schema: {type: array, items: {$ref: "#/components/schemas/CloudEvent"}}
          application/octet-stream:
            schema: {type: string, format: binary, description: "In binary mode only, and under any type: the event's data."}
      responses:
        "200": {$ref: "#/components/responses/EventsWritten"}
        "202": {$ref: "#/components/responses/EventsSent"}
        "204": {$ref: "#/components/responses/WrittenMinimal"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/InvalidRecord"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/DeliveryFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "504": {$ref: "#/components/responses/DeadlinePassed"}
  /topics/{topic}/raw:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeRaw
      summary: Write the body's bytes as one value
      description: The `Content-Type` is ignored. A `Content-Encoding` is undone. An empty body is an empty value, not a tombstone.
      parameters:
        - {$ref: "#/components/parameters/Acks"}
        - {$ref: "#/components/parameters/Timeout"}
        - {$ref: "#/components/parameters/Atomic"}
        - {$ref: "#/components/parameters/ValueSchema"}
        - {$ref: "#/components/parameters/ValueSubject"}
        - {$ref: "#/components/parameters/ValueMessage"}
        - {$ref: "#/components/parameters/KeySchema"}
        - {$ref: "#/components/parameters/KeySubject"}
        - {$ref: "#/components/parameters/KeyMessage"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/Prefer"}
        - {name: key, in: query, description: "The key, as text.", schema: {type: string}}
        - {name: key_base64, in: query, description: "The key, in place of `key`.", schema: {$ref: "#/components/schemas/Base64"}}
        - {name: partition, in: query, schema: {type: integer, format: int32, minimum: 0}}
      requestBody:
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
          "*/*":
            schema: {type: string, format: binary}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "202": {$ref: "#/components/responses/Sent"}
        "204": {$ref: "#/components/responses/WrittenMinimal"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/InvalidRecord"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/DeliveryFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "504": {$ref: "#/components/responses/DeadlinePassed"}
  /transactions:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeTransaction
      summary: Write records to several topics, all or none
      description: |
        The body is as for `/topics/{topic}/records`, and each record names its `topic`. The
        client needs the right to write every one. All records have the same outcome.

        With a poll's `cursor` in the envelope, the group's offsets are committed in the same
        transaction. Such a request is always keyed, from its cursor if it has no `Idempotency-Key`,
        and its `records` may be empty. After an `unknown` outcome, send it again and do not poll.
        It needs `--consume`, `--idempotency-topic`, Kafka 2.5 or later, and the rights of a poll.

        A 409 means that the cursor's member has lost its partitions, or that its records have been
        acknowledged already. Leave the group with `acknowledge: false`, and poll without a cursor.
        A repeat of a request that was committed is a replay, even if its member has gone since.
      parameters:
        - {name: acks, in: query, description: "Only `all` will do, and it is the default here.", schema: {$ref: "#/components/schemas/AcksAll"}}
        - {$ref: "#/components/parameters/Timeout"}
        - {name: atomic, in: query, description: It changes nothing here., schema: {type: boolean, enum: [true]}}
        - {$ref: "#/components/parameters/ValueSchema"}
        - {$ref: "#/components/parameters/ValueSubject"}
        - {$ref: "#/components/parameters/ValueMessage"}
        - {$ref: "#/components/parameters/KeySchema"}
        - {$ref: "#/components/parameters/KeySubject"}
        - {$ref: "#/components/parameters/KeyMessage"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/Prefer"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - {$ref: "#/components/schemas/TransactionEnvelope"}
                - {$ref: "#/components/schemas/TransactionRecordList"}
                - {$ref: "#/components/schemas/TransactionRecord"}
            example: {records: [{topic: orders, key: u1, value: {"n": 1}}, {topic: invoices, value: {cents: 250}}]}
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/Lines"}
            example: |
              {"topic": "orders", "key": "u1", "value": {"n": 1}}
              {"topic": "invoices", "value": {"cents": 250}}
      responses:
        "200": {$ref: "#/components/responses/Committed"}
        "204": {$ref: "#/components/responses/WrittenMinimal"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/GroupForbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/InvalidRecord"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/DeliveryFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "504": {$ref: "#/components/responses/DeadlinePassed"}
  /groups/{group}/poll:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: poll
      tags: [groups]
      summary: Acknowledge the last records, and get the next ones
      description: |
        The first poll names `topics`, and joins the group. Each later one sends the `cursor` of the
        poll before it, to any replica. Sending a cursor acknowledges the records that came with it.
        After an error or a lost answer, send the same request again.

        The answer comes as soon as there is a record. It has none if `wait_ms` passed first, or the
        replica is shutting down. While Kafka is away, the answer is a 503 and never an empty 200.
        A poll that fails may still have acknowledged its cursor.

        `wait_ms`, `max_records`, `max_bytes` and `decode` may also be given in the query.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PollRequest"}
      responses:
        "200":
          description: The next records, which may be none, and the cursor that acknowledges them.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PollAnswer"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/GroupForbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/GroupUnavailable"}
  /groups/{group}/commit:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: commit
      tags: [groups]
      summary: Acknowledge a poll's records, and stay in the group
      description: "With `acknowledge: false`, it only keeps the member's session alive. The same cursor is then good for the next poll."
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CursorRequest"}
      responses:
        "204":
          description: The records are acknowledged, if that was asked for, and the session goes on.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/GroupForbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/GroupUnavailable"}
  /groups/{group}/leave:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: leave
      tags: [groups]
      summary: Acknowledge a poll's records, and leave the group
      description: "With `acknowledge: false`, the records go back to the group. After a 409 the member has left too."
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CursorRequest"}
      responses:
        "204":
          description: The member has left, and its partitions go to the others.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/GroupForbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/GroupUnavailable"}
  /groups/{group}:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeGroup
      tags: [groups]
      summary: Show a group's members, offsets and lag
      description: It shows only the topics that the client may read. A group that Kafka does not have is a 404.
      responses:
        "200":
          description: The group as it is now.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GroupReport"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/GroupForbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/GroupUnavailable"}
  /groups/{group}/offsets:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    put:
      operationId: resetOffsets
      tags: [groups]
      summary: Move an empty group to the start, the end, a time or given offsets
      description: |
        Send either `to`, or `offsets`. A group that has members is a 409, and one that does not exist
        is created. After a 502, some or all of the offsets may have been moved, so send the request again.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ResetRequest"}
            example: {to: earliest, topics: [orders]}
      responses:
        "200":
          description: The group at its new offsets.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GroupReport"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/GroupForbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/GroupUnavailable"}
        "502": {$ref: "#/components/responses/DeliveryFailed"}
        "504": {$ref: "#/components/responses/DeadlinePassed"}
  /consumers/{group}:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: createInstance
      tags: [consumers]
      summary: Create a consumer instance
      description: "The instance lives in this replica, and belongs to the client that made it."
      requestBody:
        content:
          application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceOptions"}}
      responses:
        "200": {$ref: "#/components/responses/InstanceCreated"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    delete:
      operationId: deleteInstance
      tags: [consumers]
      summary: Delete a consumer instance
      description: "It ends a waiting poll, commits if auto-commit is on, and leaves the group."
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/subscription:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: subscribeInstance
      tags: [consumers]
      summary: Subscribe to topics
      description: "The instance joins its group at its next poll."
      requestBody:
        required: true
        content:
          application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceSubscription"}}
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    get:
      operationId: getInstanceSubscription
      tags: [consumers]
      summary: See an instance's subscription
      responses:
        "200": {$ref: "#/components/responses/InstanceTopics"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    delete:
      operationId: unsubscribeInstance
      tags: [consumers]
      summary: End the subscription or the assignment
      description: "It commits nothing."
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/assignments:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: assignInstance
      tags: [consumers]
      summary: Read partitions without joining the group
      requestBody:
        required: true
        content:
          application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstancePartitions"}}
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    get:
      operationId: getInstanceAssignments
      tags: [consumers]
      summary: See an instance's partitions
      description: "In Strimzi's style this is a 405."
      responses:
        "200": {$ref: "#/components/responses/InstanceAssignments"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/offsets:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: commitInstance
      tags: [consumers]
      summary: Commit offsets
      description: "Confluent's style stores each offset plus one, and answers 200. Strimzi's stores the offset given, and answers 204. Without `offsets`, both commit the records that polls have delivered."
      requestBody:
        content:
          application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceOffsets"}}
      responses:
        "200": {$ref: "#/components/responses/InstanceCommitted"}
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    get:
      operationId: getInstanceOffsets
      tags: [consumers]
      summary: See the group's committed offsets
      description: "The request needs a body with `partitions`, as for an assignment. In Strimzi's style this is a 405."
      responses:
        "200": {$ref: "#/components/responses/InstanceStoredOffsets"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/positions:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: seekInstance
      tags: [consumers]
      summary: Choose the offsets to read next
      requestBody:
        required: true
        content:
          application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceOffsets"}}
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/positions/beginning:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: seekInstanceToBeginning
      tags: [consumers]
      summary: Read partitions from their first offsets
      requestBody:
        required: true
        content:
          application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstancePartitions"}}
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/positions/end:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: seekInstanceToEnd
      tags: [consumers]
      summary: Read partitions from their ends
      requestBody:
        required: true
        content:
          application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstancePartitions"}}
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/records:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: pollInstance
      tags: [consumers]
      summary: Get the next records
      description: "`Accept` names the instance's format. A record that cannot be delivered gives an error, and is never skipped."
      parameters:
        - {$ref: "#/components/parameters/InstanceTimeout"}
        - {$ref: "#/components/parameters/InstanceMaxBytes"}
      responses:
        "200": {$ref: "#/components/responses/InstanceRecords"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /consumers/{group}/instances/{instance}/topics/{topic_name}:
    parameters:
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Instance"}
      - {name: topic_name, in: path, required: true, schema: {type: string}}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: pollInstanceV1
      tags: [consumers]
      summary: Subscribe to one topic and get its next records, as in v1
      description: "In Strimzi's style this is a 404."
      parameters:
        - {$ref: "#/components/parameters/InstanceTimeout"}
        - {$ref: "#/components/parameters/InstanceMaxBytes"}
      responses:
        "200": {$ref: "#/components/responses/InstanceRecords"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "4XX": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /sources/{name}:
    parameters:
      - {$ref: "#/components/parameters/Source"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeToSource
      tags: [sources]
      summary: Take a delivery from a webhook or a log shipper
      description: |
        The source's entry in the proxy's configuration file sets the topic, the format of the
        body, the record's key and headers, the durability and the answer. The query sets no
        option, though a signature may cover it.

        If the source has a secret, a valid signature is the credential. The signature is checked
        over the body as it was sent, before any `Content-Encoding` is undone. A public source needs
        no credentials. For any other source, the client needs the right to write the topic.

        A sender's handshake, such as Slack's challenge or Event Grid's subscription validation,
        is answered with a 200 and is not written.

        If the source has a dead-letter topic, a line or element that can never be parsed, encoded or
        stored is written there. It is committed in one Kafka transaction with the other records.

        When nothing was written and the sender cannot correct the cause, the status is 503,
        because that is the only status that some senders retry.
      parameters:
        - name: Idempotency-Key
          in: header
          description: The delivery id, if the source has `deduplicate` and neither it nor its preset names another `id`. Otherwise it is ignored.
          schema: {type: string}
      requestBody:
        description: |
          With `format: json`, the body is anything that `/topics/{topic}/events` takes. With `raw`,
          it is one value. With `lines`, each line that is not empty is a value.
        content:
          application/json:
            schema:
              anyOf:
                - type: object
                - {type: array, items: {}}
            example: {action: opened, repository: {id: 42}}
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/Lines"}
            example: |
              {"log": "started"}
              {"log": "stopped"}
          "*/*":
            schema: {type: string, format: binary}
      responses:
        "200": {$ref: "#/components/responses/SourceWritten"}
        "202": {$ref: "#/components/responses/SourceSent"}
        "204": {$ref: "#/components/responses/SourceWrittenEmpty"}
        "400": {$ref: "#/components/responses/SourceBadRequest"}
        "401": {$ref: "#/components/responses/SourceUnauthenticated"}
        "403": {$ref: "#/components/responses/SourceForbidden"}
        "404": {$ref: "#/components/responses/SourceNotFound"}
        "405": {$ref: "#/components/responses/MethodNotAllowed"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/InvalidRecord"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/DeliveryFailed"}
        "503": {$ref: "#/components/responses/SourceUnavailable"}
        "504": {$ref: "#/components/responses/DeadlinePassed"}
    options:
      operationId: askSource
      tags: [sources]
      summary: Answer CloudEvents' webhook handshake, or a browser's preflight
      description: |
        A request with `Origin` and `Access-Control-Request-Method` is a browser's preflight. Any other
        is answered as the validation handshake of CloudEvents' HTTP webhook specification.
        Nothing is written, and ackgate never calls a `WebHook-Request-Callback`.
      parameters:
        - {name: WebHook-Request-Origin, in: header, description: "In a handshake, the DNS name of the sending system.", schema: {type: string}, example: events.example.com}
        - {name: Origin, in: header, description: "In a preflight, the origin of the page.", schema: {type: string}}
        - {name: Access-Control-Request-Method, in: header, description: "In a preflight, the method that the page will use.", schema: {type: string}}
      responses:
        "200":
          description: The answer to a handshake. The source takes deliveries.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Allow: {description: The methods that the route takes., required: true, schema: {type: string}}
            WebHook-Allowed-Origin: {description: "The sending system that may deliver. It is present if the request has `WebHook-Request-Origin`.", schema: {type: string}}
            WebHook-Allowed-Rate: {description: "`*`, beside `WebHook-Allowed-Origin`. A sender that passes the source's limits gets a 429.", schema: {type: string}}
        "204":
          description: The answer to a preflight. Pages of this origin may post to the source.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Access-Control-Allow-Origin: {description: "The page's origin, or `*`.", required: true, schema: {type: string}}
        "400": {$ref: "#/components/responses/SourceBadRequest"}
        "401": {$ref: "#/components/responses/SourceUnauthenticated"}
        "403": {$ref: "#/components/responses/SourceForbidden"}
        "404": {$ref: "#/components/responses/SourceNotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /dev/fault:
    get:
      operationId: getDevFault
      tags: [dev]
      summary: Show the fault of the embedded broker
      description: Without `--dev` the answer is a 404.
      responses:
        "200":
          description: The present fault.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/DevFault"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putDevFault
      tags: [dev]
      summary: Make the embedded broker misbehave, or stop misbehaving
      description: |
        The fault replaces the previous one, and applies to every topic and caller until the next change.
        Where clients are listed, the client needs at least one entry in `manage_topics`.
        Without `--dev` the answer is a 404.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DevFault"}
            example: {fault: none}
      responses:
        "200":
          description: The next request will meet this fault.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/DevFault"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /topics/{topic}:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeTopic
      summary: Report what each acks level survives on a topic
      description: If `Accept` has a `vnd.kafka` type, the answer is a `V2Topic` or a `PeerError`.
      responses:
        "200":
          description: The topic as Kafka describes it now.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Topic"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Topic"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Topic"}}
            application/json:
              schema:
                oneOf:
                  - {$ref: "#/components/schemas/DurabilityReport"}
                  - {$ref: "#/components/schemas/V2Topic"}
        "400": {$ref: "#/components/responses/EitherError"}
        "401": {$ref: "#/components/responses/EitherUnauthenticated"}
        "403": {$ref: "#/components/responses/EitherError"}
        "404": {$ref: "#/components/responses/EitherError"}
        "429": {$ref: "#/components/responses/EitherRetryLater"}
        "431": {$ref: "#/components/responses/EitherError"}
        "500": {$ref: "#/components/responses/EitherError"}
        "503": {$ref: "#/components/responses/EitherRetryLater"}
    put:
      operationId: putTopic
      tags: [topics]
      summary: Create a topic, or bring it to a state
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
        Kafka validates every step before the first is applied. After a 4xx or a 503 nothing was changed.
        After a success, the next write to the same replica sees the change.
      parameters:
        - {name: dry_run, in: query, description: Have Kafka check the request and change nothing., schema: {type: boolean}}
      requestBody:
        required: false
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TopicState"}
            example: {partitions: 6, configs: {retention.ms: "86400000"}}
      responses:
        "200":
          description: The topic existed and is now as asked. With `dry_run`, Kafka would take the request, and nothing was changed.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {oneOf: [{$ref: "#/components/schemas/DurabilityReport"}, {$ref: "#/components/schemas/DryRun"}]}}
        "201":
          description: The topic was created.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/DurabilityReport"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/BodyTimeout"}
        "409": {$ref: "#/components/responses/TopicConflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/ChangeIncomplete"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteTopic
      tags: [topics]
      summary: Delete a topic and its records
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
      responses:
        "204":
          description: The topic was deleted.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/ChangeIncomplete"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: writeV2
      tags: [v2]
      summary: Write records as to another proxy
      description: Every record is checked before the first is queued.
      parameters:
        - {$ref: "#/components/parameters/Acks"}
        - {$ref: "#/components/parameters/Timeout"}
        - {$ref: "#/components/parameters/Async"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody: {$ref: "#/components/requestBodies/V2Records"}
      responses:
        "200": {$ref: "#/components/responses/V2Written"}
        "204": {$ref: "#/components/responses/V2WrittenAsync"}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "405": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "422": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
        "504": {$ref: "#/components/responses/PeerError"}
  /topics/{topic}/partitions:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listPartitions
      tags: [v2]
      summary: List a topic's partitions
      responses:
        "200":
          description: The partitions, in the order of their numbers.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Partitions"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Partitions"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Partitions"}}
            application/json: {schema: {$ref: "#/components/schemas/V2Partitions"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /topics/{topic}/partitions/{partition}:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {name: partition, in: path, required: true, schema: {type: integer, format: int32, minimum: 0}, example: 0}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describePartition
      tags: [v2]
      summary: Describe a partition
      responses:
        "200":
          description: The partition.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Partition"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Partition"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Partition"}}
            application/json: {schema: {$ref: "#/components/schemas/V2Partition"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    post:
      operationId: writeV2Partition
      tags: [v2]
      summary: Write records to a partition as to another proxy
      description: A record's own `partition` wins over the path's.
      parameters:
        - {$ref: "#/components/parameters/Acks"}
        - {$ref: "#/components/parameters/Timeout"}
        - {$ref: "#/components/parameters/Async"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody: {$ref: "#/components/requestBodies/V2Records"}
      responses:
        "200": {$ref: "#/components/responses/V2Written"}
        "204": {$ref: "#/components/responses/V2WrittenAsync"}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "405": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "422": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
        "504": {$ref: "#/components/responses/PeerError"}
  /topics/{topic}/partitions/{partition}/offsets:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV2PartitionOffsets
      tags: [v2, reports]
      summary: Show where a partition begins and ends
      responses:
        "200":
          description: The offsets.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2PartitionOffsets"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2PartitionOffsets"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2PartitionOffsets"}}
            application/json: {schema: {$ref: "#/components/schemas/V2PartitionOffsets"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /topics:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listTopics
      summary: List topics
      description: If `Accept` has a `vnd.kafka` type, an error is a `PeerError`.
      responses:
        "200":
          description: The names that the client may write or read, sorted, without Kafka's internal topics.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/Names"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/Names"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/Names"}}
            application/json: {schema: {$ref: "#/components/schemas/Names"}}
        "400": {$ref: "#/components/responses/EitherError"}
        "401": {$ref: "#/components/responses/EitherUnauthenticated"}
        "429": {$ref: "#/components/responses/EitherRetryLater"}
        "431": {$ref: "#/components/responses/EitherError"}
        "500": {$ref: "#/components/responses/EitherError"}
        "503": {$ref: "#/components/responses/EitherRetryLater"}
  /brokers:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listBrokers
      tags: [v2]
      summary: List brokers
      responses:
        "200":
          description: The brokers' ids.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Brokers"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Brokers"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Brokers"}}
            application/json: {schema: {$ref: "#/components/schemas/V2Brokers"}}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: getRoot
      tags: [v2]
      summary: See that the proxy answers
      responses:
        "200":
          description: An object that is empty, unless `--compat-style` is `strimzi`.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Root"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Root"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Root"}}
            application/json: {schema: {$ref: "#/components/schemas/V2Root"}}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listClusters
      tags: [v3]
      summary: List the one cluster
      responses:
        "200":
          description: The cluster, in a list.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ClusterList"}}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeCluster
      tags: [v3]
      summary: Describe the cluster
      responses:
        "200":
          description: The cluster.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Cluster"}}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /admin/topics:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: createTopicAsStrimzi
      tags: [v2, topics]
      summary: Create a topic as at Strimzi's bridge
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
        With `--compat-style=strimzi`, a name that is taken or illegal and a refused count are a 500, as at the bridge.
      requestBody:
        required: true
        content:
          application/vnd.kafka.json.v2+json:
            schema: {$ref: "#/components/schemas/StrimziNewTopic"}
            example: {topic_name: invoices, partitions_count: 6}
      responses:
        "201":
          description: The topic was created.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {type: object}}
            application/vnd.kafka.v1+json: {schema: {type: object}}
            application/vnd.kafka+json: {schema: {type: object}}
            application/json: {schema: {type: object}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "409": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listTopicsV3
      tags: [v3, topics]
      summary: List the topics that the client may see
      parameters:
        - {name: includeAuthorizedOperations, in: query, description: Fill in `authorized_operations`., schema: {type: boolean}}
      responses:
        "200":
          description: The topics, in order.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3TopicList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    post:
      operationId: createTopicV3
      tags: [v3, topics]
      summary: Create a topic
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/V3NewTopic"}
            example: {topic_name: invoices, partitions_count: 6}
      responses:
        "200":
          description: With `validate_only`, Kafka would create the topic.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Topic"}}
        "201":
          description: The topic was created.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Location: {description: The URL of the topic., schema: {type: string}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Topic"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeTopicV3
      tags: [v3, topics]
      summary: Describe a topic
      parameters:
        - {name: include_authorized_operations, in: query, description: Fill in `authorized_operations`., schema: {type: boolean}}
      responses:
        "200":
          description: The topic.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Topic"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    patch:
      operationId: addPartitionsV3
      tags: [v3, topics]
      summary: Add partitions to a topic
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/V3PartitionsCount"}
            example: {partitions_count: 12}
      responses:
        "200":
          description: The topic with its new partitions.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Topic"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    delete:
      operationId: deleteTopicV3
      tags: [v3, topics]
      summary: Delete a topic and its records
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
      responses:
        "204":
          description: The topic was deleted.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/-/configs:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listAllTopicConfigsV3
      tags: [v3, topics]
      summary: List the configs of all topics that the client may see
      description: |
        A client that may see more than 500 topics gets a 400.
      responses:
        "200":
          description: The configs, by topic and name.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ConfigList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/configs:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listTopicConfigsV3
      tags: [v3, topics]
      summary: List a topic's configs
      responses:
        "200":
          description: The configs, in order.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ConfigList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/configs:alter:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: alterTopicConfigsV3
      tags: [v3, topics]
      summary: Set or reset several configs, all or none
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/V3ConfigChanges"}
            example: {data: [{name: retention.ms, value: "86400000"}]}
      responses:
        "204":
          description: The configs were changed, or with `validate_only` would be.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/configs/{config}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/TopicConfig"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeTopicConfigV3
      tags: [v3, topics]
      summary: Describe one config
      responses:
        "200":
          description: The config.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Config"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    put:
      operationId: setTopicConfigV3
      tags: [v3, topics]
      summary: Set one config
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/V3ConfigValue"}
            example: {value: "86400000"}
      responses:
        "204":
          description: The config was set.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    delete:
      operationId: resetTopicConfigV3
      tags: [v3, topics]
      summary: Give one config the brokers' default
      description: |
        It needs `--topic-admin`, and the topic in the client's `manage_topics`.
      responses:
        "204":
          description: The config has its default.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/records:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeV3
      tags: [v3]
      summary: Write a record, or a stream of them
      description: |
        The body is a run of one or more JSON objects, with no array and no commas, and
        so is a 200's. The schemas here describe each object. Reports come in the order
        of the records, each followed by CRLF, while the request is still open.

        A lone record that fails gets an error status. In a stream each record succeeds
        or fails alone, under a 200: read every report's `error_code`.

        With an `Idempotency-Key`, the body must have exactly one record.
      parameters:
        - {$ref: "#/components/parameters/Acks"}
        - {$ref: "#/components/parameters/Timeout"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/V3Record"}
            example: {key: {type: STRING, data: u1}, value: {type: JSON, data: {"n": 1}}}
      responses:
        "200":
          description: A report for each record, and one more if the stream breaks off.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Report"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "405": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "422": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
        "504": {$ref: "#/components/responses/PeerError"}
  /v3/clusters/{cluster}/topics/{topic}/records:batch:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeV3Batch
      tags: [v3]
      summary: Write records that succeed or fail one by one
      description: With an `Idempotency-Key`, the entries are committed all or none, and a failure gets an error status.
      parameters:
        - {$ref: "#/components/parameters/Acks"}
        - {$ref: "#/components/parameters/Timeout"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/V3Batch"}
            example: {entries: [{id: a, value: {type: STRING, data: first}}]}
      responses:
        "207":
          description: What became of each entry, even if all failed.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3BatchAnswer"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "405": {$ref: "#/components/responses/PeerError"}
        "408": {$ref: "#/components/responses/PeerError"}
        "413": {$ref: "#/components/responses/PeerError"}
        "415": {$ref: "#/components/responses/PeerError"}
        "422": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "502": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
        "504": {$ref: "#/components/responses/PeerError"}
  /openapi:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: getSpecAsJson
      tags: [v2]
      summary: Get this document as JSON, where Strimzi's bridge has its own
      responses:
        "200":
          description: This document.
          content:
            application/json: {schema: {type: object}}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /openapi/v3:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: getSpecAsJsonV3
      tags: [v2]
      summary: Get this document as JSON, where Strimzi's bridge has its own
      responses:
        "200":
          description: This document.
          content:
            application/json: {schema: {type: object}}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/partitions:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3Partitions
      tags: [v3, reports]
      summary: List a topic's partitions
      responses:
        "200":
          description: The partitions, in order.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3PartitionList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3Partition
      tags: [v3, reports]
      summary: Describe a partition
      responses:
        "200":
          description: The partition.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Partition"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}/offset:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3PartitionOffsets
      tags: [v3, reports]
      summary: Show where a partition begins and ends
      parameters:
        - {name: offset_type, in: query, schema: {type: string, enum: [earliest_and_latest]}}
      responses:
        "200":
          description: The offsets.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3PartitionOffsets"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}/replicas:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3Replicas
      tags: [v3, reports]
      summary: List a partition's replicas
      responses:
        "200":
          description: The replicas, with the preferred leader first.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ReplicaList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}/replicas/{broker}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/Broker"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3Replica
      tags: [v3, reports]
      summary: Describe a replica
      responses:
        "200":
          description: The replica.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Replica"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/brokers:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3Brokers
      tags: [v3, reports]
      summary: List the live brokers
      responses:
        "200":
          description: The brokers, in the order of their ids.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3BrokerList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/brokers/{broker}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Broker"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3Broker
      tags: [v3, reports]
      summary: Describe a live broker
      responses:
        "200":
          description: The broker.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Broker"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/brokers/{broker}/partition-replicas:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Broker"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3ReplicasOnBroker
      tags: [v3, reports]
      summary: List the replicas on a broker
      responses:
        "200":
          description: The replicas in the topics that the client may see.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ReplicaList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3ConsumerGroups
      tags: [v3, reports]
      summary: List consumer groups
      description: It is a 400 if the client may use more than 2000 of the groups, and a 503 if a live broker does not answer.
      responses:
        "200":
          description: The groups that the client may use, in the order of their names.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ConsumerGroupList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3ConsumerGroup
      tags: [v3, reports]
      summary: Describe a consumer group
      responses:
        "200":
          description: The group.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ConsumerGroup"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}/consumers:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3Consumers
      tags: [v3, reports]
      summary: List a group's members
      responses:
        "200":
          description: The members, in the order of their ids.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3ConsumerList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "501": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}/consumers/{consumer}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Consumer"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3Consumer
      tags: [v3, reports]
      summary: Describe a member of a group
      responses:
        "200":
          description: The member.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Consumer"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "501": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}/consumers/{consumer}/assignments:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Consumer"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3Assignments
      tags: [v3, reports]
      summary: List a member's partitions
      responses:
        "200":
          description: The assignments in the topics that the client may read.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3AssignmentList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "501": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}/consumers/{consumer}/assignments/{topic_name}/partitions/{partition}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/Consumer"}
      - {$ref: "#/components/parameters/TopicName"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3Assignment
      tags: [v3, reports]
      summary: Describe one of a member's partitions
      responses:
        "200":
          description: The assignment.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Assignment"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "501": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}/lags:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV3Lags
      tags: [v3, reports]
      summary: List a group's lag in the topics that the client may read
      description: It is a 404 if the group has committed no offset there, and a 503 if an end offset is not known.
      responses:
        "200":
          description: The lag in each partition with a committed offset, the largest first.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3LagList"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}/lags/{topic_name}/partitions/{partition}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/TopicName"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3Lag
      tags: [v3, reports]
      summary: Show a group's lag in one partition
      description: It is a 404 if the group has committed no offset there, and a 503 if an end offset is not known.
      responses:
        "200":
          description: The lag.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3Lag"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/consumer-groups/{group}/lag-summary:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Group"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV3LagSummary
      tags: [v3, reports]
      summary: Add up a group's lag in the topics that the client may read
      description: It is a 404 if the group has committed no offset there, and a 503 if an end offset is not known.
      responses:
        "200":
          description: The total and the largest lag.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/V3LagSummary"}}
        "400": {$ref: "#/components/responses/PeerError"}
        "401": {$ref: "#/components/responses/PeerUnauthenticated"}
        "403": {$ref: "#/components/responses/PeerError"}
        "404": {$ref: "#/components/responses/PeerError"}
        "429": {$ref: "#/components/responses/PeerRetryLater"}
        "431": {$ref: "#/components/responses/PeerError"}
        "500": {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/acls:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listAcls
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    post:
      operationId: createAcl
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    delete:
      operationId: deleteAcls
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/acls:batch:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: createAcls
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/broker-configs:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listClusterConfigs
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/broker-configs:alter:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: alterClusterConfigs
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/broker-configs/{config}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/BrokerConfig"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeClusterConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    put:
      operationId: setClusterConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    delete:
      operationId: resetClusterConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/brokers/{broker}/configs:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Broker"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listBrokerConfigs
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/brokers/{broker}/configs:alter:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Broker"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: alterBrokerConfigs
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/brokers/{broker}/configs/{config}:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/Broker"}
      - {$ref: "#/components/parameters/BrokerConfig"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeBrokerConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    put:
      operationId: setBrokerConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
    delete:
      operationId: resetBrokerConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /v3/clusters/{cluster}/topics/{topic_name}/partitions/{partition}/reassignment:
    parameters:
      - {$ref: "#/components/parameters/Cluster"}
      - {$ref: "#/components/parameters/TopicName"}
      - {$ref: "#/components/parameters/Partition"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeReassignment
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/PeerError"}
        "503": {$ref: "#/components/responses/PeerRetryLater"}
  /openapi.yaml:
    get:
      operationId: getSpec
      summary: Get this document
      responses:
        "200":
          description: This document.
          content:
            application/yaml:
              schema:
                type: object
        "401":
          $ref: "#/components/responses/Unauthenticated"
        "429":
          $ref: "#/components/responses/RateLimited"
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "503":
          $ref: "#/components/responses/Unavailable"
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key, or a JWT of the proxy's `--jwt-issuer`.
    basic:
      type: http
      scheme: basic
      description: An API key as the password. The user name is ignored.
  parameters:
    Instance:
      name: instance
      in: path
      required: true
      description: The `instance_id` of a consumer instance.
      schema: {type: string, minLength: 1, maxLength: 255}
    InstanceTimeout:
      name: timeout
      in: query
      description: How many milliseconds to wait for a record. In Confluent's style it can only shorten the instance's `consumer.request.timeout.ms`.
      schema: {type: integer}
    InstanceMaxBytes:
      name: max_bytes
      in: query
      description: The limit on the keys and values in Confluent's style, and on the answer's body in Strimzi's. Records that do not fit wait for the next poll.
      schema: {type: integer}
    Group:
      name: group
      in: path
      required: true
      description: The id of a Kafka consumer group, in at most 255 bytes and with no control character.
      schema: {type: string, minLength: 1, maxLength: 255}
    Topic:
      name: topic
      in: path
      required: true
      schema:
        type: string
        pattern: "^[A-Za-z0-9._-]{1,249}$"
      example: orders
    TopicName:
      name: topic_name
      in: path
      required: true
      schema: {type: string, pattern: "^[A-Za-z0-9._-]{1,249}$"}
      example: orders
    Partition:
      name: partition
      in: path
      required: true
      schema: {type: integer, format: int32, minimum: 0}
      example: 0
    Broker:
      name: broker
      in: path
      required: true
      description: A broker's id.
      schema: {type: integer, format: int32, minimum: 0}
      example: 0
    BrokerConfig:
      name: config
      in: path
      required: true
      schema: {type: string, minLength: 1}
    Consumer:
      name: consumer
      in: path
      required: true
      description: The member id that Kafka gave a member of the group.
      schema: {type: string, minLength: 1}
    TopicConfig:
      name: config
      in: path
      required: true
      schema: {type: string, minLength: 1}
      example: retention.ms
    Source:
      name: name
      in: path
      required: true
      description: The source's `name` in the proxy's configuration file.
      schema:
        type: string
        pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
      example: github
    RequestId:
      name: X-Request-Id
      in: header
      description: Echoed and logged if it is 1 to 128 visible ASCII characters; otherwise ackgate makes one.
      schema:
        type: string
    Acks:
      name: acks
      in: query
      description: The durability. If a native envelope names another, that is a 400.
      schema: {$ref: "#/components/schemas/AcksText"}
    Timeout:
      name: timeout_ms
      in: query
      description: The deadline, at most `--max-delivery-timeout`. If a native envelope names another, that is a 400.
      schema: {type: integer, format: int64, minimum: 1}
    Atomic:
      name: atomic
      in: query
      description: Commit all the records or none. It needs `acks=all`, which becomes the default. If an envelope says otherwise, that is a 400.
      schema: {type: boolean}
    ValueSchema:
      name: value_schema
      in: query
      description: |
        Encode each JSON value with this schema of the subject, and frame it as Confluent's serializers
        do. A `null` value is still a tombstone. A value that is given as text or bytes must already be
        framed with one of the subject's ids, and must decode with it.

        A topic's rule may name a schema too. It then applies unasked, and a request may pick another
        version. A proxy without a schema registry answers 400.
      schema: {$ref: "#/components/schemas/SchemaSelector"}
    ValueSubject:
      name: value_subject
      in: query
      description: The subject for `value_schema`. The default is `{topic}-value`.
      schema: {$ref: "#/components/schemas/Subject"}
    ValueMessage:
      name: value_message
      in: query
      description: The full name of the Protobuf message for `value_schema`. The default is the schema's first.
      schema: {$ref: "#/components/schemas/MessageName"}
    KeySchema:
      name: key_schema
      in: query
      description: The same as `value_schema`, for keys. A record with no key keeps none.
      schema: {$ref: "#/components/schemas/SchemaSelector"}
    KeySubject:
      name: key_subject
      in: query
      description: The subject for `key_schema`. The default is `{topic}-key`.
      schema: {$ref: "#/components/schemas/Subject"}
    KeyMessage:
      name: key_message
      in: query
      description: The full name of the Protobuf message for `key_schema`. The default is the schema's first.
      schema: {$ref: "#/components/schemas/MessageName"}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: |
        Commit the records once, all or none, however often and to whichever replica the request
        is sent within `--idempotency-window`. A repeat gets the first results.

        A key is 1 to 255 printable ASCII characters, bare or as a quoted string of RFC 8941, and
        belongs to its client. It needs `acks=all`, which becomes the default. A proxy without
        `--idempotency-topic` answers 400.
      schema: {type: string, minLength: 1, maxLength: 512, pattern: "^[ -~]+$"}
    Prefer:
      name: Prefer
      in: header
      description: With `return=minimal`, a success has no body, and is a 204, or a 202 at `acks=0`. An error still has its body.
      schema: {type: string}
    Async:
      name: async
      in: query
      description: Answer 204 in place of 200. Unlike Strimzi's bridge, ackgate still waits for Kafka.
      schema: {type: boolean}
    Cluster:
      name: cluster
      in: path
      required: true
      description: The id from `GET /v3/clusters`. A write echoes it and does not check it.
      schema: {type: string, minLength: 1, maxLength: 128}
      example: c1
  requestBodies:
    V2Records:
      required: true
      description: |
        The type gives the format of every key and value: `json` is any JSON, `text` is a
        string, and all the others are base64, `application/json` included. With `avro`,
        `jsonschema` and `protobuf`, the JSON is encoded with the envelope's schemas. Avro is then
        written in Avro's own JSON encoding, in which a union's value needs a tag.
      content:
        application/vnd.kafka.json.v2+json:
          schema: {$ref: "#/components/schemas/V2Envelope"}
          example: {records: [{key: u1, value: {"n": 1}}]}
        application/vnd.kafka.json.v1+json: {schema: {$ref: "#/components/schemas/V2Envelope"}}
        application/vnd.kafka.avro.v2+json: {schema: {$ref: "#/components/schemas/V2Envelope"}}
        application/vnd.kafka.avro.v1+json: {schema: {$ref: "#/components/schemas/V2Envelope"}}
        application/vnd.kafka.jsonschema.v2+json: {schema: {$ref: "#/components/schemas/V2Envelope"}}
        application/vnd.kafka.protobuf.v2+json: {schema: {$ref: "#/components/schemas/V2Envelope"}}
        application/vnd.kafka.text.v2+json: {schema: {$ref: "#/components/schemas/V2StringEnvelope"}}
        application/vnd.kafka.binary.v2+json: {schema: {$ref: "#/components/schemas/V2StringEnvelope"}}
        application/vnd.kafka.binary.v1+json: {schema: {$ref: "#/components/schemas/V2StringEnvelope"}}
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2StringEnvelope"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2StringEnvelope"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2StringEnvelope"}}
        application/json: {schema: {$ref: "#/components/schemas/V2StringEnvelope"}}
        application/octet-stream:
          schema: {type: string, format: binary, description: "The JSON text of a `V2StringEnvelope`."}
  headers:
    WWWAuthenticate:
      description: The schemes, Bearer and Basic.
      required: true
      schema:
        type: string
    RequestId:
      description: The id under which the request is logged.
      required: true
      schema:
        type: string
    IdempotentReplayed:
      description: Present if the results are those of an earlier request with this `Idempotency-Key`, and nothing more was written.
      schema: {type: string, enum: ["true"]}
    DeliveryReplayed:
      description: Present if an earlier delivery with this id was committed, and nothing more was written.
      schema: {type: string, enum: ["true"]}
    DeadLetters:
      description: How many lines or elements went to the dead-letter topic. It is present only if the source has such a topic.
      schema: {type: integer, minimum: 0}
    RetryAfter:
      description: Seconds to wait before sending again.
      required: true
      schema:
        type: integer
  responses:
    Written:
      description: Kafka acknowledged every record at the level asked for.
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/WriteAnswer"
          example: {topic: orders, acks: all, results: [{outcome: written, partition: 2, offset: 41}]}
    Committed:
      description: Kafka committed every record.
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/TransactionAnswer"}
          example: {acks: all, results: [{outcome: written, topic: orders, partition: 2, offset: 41}, {outcome: written, topic: invoices, partition: 0, offset: 7}]}
    Sent:
      description: "At `acks=0`, every record was written to its broker's socket. With `Prefer: return=minimal` there is no body."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/WriteAnswer"
          example: {topic: orders, acks: "0", results: [{outcome: sent, partition: 2}]}
    WrittenMinimal:
      description: "Kafka acknowledged every record at the level asked for, and the request had `Prefer: return=minimal`."
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
    BadRequest:
      description: "The syntax, a field, a parameter, the `Idempotency-Key` or the topic's name is wrong."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [invalid_request]
    Unauthenticated:
      description: "The proxy lists clients, and the credentials are missing or wrong."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
        WWW-Authenticate:
          $ref: "#/components/headers/WWWAuthenticate"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [unauthenticated]
    Forbidden:
      description: "`forbidden`: the client lacks the right, whether or not the topic exists; or a write from an origin that is not listed, an internal topic, the receipts topic, or read-back is off. `topic_not_authorized`: Kafka's ACLs refuse the proxy."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [forbidden, topic_not_authorized]
    NotFound:
      description: "Kafka has no such topic, or ackgate no such route."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [unknown_topic, not_found]
    MethodNotAllowed:
      description: "The path does not take this method. `Allow` lists those that it takes."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [method_not_allowed]
    BodyTimeout:
      description: "The body stopped arriving, or took the whole deadline."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [body_timeout]
    TooLarge:
      description: "The request is over a limit of the proxy, or a record is over the topic's `max.message.bytes`."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [body_too_large, too_many_records, record_too_large]
    UnsupportedMediaType:
      description: "The `Content-Type`, its charset or the `Content-Encoding` is not read."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [unsupported_media_type]
    InvalidRecord:
      description: "`invalid_record`: the topic has no such partition, needs a key, or refuses the timestamp. `acks_below_minimum`: `acks` is below the topic's `min_acks`. `idempotency_key_reused`: the key, or a transaction's cursor, was committed with other records, another topic or other offsets. `schema_mismatch`: a key or value does not fit its schema, and `detail` has the path; or the request breaks the topic's rule for schemas. `unknown_schema`: the registry has no such subject, version or id, or the schema has no such message or cannot be used."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [invalid_record, acks_below_minimum, idempotency_key_reused, schema_mismatch, unknown_schema]
    RateLimited:
      description: "The client or the source is over its limit on requests or bytes. Send again after `Retry-After`."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
        Retry-After:
          $ref: "#/components/headers/RetryAfter"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [rate_limited]
    HeadersTooLarge:
      description: "The request has more than 256 header lines. More than 1,024 lines or 64 KiB of headers can get this status without a problem document."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [headers_too_large]
    InternalError:
      description: "A bug in ackgate. The outcome is `unknown`."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [internal_error]
    DeliveryFailed:
      description: "Records failed for a reason other than the deadline, and no other code fits, usually because some are or may be written."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [delivery_failed]
    Unavailable:
      description: "Nothing was written. Send again after `Retry-After`. `overloaded` means that the proxy is at its limit of connections, of memory for them, or of zstd bodies, or that the deadline passed while records were being encoded. `registry_unavailable` means that the request needs a schema that the proxy does not have yet, and the schema registry did not give it. `idempotency_unavailable` is only for a request with an `Idempotency-Key`: the receipts topic cannot be used, or the proxy holds its limit of keys and the client has used its share of them."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
        Retry-After:
          $ref: "#/components/headers/RetryAfter"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [buffer_full, overloaded, not_enough_replicas, kafka_unavailable, shutting_down, issuer_unavailable, idempotency_unavailable, registry_unavailable]
    DeadlinePassed:
      description: "The deadline passed. With `expired` nothing was written; with `timeout` some records are or may be, by this request or an earlier one with its `Idempotency-Key`."
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - type: object
                required: [cause]
                properties:
                  code:
                    type: string
                    enum: [expired, timeout]
    GroupForbidden:
      description: "`forbidden`: the client lacks the right to the group or to one of the topics, the origin is not listed, a topic is internal or holds the receipts, or consuming is off. `group_not_authorized` and `topic_not_authorized`: Kafka's ACLs refuse the proxy."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [forbidden, group_not_authorized, topic_not_authorized]
    Conflict:
      description: "The group's state does not allow it: the cursor's partitions have gone to another member, a transaction's cursor has been acknowledged already, the other members use another assignor, or a group to be moved has members."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [conflict]
    TopicConflict:
      description: The topic has more partitions or another replication factor than was asked for. Nothing was changed.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code: {type: string, enum: [conflict]}
    ChangeIncomplete:
      description: The change failed after some of it was applied, or may have been. `steps` has the outcome of each step.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - type: object
                required: [steps]
                properties:
                  code: {type: string, enum: [delivery_failed]}
                  outcome: {type: string, enum: [partial, unknown]}
                  steps:
                    type: array
                    items:
                      type: object
                      required: [step, outcome]
                      properties:
                        step: {$ref: "#/components/schemas/TopicStep"}
                        outcome: {type: string, enum: [applied, not_applied, unknown]}
    GroupUnavailable:
      description: "Kafka, or this replica, cannot serve the request now. Send the same request again after `Retry-After`, to any replica. Its cursor may have been acknowledged already, and no record is lost."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [buffer_full, overloaded, kafka_unavailable, shutting_down, issuer_unavailable]
    EventsWritten:
      description: Kafka acknowledged every record at the level asked for.
      headers:
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json: {schema: {$ref: "#/components/schemas/EventsAnswer"}}
    EventsSent:
      description: At `acks=0`, every record was written to its broker's socket.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json: {schema: {$ref: "#/components/schemas/EventsAnswer"}}
    SourceWritten:
      description: |
        Kafka acknowledged every record and every dead letter at the source's `acks`. The body is the
        results, or the fixed text of the source's `answer`, which may have any content type.
        A handshake also gets this status, with the JSON or text that its sender expects.
      headers:
        Ackgate-Dead-Letters: {$ref: "#/components/headers/DeadLetters"}
        Idempotent-Replayed: {$ref: "#/components/headers/DeliveryReplayed"}
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/SourceJsonAnswer"}
          example: {topic: github.events, acks: all, results: [{outcome: written, partition: 2, offset: 41}]}
        "*/*": {}
    SourceSent:
      description: |
        The source has `acks: 0`, and every record was written to its broker's socket. The body is
        the results, the fixed text of the source's `answer`, or empty.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json: {schema: {$ref: "#/components/schemas/SourceJsonAnswer"}}
        "*/*": {}
    SourceWrittenEmpty:
      description: Kafka acknowledged every record and every dead letter at the source's `acks`, and the source's `answer` is `empty`.
      headers:
        Ackgate-Dead-Letters: {$ref: "#/components/headers/DeadLetters"}
        Idempotent-Replayed: {$ref: "#/components/headers/DeliveryReplayed"}
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
    SourceBadRequest:
      description: "The request is malformed: for example, the body is not in the source's format, or the source deduplicates and the delivery has no id."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [invalid_request]
    SourceUnauthenticated:
      description: "The signature is missing or wrong, or its signed time is five minutes off. For a source that takes clients, the credentials are missing or wrong."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        WWW-Authenticate: {description: How to authenticate to this source., required: true, schema: {type: string}}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [unauthenticated]
    SourceForbidden:
      description: "The client lacks the right to write the source's topic, or a browser sent the request from an origin that is not listed."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [forbidden]
    SourceNotFound:
      description: The proxy has no source of this name.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [not_found]
    SourceUnavailable:
      description: |
        Nothing was written. Send again after `Retry-After`. Besides the codes of a 503 on
        `/topics/{topic}/records`, these have this status here, since the sender cannot correct them:

        - `expired` and `delivery_failed`: Kafka did not take the records.
        - `unknown_topic`, `topic_not_authorized` and `unknown_schema`: the source names a topic or a schema that the proxy cannot use.
        - `record_too_large` and `invalid_record`: the source has a dead-letter topic, and Kafka refused a dead letter, or a record that ackgate could not check first.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/NothingWritten"
              - type: object
                properties:
                  code:
                    type: string
                    enum: [buffer_full, overloaded, not_enough_replicas, kafka_unavailable, shutting_down, issuer_unavailable, idempotency_unavailable, registry_unavailable,
                      expired, delivery_failed, unknown_topic, topic_not_authorized, unknown_schema, record_too_large, invalid_record]
    V2Written:
      description: Every record is as durable as was asked, `acks=0` included. Only under `--compat-always-200` can an entry be a failure.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Answer"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Answer"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Answer"}}
        application/json: {schema: {$ref: "#/components/schemas/V2Answer"}}
    V2WrittenAsync:
      description: With `async=true`, what would have been a 200.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
    InstanceDone:
      description: The request has been carried out.
      headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
    InstanceCreated:
      description: The new instance.
      headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceAddress"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/InstanceAddress"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/InstanceAddress"}}
        application/json: {schema: {$ref: "#/components/schemas/InstanceAddress"}}
    InstanceTopics:
      description: The subscribed topics. In Strimzi's style, the topics and partitions that the instance has been assigned.
      headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceTopics"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/InstanceTopics"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/InstanceTopics"}}
        application/json: {schema: {$ref: "#/components/schemas/InstanceTopics"}}
    InstanceAssignments:
      description: The instance's partitions.
      headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstancePartitions"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/InstancePartitions"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/InstancePartitions"}}
        application/json: {schema: {$ref: "#/components/schemas/InstancePartitions"}}
    InstanceCommitted:
      description: Kafka has stored the offsets.
      headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceCommits"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/InstanceCommits"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/InstanceCommits"}}
        application/json: {schema: {$ref: "#/components/schemas/InstanceCommits"}}
    InstanceStoredOffsets:
      description: The offsets as Kafka stores them. A partition that has none is left out.
      headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/InstanceOffsets"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/InstanceOffsets"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/InstanceOffsets"}}
        application/json: {schema: {$ref: "#/components/schemas/InstanceOffsets"}}
    InstanceRecords:
      description: The next records. The list is empty if the wait ended first.
      headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
      content:
        application/vnd.kafka.binary.v2+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.json.v2+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.text.v2+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.avro.v2+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.jsonschema.v2+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.protobuf.v2+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.binary.v1+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.json.v1+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.text.v1+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.avro.v1+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.jsonschema.v1+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
        application/vnd.kafka.protobuf.v1+json: {schema: {$ref: "#/components/schemas/InstanceRecords"}}
    PeerError:
      description: An error, in the other proxies' shape. After a 4xx nothing was written.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/json: {schema: {$ref: "#/components/schemas/PeerError"}}
    LeftOut:
      description: The `code` is `not_implemented`, and the message names the Kafka tool to use instead.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json: {schema: {$ref: "#/components/schemas/PeerError"}}
    PeerUnauthenticated:
      description: An error for missing or wrong credentials, in the other proxies' shape.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        WWW-Authenticate: {$ref: "#/components/headers/WWWAuthenticate"}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/json: {schema: {$ref: "#/components/schemas/PeerError"}}
    PeerRetryLater:
      description: An error, in the other proxies' shape. Nothing was written; send again after `Retry-After`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/json: {schema: {$ref: "#/components/schemas/PeerError"}}
    EitherError:
      description: An error, in the shape that `Accept` asks for. After a 4xx nothing was written.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/json: {schema: {$ref: "#/components/schemas/PeerError"}}
    EitherUnauthenticated:
      description: An error for missing or wrong credentials, in the shape that `Accept` asks for.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        WWW-Authenticate: {$ref: "#/components/headers/WWWAuthenticate"}
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/json: {schema: {$ref: "#/components/schemas/PeerError"}}
    EitherRetryLater:
      description: An error, in the shape that `Accept` asks for. Nothing was written; send again after `Retry-After`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/PeerError"}}
        application/json: {schema: {$ref: "#/components/schemas/PeerError"}}
  schemas:
    AcksText:
      type: string
      description: "`0`, `1`, `all`, or `-1` for `all`, in any letter case."
      pattern: "^(0|1|-1|[aA][lL][lL])$"
      example: all
    AcksAll:
      type: string
      pattern: "^(-1|[aA][lL][lL])$"
    AcksLevel:
      type: string
      enum: ["0", "1", all]
    SchemaSelector:
      type: string
      description: "`latest`, `version:N` or `id:N`. An id must be registered under the subject."
      pattern: "^(latest|version:[1-9][0-9]{0,9}|id:[0-9]{1,10})$"
      nullable: true
    Subject:
      type: string
      description: A subject of the schema registry.
      minLength: 1
      maxLength: 512
      nullable: true
    MessageName:
      type: string
      description: The full name of a Protobuf message, such as `shop.Order`.
      pattern: "^[A-Za-z_][A-Za-z0-9_]*(\\.[A-Za-z_][A-Za-z0-9_]*)*$"
      maxLength: 512
      nullable: true
    SharedSchemaId:
      description: The id of the schema that this side of the records has. It is absent if there is none. If the records have several, each result has its own.
      type: integer
      format: int32
    Envelope:
      type: object
      additionalProperties: false
      required: [records]
      properties:
        acks:
          description: The durability. The default is the topic's `default_acks`, or else the proxy's `--default-acks`.
          nullable: true
          anyOf:
            - $ref: "#/components/schemas/AcksText"
            - type: integer
              nullable: true
              minimum: -1
              maximum: 1
        timeout_ms:
          description: The deadline. The default is `--delivery-timeout`, and the most `--max-delivery-timeout`.
          type: integer
          format: int64
          minimum: 1
          nullable: true
        atomic:
          description: Commit all the records or none. It needs `acks=all`, which becomes the default.
          type: boolean
          nullable: true
        value_schema: {$ref: "#/components/schemas/SchemaSelector"}
        value_subject: {$ref: "#/components/schemas/Subject"}
        value_message: {$ref: "#/components/schemas/MessageName"}
        key_schema: {$ref: "#/components/schemas/SchemaSelector"}
        key_subject: {$ref: "#/components/schemas/Subject"}
        key_message: {$ref: "#/components/schemas/MessageName"}
        records:
          $ref: "#/components/schemas/RecordList"
    RecordList:
      type: array
      minItems: 1
      items:
        $ref: "#/components/schemas/Record"
    Record:
      type: object
      description: It needs exactly one of `value`, `value_text` and `value_base64`. A `null` one beside one that is set counts as absent.
      additionalProperties: false
      anyOf:
        - required: [value]
        - required: [value_text]
        - required: [value_base64]
      properties:
        key:
          description: A string's UTF-8 bytes, or any other JSON's text. `null` is no key.
          nullable: true
        key_base64:
          $ref: "#/components/schemas/Base64"
        value:
          description: Any JSON, written as sent, less the white space between tokens. `null` is a tombstone.
          nullable: true
        value_text:
          description: Written as its UTF-8 bytes.
          type: string
          nullable: true
        value_base64:
          $ref: "#/components/schemas/Base64"
        headers:
          nullable: true
          anyOf:
            - type: object
              nullable: true
              additionalProperties:
                type: string
                nullable: true
            - type: array
              items:
                $ref: "#/components/schemas/Header"
        partition:
          description: Without it, a key goes where Kafka's Java client puts it, and keyless records are spread.
          type: integer
          format: int32
          minimum: 0
          nullable: true
        timestamp:
          description: Milliseconds since 1970, or RFC 3339 (a zone may also be written +0100 or +01). The default is the time of the request.
          nullable: true
          anyOf:
            - type: integer
              format: int64
              minimum: 0
              maximum: 9223372036854
              nullable: true
            - type: string
              format: date-time
    TransactionEnvelope:
      type: object
      additionalProperties: false
      required: [records]
      properties:
        acks:
          nullable: true
          anyOf:
            - {$ref: "#/components/schemas/AcksAll"}
            - {type: integer, nullable: true, minimum: -1, maximum: -1}
        timeout_ms: {$ref: "#/components/schemas/Envelope/properties/timeout_ms"}
        atomic: {type: boolean, nullable: true, enum: [true, null]}
        value_schema: {$ref: "#/components/schemas/SchemaSelector"}
        value_subject: {$ref: "#/components/schemas/Subject"}
        value_message: {$ref: "#/components/schemas/MessageName"}
        key_schema: {$ref: "#/components/schemas/SchemaSelector"}
        key_subject: {$ref: "#/components/schemas/Subject"}
        key_message: {$ref: "#/components/schemas/MessageName"}
        cursor: {$ref: "#/components/schemas/Cursor"}
        records:
          description: It may be empty only beside a `cursor`.
          type: array
          items: {$ref: "#/components/schemas/TransactionRecord"}
    TransactionRecordList:
      type: array
      minItems: 1
      items: {$ref: "#/components/schemas/TransactionRecord"}
    TransactionRecord:
      type: object
      description: A `Record` that names its topic.
      additionalProperties: false
      required: [topic]
      anyOf:
        - required: [value]
        - required: [value_text]
        - required: [value_base64]
      properties:
        topic: {type: string, pattern: "^[A-Za-z0-9._-]{1,249}$"}
        key: {$ref: "#/components/schemas/Record/properties/key"}
        key_base64: {$ref: "#/components/schemas/Base64"}
        value: {$ref: "#/components/schemas/Record/properties/value"}
        value_text: {$ref: "#/components/schemas/Record/properties/value_text"}
        value_base64: {$ref: "#/components/schemas/Base64"}
        headers: {$ref: "#/components/schemas/Record/properties/headers"}
        partition: {$ref: "#/components/schemas/Record/properties/partition"}
        timestamp: {$ref: "#/components/schemas/Record/properties/timestamp"}
    Header:
      type: object
      description: With neither `value` nor `value_base64`, the header's value is Kafka's null.
      additionalProperties: false
      required: [key]
      properties:
        key:
          type: string
        value:
          type: string
          nullable: true
        value_base64:
          $ref: "#/components/schemas/Base64"
    Base64:
      description: Bytes, in the standard or the URL-safe alphabet, with or without padding.
      type: string
      pattern: "^[A-Za-z0-9+/_=\\r\\n-]*$"
      nullable: true
    Result:
      type: object
      required: [outcome, partition]
      properties:
        outcome:
          description: |
            - `written`: Kafka acknowledged it; at `acks=all` it is in the log exactly once.
            - `sent`: at `acks=0`, it was written to the broker's socket.
            - `not_written`: it is not in the log and never will be.
            - `unknown`: it may be in the log, now or later.
          type: string
          enum: [written, sent, not_written, unknown]
        topic:
          description: Only for `/transactions` and with `atomic`.
          type: string
        partition:
          type: integer
          format: int32
          minimum: 0
        offset:
          description: Only with `written`, and left out where Kafka gave none.
          type: integer
          format: int64
          minimum: 0
        timestamp:
          description: The time that Kafka stored, in milliseconds since 1970. Only with `written`, for a topic with `message.timestamp.type=LogAppendTime`.
          type: integer
          format: int64
          minimum: 0
        key_schema_id:
          description: The id of the key's schema. Only for `/transactions`, and where a request's records have different ids.
          type: integer
          format: int32
        value_schema_id:
          description: The same for the value.
          type: integer
          format: int32
        code:
          description: Why the record is `not_written` or `unknown`, as one of the problem codes.
          type: string
    Results:
      description: One for each record, in the order of the request.
      type: array
      minItems: 1
      items:
        $ref: "#/components/schemas/Result"
    ResultsOmitted:
      description: |
        How many entries were left off the end of `results`, to keep an answer to Fluent Bit short.
        Only for a `User-Agent` that starts with `Fluent-Bit`, on `/events` or with NDJSON.
      type: integer
      minimum: 1
    TransactionAnswer:
      type: object
      required: [acks, results]
      properties:
        acks: {type: string, enum: [all]}
        key_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        value_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        results:
          description: One for each record, in the order of the request. Only a request with a `cursor` may have none.
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/Result"}
              - {type: object, required: [topic]}
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
    WriteAnswer:
      type: object
      required: [topic, acks, results]
      properties:
        topic:
          type: string
        acks:
          $ref: "#/components/schemas/AcksLevel"
        results:
          $ref: "#/components/schemas/Results"
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
        key_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        value_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
    Problem:
      description: An RFC 9457 problem. It has `acks`, `results` and the path's `topic` once records were queued.
      type: object
      required: [status, title, code, detail, outcome, request_id]
      properties:
        status:
          type: integer
        title:
          type: string
        code:
          type: string
        detail:
          description: What happened and what to change, for people. Its wording may change.
          type: string
          minLength: 1
        outcome:
          description: "`unknown` if any record is, or if an earlier request with the same key was still awaited; otherwise `partial` if any was delivered; otherwise `not_written`."
          type: string
          enum: [not_written, partial, unknown]
        cause:
          description: What the records were waiting for.
          type: string
          enum: [broker_unreachable, broker_slow, no_leader, not_enough_replicas, queue_backlog, throttled]
        request_id:
          type: string
        topic:
          type: string
        acks:
          $ref: "#/components/schemas/AcksLevel"
        results:
          $ref: "#/components/schemas/Results"
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
    NothingWritten:
      allOf:
        - $ref: "#/components/schemas/Problem"
        - type: object
          properties:
            outcome:
              type: string
              enum: [not_written]
    Page:
      type: object
      required: [topic, records]
      properties:
        topic:
          type: string
        records:
          type: array
          items:
            $ref: "#/components/schemas/StoredRecord"
        next_offset:
          description: Where to read on, if the page is of one partition.
          type: integer
          format: int64
    StoredRecord:
      description: Less its `offset`, it is a record that writes the same bytes again. With `decode=true`, a framed `key` or `value` is JSON that writes the same data again, when it is posted with its schema.
      type: object
      required: [partition, offset]
      properties:
        partition:
          type: integer
          format: int32
        offset:
          type: integer
          format: int64
        timestamp:
          type: integer
          format: int64
        key:
          description: A string, unless it was decoded with a schema.
          nullable: true
        key_base64:
          $ref: "#/components/schemas/Base64"
        key_schema_id: {$ref: "#/components/schemas/StoredRecord/properties/value_schema_id"}
        key_schema_guid: {$ref: "#/components/schemas/StoredRecord/properties/value_schema_guid"}
        key_message: {$ref: "#/components/schemas/StoredRecord/properties/value_message"}
        key_decode_error: {$ref: "#/components/schemas/StoredRecord/properties/value_decode_error"}
        value_schema_id: {type: integer, format: int32, description: "With `decode=true`, the id of the schema that the data is framed with."}
        value_schema_guid: {type: string, description: "With `decode=true`, the schema's GUID, if the frame has that in place of an id."}
        value_message: {type: string, description: "With `decode=true`, the full name of the Protobuf message."}
        value_decode_error: {type: string, description: "With `decode=true`, why framed data could not be decoded. It is then given as base64."}
        value:
          nullable: true
        value_text:
          type: string
        value_base64:
          $ref: "#/components/schemas/Base64"
        headers:
          type: array
          items:
            $ref: "#/components/schemas/Header"
    Cursor:
      description: A member of a consumer group, and its place in its partitions. Send it back unchanged. It stays good across upgrades of ackgate.
      type: string
    Start:
      description: "`earliest`, `latest`, or a time in RFC 3339 or in milliseconds since 1970."
      anyOf:
        - {type: string}
        - {type: integer, format: int64, minimum: 0}
    PollRequest:
      description: A later poll may repeat `topics`, `start` and `session_timeout_ms`, and cannot change them.
      type: object
      additionalProperties: false
      properties:
        topics: {type: array, minItems: 1, maxItems: 100, items: {type: string}, description: The topics to read. A first poll needs them.}
        start: {$ref: "#/components/schemas/Start"}
        session_timeout_ms: {type: integer, minimum: 100, maximum: 3600000, default: 45000, description: "A member that makes no call for this long loses its partitions. The brokers allow 6,000 to 1,800,000 by default."}
        cursor: {$ref: "#/components/schemas/Cursor"}
        wait_ms: {type: integer, minimum: 0, maximum: 300000, default: 10000, description: How long to wait for a record.}
        max_records: {type: integer, minimum: 1, maximum: 100000, default: 500}
        max_bytes: {type: integer, minimum: 1, maximum: 1073741824, default: 1048576, description: "The most bytes of keys, values and headers. A larger record comes alone."}
        decode: {type: boolean, default: false, description: Give each key and value that is framed with a schema as JSON. It needs a schema registry.}
    PollAnswer:
      type: object
      required: [records, cursor]
      properties:
        records:
          description: Committed records. Those of one partition are in the order of their offsets.
          type: array
          items: {$ref: "#/components/schemas/ConsumedRecord"}
        skipped:
          description: It is present only if a partition's position had to be moved.
          type: array
          items: {$ref: "#/components/schemas/Gap"}
        cursor: {$ref: "#/components/schemas/Cursor"}
    ConsumedRecord:
      allOf:
        - $ref: "#/components/schemas/StoredRecord"
        - type: object
          required: [topic]
          properties:
            topic: {type: string}
    Gap:
      description: A partition's position was moved from one offset to another, without the records between them.
      type: object
      required: [topic, partition, from_offset, to_offset, reason]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32}
        from_offset: {type: integer, format: int64}
        to_offset: {type: integer, format: int64, description: It is below `from_offset` if the position moved back.}
        reason:
          description: "`deleted`: retention or a request removed the records. `truncated`: the log no longer holds what was read from it. `unreadable`: a batch is corrupt, or inflates past the limit."
          type: string
          enum: [deleted, truncated, unreadable]
    CursorRequest:
      type: object
      additionalProperties: false
      required: [cursor]
      properties:
        cursor: {$ref: "#/components/schemas/Cursor"}
        acknowledge: {type: boolean, default: true}
    GroupReport:
      type: object
      required: [group, state, members, offsets]
      properties:
        group: {type: string}
        state: {type: string, description: "Kafka's own word, such as `Stable`, `PreparingRebalance` or `Empty`. `Unknown` means that the group has offsets, but Kafka does not describe its members."}
        assignor: {type: string}
        members:
          type: array
          items: {$ref: "#/components/schemas/GroupMember"}
        offsets:
          type: array
          items: {$ref: "#/components/schemas/GroupOffset"}
        lag: {type: integer, format: int64, description: The sum of the lags in `offsets`. It is absent if a partition has an `offset` and no `end_offset`.}
    GroupMember:
      type: object
      required: [member_id, client_id, host, partitions]
      properties:
        member_id: {type: string}
        client_id: {type: string}
        host: {type: string}
        partitions:
          type: array
          items: {$ref: "#/components/schemas/TopicPartition"}
    TopicPartition:
      type: object
      required: [topic, partition]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32}
    GroupOffset:
      type: object
      required: [topic, partition]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32}
        offset: {type: integer, format: int64, description: The next offset that the group will read. It is absent if the group has committed none here.}
        end_offset: {type: integer, format: int64, description: The partition's high watermark. It is absent if the partition could not be asked.}
        lag: {type: integer, format: int64, description: "`end_offset` less `offset`, and at least 0. It is absent if either is. Transactions' markers and aborted records count too."}
        member_id: {type: string, description: The member that has the partition.}
    ResetRequest:
      type: object
      additionalProperties: false
      properties:
        to: {$ref: "#/components/schemas/Start"}
        topics: {type: array, minItems: 1, maxItems: 100, items: {type: string}, description: "The topics that `to` moves. Without it, those in which the group has offsets."}
        offsets:
          type: array
          minItems: 1
          maxItems: 4096
          description: The next offset to read in each of these partitions. It must be within the partition's log.
          items: {$ref: "#/components/schemas/PartitionOffset"}
    PartitionOffset:
      type: object
      additionalProperties: false
      required: [topic, partition, offset]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32, minimum: 0}
        offset: {type: integer, format: int64, minimum: 0}
    DurabilityReport:
      description: The topic's settings are `null` where Kafka does not show them to the proxy.
      type: object
      required: [topic, default_acks, min_acks, min_insync_replicas, max_message_bytes, compacted, durability, warnings, partitions]
      properties:
        topic:
          type: string
        default_acks:
          $ref: "#/components/schemas/AcksLevel"
        min_acks:
          $ref: "#/components/schemas/AcksLevel"
        min_insync_replicas:
          type: integer
          nullable: true
        max_message_bytes:
          type: integer
          format: int64
          nullable: true
        compacted:
          type: boolean
          nullable: true
        durability:
          description: In words, what each level survives on this topic.
          type: object
          required: ["0", "1", all]
          additionalProperties:
            type: string
        warnings:
          type: array
          items:
            type: string
        fixes:
          description: The request that removes a warning, for each warning that has one.
          type: array
          items:
            type: object
            required: [warning, method, path, body]
            properties:
              warning: {type: integer, description: An index into `warnings`.}
              method: {type: string, enum: [PUT]}
              path: {type: string}
              body: {$ref: "#/components/schemas/TopicState"}
        partitions:
          type: array
          items:
            type: object
            required: [partition, leader, replicas, in_sync_replicas]
            properties:
              partition:
                type: integer
                format: int32
              leader:
                description: A broker's id, or -1 if there is no leader.
                type: integer
                format: int32
              replicas:
                type: array
                items:
                  type: integer
                  format: int32
              in_sync_replicas:
                type: array
                items:
                  type: integer
                  format: int32
        schemas:
          description: Present if the proxy has a schema registry.
          type: object
          required: [key, value]
          properties:
            key: {$ref: "#/components/schemas/TopicSchema"}
            value: {$ref: "#/components/schemas/TopicSchema"}
    TopicState:
      description: What is left out gets the brokers' default in a new topic, and stays as it is in an existing one.
      type: object
      additionalProperties: false
      properties:
        partitions: {type: integer, minimum: 1, maximum: 10000}
        replication_factor: {type: integer, minimum: 1, maximum: 32767}
        min_insync_replicas: {type: integer, minimum: 1, maximum: 32767}
        configs:
          description: Topic configs by Kafka's names. `null` restores the brokers' default.
          type: object
          maxProperties: 200
          additionalProperties:
            nullable: true
            anyOf: [{type: string, nullable: true}, {type: number}, {type: boolean}]
    TopicStep: {type: string, enum: [create_topic, alter_configs, add_partitions, delete_topic]}
    DevFault:
      type: object
      required: [fault]
      additionalProperties: false
      properties:
        fault:
          type: string
          enum: [none, down, stall, lose_acks, below_min_isr]
          description: |
            - `none`: the broker is healthy.
            - `down`: it cannot be reached.
            - `stall`: it takes each write, and neither stores nor answers it.
            - `lose_acks`: it stores each write, and the acknowledgement is lost.
            - `below_min_isr`: it refuses `acks=all`, and takes `0` and `1`.
    DryRun:
      type: object
      required: [topic, dry_run, steps]
      properties:
        topic: {type: string}
        dry_run: {type: boolean, enum: [true]}
        steps:
          description: The steps that the same request would take without `dry_run`.
          type: array
          items: {$ref: "#/components/schemas/TopicStep"}
    StrimziNewTopic:
      type: object
      required: [topic_name]
      additionalProperties: false
      properties:
        topic_name: {type: string, pattern: "^[A-Za-z0-9._-]{1,249}$"}
        partitions_count: {type: integer, minimum: -1, maximum: 10000}
        replication_factor: {type: integer, minimum: -1, maximum: 32767}
    V3NewTopic:
      type: object
      required: [topic_name]
      additionalProperties: false
      properties:
        topic_name: {type: string, pattern: "^[A-Za-z0-9._-]{1,249}$"}
        partitions_count: {type: integer, minimum: -1, maximum: 10000}
        replication_factor: {type: integer, minimum: -1, maximum: 32767}
        replicas_assignments:
          description: The ids of brokers, by the partition's number. It cannot be combined with the two counts.
          type: object
          additionalProperties: {type: array, items: {type: integer, format: int32}}
        configs: {type: array, items: {$ref: "#/components/schemas/V3ConfigChange"}}
        validate_only: {type: boolean}
    V3PartitionsCount:
      type: object
      required: [partitions_count]
      additionalProperties: false
      properties:
        partitions_count: {type: integer, minimum: 1, maximum: 10000}
    V3ConfigValue:
      type: object
      required: [value]
      additionalProperties: false
      properties:
        value: {type: string}
    V3ConfigChange:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string}
        value: {type: string, nullable: true}
        operation: {type: string, enum: [SET, DELETE], default: SET}
    V3ConfigChanges:
      type: object
      required: [data]
      additionalProperties: false
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/V3ConfigChange"}}
        validate_only: {type: boolean}
    V3Topic:
      type: object
      required: [kind, metadata, cluster_id, topic_name, is_internal, replication_factor, partitions_count, partitions, configs, partition_reassignments, authorized_operations]
      properties:
        kind: {type: string, enum: [KafkaTopic]}
        metadata: {type: object, required: [self, resource_name]}
        cluster_id: {type: string}
        topic_name: {type: string}
        is_internal: {type: boolean}
        replication_factor: {type: integer}
        partitions_count: {type: integer}
        partitions: {type: object, required: [related]}
        configs: {type: object, required: [related]}
        partition_reassignments: {type: object, required: [related]}
        authorized_operations:
          description: On request, the operations that Kafka allows the proxy and the proxy allows the client.
          type: array
          items: {type: string}
    V3TopicList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaTopicList]}
        metadata: {type: object, required: [self, next]}
        data: {type: array, items: {$ref: "#/components/schemas/V3Topic"}}
    V3Config:
      type: object
      required: [kind, metadata, cluster_id, topic_name, name, value, is_default, is_read_only, is_sensitive, source, synonyms]
      properties:
        kind: {type: string, enum: [KafkaTopicConfig]}
        metadata: {type: object, required: [self, resource_name]}
        cluster_id: {type: string}
        topic_name: {type: string}
        name: {type: string}
        value: {type: string, nullable: true, description: It is `null` if the config is sensitive.}
        is_default: {type: boolean}
        is_read_only: {type: boolean}
        is_sensitive: {type: boolean}
        source: {type: string}
        synonyms:
          type: array
          items:
            type: object
            required: [name, value, source]
            properties:
              name: {type: string}
              value: {type: string, nullable: true}
              source: {type: string}
    V3ConfigList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaTopicConfigList]}
        metadata: {type: object, required: [self, next]}
        data: {type: array, items: {$ref: "#/components/schemas/V3Config"}}
    TopicSchema:
      description: |
        The schema that the topic's rule enforces, or else the latest of its subject. It is `null` if
        there is neither. If it could not be looked up, it has no `id`, and a warning says why.
      type: object
      nullable: true
      required: [subject, enforced]
      properties:
        subject: {type: string}
        enforced: {type: boolean}
        id: {type: integer, format: int32}
        version: {type: integer, format: int32}
        type: {type: string, enum: [AVRO, PROTOBUF, JSON]}
        message: {type: string, description: The Protobuf message that the rule names.}
    Names:
      type: array
      items: {type: string}
    Lines:
      description: One JSON text on each line. Blank lines are skipped. `application/ndjson`, `jsonl`, `jsonlines` and `x-jsonlines` mean the same.
      type: string
    EventsAnswer:
      type: object
      required: [topic, acks, results]
      properties:
        topic: {type: string}
        acks: {$ref: "#/components/schemas/AcksLevel"}
        key_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        value_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        results:
          description: One for each value or event, in order. Only an empty batch of CloudEvents has none.
          type: array
          items: {$ref: "#/components/schemas/Result"}
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
    SourceJsonAnswer:
      anyOf:
        - {$ref: "#/components/schemas/SourceResults"}
        - title: Fixed text, or the answer to a handshake
          description: JSON that the operator or the sender's protocol chose, such as Event Grid's `validationResponse`.
          nullable: true
          not: {type: object, required: [topic, acks]}
    SourceResults:
      description: The answer of a source whose `answer` is `results`.
      type: object
      required: [topic, acks, results]
      properties:
        topic: {type: string}
        acks: {$ref: "#/components/schemas/AcksLevel"}
        key_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        value_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        results:
          description: One for each record of the source's own topic, in order. Dead letters are not listed, so it may be empty.
          type: array
          items: {$ref: "#/components/schemas/Result"}
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
        dead_letters:
          description: How many lines or elements went to the dead-letter topic. It is present only if the source has such a topic.
          type: integer
          minimum: 0
    CloudEvent:
      description: CloudEvents 1.0 in its JSON format. Other members are extensions, named in lower-case letters and digits.
      type: object
      required: [specversion, id, source, type]
      properties:
        specversion: {type: string, enum: ["1.0"]}
        id: {type: string, minLength: 1}
        source: {type: string, minLength: 1}
        type: {type: string, minLength: 1}
        subject: {type: string, nullable: true}
        time: {type: string, format: date-time, nullable: true}
        dataschema: {type: string, nullable: true}
        datacontenttype: {type: string, nullable: true}
        partitionkey: {type: string, nullable: true, description: The record's key.}
        data: {nullable: true, description: "Any JSON, or a string if `datacontenttype` is not JSON."}
        data_base64: {$ref: "#/components/schemas/Base64"}
    PeerError:
      description: The other proxies' error, plus ackgate's `code` and `outcome`. It has `offsets` if a v2 write was well formed and was not delivered.
      type: object
      required: [error_code, message, code, outcome]
      properties:
        error_code: {type: integer, minimum: 400, description: "The status, or one of Confluent's five-digit codes."}
        message: {type: string, minLength: 1}
        code: {type: string, description: As in a `Problem`.}
        outcome: {type: string, enum: [not_written, partial, unknown]}
        offsets: {$ref: "#/components/schemas/V2Offsets"}
        offsets_omitted: {$ref: "#/components/schemas/V2Omitted"}
    InstanceOptions:
      type: object
      additionalProperties: false
      properties:
        name: {type: string, maxLength: 255}
        id: {type: string, maxLength: 255, description: "In Confluent's style, an older word for `name`."}
        format: {type: string, default: binary, description: "`binary`, `json` or `text`. Confluent's style also has `avro`, `jsonschema` and `protobuf`."}
        auto.offset.reset: {type: string, enum: [earliest, latest, none, smallest, largest], description: "The default is `latest` in Confluent's style, and `earliest` in Strimzi's."}
        auto.commit.enable: {type: string, description: "In Confluent's style, `true` or `false`. The default is `true` in v2, and `false` in v1."}
        enable.auto.commit: {type: boolean, default: true, description: "In Strimzi's style."}
        consumer.request.timeout.ms: {type: integer, minimum: 0, description: "In Confluent's style, the default and the limit of a poll's wait, which is otherwise 1000."}
        fetch.min.bytes: {type: integer, minimum: -1, description: It has no effect.}
        isolation.level: {type: string, enum: [read_committed, read_uncommitted], description: "In Strimzi's style. It has no effect, because only committed records are delivered."}
    InstanceAddress:
      type: object
      additionalProperties: false
      required: [instance_id, base_uri]
      properties:
        instance_id: {type: string}
        base_uri: {type: string, description: The URL below which the instance's routes are.}
    InstanceSubscription:
      type: object
      additionalProperties: false
      properties:
        topics: {type: array, maxItems: 100, items: {type: string}}
        topic_pattern: {type: string, maxLength: 1024, description: "A regular expression in RE2's syntax, which must match a topic's whole name."}
    InstanceTopics:
      type: object
      additionalProperties: false
      required: [topics]
      properties:
        topics: {type: array, items: {type: string}}
        partitions:
          description: In Strimzi's style, an object for each topic that maps its name to its partitions.
          type: array
          items: {type: object, additionalProperties: {type: array, items: {type: integer}}}
    InstancePartitions:
      type: object
      additionalProperties: false
      required: [partitions]
      properties:
        partitions:
          type: array
          maxItems: 4096
          items:
            type: object
            additionalProperties: false
            required: [topic, partition]
            properties:
              topic: {type: string}
              partition: {type: integer, minimum: 0}
    InstanceOffsets:
      type: object
      additionalProperties: false
      properties:
        offsets:
          type: array
          maxItems: 4096
          items:
            type: object
            additionalProperties: false
            required: [topic, partition, offset]
            properties:
              topic: {type: string}
              partition: {type: integer, minimum: 0}
              offset: {type: integer, format: int64}
              metadata: {type: string, description: "In Confluent's style, a text that a commit stores with the offset."}
        timestamps:
          description: For a seek in Confluent's style. Each partition goes to its first record at or after the time.
          type: array
          items:
            type: object
            required: [topic, partition, timestamp]
            properties:
              topic: {type: string}
              partition: {type: integer, minimum: 0}
              timestamp: {type: string, format: date-time}
    InstanceCommits:
      description: It is empty in v2. In v1 it has the offset of the last record that was delivered from each partition.
      type: array
      items:
        type: object
        additionalProperties: false
        required: [topic, partition, consumed, committed]
        properties:
          topic: {type: string}
          partition: {type: integer}
          consumed: {type: integer, format: int64}
          committed: {type: integer, format: int64}
    InstanceRecords:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [topic, key, value, partition, offset]
        properties:
          topic: {type: string}
          key: {nullable: true, description: "Base64 in the binary format, a string in the text format, and any JSON in the others."}
          value: {nullable: true, description: As for `key`.}
          partition: {type: integer}
          offset: {type: integer, format: int64}
          timestamp: {type: integer, format: int64, description: "In Strimzi's style, milliseconds since 1970."}
          headers:
            description: In Strimzi's style, if the record has any.
            type: array
            items:
              type: object
              additionalProperties: false
              required: [key, value]
              properties:
                key: {type: string}
                value: {type: string, nullable: true, description: Base64.}
    V2Envelope:
      type: object
      additionalProperties: false
      required: [records]
      properties:
        records:
          description: It may be empty only in Strimzi's style.
          type: array
          items: {$ref: "#/components/schemas/V2Record"}
        key_schema: {type: string, nullable: true, description: "A schema's text, which is looked up under `{topic}-key`. With `--register-schemas`, it is registered if it is new. Only the schema formats read these four fields."}
        value_schema: {type: string, nullable: true, description: "The same, under `{topic}-value`."}
        key_schema_id: {type: integer, nullable: true, description: "In place of `key_schema`, an id that its subject has."}
        value_schema_id: {type: integer, nullable: true, description: The same for `value_schema`.}
    V2StringEnvelope:
      allOf:
        - {$ref: "#/components/schemas/V2Envelope"}
        - type: object
          properties:
            records:
              type: array
              items:
                type: object
                properties:
                  key: {type: string, nullable: true}
                  value: {type: string, nullable: true}
    V2Record:
      description: A key or a value that is absent or `null` is Kafka's null, unless the envelope names a schema for it, which must then allow null.
      type: object
      additionalProperties: false
      properties:
        key: {nullable: true}
        value: {nullable: true}
        partition: {type: integer, format: int32, minimum: 0, nullable: true}
        timestamp: {type: integer, format: int64, minimum: 0, maximum: 9223372036854, nullable: true, description: Milliseconds since 1970.}
        headers:
          type: array
          nullable: true
          items:
            type: object
            description: Other fields are ignored in a header that has a `value`, and refused in one that has none.
            required: [key]
            properties:
              key: {type: string}
              value: {$ref: "#/components/schemas/Base64"}
    V2Answer:
      type: object
      additionalProperties: false
      required: [offsets]
      properties:
        offsets: {$ref: "#/components/schemas/V2Offsets"}
        offsets_omitted: {$ref: "#/components/schemas/V2Omitted"}
        key_schema_id: {type: integer, nullable: true, description: "The id of the keys' schema, or `null` if they have none or several. It is absent in Strimzi's style."}
        value_schema_id: {type: integer, nullable: true, description: The same for the values.}
    V2Omitted:
      description: How many entries were left off the end of `offsets`, to keep an answer to Fluent Bit short.
      type: integer
      minimum: 1
    V2Offsets:
      description: One for each record, in order. A failure's `error` or `message` starts with its outcome.
      type: array
      items:
        oneOf:
          - title: Confluent's entry
            type: object
            additionalProperties: false
            required: [partition, offset, error_code, error]
            properties:
              partition: {type: integer, format: int32, minimum: 0, nullable: true}
              offset: {type: integer, format: int64, minimum: -1, nullable: true}
              error_code: {type: integer, nullable: true, enum: [40301, 50002, 50003, null]}
              error: {type: string, nullable: true, pattern: "^(not_written|unknown): "}
          - title: Strimzi's success
            type: object
            additionalProperties: false
            required: [partition, offset]
            properties:
              partition: {type: integer, format: int32, minimum: 0}
              offset: {type: integer, format: int64, minimum: -1}
          - title: Strimzi's failure
            type: object
            additionalProperties: false
            required: [error_code, message]
            properties:
              error_code: {type: integer, enum: [404, 500]}
              message: {$ref: "#/components/schemas/FailureText"}
    FailureText:
      description: The record's outcome, and then the reason.
      type: string
      pattern: "^(not_written|unknown): "
    V2Root:
      type: object
      additionalProperties: false
      properties:
        bridge_version: {type: string}
    V2Brokers:
      type: object
      required: [brokers]
      properties:
        brokers: {type: array, items: {type: integer, format: int32}}
    V2Topic:
      type: object
      required: [name, configs, partitions]
      properties:
        name: {type: string}
        configs: {type: object, additionalProperties: {type: string}}
        partitions: {$ref: "#/components/schemas/V2Partitions"}
    V2Partitions:
      type: array
      items: {$ref: "#/components/schemas/V2Partition"}
    V2Partition:
      type: object
      required: [partition, leader, replicas]
      properties:
        partition: {type: integer, format: int32}
        leader: {type: integer, format: int32, description: "A broker's id, or -1 if there is no leader."}
        replicas:
          type: array
          items:
            type: object
            required: [broker, leader, in_sync]
            properties:
              broker: {type: integer, format: int32}
              leader: {type: boolean}
              in_sync: {type: boolean}
    V2PartitionOffsets:
      type: object
      additionalProperties: false
      required: [beginning_offset, end_offset]
      properties:
        beginning_offset: {type: integer, format: int64, minimum: 0, description: "The log start offset."}
        end_offset: {type: integer, format: int64, minimum: 0, description: "The high watermark."}
    V3Related:
      description: A link to another object, or to a list.
      type: object
      required: [related]
      properties:
        related: {type: string}
    V3ObjectMetadata:
      type: object
      required: [self, resource_name]
      properties:
        self: {type: string}
        resource_name: {type: string}
    V3CollectionMetadata:
      type: object
      required: [self, next]
      properties:
        self: {type: string}
        next: {type: string, nullable: true, description: It is always null.}
    V3Partition:
      description: It has no `leader` while no broker leads it.
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, topic_name, partition_id, replicas, reassignment]
      properties:
        kind: {type: string, enum: [KafkaPartition]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        topic_name: {type: string}
        partition_id: {type: integer, format: int32}
        leader: {$ref: "#/components/schemas/V3Related"}
        replicas: {$ref: "#/components/schemas/V3Related"}
        reassignment: {$ref: "#/components/schemas/V3Related"}
    V3PartitionList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaPartitionList]}
        metadata: {$ref: "#/components/schemas/V3CollectionMetadata"}
        data: {type: array, items: {$ref: "#/components/schemas/V3Partition"}}
    V3PartitionOffsets:
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, topic_name, partition_id, earliest_offset, latest_offset]
      properties:
        kind: {type: string, enum: [KafkaPartitionWithOffsets]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        topic_name: {type: string}
        partition_id: {type: integer, format: int32}
        earliest_offset: {type: integer, format: int64, minimum: 0, description: "The log start offset."}
        latest_offset: {type: integer, format: int64, minimum: 0, description: "The high watermark."}
    V3Replica:
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, topic_name, partition_id, broker_id, is_leader, is_in_sync, broker]
      properties:
        kind: {type: string, enum: [KafkaReplica]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        topic_name: {type: string}
        partition_id: {type: integer, format: int32}
        broker_id: {type: integer, format: int32}
        is_leader: {type: boolean}
        is_in_sync: {type: boolean}
        broker: {$ref: "#/components/schemas/V3Related"}
    V3ReplicaList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaReplicaList]}
        metadata: {$ref: "#/components/schemas/V3CollectionMetadata"}
        data: {type: array, items: {$ref: "#/components/schemas/V3Replica"}}
    V3Broker:
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, broker_id, host, port, rack, configs, partition_replicas]
      properties:
        kind: {type: string, enum: [KafkaBroker]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        broker_id: {type: integer, format: int32}
        host: {type: string}
        port: {type: integer, format: int32}
        rack: {type: string, nullable: true}
        configs: {$ref: "#/components/schemas/V3Related"}
        partition_replicas: {$ref: "#/components/schemas/V3Related"}
    V3BrokerList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaBrokerList]}
        metadata: {$ref: "#/components/schemas/V3CollectionMetadata"}
        data: {type: array, items: {$ref: "#/components/schemas/V3Broker"}}
    V3ConsumerGroup:
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, consumer_group_id, is_simple, partition_assignor, state, type, is_mixed_consumer_group, coordinator, consumers, lag_summary]
      properties:
        kind: {type: string, enum: [KafkaConsumerGroup]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        consumer_group_id: {type: string}
        is_simple: {type: boolean, description: "The group only stores offsets."}
        partition_assignor: {type: string}
        state: {type: string, enum: [EMPTY, PREPARING_REBALANCE, COMPLETING_REBALANCE, ASSIGNING, RECONCILING, STABLE, UNKNOWN]}
        type: {type: string, enum: [CLASSIC, CONSUMER, UNKNOWN]}
        is_mixed_consumer_group: {type: boolean, description: "The type is `CONSUMER`, and a member uses the classic protocol, or Kafka does not say which it uses."}
        coordinator: {$ref: "#/components/schemas/V3Related"}
        consumers: {$ref: "#/components/schemas/V3Related"}
        lag_summary: {$ref: "#/components/schemas/V3Related"}
    V3ConsumerGroupList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaConsumerGroupList]}
        metadata: {$ref: "#/components/schemas/V3CollectionMetadata"}
        data: {type: array, items: {$ref: "#/components/schemas/V3ConsumerGroup"}}
    V3Consumer:
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, consumer_group_id, consumer_id, instance_id, client_id, assignments]
      properties:
        kind: {type: string, enum: [KafkaConsumer]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        consumer_group_id: {type: string}
        consumer_id: {type: string}
        instance_id: {type: string, nullable: true}
        client_id: {type: string}
        assignments: {$ref: "#/components/schemas/V3Related"}
    V3ConsumerList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaConsumerList]}
        metadata: {$ref: "#/components/schemas/V3CollectionMetadata"}
        data: {type: array, items: {$ref: "#/components/schemas/V3Consumer"}}
    V3Assignment:
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, consumer_group_id, consumer_id, topic_name, partition_id, partition, lag]
      properties:
        kind: {type: string, enum: [KafkaConsumerAssignment]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        consumer_group_id: {type: string}
        consumer_id: {type: string}
        topic_name: {type: string}
        partition_id: {type: integer, format: int32}
        partition: {$ref: "#/components/schemas/V3Related"}
        lag: {$ref: "#/components/schemas/V3Related"}
    V3AssignmentList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaConsumerAssignmentList]}
        metadata: {$ref: "#/components/schemas/V3CollectionMetadata"}
        data: {type: array, items: {$ref: "#/components/schemas/V3Assignment"}}
    V3Lag:
      description: Its `consumer_id` and `client_id` are empty if no member has the partition.
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, consumer_group_id, topic_name, partition_id, consumer_id, instance_id, client_id, current_offset, log_end_offset, lag]
      properties:
        kind: {type: string, enum: [KafkaConsumerLag]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        consumer_group_id: {type: string}
        topic_name: {type: string}
        partition_id: {type: integer, format: int32}
        consumer_id: {type: string}
        instance_id: {type: string, nullable: true}
        client_id: {type: string}
        current_offset: {type: integer, format: int64, minimum: 0}
        log_end_offset: {type: integer, format: int64, minimum: 0, description: "The high watermark."}
        lag: {type: integer, format: int64, minimum: 0}
    V3LagList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaConsumerLagList]}
        metadata: {$ref: "#/components/schemas/V3CollectionMetadata"}
        data: {type: array, items: {$ref: "#/components/schemas/V3Lag"}}
    V3LagSummary:
      description: If no member has the partition with the largest lag, `max_lag_consumer` leads to the list of consumers.
      type: object
      additionalProperties: false
      required: [kind, metadata, cluster_id, consumer_group_id, total_lag, max_lag, max_lag_consumer_id, max_lag_instance_id, max_lag_client_id, max_lag_topic_name, max_lag_partition_id, max_lag_consumer, max_lag_partition]
      properties:
        kind: {type: string, enum: [KafkaConsumerGroupLagSummary]}
        metadata: {$ref: "#/components/schemas/V3ObjectMetadata"}
        cluster_id: {type: string}
        consumer_group_id: {type: string}
        total_lag: {type: integer, format: int64, minimum: 0}
        max_lag: {type: integer, format: int64, minimum: 0}
        max_lag_consumer_id: {type: string}
        max_lag_instance_id: {type: string, nullable: true}
        max_lag_client_id: {type: string}
        max_lag_topic_name: {type: string}
        max_lag_partition_id: {type: integer, format: int32}
        max_lag_consumer: {$ref: "#/components/schemas/V3Related"}
        max_lag_partition: {$ref: "#/components/schemas/V3Related"}
    V3ClusterList:
      type: object
      required: [kind, metadata, data]
      properties:
        kind: {type: string, enum: [KafkaClusterList]}
        metadata:
          type: object
          required: [self, next]
          properties:
            self: {type: string}
            next: {type: string, nullable: true}
        data: {type: array, minItems: 1, maxItems: 1, items: {$ref: "#/components/schemas/V3Cluster"}}
    V3Cluster:
      description: The other members are links.
      type: object
      required: [kind, metadata, cluster_id]
      properties:
        kind: {type: string, enum: [KafkaCluster]}
        metadata:
          type: object
          required: [self, resource_name]
          properties:
            self: {type: string}
            resource_name: {type: string}
        cluster_id: {type: string}
      additionalProperties:
        type: object
        required: [related]
        properties:
          related: {type: string}
    V3Record:
      type: object
      additionalProperties: false
      properties:
        partition_id: {type: integer, format: int32, minimum: 0, nullable: true}
        key: {$ref: "#/components/schemas/V3Data"}
        value: {$ref: "#/components/schemas/V3Data"}
        headers: {$ref: "#/components/schemas/V3Headers"}
        timestamp: {$ref: "#/components/schemas/V3Timestamp"}
    V3Batch:
      type: object
      additionalProperties: false
      required: [entries]
      properties:
        entries: {type: array, minItems: 1, items: {$ref: "#/components/schemas/V3Entry"}}
    V3Entry:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string, pattern: "^[A-Za-z0-9_-]{1,80}$", description: Unique in the batch.}
        partition_id: {type: integer, format: int32, minimum: 0, nullable: true}
        key: {$ref: "#/components/schemas/V3Data"}
        value: {$ref: "#/components/schemas/V3Data"}
        headers: {$ref: "#/components/schemas/V3Headers"}
        timestamp: {$ref: "#/components/schemas/V3Timestamp"}
    V3Data:
      description: |
        With no `type`, the data is encoded with a registered schema: that of `schema_id`, that of
        `schema_version`, or else the subject's latest. `AVRO`, `JSONSCHEMA` and `PROTOBUF` need `schema`.
        The other types take none of the fields for schemas.
      type: object
      nullable: true
      additionalProperties: false
      properties:
        type: {type: string, nullable: true, enum: [BINARY, STRING, JSON, AVRO, JSONSCHEMA, PROTOBUF, null]}
        data: {nullable: true, description: "Base64, a string or any JSON, by the type. Absent or `null`, it is Kafka's null, unless a schema encodes it."}
        schema: {type: string, nullable: true, description: "A schema's text. With `--register-schemas`, it is registered if it is new."}
        schema_id: {type: integer, format: int32, minimum: 0, nullable: true}
        schema_version: {type: integer, format: int32, minimum: 1, nullable: true}
        subject: {$ref: "#/components/schemas/Subject"}
        subject_name_strategy:
          description: In place of `subject`. The last two need `schema` or `schema_id`.
          type: string
          nullable: true
          enum: [TOPIC_NAME, RECORD_NAME, TOPIC_RECORD_NAME, null]
    V3Headers:
      type: array
      nullable: true
      items:
        type: object
        additionalProperties: false
        required: [name]
        properties:
          name: {type: string}
          value: {$ref: "#/components/schemas/Base64"}
    V3Timestamp:
      description: RFC 3339, or seconds since 1970.
      nullable: true
      anyOf:
        - {type: string, format: date-time}
        - {type: number, minimum: 0, maximum: 9223372036, nullable: true}
    V3Report:
      oneOf:
        - allOf:
            - {$ref: "#/components/schemas/V3Success"}
            - type: object
              required: [error_code]
              properties:
                error_code: {type: integer, enum: [200]}
        - {$ref: "#/components/schemas/V3Failure"}
    V3BatchAnswer:
      type: object
      required: [successes, failures]
      properties:
        successes:
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/V3Success"}
              - {$ref: "#/components/schemas/V3Id"}
        failures:
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/V3Failure"}
              - {$ref: "#/components/schemas/V3Id"}
    V3Id:
      type: object
      required: [id]
      properties:
        id: {type: string}
    V3Success:
      type: object
      required: [cluster_id, topic_name, partition_id, offset]
      properties:
        cluster_id: {type: string}
        topic_name: {type: string}
        partition_id: {type: integer, format: int32, minimum: 0}
        offset: {type: integer, format: int64, minimum: -1, description: "-1 where Kafka gave none, as at `acks=0`."}
        timestamp: {type: string, format: date-time, description: "It is absent only in a replay, if the proxy chose the time."}
        key: {$ref: "#/components/schemas/V3Size"}
        value: {$ref: "#/components/schemas/V3Size"}
    V3Size:
      type: object
      required: [type, size]
      properties:
        type: {type: string, enum: [BINARY, STRING, JSON, AVRO, JSONSCHEMA, PROTOBUF], description: "The schema's type, if the data has a schema."}
        size: {type: integer, minimum: -1, description: "The bytes written, or -1 for Kafka's null."}
        subject: {type: string}
        schema_id: {type: integer, format: int32}
        schema_version: {type: integer, format: int32}
    V3Failure:
      type: object
      required: [error_code, message]
      properties:
        error_code: {type: integer, minimum: 400}
        message: {$ref: "#/components/schemas/FailureText"}
        records_reported:
          type: integer
          minimum: 0
          description: Only in the report that ends a stream early. This many records have a report, and nothing after them was written.
