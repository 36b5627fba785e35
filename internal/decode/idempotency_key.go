package decode

import "strings"

// LongestKey is the most characters in an Idempotency-Key, without its quotes.
const LongestKey = 255

// IdempotencyKey reads the header's values. The key may be bare, or quoted as a
// string of RFC 8941, which is the same key.
func IdempotencyKey(values []string) (string, error) {
	const advice = "give each request a key of its own, such as a UUID"
	if len(values) != 1 {
		return "", invalidf("the request has %d Idempotency-Key headers; send one", len(values))
	}
	key := values[0]
	if strings.HasPrefix(key, `"`) {
		var whole bool
		if key, whole = unquote(key); !whole {
			return "", invalidf(`Idempotency-Key starts with a quote, and is not one quoted string; end it with a quote and write \" and \\ inside, or send it bare`)
		}
	}
	switch {
	case strings.TrimSpace(key) == "":
		return "", invalidf("Idempotency-Key is empty; %s", advice)
	case strings.ContainsFunc(key, func(c rune) bool { return c < ' ' || c > '~' }):
		// Clients encode other characters in different ways, which would make two keys of one.
		return "", invalidf("Idempotency-Key holds a character that is not printable ASCII; %s", advice)
	case len(key) > LongestKey:
		return "", invalidf("Idempotency-Key has %d characters, and may have %d; %s", len(key), LongestKey, advice)
	}
	return key, nil
}

func unquote(text string) (_ string, whole bool) {
	var content []byte
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return string(content), i == len(text)-1
		case '\\':
			if i++; i == len(text) || text[i] != '"' && text[i] != '\\' {
				return "", false
			}
		}
		content = append(content, text[i])
	}
	return "", false
}
