package access

import (
	"crypto/rand"
	"crypto/sha256"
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
