package discord

import "sync"

const cacheSize = 1 << 15

// A cache is a map that keeps at least the cacheSize entries last used, and at
// most twice as many. Its zero value is empty.
type cache[K comparable, V any] struct {
	mu         sync.Mutex
	young, old map[K]V
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v, ok := c.young[key]
	if !ok {
		if v, ok = c.old[key]; ok {
			c.store(key, v)
		}
	}
	return v, ok
}

func (c *cache[K, V]) put(key K, v V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store(key, v)
}

// take removes an entry and returns it.
func (c *cache[K, V]) take(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v, ok := c.young[key]
	if !ok {
		v, ok = c.old[key]
	}
	delete(c.young, key)
	delete(c.old, key)
	return v, ok
}

func (c *cache[K, V]) store(key K, v V) {
	if c.young == nil || len(c.young) >= cacheSize {
		c.young, c.old = map[K]V{}, c.young
	}
	c.young[key] = v
}
