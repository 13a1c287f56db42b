// Package bounded holds the limits of size and time on what is read from a network or a program.
// docs/limits.md states them.
package bounded

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
)

const (
	// Size is the limit on one download or output. It is Helm's own for an index.
	Size = 100 << 20
	// Time is the limit on one download or program. It is Helm's own for a repository.
	Time = 2 * time.Minute
)

// A Budget is how many bytes some readers may give in all. It is safe for concurrent use.
type Budget struct {
	Limit int64
	spent atomic.Int64
}

// Reader returns a reader that fails once the budget is spent.
func (b *Budget) Reader(r io.Reader) io.Reader { return reader{r, b} }

type reader struct {
	io.Reader
	budget *Budget
}

func (r reader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.budget.spent.Add(int64(n)) > r.budget.Limit {
		return 0, fmt.Errorf("it is larger than the limit of %d MiB", r.budget.Limit>>20)
	}
	return n, err
}

// ReadAll reads to the end, and fails past limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	return io.ReadAll((&Budget{Limit: limit}).Reader(r))
}

// Within gives up on work that cannot be cancelled, as Helm's requests and a login plugin cannot.
func Within[T any](ctx context.Context, limit time.Duration, what string, work func() (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s has not answered in %s", what, limit))
	defer cancel()
	return parallel.Await(ctx, work)
}
