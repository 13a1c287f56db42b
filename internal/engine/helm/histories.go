package helm

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// crowd is the number of releases from which their namespace is listed once for all. The server
// goes through all of a namespace's records for each list, but this takes a further round trip.
const crowd = 10

// A HistoryReader is Store.History, or does the same.
type HistoryReader func(context.Context, release.ID) (*History, error)

// Histories returns a reader for some releases, each of which is read once.
func (s *Store) Histories(ctx context.Context, ids []release.ID) HistoryReader {
	counts := map[string]int{}
	lists := map[string]func() (map[string][]metav1.PartialObjectMetadata, error){}
	for _, id := range ids {
		if counts[id.Namespace]++; counts[id.Namespace] == crowd {
			lists[id.Namespace] = sync.OnceValues(func() (map[string][]metav1.PartialObjectMetadata, error) {
				return s.recordsByRelease(ctx, id.Namespace)
			})
		}
	}
	return func(ctx context.Context, id release.ID) (*History, error) {
		list, crowded := lists[id.Namespace]
		if !crowded || ctx.Err() != nil {
			return s.History(ctx, id)
		}
		records, err := list()
		if err != nil {
			return nil, err
		}
		h, err := s.outline(id, records[id.Name]).withRecent(func(entry Entry) (storedRecord, error) {
			return s.load(id, entry.Revision)
		})
		// The list may be old by now. Another run would have superseded the newest revision, or ended it.
		if err != nil || len(h.Recent) > 0 && h.Recent[0].Status != h.Head().Status {
			return s.History(ctx, id)
		}
		return h, nil
	}
}

func (s *Store) recordsByRelease(
	ctx context.Context, namespace string,
) (map[string][]metav1.PartialObjectMetadata, error) {
	records, err := s.listRecords(ctx, namespace, "owner=helm")
	byRelease := map[string][]metav1.PartialObjectMetadata{}
	for _, record := range records {
		name := record.Labels["name"]
		byRelease[name] = append(byRelease[name], record)
	}
	return byRelease, err
}
