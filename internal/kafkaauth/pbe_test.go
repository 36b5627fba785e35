package kafkaauth

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"testing"
)

func TestATripleDESKeyFromOpenSSLOpens(t *testing.T) {
	// A throwaway key, from openssl pkcs8 -topk8 -v1 PBE-SHA1-3DES.
	der, err := base64.StdEncoding.DecodeString("MFgwHAYKKoZIhvcNAQwBAzAOBAihKf2dpP2ALwICCAAEOBu7vSpSnSdYvO2sd91ESXyGS/OlkE6trT1V2P4LqmhNDqS5ADb6uRiY9cyC8CkEe/0DK1HAljmK")
	check(t, err)
	key, err := decryptKey(der, "hunter2")
	check(t, err)
	if got := fmt.Sprintf("%x", key.(ed25519.PrivateKey).Public()); got != "89e2bf29680d776539158085724458311bd20b28a308fd25d7bcc6097f57e9f6" {
		t.Errorf("got the public key %s", got)
	}
	if _, err := decryptKey(der, "wrong"); !errors.Is(err, errKeyPassword) {
		t.Errorf("got %v, want %v", err, errKeyPassword)
	}
}
