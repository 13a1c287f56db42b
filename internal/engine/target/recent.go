package target

import (
	"sync"
	"time"
)

// listLife is how long a list serves. It spans the browser's look at a namespace's releases.
const listLife = 10 * time.Second

// recentLists holds one short-lived list for each namespace.
type recentLists struct{ byNamespace sync.Map }

type recentList struct {
	mu    sync.Mutex
	asked time.Time
	list  map[string]any
}

// get returns a list that was asked for after a time. It must not be modified. A failure is not
// kept, since it may be that of one caller's context.
func (l *recentLists) get(
	namespace string, after time.Time, ask func() (map[string]any, error),
) (_ map[string]any, err error) {
	entry, known := l.byNamespace.LoadOrStore(namespace, &recentList{})
	if !known {
		time.AfterFunc(listLife, func() { l.byNamespace.Delete(namespace) })
	}
	recent := entry.(*recentList)
	recent.mu.Lock()
	defer recent.mu.Unlock()
	if recent.list == nil || !recent.asked.After(after) {
		recent.asked = time.Now()
		if recent.list, err = ask(); err != nil {
			recent.list = nil
		}
	}
	return recent.list, err
}
