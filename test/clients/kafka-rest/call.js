// Usage: node call.js BASE_URL CALL
// Makes one of the calls below with kafka-rest, and prints what its callback got.
"use strict";

const KafkaRest = require("kafka-rest");

const [url, name] = process.argv.slice(2);
const kafka = new KafkaRest({ url });
const base64 = (text) => Buffer.from(text).toString("base64");

/** Passes on a view of the result, since the library's objects refer to their client. */
const showing = (view, done) => (error, result) => done(error, error ? undefined : view(result));
const raw = (resource) => resource.raw;

const calls = {
  topic: (done) => kafka.topic("plain").produce("café", Buffer.from([0, 255]), { value: null }, done),
  partition: (done) => kafka.topicPartition("placed", 2).produce("by path", done),
  recordPartition: (done) => kafka.topic("placed").produce({ partition: 1, value: "by record" }, done),
  keys: (done) => kafka.topic("keyed").produce([..."abcdefgh"].map((key) => ({ key, value: `of ${key}` })), done),
  binarySchema: (done) =>
    kafka.topic("binary").produce(new KafkaRest.BinarySchema(), { key: base64("k"), value: base64("v") }, done),
  avro: (done) => kafka.topic("untouched").produce(new KafkaRest.AvroSchema("string"), "never", done),
  refused: (done) => kafka.topic("refusing").produce("never", done),
  produceToMissing: (done) => kafka.topic("missing").produce("never", done),

  brokers: (done) => kafka.brokers.list(showing((brokers) => brokers.map(({ id }) => id).sort(), done)),
  topics: (done) => kafka.topics.list(showing((topics) => topics.map((topic) => topic.name).sort(), done)),
  getTopic: (done) =>
    kafka.topics.get("placed", showing((topic) => ({
      name: topic.raw.name, retention: topic.raw.configs["retention.ms"], partitions: topic.raw.partitions,
    }), done)),
  partitions: (done) => kafka.topic("placed").partitions.list(showing((partitions) => partitions.map(raw), done)),
  getPartition: (done) => kafka.topic("placed").partitions.get(1, showing(raw, done)),
  getMissingTopic: (done) => kafka.topics.get("missing", showing(raw, done)),
  getMissingPartition: (done) => kafka.topic("placed").partitions.get(9, showing(raw, done)),
};

calls[name]((error, result) => {
  const failure = error && { status: error.status, code: error.data?.error_code, message: error.message };
  console.log(JSON.stringify({ error: failure, result }));
});
