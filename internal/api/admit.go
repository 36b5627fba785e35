package api

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"ackgate/internal/access"
	"ackgate/internal/api/cors"
	"ackgate/internal/api/problem"
	"ackgate/internal/decode"
)

// A Rule is what a route asks of its caller. The zero value is no rule, and
// lets nobody in.
type Rule int

// The rules. Those from WritesTopic to ManagesTopic are about the path's {topic}.
const (
	// AnyClient is for a route with no {topic}. Its handler may show only the
	// topics that the client may see, and use only those that authorizeTopic allows.
	AnyClient Rule = iota + 1
	WritesTopic
	ReadsTopic
	// WritesOrReadsTopic is for a route that shows a topic's metadata. With --topic-admin, a client
	// that may manage the topic passes it too.
	WritesOrReadsTopic
	// ManagesTopic is for a route that creates, changes or deletes a topic. It needs --topic-admin.
	ManagesTopic
	// ManagesSomeTopic is for a route with no {topic} that needs at least one entry in the client's
	// manage_topics.
	ManagesSomeTopic
	// OfSource is for a route whose {name} is a source's. That source says who may call.
	OfSource
	// UsesGroup is for a route whose {group} is a consumer group. It needs --consume. Its handler
	// must check each topic with AuthorizeReads or ReadCursor.
	UsesGroup
	// Anyone is for a route that needs no credentials. Its handler must show nothing of Kafka or
	// of the configuration.
	Anyone
)

// admit decides whether a request reaches its handler. It touches neither the
// body nor Kafka, so a refusal holds no memory and cannot show what exists.
func (s *server) admit(r Rule, x *Exchange) *problem.Problem {
	if r == Anyone {
		return nil
	}
	if r == OfSource {
		return s.admitToSource(x)
	}
	p := s.admitClient(x)
	if p != nil || r == AnyClient {
		return p
	}
	if r == ManagesSomeTopic {
		return x.admitManager()
	}
	if r == UsesGroup {
		return x.admitToGroup(x.PathParameter("group"))
	}
	topic := x.PathParameter("topic")
	if r == ManagesTopic {
		return x.AuthorizeChange(topic)
	}
	p = s.authorizeTopic(r, x.client, topic)
	if p == nil || p.Code != problem.InvalidRequest {
		x.topic = topic
	}
	return p
}

// admitClient authenticates the caller, and counts the request against its limits.
func (s *server) admitClient(x *Exchange) *problem.Problem {
	p := s.authenticate(x)
	if p != nil {
		return p
	}
	excess := x.client.Admit(x.started, x.request.ContentLength != 0)
	if excess != nil {
		return x.refuseExcess("client", x.client.Name, excess)
	}
	return nil
}

// authenticate sets x.policy and x.client, or refuses the request's credentials or origin.
func (s *server) authenticate(x *Exchange) *problem.Problem {
	p := x.checkOrigin()
	if p != nil {
		return p
	}
	x.policy = s.settings.Gate.Policy()
	var err error
	x.client, err = s.settings.Gate.Authenticate(x.policy, x.request)
	switch {
	case errors.Is(err, access.ErrIssuerUnavailable):
		return problem.New(problem.IssuerUnavailable, "%v", err)
	case err != nil:
		x.writer.Header()["Www-Authenticate"] = challengesFor(x.request)
		return problem.New(problem.Unauthenticated, "%v", err)
	case x.client != nil && x.isForeignWrite() && !cors.HasBearer(x.request):
		return problem.New(problem.Forbidden, "a page that only the * in %s allows must send its key as a Bearer token; do that, or list its origin", x.originsSetting())
	}
	return nil
}

// challengesFor returns the WWW-Authenticate values of a 401. A browser answers a Basic challenge
// with its own login dialog, so a page that asks for the key itself can have that one left out.
func challengesFor(request *http.Request) []string {
	const bearer, basic = `Bearer realm="ackgate"`, `Basic realm="ackgate"`
	if request.Header.Get("X-Requested-With") == "fetch" {
		return []string{bearer}
	}
	return []string{bearer, basic}
}

// Reauthorize checks the caller's credentials and its right to the route's topic again. It is for
// a request that lasts long enough for a token to expire, or for the configuration to change.
func (x *Exchange) Reauthorize(r Rule) *problem.Problem {
	known := x.client
	p := x.server.authenticate(x)
	if p != nil {
		// What it has done so far still goes under its name in the log and metrics.
		x.client = known
		return p
	}
	return x.server.authorizeTopic(r, x.client, x.topic)
}

// refuseExcess returns the problem of a client or a source that is over a limit, and sets Retry-After.
func (x *Exchange) refuseExcess(kind, name string, excess *access.Excess) *problem.Problem {
	x.writer.Header().Set("Retry-After", strconv.FormatInt(excess.Seconds(), 10))
	return excessProblem(kind, name, excess)
}

func excessProblem(kind, name string, excess *access.Excess) *problem.Problem {
	limit := strconv.FormatFloat(excess.Limit, 'f', -1, 64)
	return problem.New(problem.RateLimited, "%s %q is over its %s of %s", kind, name, excess.Setting, limit).
		Advise("send again in %d s", excess.Seconds())
}

// ClientName returns the name of the request's client. It is empty where no clients are listed.
func (x *Exchange) ClientName() string {
	if x.client == nil {
		return ""
	}
	return x.client.Name
}

func (s *server) authorizeTopic(r Rule, client *access.Client, topic string) *problem.Problem {
	var may func(*access.Client, string) bool
	var right string
	switch r {
	case WritesTopic:
		may, right = (*access.Client).MayWrite, "topics"
	case ReadsTopic:
		may, right = (*access.Client).MayRead, "read_topics"
	case WritesOrReadsTopic:
		may, right = s.maySee, "topics or read_topics"
	case ManagesTopic:
		may, right = s.mayManage, "manage_topics"
	default:
		return problem.New(problem.Forbidden, "this route has no access rule, so nobody may use it; please report this bug")
	}
	p := checkTopicName(topic)
	if p != nil {
		return p
	}
	switch {
	case s.holdsReceipts(topic):
		return problem.New(problem.Forbidden, "this topic holds ackgate's own receipts (--idempotency-topic), and no caller may write, read or change it; choose another")
	case may(client, topic):
		return nil
	case r == WritesTopic && access.IsInternal(topic):
		return problem.New(problem.Forbidden, "topic %q belongs to Kafka itself and cannot be written; choose another", topic)
	case r == ManagesTopic && access.IsInternal(topic):
		return problem.New(problem.Forbidden, "topic %q belongs to Kafka itself and cannot be changed; choose another", topic)
	}
	return problem.New(problem.Forbidden, "this topic matches none of the %s of client %q; choose another, or have it added there", right, client.Name)
}

// holdsReceipts is also true of a name that differs only in '.' and '_', since
// creating that would keep Kafka from making the topic itself.
func (s *server) holdsReceipts(topic string) bool {
	r := s.settings.Receipts
	return r != nil && access.SameTopic(topic, r.Topic())
}

// checkTopicName refuses a name that Kafka would not allow.
func checkTopicName(name string) *problem.Problem {
	const longest = 249
	illegal := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-'
	}
	if name == "" || name == "." || name == ".." || len(name) > longest || strings.ContainsFunc(name, illegal) {
		return problem.New(problem.InvalidRequest, "%s is not a legal topic name; use 1 to %d ASCII letters, digits, '.', '_' and '-'", decode.Quote(name), longest)
	}
	return nil
}

// ChargeBody counts the body so far against the limits of its client and its source. It is told
// both the size as sent and the size decompressed, and the larger one counts.
func (x *Exchange) ChargeBody(size int64) {
	if size <= x.charged {
		return
	}
	if x.client != nil || x.sourceLimiter != nil {
		now := time.Now()
		x.client.Spend(now, size-x.charged)
		x.sourceLimiter.Spend(now, size-x.charged)
	}
	x.charged = size
}
