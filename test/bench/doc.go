// Package bench measures the real program, in a process of its own. make bench runs it, and
// docs/performance.md lists the benchmarks and keeps the figures that a user needs. The benchmarks
// print all others, and each one's comment has its method.
//
// These hold unless a benchmark's comment says otherwise:
//
//   - ackgate has its default settings, so metrics and the access log are on.
//   - wrk sends records with a key and a JSON value of 200 bytes, over 64 connections, at acks=all,
//     to one topic of six partitions. An answer other than 2xx voids a run.
//   - The load, the proxy and the brokers share the machine's cores. Rates on a shared machine move by
//     a third or more from minute to minute. So the things that are compared take turns, and a ratio
//     is the median of the rounds' ratios.
//   - A cell is the median of the runs, with the least and the greatest in brackets.
//
// The files with the build tag kafka run against Apache Kafka. The others run against in-memory
// brokers, which are franz-go's kfake: either the program in sink, which keeps no record, or
// package fakekafka, where a benchmark needs faults.
package bench
