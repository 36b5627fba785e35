package api

import (
	"ackgate/internal/access"
	"ackgate/internal/api/problem"
)

// CheckTopicAdmin refuses the request unless --topic-admin is on.
func (x *Exchange) CheckTopicAdmin() *problem.Problem {
	if !x.server.settings.TopicAdmin {
		return problem.New(problem.Forbidden, "changing topics is off; start ackgate with --topic-admin, or use Kafka's own tools")
	}
	return nil
}

// AuthorizeChange returns a problem unless the caller may create, change and delete the topic. It
// makes that the request's topic. A route whose body names the topic must call it by itself.
func (x *Exchange) AuthorizeChange(topic string) *problem.Problem {
	p := x.CheckTopicAdmin()
	if p != nil {
		return p
	}
	p = checkTopicName(topic)
	if p != nil {
		return p
	}
	x.topic = topic
	x.changesTopic = true
	return x.server.authorizeTopic(ManagesTopic, x.client, topic)
}

// admitManager returns a problem unless the caller may manage at least one topic.
func (x *Exchange) admitManager() *problem.Problem {
	if x.client.MayManageSomeTopic() {
		return nil
	}
	return problem.New(problem.Forbidden, "this route needs a client that has manage_topics, and client %q has none; use another key, or have that right added", x.client.Name)
}

// Allows reports whether the caller would pass a Rule that is about a topic, if the route were
// about this one.
func (x *Exchange) Allows(r Rule, topic string) bool {
	return x.server.authorizeTopic(r, x.client, topic) == nil
}

// mayManage is false without --topic-admin. manage_topics then only lets a client register schemas.
func (s *server) mayManage(client *access.Client, topic string) bool {
	return s.settings.TopicAdmin && client.MayManage(topic)
}

// maySee reports whether the client has any right to the topic, and so may see its metadata.
func (s *server) maySee(client *access.Client, topic string) bool {
	return client.MaySee(topic) || s.mayManage(client, topic)
}
