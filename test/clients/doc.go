// Package clients tests ackgate with the senders in examples/ and with other
// people's clients. Its tests have the build tag clients: run make test-clients.
package clients
