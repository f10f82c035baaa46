package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Kinds is a registry of the tagged structs that implement the interface T,
// by the name that a config gives as its kind. The zero value is empty.
type Kinds[T any] struct {
	mu    sync.RWMutex
	kinds []Kind
}

// A Kind is one entry of a registry.
type Kind struct {
	Name, Summary string
	typ           reflect.Type
}

// Register adds a kind. The prototype is a pointer to a tagged struct, of which
// only the type is kept. Register panics if the name or the type is taken.
func (r *Kinds[T]) Register(name, summary string, prototype T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kind := Kind{name, summary, reflect.TypeOf(prototype)}
	if slices.ContainsFunc(r.kinds, func(k Kind) bool { return k.Name == name || k.typ == kind.typ }) {
		panic(fmt.Sprintf("settings: kind %s (%s) is registered twice", name, kind.typ))
	}
	kind.New() // a malformed tag panics now, and not in the middle of a run
	r.kinds = append(r.kinds, kind)
}

// List returns the kinds in the order of registration.
func (r *Kinds[T]) List() []Kind {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.kinds)
}

// New returns a value of the named kind, with its defaults. Its error also
// offers the names of kinds that the caller has from elsewhere.
func (r *Kinds[T]) New(name string, elsewhere ...string) (T, error) {
	names := slices.Clone(elsewhere)
	for _, k := range r.List() {
		if k.Name == name {
			return k.New().(T), nil
		}
		names = append(names, k.Name)
	}
	problem := fmt.Sprintf("%q is unknown%s", name, suggest(name, names))
	if name == "" {
		problem = "no value is given"
	}
	var none T
	return none, fmt.Errorf("%s; allowed: one of %s", problem, strings.Join(names, ", "))
}

// NameOf returns the kind of a value, or "" if its type is not registered.
func (r *Kinds[T]) NameOf(value T) string {
	for _, k := range r.List() {
		if k.typ == reflect.TypeOf(value) {
			return k.Name
		}
	}
	return ""
}

// New returns a pointer to a struct of this kind, with its defaults.
func (k Kind) New() any {
	value := reflect.New(k.typ.Elem()).Interface()
	SetDefaults(value)
	return value
}

// Clone copies the struct pointed to. Decoding replaces a list whole, so the
// copy may share lists with the original.
func Clone[T any](pointer T) T {
	original := reflect.ValueOf(pointer).Elem()
	clone := reflect.New(original.Type())
	clone.Elem().Set(original)
	for _, f := range reflect.VisibleFields(original.Type()) {
		if field := clone.Elem().FieldByIndex(f.Index[:1]); isInline(f) && !field.IsNil() {
			field.Set(reflect.ValueOf(Clone(field.Interface())))
		}
	}
	return clone.Interface().(T)
}

// Copy sets the keys of one struct to those of another of the same type.
func Copy(to, from any) {
	values := Keys(from)
	for i, k := range Keys(to) {
		k.field.Set(values[i].field)
	}
}
