// Command sink is a kfake cluster that acknowledges records and keeps none. It
// prints its brokers' addresses, and serves until it is killed.
package main

import (
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/twmb/franz-go/pkg/kfake"
)

func main() {
	brokers := flag.Int("brokers", 1, "how many brokers")
	partitions := flag.Int("partitions", 6, "for each topic")
	flag.Parse()

	cluster, err := kfake.NewCluster(kfake.NumBrokers(*brokers), kfake.BlackholeProduce(), kfake.SeedTopics(int32(*partitions), "t0"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(cluster.ListenAddrs(), ","))
	select {}
}
