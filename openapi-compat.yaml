openapi: 3.0.3
info:
  title: ackgate's routes for clients of Confluent's REST Proxy and Strimzi's bridge
  version: "1"
  license:
    name: Apache-2.0
    url: https://www.apache.org/licenses/LICENSE-2.0
  description: |
    The routes in `openapi-compat.yaml` let a program that was written for Confluent's REST Proxy or
    Strimzi's bridge use ackgate. Write a new program against the native API, which `openapi.yaml` describes.

    Credentials, statuses, `Idempotency-Key`, `Content-Encoding`, HEAD and slashes in paths work as they do
    in the native API. These routes differ from it in the following ways:

    - Field names must match exactly, except on the routes that change topics.
    - A 2xx can hold failures in three cases: a v3 stream, `records:batch`, and a proxy that runs with
      `--compat-always-200`.
    - The `v3` routes are also served below `/kafka`, as on Confluent Cloud.

    `GET /topics` and `GET /topics/{topic}` belong to both APIs. They answer as Confluent's proxy or
    Strimzi's bridge does if `Accept` has a `vnd.kafka` type.
tags:
  - name: v2
    description: Confluent's v1 and v2 APIs, and Strimzi's bridge. Most answers list four media types. An answer has the first of them that `Accept` names, or else the first in the list.
  - name: v3
    description: Confluent's v3 API.
  - name: reports
    description: The routes that show partitions, brokers and consumer groups. Those about groups are off unless ackgate runs with `--dev` or `--consume`.
  - name: left-out
    description: The parts of Confluent's v3 API that ackgate does not have. Each answers with a 501.
  - name: consumers
    description: The consumer instances of Confluent's v1 and v2 APIs and of Strimzi's bridge. These routes are off unless ackgate runs with `--dev` or `--consume`. docs/migrating-consumers.md lists their errors.
  - name: topics
    description: List, describe, create, change and delete topics. The routes that change a topic are off unless ackgate runs with `--dev` or `--topic-admin`.
servers:
  - url: /
security:
  - {}
  - bearer: []
  - basic: []
paths:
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    get:
      operationId: getInstanceSubscription
      tags: [consumers]
      summary: See an instance's subscription
      responses:
        "200": {$ref: "#/components/responses/InstanceTopics"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    delete:
      operationId: unsubscribeInstance
      tags: [consumers]
      summary: End the subscription or the assignment
      description: "It commits nothing."
      responses:
        "204": {$ref: "#/components/responses/InstanceDone"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    get:
      operationId: getInstanceAssignments
      tags: [consumers]
      summary: See an instance's partitions
      description: "In Strimzi's style this is a 405."
      responses:
        "200": {$ref: "#/components/responses/InstanceAssignments"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    get:
      operationId: getInstanceOffsets
      tags: [consumers]
      summary: See the group's committed offsets
      description: "The request needs a body with `partitions`, as for an assignment. In Strimzi's style this is a 405."
      responses:
        "200": {$ref: "#/components/responses/InstanceStoredOffsets"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "4XX": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
  /topics/{topic}:
    parameters:
      - {$ref: "#/components/parameters/Topic"}
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: describeV2Topic
      tags: [v2]
      summary: Show a topic's configs and partitions
      description: This is the answer if `Accept` has a `vnd.kafka` type. Any other request is answered as `openapi.yaml` describes.
      responses:
        "200":
          description: The topic as Kafka describes it now.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Topic"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Topic"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Topic"}}
            application/json: {schema: {$ref: "#/components/schemas/V2Topic"}}
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    post:
      operationId: writeV2
      tags: [v2]
      summary: Write records as Confluent's proxy and Strimzi's bridge do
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "405": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "422": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
        "504": {$ref: "#/components/responses/CompatError"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    post:
      operationId: writeV2Partition
      tags: [v2]
      summary: Write records to a partition as Confluent's proxy and Strimzi's bridge do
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "405": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "422": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
        "504": {$ref: "#/components/responses/CompatError"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
  /topics:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: listV2Topics
      tags: [v2]
      summary: List topics
      description: This is the answer if `Accept` has a `vnd.kafka` type. Any other request is answered as `openapi.yaml` describes.
      responses:
        "200":
          description: The names that the client may write or read, sorted, without Kafka's internal topics.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/TopicNames"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/TopicNames"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/TopicNames"}}
            application/json: {schema: {$ref: "#/components/schemas/TopicNames"}}
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
  /:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: getRoot
      tags: [v2]
      summary: See that the proxy answers
      description: |
        A request whose `Accept` names `text/html` and no JSON type gets the console's page instead, and needs
        no credentials. That page and its scripts below `/console/` are not part of the API. See docs/console.md.
      responses:
        "200":
          description: An object that is empty, unless `--compat-style` is `strimzi`.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/V2Root"}}
            application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/V2Root"}}
            application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/V2Root"}}
            application/json: {schema: {$ref: "#/components/schemas/V2Root"}}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "409": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "405": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "422": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
        "504": {$ref: "#/components/responses/CompatError"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "405": {$ref: "#/components/responses/CompatError"}
        "408": {$ref: "#/components/responses/CompatError"}
        "413": {$ref: "#/components/responses/CompatError"}
        "415": {$ref: "#/components/responses/CompatError"}
        "422": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "502": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
        "504": {$ref: "#/components/responses/CompatError"}
  /openapi-compat.yaml:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: getCompatSpec
      tags: [v2]
      summary: Get the description of the routes of Confluent's proxy and Strimzi's bridge
      responses:
        "200":
          description: The text of `openapi-compat.yaml`. Its type is `application/yaml`, or `text/yaml` if `Accept` names that.
          content:
            application/yaml: {schema: {type: object}}
            text/yaml: {schema: {type: string}}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
  /openapi:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: getSpecAsJson
      tags: [v2]
      summary: Get the description of every route as JSON, where Strimzi's bridge has its own
      responses:
        "200":
          description: One document that has everything in `openapi.yaml` and `openapi-compat.yaml`.
          content:
            application/json: {schema: {type: object}}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
  /openapi/v3:
    parameters:
      - {$ref: "#/components/parameters/RequestId"}
    get:
      operationId: getSpecAsJsonV3
      tags: [v2]
      summary: Get the description of every route as JSON, where Strimzi's bridge has its own
      responses:
        "200":
          description: One document that has everything in `openapi.yaml` and `openapi-compat.yaml`.
          content:
            application/json: {schema: {type: object}}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "501": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "501": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "501": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "501": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        "400": {$ref: "#/components/responses/CompatError"}
        "401": {$ref: "#/components/responses/CompatUnauthenticated"}
        "403": {$ref: "#/components/responses/CompatError"}
        "404": {$ref: "#/components/responses/CompatError"}
        "429": {$ref: "#/components/responses/CompatRetryLater"}
        "431": {$ref: "#/components/responses/CompatError"}
        "500": {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    post:
      operationId: createAcl
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    delete:
      operationId: deleteAcls
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    put:
      operationId: setClusterConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    delete:
      operationId: resetClusterConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    put:
      operationId: setBrokerConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
    delete:
      operationId: resetBrokerConfig
      tags: [left-out]
      summary: Not implemented
      responses:
        "501": {$ref: "#/components/responses/LeftOut"}
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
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
        4XX: {$ref: "#/components/responses/CompatError"}
        "503": {$ref: "#/components/responses/CompatRetryLater"}
# A component that has the same name as one in openapi.yaml is a copy of it, so that this file can be used
# alone. A test keeps the copies equal.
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
  responses:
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
    CompatError:
      description: An error, in the shape that Confluent's proxy or Strimzi's bridge gives it. After a 4xx nothing was written.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/json: {schema: {$ref: "#/components/schemas/CompatError"}}
    LeftOut:
      description: The `code` is `not_implemented`, and the message names the Kafka tool to use instead.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
      content:
        application/json: {schema: {$ref: "#/components/schemas/CompatError"}}
    CompatUnauthenticated:
      description: An error for missing or wrong credentials, in the shape that Confluent's proxy or Strimzi's bridge gives it.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        WWW-Authenticate: {$ref: "#/components/headers/WWWAuthenticate"}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/json: {schema: {$ref: "#/components/schemas/CompatError"}}
    CompatRetryLater:
      description: An error, in the shape that Confluent's proxy or Strimzi's bridge gives it. Nothing was written; send again after `Retry-After`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/vnd.kafka.v2+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/vnd.kafka.v1+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/vnd.kafka+json: {schema: {$ref: "#/components/schemas/CompatError"}}
        application/json: {schema: {$ref: "#/components/schemas/CompatError"}}
  schemas:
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
    Subject:
      description: A subject of the schema registry.
      type: string
      minLength: 1
      maxLength: 512
      nullable: true
    TopicNames:
      type: array
      items: {type: string}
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
    CompatError:
      description: The error of Confluent's proxy or Strimzi's bridge, plus ackgate's `code` and `outcome`. It has `offsets` if a v2 write was well formed and was not delivered.
      type: object
      required: [error_code, message, code, outcome]
      properties:
        error_code: {type: integer, minimum: 400, description: "The status, or one of Confluent's five-digit codes."}
        message: {type: string, minLength: 1}
        code: {type: string, description: The same code as the native API gives.}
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
