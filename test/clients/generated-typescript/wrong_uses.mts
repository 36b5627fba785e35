// Mistakes that the generated types must refuse. This file is compiled and never run. tsc fails if a
// line that follows @ts-expect-error has no error.

import createClient from "openapi-fetch";
import type { paths } from "./ackgate.js";

const client = createClient<paths, `application/${string}json`>();
const params = { path: { topic: "orders" } };

// These calls are right. Each wrong one below differs from one of them in a single way.
const written = await client.POST("/topics/{topic}/records", { params, body: { value: 1 } });
await client.POST("/topics/{topic}/records", { params: { ...params, query: { acks: "all" } }, body: { value: 1 } });
await client.POST("/topics/{topic}/records", { params, body: [{ value: 1, partition: 0, headers: { a: "1" } }] });
await client.POST("/topics/{topic}/events", { params, body: { id: 1 } });
await client.POST("/transactions", { body: { acks: "all", records: [{ topic: "orders", value: 1 }] } });
await client.POST("/groups/{group}/commit", { params: { path: { group: "g" } }, body: { cursor: "c" } });
await client.PUT("/dev/fault", { body: { fault: "down" } });
await client.GET("/topics");

// @ts-expect-error A record needs a value.
await client.POST("/topics/{topic}/records", { params, body: { key: "u1" } });
// @ts-expect-error The path needs its topic.
await client.POST("/topics/{topic}/records", { params: { path: {} }, body: { value: 1 } });
// @ts-expect-error There is no such acks level.
await client.POST("/topics/{topic}/records", { params: { ...params, query: { acks: "2" } }, body: { value: 1 } });
// @ts-expect-error A partition is a number.
await client.POST("/topics/{topic}/records", { params, body: [{ value: 1, partition: "0", headers: { a: "1" } }] });
// @ts-expect-error A header's value is text.
await client.POST("/topics/{topic}/records", { params, body: [{ value: 1, partition: 0, headers: { a: 1 } }] });
// @ts-expect-error An event is an object or a list.
await client.POST("/topics/{topic}/events", { params, body: 1 });
// @ts-expect-error A transaction's record names its topic.
await client.POST("/transactions", { body: { acks: "all", records: [{ value: 1 }] } });
// @ts-expect-error A transaction takes only acks=all.
await client.POST("/transactions", { body: { acks: "1", records: [{ topic: "orders", value: 1 }] } });
// @ts-expect-error A commit needs a cursor.
await client.POST("/groups/{group}/commit", { params: { path: { group: "g" } }, body: {} });
// @ts-expect-error There is no such fault.
await client.PUT("/dev/fault", { body: { fault: "slow" } });
// @ts-expect-error This route belongs to openapi-compat.yaml.
await client.GET("/v3/clusters");

console.log(written.data?.results, written.error?.code === "unknown_topic", written.error?.outcome === "unknown");
// @ts-expect-error There is no data after an error, so the caller must check.
console.log(written.data.results);
// @ts-expect-error A write has no such code.
console.log(written.error?.code === "unknown_topics");
// @ts-expect-error An error's outcome is never that everything was written.
console.log(written.error?.outcome === "written");
