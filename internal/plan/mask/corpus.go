package mask

import (
	"index/suffixarray"
	"slices"
	"sync"
)

// A corpus is a growing set of texts, which is searched in a time that hardly grows with it.
// Its zero value is empty and ready, and it is safe for concurrent use.
type corpus struct {
	mu    sync.Mutex
	texts map[string]bool
	// pending holds the texts that no search has met yet.
	pending []byte
	// arrays hold the others. Each is more than twice the size of the next, so there are few.
	arrays []*suffixarray.Index
}

func (c *corpus) add(text string) (isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.texts[text] {
		return false
	}
	if c.texts == nil {
		c.texts = map[string]bool{}
	}
	c.texts[text] = true
	c.pending = append(append(c.pending, text...), 0)
	return true
}

func (c *corpus) has(text string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.texts[text]
}

// contains reports whether one of the texts has a part.
func (c *corpus) contains(part string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) > 0 {
		for last := len(c.arrays) - 1; last >= 0 && len(c.arrays[last].Bytes()) <= 2*len(c.pending); last-- {
			c.pending = append(c.pending, c.arrays[last].Bytes()...)
			c.arrays = c.arrays[:last]
		}
		c.arrays, c.pending = append(c.arrays, suffixarray.New(c.pending)), nil
	}
	return slices.ContainsFunc(c.arrays, func(array *suffixarray.Index) bool {
		return len(array.Lookup([]byte(part), 1)) > 0
	})
}
