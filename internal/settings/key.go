package settings

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Key is one setting of one struct.
type Key struct {
	Name, Help, Unit, Default string

	field   reflect.Value
	values  interval
	length  interval
	choices []string
	bare    bool
}

// Keys lists the settings of the structs pointed to, in the order of their fields.
func Keys(structs ...any) []Key {
	var keys []Key
	for _, s := range structs {
		if s == nil {
			continue
		}
		value := reflect.ValueOf(s).Elem()
		for _, f := range reflect.VisibleFields(value.Type()) {
			if isInline(f) {
				keys = append(keys, Keys(value.FieldByIndex(f.Index).Interface())...)
			}
			name, outer := f.Tag.Get("key"), value.Type().Field(f.Index[0]).Tag
			if name == "" || slices.Contains(strings.Fields(outer.Get("omit")), name) {
				continue
			}
			k := newKey(f.Tag, value.FieldByIndex(f.Index))
			for _, pair := range strings.Fields(outer.Get("defaults")) {
				if own, ok := strings.CutPrefix(pair, k.Name+"="); ok {
					k.Default = own
				}
			}
			keys = append(keys, k)
		}
	}
	return keys
}

// Values returns the present value of each key of a struct, by its name.
func Values(s any) map[string]string {
	values := map[string]string{}
	for _, k := range Keys(s) {
		values[k.Name] = k.Value()
	}
	return values
}

// isInline is true for a field of type any that points to a further struct of keys, or is nil.
func isInline(f reflect.StructField) bool { return f.Tag.Get("keys") == "inline" }

func newKey(tag reflect.StructTag, field reflect.Value) Key {
	k := Key{
		Name: tag.Get("key"), Help: tag.Get("help"), Unit: tag.Get("unit"), Default: tag.Get("default"),
		field: field, choices: strings.Fields(tag.Get("oneof")), bare: tag.Get("bare") == "true",
	}
	switch field.Interface().(type) {
	case bool, string, json.RawMessage:
	case int, float64:
		k.values = parseInterval(k.Name, tag.Get("range"))
	case []int:
		k.values = parseInterval(k.Name, tag.Get("range"))
		k.length = parseInterval(k.Name, tag.Get("length"))
	case []string:
		k.length = parseInterval(k.Name, tag.Get("length"))
	default:
		panic(fmt.Sprintf("settings: key %s has the unsupported type %s", k.Name, field.Type()))
	}
	return k
}

// Allowed describes the values that the key takes.
func (k Key) Allowed() string {
	switch k.field.Interface().(type) {
	case json.RawMessage:
		return "a mapping, as in {key: value}"
	case bool:
		return "true or false"
	case int:
		return "a whole number " + k.values.String()
	case float64:
		return "a number " + k.values.String()
	case []string:
		return fmt.Sprintf("a list of %s to %s texts", decimal(k.length.low), decimal(k.length.high))
	case []int:
		return fmt.Sprintf("a list of %s to %s whole numbers, each %s", decimal(k.length.low), decimal(k.length.high), k.values)
	}
	if len(k.choices) > 0 {
		return "one of " + strings.Join(k.choices, ", ")
	}
	return "text"
}

// Choices lists the words that the key takes, if it takes only some.
func (k Key) Choices() []string { return k.choices }

// IsFloat reports whether the key takes fractions.
func (k Key) IsFloat() bool { return k.field.Kind() == reflect.Float64 }

// IsWhole reports whether the key takes a whole number, or a list of them.
func (k Key) IsWhole() bool {
	return k.field.Kind() == reflect.Int || k.field.Type() == reflect.TypeFor[[]int]()
}

// Value is the key's present value, as a config would give it.
func (k Key) Value() string {
	switch v := k.field.Interface().(type) {
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case json.RawMessage:
		return string(v)
	case []int:
		return strings.ReplaceAll(fmt.Sprint(v), " ", ", ")
	case []string:
		quoted := make([]string, len(v))
		for i, text := range v {
			quoted[i] = strconv.Quote(text)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	default:
		return fmt.Sprint(v)
	}
}

// Defaults is like [Values], for a struct in which no key has been set.
func Defaults(s any) map[string]string {
	fresh := Clone(s)
	for _, k := range Keys(fresh) {
		k.field.SetZero()
	}
	SetDefaults(fresh)
	return Values(fresh)
}

// SetDefaults gives every key of the structs its default, where it has one.
func SetDefaults(structs ...any) {
	for _, k := range Keys(structs...) {
		if k.Default == "" {
			continue
		}
		if err := k.Set(k.Default); err != nil {
			panic(fmt.Sprintf("settings: default of %s: %v", k.Name, err))
		}
	}
}

// Check validates a struct that was filled in by Go code as if a config had
// given its values. Errors name keys under path.
func Check(path string, s any) error {
	for _, k := range Keys(s) {
		scratch := k
		scratch.field = reflect.New(k.field.Type()).Elem()
		if err := scratch.Set(k.Value()); err != nil {
			return fmt.Errorf("%s: %w", join(path, k.Name), err)
		}
	}
	return nil
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// An interval is a range of numbers whose ends may be left out.
type interval struct {
	low, high         float64
	lowOpen, highOpen bool
}

func parseInterval(key, text string) interval {
	var (
		i           interval
		left, right rune
	)
	_, err := fmt.Sscanf(text, "%c%g, %g%c", &left, &i.low, &i.high, &right)
	if err != nil || !strings.ContainsRune("[(", left) || !strings.ContainsRune("])", right) {
		panic(fmt.Sprintf("settings: key %s needs an interval such as [0, 1), not %q", key, text))
	}
	i.lowOpen, i.highOpen = left == '(', right == ')'
	return i
}

// holds is false for NaN.
func (i interval) holds(x float64) bool {
	return (x > i.low || x == i.low && !i.lowOpen) && (x < i.high || x == i.high && !i.highOpen)
}

func (i interval) String() string {
	low, high := decimal(i.low), decimal(i.high)
	switch {
	case i.lowOpen && i.highOpen:
		return fmt.Sprintf("above %s and below %s", low, high)
	case i.lowOpen:
		return fmt.Sprintf("above %s, up to %s", low, high)
	case i.highOpen:
		return fmt.Sprintf("from %s to below %s", low, high)
	}
	return fmt.Sprintf("from %s to %s", low, high)
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
