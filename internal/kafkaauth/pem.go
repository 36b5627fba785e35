package kafkaauth

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/youmark/pkcs8"

	"ackgate/internal/config"
)

var (
	errSeveralKeys = errors.New("holds more than one private key: keep only the one for Kafka")
	errKeyKind     = errors.New("has a key that is damaged, or is not RSA, ECDSA or Ed25519")

	// encoding/pem would pass over a damaged block, and needs the line breaks
	// that a properties file's continued lines lose.
	pemBlock = regexp.MustCompile(`-----BEGIN ([A-Z0-9 ]+)-----([A-Za-z0-9+/=\s]*)-----END [A-Z0-9 ]+-----`)
	pemScrap = regexp.MustCompile(`-----(BEGIN|END)|(^|\s)-{1,5}(B|BE|BEG|BEGI)?$`)
)

func decodePEM(text string, keyPassword *config.Secret) (store, error) {
	if strings.Contains(text, "Proc-Type: 4,ENCRYPTED") {
		return store{}, errors.New("has a key in OpenSSL's old encrypted form: convert it with openssl pkcs8 -topk8")
	}
	damaged := errors.New("has a PEM block that is cut short or damaged")
	if pemScrap.MatchString(pemBlock.ReplaceAllString(text, "")) {
		return store{}, damaged
	}
	var s store
	for _, block := range pemBlock.FindAllStringSubmatch(text, -1) {
		der, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(block[2]), ""))
		if err != nil {
			return store{}, damaged
		}
		switch kind := block[1]; {
		case kind == "CERTIFICATE":
			certificate, err := x509.ParseCertificate(der)
			if err != nil {
				return store{}, fmt.Errorf("has a certificate that cannot be read: %w", err)
			}
			s.certificates = append(s.certificates, certificate)
		case keyPassword == nil || !strings.HasSuffix(kind, "PRIVATE KEY"):
		case s.key != nil:
			return store{}, errSeveralKeys
		default:
			if s.key, err = decodeKey(kind, der, string(*keyPassword)); err != nil {
				return store{}, err
			}
		}
	}
	return s, nil
}

func decodeKey(kind string, der []byte, password string) (key any, err error) {
	switch kind {
	case "ENCRYPTED PRIVATE KEY":
		return decryptKey(der, password)
	case "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(der)
	case "EC PRIVATE KEY":
		key, err = x509.ParseECPrivateKey(der)
	default:
		key, err = x509.ParsePKCS8PrivateKey(der)
	}
	if err != nil {
		return nil, errKeyKind
	}
	return key, nil
}

func decryptKey(der []byte, password string) (key any, err error) {
	if password == "" {
		return nil, errors.New("has an encrypted key: set --kafka-tls-key-password or ssl.key.password")
	}
	if old, ok := parseTripleDESKey(der); ok {
		return old.decrypt(password)
	}
	// The library panics on a ciphertext or an IV of the wrong length, and a
	// reload must not end the process.
	defer func() {
		if recover() != nil {
			key, err = nil, errKeyKind
		}
	}()
	switch key, err = pkcs8.ParsePKCS8PrivateKey(der, []byte(password)); {
	case err == nil:
		return key, nil
	case strings.Contains(err.Error(), "incorrect password"):
		return nil, errKeyPassword
	}
	return nil, errors.New("has a key that is encrypted in a way that ackgate cannot read: convert it with openssl pkcs8 -topk8 -v2 aes-256-cbc")
}
