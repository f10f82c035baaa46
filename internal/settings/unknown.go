package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/shoal-rl/shoal/internal/translate"
)

// These start the full keys of agents, and of a search's ranges.
const (
	agentsPrefix = "agents."
	rangesPrefix = "search.ranges."
)

// translated advises on a word that is another library's name, and is empty for any other. The word
// follows the prefix of a section, which allows some words. A key of that section is shown after the lead.
func translated(prefix, word string, allowed []string, lead string) string {
	inAgent := strings.HasPrefix(strings.ToLower(prefix), agentsPrefix) && len(prefix) > len(agentsPrefix)
	var keys []string
	if inAgent {
		keys = allowed
	}
	row, suits := translate.Find(word, keys)
	if row == nil {
		return ""
	}
	if row.InRange {
		if strings.HasPrefix(prefix, rangesPrefix) {
			return " (" + row.Advice(lead+row.Ours) + ")"
		}
		return ""
	}
	slip := slices.ContainsFunc(allowed, func(other string) bool { return levenshtein.ComputeDistance(word, other) == 1 })
	switch {
	case suits:
		return " (" + row.Advice(lead+row.Ours) + ")"
	case slip && row.Ours != word+"s":
		return ""
	case row.Outside:
		return " (" + row.Advice(row.Ours) + ")"
	case inAgent && row.Ours != "":
		return fmt.Sprintf(" (in shoal that is %s, which this kind of agent does not have)", row.Ours)
	case inAgent:
		return " (this kind of agent has no such setting)"
	}
	return " (" + row.Advice(agentsPrefix+"NAME."+row.Ours) + ")"
}

// UnknownKey words the error for a key that is written in a section which does not allow it.
func UnknownKey(path, word string, allowed []string) string {
	advice := translated(path+".", word, allowed, "")
	if advice == "" {
		advice = suggest(word, allowed)
	}
	return fmt.Sprintf("unknown key%s; allowed: %s", advice, strings.Join(allowed, ", "))
}

// unknownOverride words the error for a full key that nothing has looked up.
func (s *Source) unknownOverride(key string) string {
	if within := s.wordsAfter(key + "."); within != nil {
		return "it is a group of keys, which are set one by one; allowed: " + listAfter(key+".", within)
	}
	prefix := key
	var allowed []string
	for allowed == nil && prefix != "" {
		prefix = prefix[:strings.LastIndex(strings.TrimSuffix(prefix, "."), ".")+1]
		allowed = s.wordsAfter(prefix)
	}
	words := strings.Split(key[len(prefix):], ".")
	if slices.ContainsFunc(allowed, func(other string) bool { return strings.EqualFold(other, words[0]) }) {
		return fmt.Sprintf("in this study %s has no keys within it; give it as a whole", prefix+words[0])
	}
	return fmt.Sprintf("unknown key%s; allowed: %s", s.advise(prefix, words, allowed), listAfter(prefix, allowed))
}

// advise guesses what was meant by a key whose words go wrong after a prefix.
func (s *Source) advise(prefix string, words, allowed []string) string {
	wrong := words[0]
	if row, _ := translate.Find(wrong, nil); row != nil {
		for _, word := range slices.Backward(words) { // policy_kwargs.net_arch says more than policy_kwargs
			if advice := translated(prefix, word, allowed, prefix); advice != "" {
				return advice
			}
		}
	}
	if best, near := nearest(wrong, allowed); near {
		return fmt.Sprintf(" (did you mean %s?)", strings.Join(append([]string{prefix + best}, words[1:]...), "."))
	}
	// The key may lack its start, as phi and ppo.rate do.
	for _, known := range s.known {
		if prefix == "" && strings.HasSuffix(known, "."+strings.Join(words, ".")) {
			return fmt.Sprintf(" (did you mean %s?)", known)
		}
	}
	return ""
}

// wordsAfter lists the words that follow a prefix in the keys that were looked up.
func (s *Source) wordsAfter(prefix string) (words []string) {
	for _, key := range s.known {
		if rest, ok := cutPrefixFold(key, prefix); ok && !slices.Contains(s.refused, key) {
			word, _, _ := strings.Cut(rest, ".")
			if !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

func cutPrefixFold(text, prefix string) (rest string, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return "", false
	}
	return text[len(prefix):], true
}

func listAfter(prefix string, words []string) string {
	return prefix + strings.Join(words, ", "+prefix)
}

// Refuse returns an error with the reason if a key, or any key within it, is given. Later errors do not list it as allowed.
func (s *Section) Refuse(key, reason string) error {
	if s.Has(key) {
		return s.Errorf(key, "%s", reason)
	}
	full := join(s.path, key)
	s.source.refused = append(s.source.refused, full)
	for _, o := range s.source.overrides {
		if _, within := cutPrefixFold(o.Key, full+"."); within {
			return fmt.Errorf("%s: %s: %s", o.Flag, o.Key, reason)
		}
	}
	return nil
}
