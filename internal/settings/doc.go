// Package settings turns tagged structs into configuration keys.
//
// A key is declared once, beside its field:
//
//	Phi float64 `key:"phi" default:"0.97" range:"[0, 1]" help:"Share of the spread that is left after a day."`
//
// Defaults, decoding, validation, help text and the saved config all come from
// these tags:
//
//	key      the name in a config; a field without it is not a setting
//	help     one or two sentences
//	unit     what the number counts, if anything
//	default  the value, in YAML, when none is given
//	range    for numbers and lists of them, an interval such as [0, 1) or (0, 1e6]
//	length   for lists, an interval for the number of entries
//	bare     for a list of texts, "true" lets it be written with no brackets, as a or a,b
//	oneof    for text, the allowed words, separated by spaces
//
// A field is a bool, int, float64, string, []int or []string, or a json.RawMessage for a
// mapping that is passed on whole. The keys of an embedded
// struct count as the outer struct's, which can give them defaults of its own
// with a tag such as defaults:"rate=0.003 activation=tanh", or leave some out with
// omit:"free_close". A malformed tag is a programmer's mistake, and panics.
package settings
