package access

import (
	"slices"
	"strings"

	"ackgate/internal/kafka"
	"ackgate/internal/policy"
	"ackgate/internal/schema/choice"
)

// Policy is one version of the clients, topic rules and sources. It never changes.
type Policy struct {
	byName, bySubject, byCertificateName map[string]*Client
	keys                                 []keyHash
	rules                                []topicRule
	hasSchemas                           bool // whether any rule names a schema
	warnings                             []string

	sources              []*Source
	sourceByName         map[string]*Source
	deduplicatingSources int
}

// Client is a caller that has authenticated. Where no clients are listed every
// caller is the nil Client, which has every right and no limit.
type Client struct {
	Name                   string
	writes, reads, manages []string // topic patterns
	groups                 []string // consumer group patterns
	limits                 limits
	usage                  *usage
}

type topicRule struct {
	pattern    string
	lowest     kafka.Acks
	standard   kafka.Acks
	hasDefault bool
	schemas    choice.Schemas
}

// newPolicy carries each client's usage over, so a reload resets no limit.
func newPolicy(parsed *policy.Policy, previous *Policy) *Policy {
	p := &Policy{byName: map[string]*Client{}, bySubject: map[string]*Client{}, byCertificateName: map[string]*Client{}}
	p.warnings = append(parsed.Warnings(), hiddenRuleWarnings(parsed.Topics)...)
	for _, c := range parsed.Clients {
		client := &Client{
			Name: c.Name, writes: c.Topics, reads: c.ReadTopics, manages: c.ManageTopics, groups: c.Groups,
			limits: limits{c.RequestsPerSecond, float64(c.BytesPerSecond)}, usage: &usage{},
		}
		if earlier := previous.byName[c.Name]; earlier != nil {
			client.usage = earlier.usage
		}
		p.byName[c.Name] = client
		for _, hash := range c.KeyHashes {
			p.keys = append(p.keys, keyHash{hash, client})
		}
		for _, subject := range c.JWTSubjects {
			p.bySubject[subject] = client
		}
		for _, name := range c.CertificateNames {
			p.byCertificateName[name] = client
		}
	}
	for _, r := range parsed.Topics {
		rule := topicRule{pattern: r.Match, lowest: kafka.AcksNone, schemas: r.Schemas}
		if lowest, ok := kafka.ParseAcks(r.MinAcks); ok {
			rule.lowest = lowest
		}
		rule.standard, rule.hasDefault = kafka.ParseAcks(r.DefaultAcks)
		p.rules = append(p.rules, rule)
		p.hasSchemas = p.hasSchemas || r.Schemas != choice.Schemas{}
	}
	return p
}

// Warnings returns what an operator should know of the policy.
func (p *Policy) Warnings() []string { return p.warnings }

// HasClients reports whether callers must authenticate.
func (p *Policy) HasClients() bool { return len(p.byName) > 0 }

// CountClientsWithGroups returns the number of listed clients that may use any consumer group.
func (p *Policy) CountClientsWithGroups() int {
	count := 0
	for _, client := range p.byName {
		if len(client.groups) > 0 {
			count++
		}
	}
	return count
}

// Acks returns a topic's default and lowest levels, by the first rule that
// matches. The default is never below the lowest.
func (p *Policy) Acks(topic string, proxyDefault kafka.Acks) (standard, lowest kafka.Acks) {
	for _, rule := range p.rules {
		switch {
		case !matches(rule.pattern, topic):
		case rule.hasDefault:
			return rule.standard, rule.lowest
		case Weaker(proxyDefault, rule.lowest):
			return rule.lowest, rule.lowest
		default:
			return proxyDefault, rule.lowest
		}
	}
	return proxyDefault, kafka.AcksNone
}

// Weaker reports whether a is a lower level of durability than b.
func Weaker(a, b kafka.Acks) bool {
	return a != b && (a == kafka.AcksNone || b == kafka.AcksAll)
}

// MayWrite is false for an internal topic, whoever asks.
func (c *Client) MayWrite(topic string) bool {
	return !IsInternal(topic) && (c == nil || anyMatches(c.writes, topic))
}

// MayRead reports whether the client may read the topic's records.
func (c *Client) MayRead(topic string) bool { return c == nil || anyMatches(c.reads, topic) }

// MaySee reports whether the client may know about the topic.
func (c *Client) MaySee(topic string) bool { return c.MayRead(topic) || c.MayWrite(topic) }

// MayManage reports whether the client may create, change and delete the topic. It is false for an
// internal topic, whoever asks.
func (c *Client) MayManage(topic string) bool {
	return !IsInternal(topic) && (c == nil || anyMatches(c.manages, topic))
}

// MayManageSomeTopic reports whether the client's manage_topics has any entry.
func (c *Client) MayManageSomeTopic() bool { return c == nil || len(c.manages) > 0 }

// MayUseGroup reports whether the client may join, see and change the consumer group.
// It says nothing about the group's topics, for which the client also needs MayRead.
func (c *Client) MayUseGroup(group string) bool { return c == nil || anyMatches(c.groups, group) }

var internalTopics = []string{"__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata"}

// IsInternal goes by name, so that it holds before Kafka has made the topic.
// Kafka lets no two names differ only in '.' and '_', so creating such a twin
// would keep it from making its own.
func IsInternal(topic string) bool {
	return topic != "" && (topic[0] == '_' || topic[0] == '.') && slices.Contains(internalTopics, strings.ReplaceAll(topic, ".", "_"))
}

// SameTopic reports whether two names differ at most in '.' and '_'. Kafka lets only one of such
// topics exist.
func SameTopic(a, b string) bool {
	return len(a) == len(b) && strings.ReplaceAll(a, ".", "_") == strings.ReplaceAll(b, ".", "_")
}
