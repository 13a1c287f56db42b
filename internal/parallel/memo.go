package parallel

import "sync"

// A Memo computes each key's result once. Callers that come meanwhile wait for it.
type Memo[K comparable, V any] struct{ results sync.Map }

// Get returns a key's result, which it computes if nobody has.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	once, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}

// Has reports whether a key has been asked for.
func (m *Memo[K, V]) Has(key K) bool {
	_, has := m.results.Load(key)
	return has
}
