package cluster

import (
	"context"
	"time"

	"go.uber.org/zap"

	"ackgate/internal/background"
	"ackgate/internal/kafka"
	"ackgate/internal/kafka/conn"
)

const (
	// refreshInterval is the time between refreshes while all is well.
	refreshInterval = 3 * time.Second
	// UnhealthyRefreshInterval is the same while Kafka or a topic in use is unhealthy.
	UnhealthyRefreshInterval = 250 * time.Millisecond
	// MinRefreshInterval is the least time between refreshes, however often they are asked for.
	MinRefreshInterval = 100 * time.Millisecond
	// minConfigInterval is the least time between refreshes of the topics' configs.
	minConfigInterval = time.Second
	// throttledConfigInterval is the same while a broker throttles this proxy.
	throttledConfigInterval = 30 * time.Second

	// outageAfter is how long every broker may be silent before Kafka counts as down.
	// The request goes on, and a late answer still ends the outage.
	outageAfter = 2 * time.Second
)

func (c *Cache) refreshLoop(ctx context.Context) {
	var refreshedAt time.Time
	for ctx.Err() == nil {
		brokers := c.Brokers()
		if time.Since(refreshedAt) < refreshInterval {
			// Something looks wrong, and the reason may be the last broker's answer.
			brokers = c.OtherBrokersFirst()
		}
		refreshedAt = time.Now()
		c.refreshing.Lock()
		c.refresh(ctx, brokers)
		c.refreshing.Unlock()

		interval := refreshInterval
		if !c.isHealthy() {
			interval = UnhealthyRefreshInterval
		}
		background.Sleep(ctx, MinRefreshInterval)
		background.SleepOrWake(ctx, interval-MinRefreshInterval, c.refreshWanted)
	}
}

// RefreshNow asks Kafka for the metadata and the configs of the topics in use. When it returns, the
// cache shows Kafka's answer, or an outage if there was none. It first waits for a refresh that is
// under way, so that no older result follows its own.
func (c *Cache) RefreshNow(ctx context.Context) {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	c.configsRefreshedAt = time.Time{}
	c.refresh(ctx, c.Brokers())
}

// refresh updates the topics in use, and their configs if those are due. It needs c.refreshing held.
func (c *Cache) refresh(ctx context.Context, brokers []string) {
	answer, err := c.fetchOrDeclareOutage(ctx, brokers, c.topicsToRefresh())
	if err != nil {
		return
	}
	c.update(answer)
	if time.Since(c.configsRefreshedAt) >= c.configInterval(answer.from) {
		c.configsRefreshedAt = time.Now()
		c.updateConfigs(c.fetchConfigs(ctx, answer), answer.askedAt)
	}
	c.admin.KeepOnly(c.Brokers())
}

// configInterval is longer under a quota on request time, which every request uses up.
func (c *Cache) configInterval(broker string) time.Duration {
	if c.admin.Quotas().Recent(broker, conn.OtherRequests).Pause > 0 {
		return throttledConfigInterval
	}
	return minConfigInterval
}

// topicsToRefresh lists the topics in use, and forgets the others.
func (c *Cache) topicsToRefresh() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	// A nil list would ask for every topic.
	names := []string{}
	for name, entry := range c.topics {
		used := entry.used.Swap(false)
		if used {
			entry.usedAt = now
		}
		if now.Sub(entry.usedAt) > forgetAfter {
			delete(c.topics, name)
		} else if entry.gone == nil {
			names = append(names, name)
		}
	}
	return names
}

// isHealthy reports whether Kafka answers, no topic is suspected to be gone, and every
// topic that was used lately can be written at acks=all.
func (c *Cache) isHealthy() bool {
	if c.Outage() != nil {
		return false
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, entry := range c.topics {
		if entry.gone != nil {
			continue
		}
		usedLately := entry.used.Load() || time.Since(entry.usedAt) <= refreshInterval
		if !entry.missedAt.IsZero() || (usedLately && !isWritable(entry.topic)) {
			return false
		}
	}
	return true
}

func isWritable(topic *kafka.Topic) bool {
	for number := range topic.Partitions {
		if !topic.Writable(int32(number), kafka.AcksAll) {
			return false
		}
	}
	return true
}

// fetchOrDeclareOutage fetches topics, and declares an outage if that fails or is slow.
// No other request declares one, because a caller's long list of topics may be slow on
// a healthy cluster.
func (c *Cache) fetchOrDeclareOutage(ctx context.Context, brokers, names []string) (*metadata, error) {
	declared := make(chan struct{})
	overdue := time.AfterFunc(outageAfter+c.admin.Quotas().ExpectedDelay(brokers[0]), func() {
		defer close(declared)
		c.declareOutage(c.admin.WhySilent())
		c.admin.ReportFailure(brokers[0])
	})
	answer, err := c.fetchTopics(ctx, brokers, topicsQuery{names: names})
	stoppedInTime := overdue.Stop()
	if !stoppedInTime {
		<-declared
	}

	if err == nil {
		// The timer may have fired just after the answer ended the outage.
		c.endOutage()
	} else if ctx.Err() == nil {
		c.declareOutage(err)
	}
	return answer, err
}

func (c *Cache) noteAnswer(from string, brokers []string) {
	c.mu.Lock()
	c.preferred = from
	c.brokers = brokers
	c.mu.Unlock()
	c.endOutage()
}

func (c *Cache) endOutage() {
	c.reached.Store(true)
	earlier := c.outage.Swap(nil)
	if earlier != nil {
		c.log.Info("Kafka is reachable", zap.Strings("brokers", c.Brokers()))
		c.changes.Announce()
	}
}

// declareOutage logs once for each outage, which includes the one that a Cache starts in.
func (c *Cache) declareOutage(err error) {
	earlier := c.outage.Swap(conn.ExplainNoAnswer("Kafka", err))
	warnedBefore := c.warned.Swap(true)
	if earlier == nil || !warnedBefore {
		c.log.Warn("Kafka is unavailable; writes wait for it until their deadlines", zap.Strings("tried", c.Brokers()), zap.Error(err))
	}
}
