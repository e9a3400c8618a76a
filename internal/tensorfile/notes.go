package tensorfile

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// A note that JSON cannot hold, or whose key the format uses itself, is stored percent-encoded behind this prefix.
const escapedPrefix = "escaped."

func needsEscaping(key, value string) bool {
	reserved := slices.Contains([]string{versionKey, checksumKey, kindKey, ActivationsKey}, key) ||
		strings.HasPrefix(key, StatePrefix) || strings.HasPrefix(key, escapedPrefix)
	return reserved || !utf8.ValidString(key) || !utf8.ValidString(value)
}

func escape(notes map[string]string) map[string]string {
	meta := map[string]string{}
	for key, value := range notes {
		if needsEscaping(key, value) {
			key = escapedPrefix + url.PathEscape(key)
			value = url.PathEscape(value)
		}
		meta[key] = value
	}
	return meta
}

func unescape(meta map[string]string) map[string]string {
	notes := map[string]string{}
	for key, value := range meta {
		if plainKey, plainValue, ok := unescapeNote(key, value); ok {
			notes[plainKey] = plainValue
		} else if _, shadowed := notes[key]; !shadowed {
			notes[key] = value
		}
	}
	return notes
}

// unescapeNote reports false for an entry that escape cannot have made.
func unescapeNote(key, value string) (plainKey, plainValue string, ok bool) {
	encodedKey, escaped := strings.CutPrefix(key, escapedPrefix)
	plainKey, keyErr := url.PathUnescape(encodedKey)
	plainValue, valueErr := url.PathUnescape(value)
	return plainKey, plainValue, escaped && keyErr == nil && valueErr == nil && needsEscaping(plainKey, plainValue)
}
