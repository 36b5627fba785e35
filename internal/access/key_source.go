package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	fetchTimeout    = 5 * time.Second
	largestDocument = 1 << 20
)

// A keySource downloads an issuer's JWKS.
type keySource struct {
	issuer  string
	keysURL string // empty to ask the issuer's OpenID configuration
	client  *http.Client
}

func newKeySource(issuer, keysURL string) *keySource {
	return &keySource{issuer: issuer, keysURL: keysURL, client: &http.Client{
		// Fetches are rare, and a connection that is not kept needs no closing.
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSHandshakeTimeout: fetchTimeout},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			const mostRedirects = 5
			if len(earlier) > mostRedirects || earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
				return errors.New("it redirects too often, or from HTTPS to HTTP")
			}
			return nil
		},
	}}
}

// webScheme is "http" or "https", or empty for anything that is no such URL.
func webScheme(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		return u.Scheme
	}
	return ""
}

// fetch returns the public signing keys, and passes over any others.
func (s *keySource) fetch(ctx context.Context) (keys []jose.JSONWebKey, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	address := s.keysURL
	if address == "" {
		if address, err = s.discover(ctx); err != nil {
			return nil, fmt.Errorf("the OpenID configuration: %w", err)
		}
	}
	var document struct{ Keys []json.RawMessage }
	if err := s.get(ctx, address, &document); err != nil {
		return nil, fmt.Errorf("the JWKS: %w", err)
	}
	if document.Keys == nil {
		return nil, errors.New(`the JWKS has no "keys" member`)
	}
	for _, text := range document.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) == nil && key.IsPublic() && (key.Use == "" || key.Use == "sig") {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (s *keySource) discover(ctx context.Context) (string, error) {
	var document struct {
		Issuer  string `json:"issuer"`
		KeysURL string `json:"jwks_uri"`
	}
	if err := s.get(ctx, strings.TrimSuffix(s.issuer, "/")+"/.well-known/openid-configuration", &document); err != nil {
		return "", err
	}
	if document.Issuer != s.issuer {
		return "", fmt.Errorf("it names the issuer %.200q, which --jwt-issuer must match exactly", document.Issuer)
	}
	if scheme := webScheme(document.KeysURL); scheme != "https" && scheme != webScheme(s.issuer) {
		return "", errors.New("its jwks_uri is not an HTTPS URL")
	}
	return document.KeysURL, nil
}

// get leaves the URL out of its errors, since one may hold a secret.
func (s *keySource) get(ctx context.Context, address string, document any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("its URL is malformed")
	}
	request.Header.Set("Accept", "application/json, application/jwk-set+json")
	response, err := s.client.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered with status %d", request.URL.Host, response.StatusCode)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, largestDocument)).Decode(document); err != nil {
		return fmt.Errorf("reading the answer of %s as JSON: %w", request.URL.Host, err)
	}
	return nil
}
