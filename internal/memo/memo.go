// Package memo remembers the results of a pure function that takes long.
package memo

import "sync"

// Func returns a function that gives the results of f, and calls it once for each argument. It is safe
// for concurrent use. So that memory stays bounded, it forgets them all when it would hold more than limit.
func Func[K comparable, V any](limit int, f func(K) V) func(K) V {
	var mu sync.Mutex
	results := map[K]func() V{}
	find := func(key K) func() V {
		mu.Lock()
		defer mu.Unlock()
		result, known := results[key]
		if !known {
			if len(results) == limit {
				clear(results)
			}
			result = sync.OnceValue(func() V { return f(key) })
			results[key] = result
		}
		return result
	}
	return func(key K) V { return find(key)() }
}
