package access

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
)

// NewKey makes an API key of 256 random bits, and the hash that stands for it
// in a client's key_sha256. The prefix lets secret scanners find a leaked one.
func NewKey() (key, sha256Hex string) {
	var random [32]byte
	// It cannot fail: crypto/rand stops the program instead.
	_, _ = rand.Read(random[:])
	key = "ackgate_" + hex.EncodeToString(random[:])
	sum := sha256.Sum256([]byte(key))
	return key, hex.EncodeToString(sum[:])
}

type keyHash struct {
	sum    [sha256.Size]byte
	client *Client
}

// clientWithKey compares with every hash, each in constant time.
func (p *Policy) clientWithKey(key string) *Client {
	sum, found := sha256.Sum256([]byte(key)), -1
	for i := range p.keys {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(sum[:], p.keys[i].sum[:]), i, found)
	}
	if found < 0 {
		return nil
	}
	return p.keys[found].client
}
