package once

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/test/fakekafka"
	"ackgate/test/proxytest"
)

func fakeCluster(t *testing.T) Cluster {
	const lasting = 600 * time.Millisecond
	kafka := fakekafka.Start(t, 3)
	var topics []string
	brokerIs := func(state fakekafka.State, failOver bool) Fault {
		return func(random *rand.Rand) func() {
			victim := int(kafka.LeaderFor(pick(random, topics), random.Int32N(partitions)))
			kafka.Brokers[victim].Set(state)
			if time.Sleep(lasting / 2); failOver {
				kafka.RehashCoordinators()
				for _, topic := range topics {
					for p := range partitions {
						if int(kafka.LeaderFor(topic, int32(p))) == victim {
							kafka.MoveLeader(topic, p, (victim+1+random.IntN(2))%3)
						}
					}
				}
			}
			time.Sleep(lasting / 2)
			return func() { kafka.Brokers[victim].Set(fakekafka.Up) }
		}
	}
	losingAnswers := func(key kmsg.Key) Fault {
		return func(*rand.Rand) func() {
			defer time.Sleep(lasting)
			return kafka.LoseAnswers(key)
		}
	}
	return Cluster{
		Brokers: kafka.Addrs(),
		CreateTopic: func(name string, partitions int) {
			kafka.AddTopic(name, partitions, "min.insync.replicas=2")
			topics = append(topics, name)
		},
		Faults: []Fault{
			brokerIs(fakekafka.Killed, false), brokerIs(fakekafka.Killed, true), brokerIs(fakekafka.Stalled, true),
			losingAnswers(kmsg.EndTxn), losingAnswers(kmsg.Produce),
		},
	}
}

func TestExactlyOnce(t *testing.T) {
	t.Parallel()
	WantExactlyOnce(t, proxytest.Build(t), fakeCluster(t))
}

func TestDoublesWithoutTheCheck(t *testing.T) {
	t.Parallel()
	WantDoubles(t, BuildWithoutCheck(t), fakeCluster(t))
}
