// Command plain is the benchmarks' baseline: the proxy that one writes first.
// It has chi, encoding/json into structs, one idempotent sarama SyncProducer and
// a result for each record, with no limits, deadlines, checks, logs or metrics.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"

	"github.com/IBM/sarama"
	"github.com/go-chi/chi/v5"
)

type request struct {
	Records []struct {
		Key   string          `json:"key"`
		Value json.RawMessage `json:"value"`
	} `json:"records"`
}

type result struct {
	Partition int32 `json:"partition"`
	Offset    int64 `json:"offset"`
}

func main() {
	brokers := flag.String("brokers", "", "comma-separated addresses")
	flag.Parse()

	config := sarama.NewConfig()
	config.Producer.Idempotent = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Return.Successes = true
	config.Net.MaxOpenRequests = 1
	producer, err := sarama.NewSyncProducer(strings.Split(*brokers, ","), config)
	if err != nil {
		log.Fatal(err)
	}
	router := chi.NewRouter()
	router.Post("/topics/{topic}/records", func(w http.ResponseWriter, r *http.Request) { write(producer, w, r) })

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	log.Fatal(http.Serve(listener, router))
}

func write(producer sarama.SyncProducer, w http.ResponseWriter, r *http.Request) {
	var body request
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	topic := chi.URLParam(r, "topic")
	messages := make([]*sarama.ProducerMessage, len(body.Records))
	for i, record := range body.Records {
		messages[i] = &sarama.ProducerMessage{Topic: topic, Key: sarama.StringEncoder(record.Key), Value: sarama.ByteEncoder(record.Value)}
	}
	if err := producer.SendMessages(messages); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	results := make([]result, len(messages))
	for i, message := range messages {
		results[i] = result{message.Partition, message.Offset}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string][]result{"results": results})
}
