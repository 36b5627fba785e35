openapi: 3.0.3
info:
  title: ackgate
  version: "1"
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0
  description: |
    Writes JSON records to Kafka at the durability that each request asks for.

    - A 2xx means that every record reached that durability.
    - A 4xx or a 503 means that no record is in Kafka and none will arrive. Resending is safe.
    - After a 502 or a 504, `outcome` and `results` say which records to resend.

    Field and parameter names match whatever their case, `_` or `-`. An optional
    field that is `null` counts as absent. An unknown or repeated name is a 400.

    A proxy that lists clients needs credentials on every request: a key, a JWT or a
    TLS client certificate. One that lists none needs no credentials.

    `/healthz`, `/readyz` and `/metrics` are on the admin port, and are not part of this API.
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

        The body is also read as JSON with no `Content-Type`, as `text/plain` and as
        `application/x-www-form-urlencoded`. It may be sent with `Content-Encoding: gzip`.
      parameters:
        - name: acks
          in: query
          description: The durability, if the body does not name it. Two different values are a 400.
          schema:
            $ref: "#/components/schemas/AcksText"
        - name: timeout_ms
          in: query
          description: The deadline, if the body does not name it. Two different values are a 400.
          schema:
            type: integer
            format: int64
            minimum: 1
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
      responses:
        "200":
          $ref: "#/components/responses/Written"
        "202":
          $ref: "#/components/responses/Sent"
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
      summary: Read committed records back
      description: |
        For checking what was written; it is not a consumer, and holds no state. It is
        off unless ackgate runs with `--dev` or `--read-back`. A page stops early at
        about 8 MiB.
      parameters:
        - name: partition
          in: query
          description: Without it, the latest records of all partitions, merged by timestamp.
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
        - name: limit
          in: query
          schema:
            type: integer
            minimum: 1
            maximum: 10000
            default: 100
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
        "500":
          $ref: "#/components/responses/InternalError"
        "503":
          $ref: "#/components/responses/Unavailable"
  /topics/{topic}:
    parameters:
      - $ref: "#/components/parameters/Topic"
      - $ref: "#/components/parameters/RequestId"
    get:
      operationId: describeTopic
      summary: Report what each acks level survives on a topic
      responses:
        "200":
          description: The topic as Kafka describes it now.
          headers:
            X-Request-Id:
              $ref: "#/components/headers/RequestId"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DurabilityReport"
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
        "500":
          $ref: "#/components/responses/InternalError"
        "503":
          $ref: "#/components/responses/Unavailable"
  /topics:
    parameters:
      - $ref: "#/components/parameters/RequestId"
    get:
      operationId: listTopics
      summary: List topics
      responses:
        "200":
          description: The names that the client may write or read, sorted, without Kafka's internal topics.
          headers:
            X-Request-Id:
              $ref: "#/components/headers/RequestId"
          content:
            application/json:
              schema:
                type: array
                items:
                  type: string
        "400":
          $ref: "#/components/responses/BadRequest"
        "401":
          $ref: "#/components/responses/Unauthenticated"
        "429":
          $ref: "#/components/responses/RateLimited"
        "500":
          $ref: "#/components/responses/InternalError"
        "503":
          $ref: "#/components/responses/Unavailable"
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
    Topic:
      name: topic
      in: path
      required: true
      schema:
        type: string
        pattern: "^[A-Za-z0-9._-]{1,249}$"
      example: orders
    RequestId:
      name: X-Request-Id
      in: header
      description: Echoed and logged if it is 1 to 128 visible ASCII characters; otherwise ackgate makes one.
      schema:
        type: string
  headers:
    RequestId:
      description: The id under which the request is logged.
      required: true
      schema:
        type: string
    RetryAfter:
      description: Seconds to wait before sending again.
      required: true
      schema:
        type: integer
  responses:
    Written:
      description: Kafka acknowledged every record at the level asked for.
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/WriteAnswer"
          example: {topic: orders, acks: all, results: [{outcome: written, partition: 2, offset: 41}]}
    Sent:
      description: At `acks=0`, every record was written to its broker's socket.
      headers:
        X-Request-Id:
          $ref: "#/components/headers/RequestId"
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/WriteAnswer"
          example: {topic: orders, acks: "0", results: [{outcome: sent, partition: 2}]}
    BadRequest:
      description: "The syntax, a field, a parameter or the topic's name is wrong."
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
          description: The schemes, Bearer and Basic.
          required: true
          schema:
            type: string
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
      description: "`forbidden`: the client lacks the right, whether or not the topic exists; or a write from an origin that is not listed, an internal topic, or read-back is off. `topic_not_authorized`: Kafka's ACLs refuse the proxy."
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
      description: "`invalid_record`: the topic has no such partition, needs a key, or refuses the timestamp. `acks_below_minimum`: `acks` is below the topic's `min_acks`."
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
                    enum: [invalid_record, acks_below_minimum]
    RateLimited:
      description: "The client is over its limit on requests or bytes. Send again after `Retry-After`."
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
      description: "Nothing was written. Send again after `Retry-After`."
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
                    enum: [buffer_full, not_enough_replicas, kafka_unavailable, shutting_down, issuer_unavailable]
    DeadlinePassed:
      description: "The deadline passed. With `expired` nothing was written; with `timeout` some records are or may be."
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
  schemas:
    AcksText:
      type: string
      description: "`0`, `1`, `all`, or `-1` for `all`, in any letter case."
      pattern: "^(0|1|-1|[aA][lL][lL])$"
      example: all
    AcksLevel:
      type: string
      enum: ["0", "1", all]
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
        partition:
          type: integer
          format: int32
          minimum: 0
        offset:
          description: Only with `written`, and left out where Kafka gave none.
          type: integer
          format: int64
          minimum: 0
        code:
          description: Why the record is `not_written` or `unknown`, as one of the problem codes.
          type: string
    Results:
      description: One for each record, in the order of the request.
      type: array
      minItems: 1
      items:
        $ref: "#/components/schemas/Result"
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
    Problem:
      description: An RFC 9457 problem. It has `topic`, `acks` and `results` once records were queued.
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
          description: "`unknown` if any record is; otherwise `partial` if any was delivered; otherwise `not_written`."
          type: string
          enum: [not_written, partial, unknown]
        cause:
          description: What the records were waiting for.
          type: string
          enum: [broker_unreachable, broker_slow, no_leader, not_enough_replicas, queue_backlog]
        request_id:
          type: string
        topic:
          type: string
        acks:
          $ref: "#/components/schemas/AcksLevel"
        results:
          $ref: "#/components/schemas/Results"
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
      description: Less its `offset`, it is a record that writes the same bytes again.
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
          type: string
          nullable: true
        key_base64:
          $ref: "#/components/schemas/Base64"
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
