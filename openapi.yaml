openapi: 3.0.3
info:
  title: ackgate
  version: "1"
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0
  description: |
    ackgate writes records to Kafka at the durability that each request asks for, and reads them back.
    `openapi.yaml` describes its native API. `openapi-compat.yaml` describes the routes that it serves
    to clients of Confluent's REST Proxy and Strimzi's bridge.

    The status of a write tells you what to do next:

    - A 2xx means that every record reached the durability that you asked for.
    - A 4xx or a 503 means that no record is in Kafka and none will arrive, so it is safe to send again.
    - After a 502 or a 504, the problem's `outcome` and `results` say which records to send again.
    - With an `Idempotency-Key` it is always safe to send again, because the records are committed once.

    Every error of the native API is a `Problem`. Each error response lists the values that its `code` can have.

    A write that has an `Idempotency-Key` or is `atomic` is committed in a Kafka transaction, which it
    may share with other requests. Each request keeps its own deadline and outcome. For such a write,
    "in Kafka" means visible to a consumer with `isolation.level=read_committed`, and an error speaks
    only of that attempt.

    If the proxy's configuration lists clients, every request needs credentials: an API key, a JWT or a
    TLS client certificate. If it lists none, no credentials are needed. A source that has a secret
    takes a signature in place of credentials, and a public source needs neither.

    ackgate accepts more than the schemas here show:

    - In `openapi.yaml`, a request body's `content` has the one media type that a generated client should
      send. Its `x-other-content` has the other types that the route reads, such as NDJSON, in the same form.
    - Any body may have a `Content-Encoding` of `gzip`, `zstd`, `deflate` or `snappy`.
    - The names of fields and parameters match whatever their letter case, `_` or `-`. An optional field
      that is `null` counts as absent. An unknown or repeated name is a 400.
    - HEAD works wherever GET does. One slash at the end of a path, or a doubled one at its start, is ignored.

    `/healthz` and `/readyz` are served on this port and on the admin port, and need no credentials.
    `/metrics` is served on the admin port only. These three are not described here.
tags:
  - name: records
    description: Write records to a topic, and read them back.
  - name: groups
    description: Consume records as a member of a Kafka consumer group. These routes are off unless ackgate runs with `--dev` or `--consume`.
  - name: topics
    description: List, describe, create, change and delete topics. The routes that change a topic are off unless ackgate runs with `--dev` or `--topic-admin`.
  - name: sources
    description: Take deliveries from a sender that can only be given a URL, such as a webhook or a log shipper.
  - name: dev
    description: Make the in-memory broker misbehave. These routes exist only when ackgate runs with `--dev`.
  - name: spec
    description: Get the description of the native API.
servers:
  - url: /
security:
  - {}
  - bearer: []
  - basic: []
paths:
  /topics/{topic}/records:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeRecords
      tags: [records]
      summary: Write records
      description: |
        The body is a `WriteRequest`, a list of records, or one record. ackgate checks every record before
        it queues the first. Records that share a partition keep their order, although at `acks` 0 or 1 a
        broken connection can change it. The answer comes by the deadline, which counts from the arrival of
        the request's headers.

        The body is also read as JSON if it has no `Content-Type`, or if its type is `text/json`, `text/plain`,
        `application/csp-report`, `application/x-www-form-urlencoded`, or any `+json` type except those of
        CloudEvents and `vnd.kafka`. A body of type `application/x-ndjson` has one `Record` on each line.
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
                - {$ref: "#/components/schemas/WriteRequest"}
                - {type: array, minItems: 1, items: {$ref: "#/components/schemas/Record"}}
                - {$ref: "#/components/schemas/Record"}
            examples:
              request:
                value: {acks: all, timeout_ms: 5000, records: [{key: u1, value: {"n": 1}}]}
              list:
                value: [{value_text: first}, {value_base64: AP8Q, headers: {source: docs}}]
              record:
                value: {key: u1, value: {"n": 1}}
              atomic:
                value: {atomic: true, records: [{value_text: debit}, {value_text: credit}]}
        x-other-content:
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/Lines"}
            example: |
              {"key": "u1", "value": {"n": 1}}
              {"value_text": "second"}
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
    get:
      operationId: readRecords
      tags: [records]
      summary: Read committed records back, or follow them as an event stream
      description: |
        Use the JSON answer to check what was written. It needs no consumer group and keeps no state. It is
        off unless ackgate runs with `--dev`, `--read-back` or `--consume`. A page stops early when it holds
        about 8 MiB.

        With `Accept: text/event-stream`, the answer is a stream of server-sent events that follows the topic,
        also without a consumer group. That needs `--dev` or `--consume`. A browser's `EventSource` gives up
        after any status but 200. So in place of a 429 or a 5xx, a stream answers 200, sends a `retry` field
        and a comment with the reason, and ends.
      parameters:
        - name: partition
          in: query
          description: The partition to read. Without it, a page has the latest records of all partitions, merged by timestamp, and a stream follows all partitions.
          schema: {type: integer, format: int32, minimum: 0}
        - name: offset
          in: query
          description: The offset to start at. Without it, you get the latest records. On a topic of several partitions, it needs `partition`.
          schema: {type: integer, format: int64, minimum: 0}
        - name: limit
          in: query
          description: The largest number of records in a page. The default is 100. A stream does not take it.
          schema: {type: integer, minimum: 1, maximum: 10000}
        - name: decode
          in: query
          description: Show each key and value that is framed with a schema's id or GUID as JSON. It needs a schema registry.
          schema: {type: boolean}
        - name: start
          in: query
          description: Where a stream starts. It is `latest` (the default), `earliest`, or a time in RFC 3339 or in milliseconds since 1970. It cannot be combined with `offset`, and a page does not take it.
          schema: {type: string}
        - name: Last-Event-ID
          in: header
          description: A stream continues after the event that had this id, whatever `start` and `offset` say.
          schema: {type: string, maxLength: 10240}
        - name: last_event_id
          in: query
          description: The same as `Last-Event-ID`, for a web page that cannot set that header. If both are given, the header is used.
          schema: {type: string, maxLength: 10240}
      responses:
        "200":
          description: The records, oldest first.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RecordPage"}
            text/event-stream:
              schema:
                description: |
                  Every event has an id, and one line of JSON as its data. The data of a `message` event is a
                  `ConsumedRecord`, and that of a `skipped` event is a `Gap`. A `position` event lists `partitions`,
                  each with its `partition` and `next_offset`. Every stream begins with a `position` event.
                type: string
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /topics/{topic}/events:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeEvents
      tags: [records]
      summary: Write plain JSON values or CloudEvents
      description: |
        A JSON object becomes the value of one record. An array, several objects in a row, or NDJSON becomes
        one record for each element, and no element may be `null`. The body may have any type that
        `/topics/{topic}/records` reads as JSON, or any type that ends in `+json`.

        A CloudEvent is stored in the binary mode of the CloudEvents Kafka binding, with its `partitionkey` as
        the record's key. Send one as `application/cloudevents+json`, or a list of them as
        `application/cloudevents-batch+json`. With any other type, a header that starts with `ce-` selects
        HTTP's binary mode. The body, which may then have any type or be absent, is the event's data.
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
          description: A JSON Pointer, such as `/user/id`, to the record's key in each value or in each CloudEvent's data.
          schema: {type: string, pattern: "^/([^~]|~[01])*$"}
        - name: ce-specversion
          in: header
          description: A CloudEvent in binary mode needs it, with the value `1.0`. Each other attribute NAME is a header `ce-NAME`.
          schema: {type: string}
        - {name: ce-id, in: header, description: A CloudEvent in binary mode needs it., schema: {type: string}}
        - {name: ce-source, in: header, description: A CloudEvent in binary mode needs it., schema: {type: string}}
        - {name: ce-type, in: header, description: A CloudEvent in binary mode needs it., schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
                - {$ref: "#/components/schemas/Event"}
                - {type: array, minItems: 1, items: {}}
            example: {user: {id: u1}, action: login}
        x-other-content:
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
            schema: {type: string, format: binary, description: "The data of a CloudEvent in binary mode, which may have any type."}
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
      tags: [records]
      summary: Write the body's bytes as one record's value
      description: ackgate ignores the `Content-Type`, and undoes any `Content-Encoding`. An empty body is an empty value, not a tombstone.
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
        - {name: key, in: query, description: "The record's key, as text.", schema: {type: string}}
        - {name: key_base64, in: query, description: "The record's key, as bytes. Use it in place of `key`.", schema: {$ref: "#/components/schemas/Base64"}}
        - {name: partition, in: query, description: The partition to write to., schema: {type: integer, format: int32, minimum: 0}}
      requestBody:
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
        x-other-content:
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
      tags: [records]
      summary: Write records to several topics, all or none
      description: |
        The body has the same forms as on `/topics/{topic}/records`, and each record names its `topic`. The
        client needs the right to write every one of those topics. All the records have the same outcome.

        If the request has a poll's `cursor`, the group's offsets are committed in the same transaction, and
        `records` may be empty. Such a request is committed at most once, because its cursor serves as the
        `Idempotency-Key` if it has none. After an `unknown` outcome, send it again and do not poll. It needs
        `--consume`, `--idempotency-topic`, Kafka 2.5 or later, and the same rights as a poll.

        A 409 means that the cursor's member has lost its partitions, or that the cursor's records have been
        acknowledged already. Leave the group with `acknowledge: false`, and poll without a cursor. If you
        repeat a request that was committed, you get its first results, even if its member has gone since.
      parameters:
        - name: acks
          in: query
          description: A transaction takes only `all`, which is the default here.
          schema:
            anyOf:
              - {$ref: "#/components/schemas/AcksAll"}
              - {$ref: "#/components/schemas/AcksAlias"}
        - {$ref: "#/components/parameters/Timeout"}
        - name: atomic
          in: query
          description: A transaction is always atomic, so this changes nothing.
          schema: {type: boolean, enum: [true]}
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
                - {$ref: "#/components/schemas/TransactionRequest"}
                - {type: array, minItems: 1, items: {$ref: "#/components/schemas/TransactionRecord"}}
                - {$ref: "#/components/schemas/TransactionRecord"}
            example: {records: [{topic: orders, key: u1, value: {"n": 1}}, {topic: invoices, value: {cents: 250}}]}
        x-other-content:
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
        The first poll names `topics`, and joins the group. Each later poll sends the `cursor` of the one
        before it, and may go to any replica of ackgate. Sending a cursor acknowledges the records that came
        with it. After an error or a lost answer, send the same request again.

        The answer comes as soon as there is a record. It has no records if `wait_ms` passed first, or if the
        replica is shutting down. While Kafka cannot be reached, the answer is a 503 and never an empty 200.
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
      description: "With `acknowledge: false`, it only keeps the member's session alive. You can then use the same cursor for the next poll."
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CursorRequest"}
      responses:
        "204":
          description: The records are acknowledged, if you asked for that, and the member's session continues.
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
      description: "With `acknowledge: false`, the records go back to the group. After a 409, the member has left too."
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CursorRequest"}
      responses:
        "204":
          description: The member has left, and its partitions go to the other members.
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
      description: The report shows only the topics that the client may read. If Kafka has no such group, the answer is a 404.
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
        Send either `to` or `offsets`. If the group has members, the answer is a 409. If it does not exist, it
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
        "502": {$ref: "#/components/responses/DeliveryFailed"}
        "503": {$ref: "#/components/responses/GroupUnavailable"}
        "504": {$ref: "#/components/responses/DeadlinePassed"}
  /topics:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listTopics
      tags: [topics]
      summary: List topics
      description: A request whose `Accept` has a `vnd.kafka` type is answered as `openapi-compat.yaml` describes.
      responses:
        "200":
          description: The sorted names of the topics that the client may write or read. Kafka's internal topics are left out.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TopicNames"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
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
      tags: [topics]
      summary: Show a topic's partitions, and what each acks level survives on it
      description: A request whose `Accept` has a `vnd.kafka` type is answered as `openapi-compat.yaml` describes.
      responses:
        "200":
          description: The topic as Kafka describes it now.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TopicReport"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putTopic
      tags: [topics]
      summary: Create a topic, or change it to match the request
      description: |
        This needs `--topic-admin`, and the topic must be in the client's `manage_topics`. Kafka validates
        every step before the first is applied. After a 4xx or a 503, nothing was changed. After a success,
        the next write to the same replica of ackgate sees the change.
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
          description: The topic existed and now matches the request. With `dry_run`, Kafka would accept the request, and nothing was changed.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema:
                oneOf:
                  - {$ref: "#/components/schemas/TopicReport"}
                  - {$ref: "#/components/schemas/DryRun"}
        "201":
          description: The topic was created.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TopicReport"}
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
      description: This needs `--topic-admin`, and the topic must be in the client's `manage_topics`.
      responses:
        "204":
          description: The topic was deleted.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/ChangeIncomplete"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /sources/{name}:
    parameters:
      - {$ref: "#/components/parameters/Source"}
      - {$ref: "#/components/parameters/RequestId"}
    post:
      operationId: writeToSource
      tags: [sources]
      summary: Take a delivery from a webhook or a log shipper
      description: |
        The source's entry in the proxy's configuration file sets the topic, the format of the body, the
        record's key and headers, the durability and the answer. The query sets no option, although a
        signature may cover it.

        If the source has a secret, a valid signature is the credential. The signature is checked over the
        body as it was sent, before any `Content-Encoding` is undone. A public source needs no credentials.
        For any other source, the client needs the right to write the topic.

        A sender's handshake, such as Slack's challenge or Event Grid's subscription validation, is answered
        with a 200 and is not written.

        If the source has a dead-letter topic, a line or element that can never be parsed, encoded or stored
        is written there. It is committed in one Kafka transaction with the other records.

        When nothing was written and the sender cannot correct the cause, the status is 503, because that is
        the only status that some senders retry.
      parameters:
        - name: Idempotency-Key
          in: header
          description: The delivery's id, if the source has `deduplicate` and neither the source nor its preset names another `id`. Otherwise it is ignored.
          schema: {type: string}
      requestBody:
        description: |
          With `format: json`, the body is anything that `/topics/{topic}/events` takes. With `format: raw`, the
          body is one value and may have any type. With `format: lines`, each line that is not empty is a value.
        content:
          application/json:
            schema:
              anyOf:
                - {$ref: "#/components/schemas/Event"}
                - {type: array, items: {}}
            example: {action: opened, repository: {id: 42}}
        x-other-content:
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
      summary: Answer the webhook handshake of CloudEvents, or a browser's preflight
      description: |
        A request with `Origin` and `Access-Control-Request-Method` is a browser's preflight. Any other request
        is answered as the validation handshake of the CloudEvents specification for HTTP webhooks. Nothing is
        written, and ackgate never calls a `WebHook-Request-Callback`.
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
            WebHook-Allowed-Rate: {description: "It is `*`, and comes with `WebHook-Allowed-Origin`. A sender that exceeds the source's limits gets a 429.", schema: {type: string}}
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
      operationId: getFault
      tags: [dev]
      summary: Show the in-memory broker's fault
      description: Without `--dev`, the answer is a 404.
      responses:
        "200":
          description: The fault that the broker has now.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FaultState"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: setFault
      tags: [dev]
      summary: Make the in-memory broker misbehave, or stop misbehaving
      description: |
        The fault replaces the previous one, and applies to every topic and caller until the next change.
        If the proxy lists clients, the client needs at least one entry in `manage_topics`.
        Without `--dev`, the answer is a 404.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FaultState"}
            example: {fault: none}
      responses:
        "200":
          description: The next request will meet this fault.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FaultState"}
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
  /openapi.yaml:
    get:
      operationId: getSpec
      tags: [spec]
      summary: Get the description of the native API
      responses:
        "200":
          description: The text of `openapi.yaml`. Its type is `application/yaml`, or `text/yaml` if `Accept` names that.
          content:
            application/yaml:
              schema: {type: object}
            text/yaml:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "431": {$ref: "#/components/responses/HeadersTooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key, or a JWT from the proxy's `--jwt-issuer`.
    basic:
      type: http
      scheme: basic
      description: An API key as the password. The user name is ignored.
  parameters:
    Topic:
      name: topic
      in: path
      required: true
      description: The name of a Kafka topic.
      schema: {type: string, pattern: "^[A-Za-z0-9._-]{1,249}$"}
      example: orders
    Group:
      name: group
      in: path
      required: true
      description: The id of a Kafka consumer group. It has at most 255 bytes, and no control character.
      schema: {type: string, minLength: 1, maxLength: 255}
    Source:
      name: name
      in: path
      required: true
      description: The source's `name` in the proxy's configuration file.
      schema: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}
      example: github
    RequestId:
      name: X-Request-Id
      in: header
      description: An id for the request, which ackgate logs and sends back. If it is absent, or is not 1 to 128 visible ASCII characters, ackgate makes one.
      schema: {type: string}
    Acks:
      name: acks
      in: query
      description: The durability to wait for. If the body has a different `acks`, the answer is a 400.
      schema:
        anyOf:
          - {$ref: "#/components/schemas/Acks"}
          - {$ref: "#/components/schemas/AcksAlias"}
    Timeout:
      name: timeout_ms
      in: query
      description: The deadline in milliseconds, at most `--max-delivery-timeout`. If the body has a different `timeout_ms`, the answer is a 400.
      schema: {type: integer, format: int64, minimum: 1}
    Atomic:
      name: atomic
      in: query
      description: Commit all the records or none. This needs `acks=all`, which becomes the default. If the body has a different `atomic`, the answer is a 400.
      schema: {type: boolean}
    ValueSchema:
      name: value_schema
      in: query
      description: |
        Encode each JSON value with this schema of the subject, and frame it as Confluent's serializers do.
        A `null` value is still a tombstone. A value that is given as text or bytes must already be framed
        with one of the subject's ids, and must decode with that schema.

        A topic's rule may name a schema too. That schema then applies to every request, and a request may
        pick another version. A proxy without a schema registry answers 400.
      schema: {$ref: "#/components/schemas/SchemaSelector"}
    ValueSubject:
      name: value_subject
      in: query
      description: The subject for `value_schema`. The default is `{topic}-value`.
      schema: {$ref: "#/components/schemas/Subject"}
    ValueMessage:
      name: value_message
      in: query
      description: The full name of the Protobuf message for `value_schema`. The default is the schema's first message.
      schema: {$ref: "#/components/schemas/MessageName"}
    KeySchema:
      name: key_schema
      in: query
      description: The same as `value_schema`, for keys. A record without a key stays without one.
      schema: {$ref: "#/components/schemas/SchemaSelector"}
    KeySubject:
      name: key_subject
      in: query
      description: The subject for `key_schema`. The default is `{topic}-key`.
      schema: {$ref: "#/components/schemas/Subject"}
    KeyMessage:
      name: key_message
      in: query
      description: The full name of the Protobuf message for `key_schema`. The default is the schema's first message.
      schema: {$ref: "#/components/schemas/MessageName"}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: |
        Commit the records once, all or none, however often the request is sent within `--idempotency-window`,
        and to whichever replica of ackgate. A repeated request gets the results of the first.

        A key is 1 to 255 printable ASCII characters, bare or as a quoted string of RFC 8941. Each client has
        its own keys. A key needs `acks=all`, which becomes the default. A proxy without `--idempotency-topic`
        answers 400.
      schema: {type: string, minLength: 1, maxLength: 512, pattern: "^[ -~]+$"}
    Prefer:
      name: Prefer
      in: header
      description: With `return=minimal`, a success has no body. It is a 204, or a 202 at `acks=0`. An error still has its body.
      schema: {type: string}
  headers:
    RequestId:
      description: The id under which the request is logged.
      required: true
      schema: {type: string}
    WWWAuthenticate:
      description: The authentication schemes that ackgate takes, which are Bearer and Basic.
      required: true
      schema: {type: string}
    RetryAfter:
      description: The number of seconds to wait before sending again.
      required: true
      schema: {type: integer}
    IdempotentReplayed:
      description: It is present if the results are those of an earlier request with this `Idempotency-Key`, and nothing more was written.
      schema: {type: string, enum: ["true"]}
    DeliveryReplayed:
      description: It is present if an earlier delivery with this id was committed, and nothing more was written.
      schema: {type: string, enum: ["true"]}
    DeadLetters:
      description: The number of lines or elements that went to the dead-letter topic. It is present only if the source has such a topic.
      schema: {type: integer, minimum: 0}
  responses:
    Written:
      description: Kafka acknowledged every record at the `acks` level that you asked for.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/NonEmptyWriteAnswer"}
          example: {topic: orders, acks: all, results: [{outcome: written, partition: 2, offset: 41}]}
    Sent:
      description: "At `acks=0`, every record was written to its broker's socket. With `Prefer: return=minimal`, there is no body."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/NonEmptyWriteAnswer"}
          example: {topic: orders, acks: "0", results: [{outcome: sent, partition: 2}]}
    WrittenMinimal:
      description: "Kafka acknowledged every record at the `acks` level that you asked for, and the request had `Prefer: return=minimal`."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
    EventsWritten:
      description: Kafka acknowledged every record at the `acks` level that you asked for.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/WriteAnswer"}
    EventsSent:
      description: "At `acks=0`, every record was written to its broker's socket. With `Prefer: return=minimal`, there is no body."
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/WriteAnswer"}
    Committed:
      description: Kafka committed every record.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/TransactionAnswer"}
          example: {acks: all, results: [{outcome: written, topic: orders, partition: 2, offset: 41}, {outcome: written, topic: invoices, partition: 0, offset: 7}]}
    SourceWritten:
      description: |
        Kafka acknowledged every record and every dead letter at the source's `acks` level. The body is the
        results, or the fixed text of the source's `answer`, which may have any content type. A handshake
        also gets this status, with the JSON or text that its sender expects.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Ackgate-Dead-Letters: {$ref: "#/components/headers/DeadLetters"}
        Idempotent-Replayed: {$ref: "#/components/headers/DeliveryReplayed"}
      content:
        # openapi-python-client reads every answer as the first type here. With JSON first, it would raise
        # an error after a delivery that was written, if the answer is other text or is empty.
        text/plain:
          schema: {type: string}
        application/json:
          schema: {$ref: "#/components/schemas/SourceJsonAnswer"}
          example: {topic: github.events, acks: all, results: [{outcome: written, partition: 2, offset: 41}]}
        "*/*": {}
    SourceSent:
      description: |
        The source has `acks: 0`, and every record was written to its broker's socket. The body is the
        results, the fixed text of the source's `answer`, or empty.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        # Text comes first for the same reason as in SourceWritten.
        text/plain:
          schema: {type: string}
        application/json:
          schema: {$ref: "#/components/schemas/SourceJsonAnswer"}
        "*/*": {}
    SourceWrittenEmpty:
      description: Kafka acknowledged every record and every dead letter at the source's `acks` level, and the source's `answer` is `empty`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Ackgate-Dead-Letters: {$ref: "#/components/headers/DeadLetters"}
        Idempotent-Replayed: {$ref: "#/components/headers/DeliveryReplayed"}

    # Each error below is a Problem, and says which of its codes and outcomes can occur. It says so beside
    # `allOf`, not inside it, because openapi-python-client would otherwise make a class for every error.
    BadRequest:
      description: The body's syntax, a field, a parameter, the `Idempotency-Key` or the topic's name is wrong.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [invalid_request]}
              outcome: {enum: [not_written]}
    Unauthenticated:
      description: The proxy lists clients, and the request's credentials are missing or wrong.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        WWW-Authenticate: {$ref: "#/components/headers/WWWAuthenticate"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [unauthenticated]}
              outcome: {enum: [not_written]}
    Forbidden:
      description: |
        - `forbidden`: The client lacks the right, whether or not the topic exists. This is also the code if a
          write comes from an origin that is not listed, if the topic is internal or is the receipts topic, or
          if the route is switched off.
        - `topic_not_authorized`: Kafka's ACLs refuse the proxy.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [forbidden, topic_not_authorized]}
              outcome: {enum: [not_written]}
    NotFound:
      description: Kafka has no such topic or group, or ackgate has no such route.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [unknown_topic, not_found]}
              outcome: {enum: [not_written]}
    MethodNotAllowed:
      description: The path does not take this method. The `Allow` header lists the methods that it takes.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [method_not_allowed]}
              outcome: {enum: [not_written]}
    BodyTimeout:
      description: The body stopped arriving, or the deadline passed while it was arriving.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [body_timeout]}
              outcome: {enum: [not_written]}
    Conflict:
      description: |
        The group's state does not allow the request, for one of these reasons:

        - The cursor's partitions have gone to another member.
        - A transaction's cursor has been acknowledged already.
        - The other members use another assignor.
        - The group has members, so its offsets cannot be moved.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [conflict]}
              outcome: {enum: [not_written]}
    TooLarge:
      description: The request is over a limit of the proxy, or a record is over the topic's `max.message.bytes`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [body_too_large, too_many_records, record_too_large]}
              outcome: {enum: [not_written]}
    UnsupportedMediaType:
      description: ackgate does not read this `Content-Type`, charset or `Content-Encoding`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [unsupported_media_type]}
              outcome: {enum: [not_written]}
    InvalidRecord:
      description: |
        - `invalid_record`: The topic has no such partition, needs a key, or refuses the timestamp.
        - `acks_below_minimum`: `acks` is below the topic's `min_acks`.
        - `idempotency_key_reused`: The key, or a transaction's cursor, was committed with other records, another
          topic or other offsets.
        - `schema_mismatch`: A key or value does not fit its schema, and `detail` says where. This is also the
          code if the request breaks the topic's rule for schemas.
        - `unknown_schema`: The registry has no such subject, version or id, or the schema has no such message
          or cannot be used.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [invalid_record, acks_below_minimum, idempotency_key_reused, schema_mismatch, unknown_schema]}
              outcome: {enum: [not_written]}
    RateLimited:
      description: The client or the source is over its limit on requests or bytes. Send again after `Retry-After`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [rate_limited]}
              outcome: {enum: [not_written]}
    HeadersTooLarge:
      description: The request has more than 256 header lines. With more than 1,024 lines or 64 KiB of headers, this status can come without a problem.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [headers_too_large]}
              outcome: {enum: [not_written]}
    InternalError:
      description: The request met a bug in ackgate. Its outcome is `unknown`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [internal_error]}
    DeliveryFailed:
      description: Records failed for a reason other than the deadline, and no other code fits. Usually that is because some records are written, or may be.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [delivery_failed]}
    Unavailable:
      description: |
        Nothing was written. Send again after `Retry-After`. Three of the codes need explaining:

        - `overloaded`: The proxy is at its limit of connections, of memory for them, or of zstd bodies. This is
          also the code if the deadline passed while records were being encoded.
        - `registry_unavailable`: The request needs a schema that the proxy does not have yet, and the schema
          registry did not give it.
        - `idempotency_unavailable`: The request has an `Idempotency-Key`. Either the receipts topic cannot be
          used, or the proxy holds its limit of keys and the client has used its share of them.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code:
                enum:
                  - buffer_full
                  - overloaded
                  - not_enough_replicas
                  - kafka_unavailable
                  - shutting_down
                  - issuer_unavailable
                  - idempotency_unavailable
                  - registry_unavailable
              outcome: {enum: [not_written]}
    DeadlinePassed:
      description: |
        The deadline passed, and `cause` says what the records were waiting for.

        - `expired`: Nothing was written.
        - `timeout`: Some records are written or may be, by this request or by an earlier one with the same
          `Idempotency-Key`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [expired, timeout]}
            required: [cause]
    GroupForbidden:
      description: |
        - `forbidden`: The client lacks the right to the group or to one of the topics. This is also the code if
          the origin is not listed, if a topic is internal or is the receipts topic, or if consuming is off.
        - `group_not_authorized` and `topic_not_authorized`: Kafka's ACLs refuse the proxy.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [forbidden, group_not_authorized, topic_not_authorized]}
              outcome: {enum: [not_written]}
    GroupUnavailable:
      description: |
        Kafka, or this replica of ackgate, cannot serve the request now. Send the same request again after
        `Retry-After`, to any replica. Its cursor may have been acknowledged already, and no record is lost.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [buffer_full, overloaded, kafka_unavailable, shutting_down, issuer_unavailable]}
              outcome: {enum: [not_written]}
    TopicConflict:
      description: The topic has more partitions than you asked for, or another replication factor. Nothing was changed.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [conflict]}
              outcome: {enum: [not_written]}
    ChangeIncomplete:
      description: The change failed after some of it was applied, or may have been. `steps` has the outcome of each step.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [delivery_failed]}
              outcome: {enum: [partial, unknown]}
            required: [steps]
    SourceBadRequest:
      description: The request is malformed. For example, the body is not in the source's format, or the source deduplicates and the delivery has no id.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [invalid_request]}
              outcome: {enum: [not_written]}
    SourceUnauthenticated:
      description: The signature is missing or wrong, or its signed time is five minutes off. If the source takes listed clients, the credentials are missing or wrong.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        WWW-Authenticate: {description: How to authenticate to this source., required: true, schema: {type: string}}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [unauthenticated]}
              outcome: {enum: [not_written]}
    SourceForbidden:
      description: The client lacks the right to write the source's topic, or a browser sent the request from an origin that is not listed.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [forbidden]}
              outcome: {enum: [not_written]}
    SourceNotFound:
      description: The proxy has no source of this name.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code: {enum: [not_found]}
              outcome: {enum: [not_written]}
    SourceUnavailable:
      description: |
        Nothing was written. Send again after `Retry-After`. A source has the same 503 codes as
        `/topics/{topic}/records`. It also gives this status to these codes, because the sender cannot correct them:

        - `expired` and `delivery_failed`: Kafka did not take the records.
        - `unknown_topic`, `topic_not_authorized` and `unknown_schema`: The source names a topic or a schema that
          the proxy cannot use.
        - `record_too_large` and `invalid_record`: The source has a dead-letter topic, and Kafka refused a dead
          letter, or a record that ackgate could not check first.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            allOf: [{$ref: "#/components/schemas/Problem"}]
            properties:
              code:
                enum:
                  - buffer_full
                  - overloaded
                  - not_enough_replicas
                  - kafka_unavailable
                  - shutting_down
                  - issuer_unavailable
                  - idempotency_unavailable
                  - registry_unavailable
                  - expired
                  - delivery_failed
                  - unknown_topic
                  - topic_not_authorized
                  - unknown_schema
                  - record_too_large
                  - invalid_record
              outcome: {enum: [not_written]}

  # Defaults are given in descriptions. With the `default` keyword, a generated Python client would send the
  # value in every request, and the TypeScript types would require the field.
  schemas:
    # What a write sends.
    WriteRequest:
      description: Records for one topic, with the options for writing them.
      type: object
      additionalProperties: false
      required: [records]
      properties:
        records:
          type: array
          minItems: 1
          items: {$ref: "#/components/schemas/Record"}
        acks:
          description: The durability to wait for. The default is the topic's `default_acks`, or else the proxy's `--default-acks`.
          nullable: true
          anyOf:
            - {$ref: "#/components/schemas/Acks"}
            - {$ref: "#/components/schemas/AcksAlias"}
            - {type: integer, minimum: -1, maximum: 1, nullable: true}
        timeout_ms: {$ref: "#/components/schemas/TimeoutMs"}
        atomic:
          description: Commit all the records or none. This needs `acks=all`, which becomes the default.
          type: boolean
          nullable: true
        value_schema: {$ref: "#/components/schemas/SchemaSelector"}
        value_subject: {$ref: "#/components/schemas/Subject"}
        value_message: {$ref: "#/components/schemas/MessageName"}
        key_schema: {$ref: "#/components/schemas/SchemaSelector"}
        key_subject: {$ref: "#/components/schemas/Subject"}
        key_message: {$ref: "#/components/schemas/MessageName"}
    Record:
      description: |
        A record to write. It needs exactly one of `value`, `value_text` and `value_base64`. If one of them is
        set, another that is `null` counts as absent.
      type: object
      additionalProperties: false
      properties:
        key: {$ref: "#/components/schemas/RecordKey"}
        key_base64: {$ref: "#/components/schemas/Base64"}
        value: {$ref: "#/components/schemas/RecordValue"}
        value_text: {$ref: "#/components/schemas/RecordText"}
        value_base64: {$ref: "#/components/schemas/Base64"}
        headers: {$ref: "#/components/schemas/RecordHeaders"}
        partition: {$ref: "#/components/schemas/RecordPartition"}
        timestamp: {$ref: "#/components/schemas/RecordTimestamp"}
      # `anyOf` is inside `allOf` so that openapi-python-client makes one class, and not a union.
      allOf:
        - anyOf:
            - {required: [value], properties: {value: {$ref: "#/components/schemas/RecordValue"}}}
            - {required: [value_text], properties: {value_text: {$ref: "#/components/schemas/RecordText"}}}
            - {required: [value_base64], properties: {value_base64: {$ref: "#/components/schemas/Base64"}}}
    TransactionRequest:
      description: Records for any topics, to be committed together.
      type: object
      additionalProperties: false
      required: [records]
      properties:
        records:
          description: The records to write. The list may be empty only if there is a `cursor`.
          type: array
          items: {$ref: "#/components/schemas/TransactionRecord"}
        cursor: {$ref: "#/components/schemas/Cursor"}
        acks:
          description: A transaction takes only `all`, which is the default here.
          nullable: true
          anyOf:
            - {$ref: "#/components/schemas/AcksAll"}
            - {$ref: "#/components/schemas/AcksAlias"}
            - {type: integer, minimum: -1, maximum: -1, nullable: true}
        timeout_ms: {$ref: "#/components/schemas/TimeoutMs"}
        atomic:
          description: A transaction is always atomic, so this changes nothing.
          type: boolean
          nullable: true
          not: {enum: [false]}
        value_schema: {$ref: "#/components/schemas/SchemaSelector"}
        value_subject: {$ref: "#/components/schemas/Subject"}
        value_message: {$ref: "#/components/schemas/MessageName"}
        key_schema: {$ref: "#/components/schemas/SchemaSelector"}
        key_subject: {$ref: "#/components/schemas/Subject"}
        key_message: {$ref: "#/components/schemas/MessageName"}
    TransactionRecord:
      description: A record to write, which names its topic. Its other fields are those of a `Record`.
      type: object
      additionalProperties: false
      required: [topic]
      properties:
        topic: {type: string, pattern: "^[A-Za-z0-9._-]{1,249}$"}
        key: {$ref: "#/components/schemas/RecordKey"}
        key_base64: {$ref: "#/components/schemas/Base64"}
        value: {$ref: "#/components/schemas/RecordValue"}
        value_text: {$ref: "#/components/schemas/RecordText"}
        value_base64: {$ref: "#/components/schemas/Base64"}
        headers: {$ref: "#/components/schemas/RecordHeaders"}
        partition: {$ref: "#/components/schemas/RecordPartition"}
        timestamp: {$ref: "#/components/schemas/RecordTimestamp"}
      # `anyOf` is inside `allOf` so that openapi-python-client makes one class, and not a union.
      allOf:
        - anyOf:
            - {required: [value], properties: {value: {$ref: "#/components/schemas/RecordValue"}}}
            - {required: [value_text], properties: {value_text: {$ref: "#/components/schemas/RecordText"}}}
            - {required: [value_base64], properties: {value_base64: {$ref: "#/components/schemas/Base64"}}}
    RecordKey:
      description: The key. A string is written as its UTF-8 bytes, and any other JSON as its text. `null` means no key.
      nullable: true
    RecordValue:
      description: The value, which may be any JSON. It is written as it was sent, without the white space between tokens. `null` is a tombstone.
      nullable: true
    RecordText:
      description: The value as text, which is written as its UTF-8 bytes.
      type: string
      nullable: true
    RecordHeaders:
      description: The record's headers. Use a list if a name repeats or a value is not text.
      nullable: true
      anyOf:
        - {$ref: "#/components/schemas/HeaderMap"}
        - {type: array, nullable: true, items: {$ref: "#/components/schemas/Header"}}
    RecordPartition:
      description: The partition to write to. Without it, a record with a key goes where Kafka's Java client would put it, and other records are spread over the partitions.
      type: integer
      format: int32
      minimum: 0
      nullable: true
    RecordTimestamp:
      description: The record's time, in milliseconds since 1970 or in RFC 3339, where a zone may also be written +0100 or +01. The default is the time of the request.
      nullable: true
      anyOf:
        - {type: integer, format: int64, minimum: 0, maximum: 9223372036854, nullable: true}
        - {type: string, format: date-time}
    HeaderMap:
      description: A record's headers, as text values by name.
      type: object
      additionalProperties: {type: string, nullable: true}
    Header:
      description: One header of a record. With neither `value` nor `value_base64`, its value is Kafka's null.
      type: object
      additionalProperties: false
      required: [key]
      properties:
        key: {type: string}
        value: {type: string, nullable: true}
        value_base64: {$ref: "#/components/schemas/Base64"}
    Event:
      description: Any JSON object. It becomes the value of one record.
      type: object
      additionalProperties: true
    CloudEvent:
      description: A CloudEvent 1.0 in its JSON format. Any other member is an extension, whose name has only lower-case letters and digits.
      type: object
      additionalProperties: true
      required: [specversion, id, source, type]
      properties:
        specversion: {type: string, pattern: "^1\\.0$", description: It is `1.0`.}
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
    Lines:
      description: One JSON text on each line. Blank lines are skipped. The subtypes `ndjson`, `jsonl`, `jsonlines` and `x-jsonlines` mean the same as `x-ndjson`.
      type: string
    Base64:
      description: Bytes in base64, in the standard or the URL-safe alphabet, with or without padding.
      type: string
      pattern: "^[A-Za-z0-9+/_=\\r\\n-]*$"
      nullable: true
    Acks:
      description: |
        What a write waits for. At `0` it waits for no broker, at `1` for the partition's leader, and at `all` for
        every in-sync replica.
      type: string
      enum: ["0", "1", all]
      x-enum-varnames: [NONE, LEADER, ALL]
    AcksAlias:
      description: Another way for a request to write `all`. ackgate takes `all` in any other letter case too.
      type: string
      enum: ["-1", ALL, All]
      x-enum-varnames: [MINUS_ONE, UPPER_CASE, CAPITALIZED]
    AcksAll:
      allOf: [{$ref: "#/components/schemas/Acks"}]
      enum: [all]
    TimeoutMs:
      description: The deadline in milliseconds. The default is `--delivery-timeout`, and the largest is `--max-delivery-timeout`.
      type: integer
      format: int64
      minimum: 1
      nullable: true
    SchemaSelector:
      description: A schema of the subject, as `latest`, `version:N` or `id:N`. An id must be registered under the subject.
      type: string
      pattern: "^(latest|version:[1-9][0-9]{0,9}|id:[0-9]{1,10})$"
      nullable: true
    Subject:
      description: A subject of the schema registry.
      type: string
      minLength: 1
      maxLength: 512
      nullable: true
    MessageName:
      description: The full name of a Protobuf message, such as `shop.Order`.
      type: string
      pattern: "^[A-Za-z_][A-Za-z0-9_]*(\\.[A-Za-z_][A-Za-z0-9_]*)*$"
      maxLength: 512
      nullable: true

    # What a write answers.
    WriteAnswer:
      description: The answer to a write that succeeded.
      type: object
      required: [topic, acks, results]
      properties:
        topic: {type: string}
        acks: {$ref: "#/components/schemas/Acks"}
        results:
          description: One result for each record, in the order of the request. Only an empty batch of CloudEvents has none.
          type: array
          items: {$ref: "#/components/schemas/RecordResult"}
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
        key_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        value_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
    NonEmptyWriteAnswer:
      description: A `WriteAnswer` that has at least one result.
      allOf: [{$ref: "#/components/schemas/WriteAnswer"}]
      not:
        properties:
          results: {maxItems: 0}
    TransactionAnswer:
      description: The answer to a transaction that was committed.
      type: object
      required: [acks, results]
      properties:
        acks: {$ref: "#/components/schemas/AcksAll"}
        results:
          description: One result for each record, in the order of the request. Only a request with a `cursor` may have none.
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/RecordResult"}]
            required: [topic]
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
        key_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        value_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
    SourceAnswer:
      description: The answer of a source whose `answer` setting is `results`.
      type: object
      required: [topic, acks, results]
      properties:
        topic: {type: string}
        acks: {$ref: "#/components/schemas/Acks"}
        results:
          description: One result for each record of the source's own topic, in order. Dead letters are not listed, so the list may be empty.
          type: array
          items: {$ref: "#/components/schemas/RecordResult"}
        dead_letters:
          description: The number of lines or elements that went to the dead-letter topic. It is present only if the source has such a topic.
          type: integer
          minimum: 0
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
        key_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
        value_schema_id: {$ref: "#/components/schemas/SharedSchemaId"}
    SourceJsonAnswer:
      anyOf:
        - {$ref: "#/components/schemas/SourceAnswer"}
        - description: The source's fixed answer, or the answer to a handshake, such as Event Grid's `validationResponse`.
          nullable: true
          not: {type: object, required: [topic, acks]}
    RecordResult:
      description: What happened to one record.
      type: object
      required: [outcome, partition]
      properties:
        outcome: {$ref: "#/components/schemas/RecordOutcome"}
        topic:
          description: The record's topic. It is present only for `/transactions` and with `atomic`.
          type: string
        partition: {type: integer, format: int32, minimum: 0}
        offset:
          description: The record's offset. It is present only if the record is `written` and Kafka gave an offset.
          type: integer
          format: int64
          minimum: 0
        timestamp:
          description: The time that Kafka stored, in milliseconds since 1970. It is present only if the record is `written` to a topic with `message.timestamp.type=LogAppendTime`.
          type: integer
          format: int64
          minimum: 0
        key_schema_id:
          description: The id of the key's schema. It is present only for `/transactions`, and if the request's records have different ids.
          type: integer
          format: int32
        value_schema_id:
          description: The same as `key_schema_id`, for the value.
          type: integer
          format: int32
        code:
          description: Why the record is `not_written` or `unknown`. It is one of the codes of a `Problem`.
          type: string
    RecordOutcome:
      description: |
        - `written`: Kafka acknowledged the record. At `acks=all`, it is in the log exactly once.
        - `sent`: At `acks=0`, the record was written to the broker's socket.
        - `not_written`: The record is not in the log and never will be.
        - `unknown`: The record may be in the log, now or later.
      type: string
      enum: [written, sent, not_written, unknown]
    ResultsOmitted:
      description: |
        The number of entries that were left off the end of `results`, to keep an answer to Fluent Bit short. It is
        present only for a `User-Agent` that starts with `Fluent-Bit`, on `/events` or with NDJSON.
      type: integer
      minimum: 1
    SharedSchemaId:
      description: The id of the schema that all the keys, or all the values, have. It is absent if they have none. If they have several, each result has its own id.
      type: integer
      format: int32

    # Errors.
    Problem:
      description: |
        An error, as a problem document of RFC 9457. Once a write's records have been queued, it also has
        `acks`, `results` and the path's `topic`.
      type: object
      required: [status, title, code, detail, outcome, request_id]
      properties:
        status: {type: integer, description: The HTTP status.}
        title: {type: string}
        code:
          description: The kind of error, for programs, such as `unknown_topic`. Each error response lists its codes.
          type: string
        detail:
          description: What happened and what to change, for people. Its wording may change.
          type: string
          minLength: 1
        outcome: {$ref: "#/components/schemas/RequestOutcome"}
        cause: {$ref: "#/components/schemas/Cause"}
        request_id: {type: string, description: The id under which the request is logged.}
        topic: {type: string}
        acks: {$ref: "#/components/schemas/Acks"}
        results:
          description: One result for each record, in the order of the request.
          type: array
          minItems: 1
          items: {$ref: "#/components/schemas/RecordResult"}
        results_omitted: {$ref: "#/components/schemas/ResultsOmitted"}
        steps:
          description: The outcome of each step, if a change to a topic failed after it began.
          type: array
          items: {$ref: "#/components/schemas/StepResult"}
    RequestOutcome:
      description: |
        - `unknown`: The outcome of some record is unknown, or an earlier request with the same `Idempotency-Key`
          had not finished.
        - `partial`: No outcome is unknown, and some of the records were delivered.
        - `not_written`: No record is in the log, and none will be.
      type: string
      enum: [not_written, partial, unknown]
    Cause:
      description: What the records were waiting for.
      type: string
      enum: [broker_unreachable, broker_slow, no_leader, not_enough_replicas, queue_backlog, throttled]

    # Reading and consuming.
    RecordPage:
      description: Records that were read back from a topic.
      type: object
      required: [topic, records]
      properties:
        topic: {type: string}
        records:
          type: array
          items: {$ref: "#/components/schemas/StoredRecord"}
        next_offset:
          description: The offset at which the next page starts. It is present if the page is of one partition.
          type: integer
          format: int64
    StoredRecord:
      description: |
        A record as Kafka holds it. Without its `offset`, it is a `Record` that writes the same bytes again. With
        `decode=true`, a framed key or value is JSON, which writes the same data again if you post it with its schema.
      type: object
      required: [partition, offset]
      properties:
        partition: {type: integer, format: int32}
        offset: {type: integer, format: int64}
        timestamp: {type: integer, format: int64, description: "The record's time, in milliseconds since 1970."}
        key: {nullable: true, description: "The key. It is a string, unless it was decoded with a schema."}
        key_base64: {$ref: "#/components/schemas/Base64"}
        value: {nullable: true, description: "The value, if it is JSON. `null` is a tombstone."}
        value_text: {type: string, description: "The value, if it is other text."}
        value_base64: {$ref: "#/components/schemas/Base64"}
        headers:
          type: array
          items: {$ref: "#/components/schemas/Header"}
        value_schema_id: {type: integer, format: int32, description: "With `decode=true`, the id of the schema that the value is framed with."}
        value_schema_guid: {type: string, description: "With `decode=true`, the schema's GUID, if the frame has that in place of an id."}
        value_message: {type: string, description: "With `decode=true`, the full name of the value's Protobuf message."}
        value_decode_error: {type: string, description: "With `decode=true`, why a framed value could not be decoded. The value is then in `value_base64`."}
        key_schema_id: {type: integer, format: int32, description: "The same as `value_schema_id`, for the key."}
        key_schema_guid: {type: string, description: "The same as `value_schema_guid`, for the key."}
        key_message: {type: string, description: "The same as `value_message`, for the key."}
        key_decode_error: {type: string, description: "The same as `value_decode_error`, for the key."}
    ConsumedRecord:
      description: A `StoredRecord` that names its topic.
      allOf:
        - {$ref: "#/components/schemas/StoredRecord"}
        - type: object
          required: [topic]
          properties:
            topic: {type: string}
    PollRequest:
      description: A poll. A later poll may repeat `topics`, `start` and `session_timeout_ms`, but cannot change them.
      type: object
      additionalProperties: false
      properties:
        topics: {type: array, minItems: 1, maxItems: 100, items: {type: string}, description: The topics to read. The first poll needs them.}
        start: {$ref: "#/components/schemas/Position"}
        session_timeout_ms:
          description: A member that makes no call for this long loses its partitions. The default is 45,000. Brokers allow 6,000 to 1,800,000, unless they are set otherwise.
          type: integer
          minimum: 100
          maximum: 3600000
        cursor: {$ref: "#/components/schemas/Cursor"}
        wait_ms: {type: integer, minimum: 0, maximum: 300000, description: "How long to wait for a record. The default is 10,000."}
        max_records: {type: integer, minimum: 1, maximum: 100000, description: The largest number of records in the answer. The default is 500.}
        max_bytes:
          description: The largest size of the answer's keys, values and headers together. The default is 1 MiB. A record that is larger comes alone.
          type: integer
          minimum: 1
          maximum: 1073741824
        decode: {type: boolean, description: Show each key and value that is framed with a schema as JSON. It needs a schema registry.}
    PollAnswer:
      description: The answer to a poll.
      type: object
      required: [records, cursor]
      properties:
        records:
          description: Committed records. Those of one partition are in the order of their offsets.
          type: array
          items: {$ref: "#/components/schemas/ConsumedRecord"}
        skipped:
          description: It is present only if the group's position in a partition had to be moved.
          type: array
          items: {$ref: "#/components/schemas/Gap"}
        cursor: {$ref: "#/components/schemas/Cursor"}
    CursorRequest:
      description: A request to commit offsets, or to leave a group.
      type: object
      additionalProperties: false
      required: [cursor]
      properties:
        cursor: {$ref: "#/components/schemas/Cursor"}
        acknowledge: {type: boolean, description: Whether to acknowledge the records that came with the cursor. The default is `true`.}
    Cursor:
      description: A token that names a member of a consumer group and its place in its partitions. Send it back unchanged. It stays valid when ackgate is upgraded.
      type: string
    Position:
      description: A place in a topic. It is `earliest`, `latest`, or a time in RFC 3339 or in milliseconds since 1970.
      anyOf:
        - {type: string}
        - {type: integer, format: int64, minimum: 0}
    Gap:
      description: The position in a partition was moved from one offset to another, and the records between them were not delivered.
      type: object
      required: [topic, partition, from_offset, to_offset, reason]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32}
        from_offset: {type: integer, format: int64}
        to_offset: {type: integer, format: int64, description: It is below `from_offset` if the position moved back.}
        reason: {$ref: "#/components/schemas/GapReason"}
    GapReason:
      description: |
        - `deleted`: Retention or a request removed the records.
        - `truncated`: The log no longer holds what was read from it.
        - `unreadable`: A batch is corrupt, or is over the size limit once it is decompressed.
      type: string
      enum: [deleted, truncated, unreadable]
    GroupReport:
      description: A consumer group's members, offsets and lag.
      type: object
      required: [group, state, members, offsets]
      properties:
        group: {type: string}
        state:
          description: Kafka's word for the group's state, such as `Stable`, `PreparingRebalance` or `Empty`. `Unknown` means that the group has offsets, but Kafka does not describe its members.
          type: string
        assignor: {type: string}
        members:
          type: array
          items: {$ref: "#/components/schemas/GroupMember"}
        offsets:
          type: array
          items: {$ref: "#/components/schemas/GroupOffset"}
        lag: {type: integer, format: int64, description: The sum of the lags in `offsets`. It is absent if a partition has an `offset` and no `end_offset`.}
    GroupMember:
      description: A member of a consumer group, and the partitions that it has been assigned.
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
      description: One partition of a topic.
      type: object
      required: [topic, partition]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32}
    GroupOffset:
      description: How far a consumer group has read in one partition.
      type: object
      required: [topic, partition]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32}
        offset: {type: integer, format: int64, description: The next offset that the group will read. It is absent if the group has committed none here.}
        end_offset: {type: integer, format: int64, description: The partition's high watermark. It is absent if ackgate could not get it from Kafka.}
        lag:
          description: "`end_offset` minus `offset`, and at least 0. It is absent if either of them is. Transaction markers and aborted records count too."
          type: integer
          format: int64
        member_id: {type: string, description: The member that has been assigned the partition.}
    ResetRequest:
      description: Where to move a consumer group. It has either `to` or `offsets`.
      type: object
      additionalProperties: false
      properties:
        to: {$ref: "#/components/schemas/Position"}
        topics:
          description: The topics in which `to` moves the group. The default is every topic in which the group has offsets.
          type: array
          minItems: 1
          maxItems: 100
          items: {type: string}
        offsets:
          description: The next offset to read in each of these partitions. Each must be within its partition's log.
          type: array
          minItems: 1
          maxItems: 4096
          items: {$ref: "#/components/schemas/PartitionOffset"}
    PartitionOffset:
      description: An offset in one partition of a topic.
      type: object
      additionalProperties: false
      required: [topic, partition, offset]
      properties:
        topic: {type: string}
        partition: {type: integer, format: int32, minimum: 0}
        offset: {type: integer, format: int64, minimum: 0}

    # Topics.
    TopicNames:
      type: array
      items: {type: string}
    TopicReport:
      description: A topic's partitions and settings, and what each acks level survives on it. A setting is `null` if Kafka does not show it to the proxy.
      type: object
      required: [topic, default_acks, min_acks, min_insync_replicas, max_message_bytes, compacted, durability, warnings, partitions]
      properties:
        topic: {type: string}
        default_acks: {$ref: "#/components/schemas/Acks"}
        min_acks: {$ref: "#/components/schemas/Acks"}
        min_insync_replicas: {type: integer, nullable: true}
        max_message_bytes: {type: integer, format: int64, nullable: true}
        compacted: {type: boolean, nullable: true}
        durability: {$ref: "#/components/schemas/Durability"}
        warnings:
          type: array
          items: {type: string}
        fixes:
          description: The requests that remove the warnings, for those warnings that have one.
          type: array
          items: {$ref: "#/components/schemas/TopicFix"}
        partitions:
          type: array
          items: {$ref: "#/components/schemas/PartitionReport"}
        schemas: {$ref: "#/components/schemas/TopicSchemas"}
    Durability:
      description: What a record survives on this topic, in words, for each of the acks levels `0`, `1` and `all`.
      type: object
      required: ["0", "1", all]
      additionalProperties: {type: string}
    TopicFix:
      description: A request that removes one of a topic's warnings.
      type: object
      required: [warning, method, path, body]
      properties:
        warning: {type: integer, description: An index into the report's `warnings`.}
        method: {type: string, pattern: "^PUT$", description: It is `PUT`.}
        path: {type: string}
        body: {$ref: "#/components/schemas/TopicState"}
    PartitionReport:
      description: A partition, and the ids of the brokers that hold it.
      type: object
      required: [partition, leader, replicas, in_sync_replicas]
      properties:
        partition: {type: integer, format: int32}
        leader: {type: integer, format: int32, description: "A broker's id, or -1 if there is no leader."}
        replicas: {type: array, items: {type: integer, format: int32}}
        in_sync_replicas: {type: array, items: {type: integer, format: int32}}
    TopicSchemas:
      description: The schemas of a topic's keys and values. A report has them if the proxy has a schema registry.
      type: object
      required: [key, value]
      properties:
        key: {$ref: "#/components/schemas/TopicSchema"}
        value: {$ref: "#/components/schemas/TopicSchema"}
    TopicSchema:
      # Without a title, openapi-python-client names the class of a nullable object TopicSchemaType0.
      title: TopicSchema
      description: |
        The schema that the topic's rule enforces, or else the latest schema of its subject. It is `null` if
        there is neither. If it could not be looked up, it has no `id`, and a warning says why.
      type: object
      nullable: true
      required: [subject, enforced]
      properties:
        subject: {type: string}
        enforced: {type: boolean}
        id: {type: integer, format: int32}
        version: {type: integer, format: int32}
        type: {$ref: "#/components/schemas/SchemaType"}
        message: {type: string, description: The Protobuf message that the rule names.}
    SchemaType:
      type: string
      enum: [AVRO, PROTOBUF, JSON]
    TopicState:
      description: How a topic should be. What you leave out gets the brokers' default in a new topic, and stays as it is in an existing one.
      type: object
      additionalProperties: false
      properties:
        partitions: {type: integer, minimum: 1, maximum: 10000}
        replication_factor: {type: integer, minimum: 1, maximum: 32767}
        min_insync_replicas: {type: integer, minimum: 1, maximum: 32767}
        configs: {$ref: "#/components/schemas/TopicConfigs"}
    TopicConfigs:
      description: A topic's configs, by Kafka's names for them. `null` restores the brokers' default.
      type: object
      maxProperties: 200
      additionalProperties:
        nullable: true
        anyOf: [{type: string, nullable: true}, {type: number}, {type: boolean}]
    DryRun:
      description: What a request to change a topic would do.
      type: object
      required: [topic, dry_run, steps]
      properties:
        topic: {type: string}
        dry_run: {type: boolean, enum: [true]}
        steps:
          description: The steps that the same request would take without `dry_run`.
          type: array
          items: {$ref: "#/components/schemas/TopicStep"}
    TopicStep:
      description: One of the requests to Kafka that make up a change to a topic.
      type: string
      enum: [create_topic, alter_configs, add_partitions, delete_topic]
    StepResult:
      description: What happened to one step of a change to a topic.
      type: object
      required: [step, outcome]
      properties:
        step: {$ref: "#/components/schemas/TopicStep"}
        outcome: {$ref: "#/components/schemas/StepOutcome"}
    StepOutcome:
      type: string
      enum: [applied, not_applied, unknown]

    # Faults under --dev.
    FaultState:
      description: The fault that the in-memory broker has, or should have.
      type: object
      additionalProperties: false
      required: [fault]
      properties:
        fault: {$ref: "#/components/schemas/Fault"}
    Fault:
      description: |
        - `none`: The broker is healthy.
        - `down`: It cannot be reached.
        - `stall`: It takes each write, and neither stores nor answers it.
        - `lose_acks`: It stores each write, and the acknowledgement is lost.
        - `below_min_isr`: It refuses `acks=all`, and takes `0` and `1`.
      type: string
      enum: [none, down, stall, lose_acks, below_min_isr]
