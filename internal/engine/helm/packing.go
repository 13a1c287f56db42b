package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// RecordType is the type of the Secrets that hold revisions.
const RecordType = "helm.sh/release.v1"

const recordKey = "release"

// pack encodes a revision's JSON as Helm does, but compresses it hard only if it must.
// Helm always does, at every write, and that takes a third of an apply.
func pack(plain []byte) []byte {
	var packed bytes.Buffer
	for _, level := range []int{gzip.BestSpeed, gzip.BestCompression} {
		packed.Reset()
		w, _ := gzip.NewWriterLevel(&packed, level) // The level is valid, and a buffer takes any write.
		_, _ = w.Write(plain)
		_ = w.Close()
		if fitsWell(packed.Len()) {
			break
		}
	}
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

// unpack returns a revision's JSON. Early versions of Helm did not compress it.
func unpack(data []byte) ([]byte, error) {
	packed, err := base64.StdEncoding.AppendDecode(nil, data)
	if err != nil || bytes.HasPrefix(packed, []byte("{")) {
		return packed, err
	}
	plain, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return bounded.ReadAll(plain, bounded.Size) // A mebibyte can unpack to a thousand.
}

func fitsWell(size int) bool { return base64.StdEncoding.EncodedLen(size) < plan.MaxRecordSize*9/10 }

// Measure returns the size of a revision's record and of its parts, or nothing
// if it cannot be near the limit.
func Measure(r *Record) (size int, parts []plan.FileSize, err error) {
	plain, err := json.Marshal(r)
	if err != nil || fitsWell(len(plain)) {
		return 0, nil, err
	}
	for _, file := range slices.Concat(r.Chart.Files, r.Chart.Templates) {
		parts = append(parts, plan.FileSize{Name: file.Name, Bytes: len(file.Data)})
	}
	return len(pack(plain)), append(parts, plan.FileSize{Name: "the rendered manifest", Bytes: len(r.Manifest)}), nil
}
