package access

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// A certificateVerifier checks the chain for each request and not in the
// handshake, which only proves that the caller has the key. So an open
// connection outlives neither its certificate nor its authority.
type certificateVerifier struct {
	authorities func() *x509.CertPool
}

// A verification is the last success on one connection.
type verification struct {
	authorities *x509.CertPool
	until       time.Time
}

type verificationKey struct{}

// ConnContext is for http.Server. It spares a connection's later requests the
// cost of verifying its certificate.
func ConnContext(ctx context.Context, _ net.Conn) context.Context {
	return context.WithValue(ctx, verificationKey{}, new(atomic.Pointer[verification]))
}

func (v *certificateVerifier) verify(request *http.Request) error {
	authorities := v.authorities()
	memory, _ := request.Context().Value(verificationKey{}).(*atomic.Pointer[verification])
	if memory != nil {
		if last := memory.Load(); last != nil && last.authorities == authorities && time.Now().Before(last.until) {
			return nil
		}
	}

	presented := request.TLS.PeerCertificates
	options := x509.VerifyOptions{Roots: authorities, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	for _, intermediate := range presented[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	chains, err := presented[0].Verify(options)
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return errors.New("the client certificate has expired or is not valid yet; renew it")
	} else if err != nil {
		return errors.New("the client certificate was not issued for client authentication by an authority in --tls-client-ca; send one that was, with its intermediates")
	}
	if memory != nil {
		until := presented[0].NotAfter
		for _, certificate := range chains[0] {
			if certificate.NotAfter.Before(until) {
				until = certificate.NotAfter
			}
		}
		memory.Store(&verification{authorities, until})
	}
	return nil
}

func certificateNames(certificate *x509.Certificate) []string {
	names := append([]string{certificate.Subject.CommonName}, certificate.DNSNames...)
	for _, uri := range certificate.URIs {
		names = append(names, uri.String())
	}
	return names
}
