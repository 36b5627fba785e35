// Command sink is a kfake cluster that acknowledges records and keeps none. Its
// topics are t0, t1 and so on. It prints its brokers' addresses, and serves
// until it is killed.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"strings"

	"github.com/twmb/franz-go/pkg/kfake"
)

func main() {
	brokers := flag.Int("brokers", 1, "how many brokers")
	topics := flag.Int("topics", 1, "how many topics")
	partitions := flag.Int("partitions", 6, "for each topic")
	delay := flag.Duration("delay", 0, "added to each round trip")
	flag.Parse()

	listen := func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		if err != nil || *delay == 0 {
			return listener, err
		}
		return distantListener{listener, *delay}, nil
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(*brokers), kfake.BlackholeProduce(), kfake.ListenFn(listen))
	if err != nil {
		log.Fatal(err)
	}
	for t := range *topics {
		topic := fmt.Sprint("t", t)
		if err := cluster.CreateTopic(topic, int32(*partitions), nil); err != nil {
			log.Fatal(err)
		}
		// kfake picks leaders at random, which would make runs differ.
		for p := range *partitions {
			if err := cluster.MoveTopicPartition(topic, int32(p), int32((t+p)%*brokers)); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Println(strings.Join(cluster.ListenAddrs(), ","))
	select {}
}
