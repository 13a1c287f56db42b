package helm

import (
	"strconv"
	"strings"
)

// appliedAnnotation holds "REVISION USER". It is no part of the stamp, which is approved before
// the user is known, and which a rollback brings back. The number shows if helm rollback has copied it.
const appliedAnnotation = "kubectl-release/applied-by"

// sign notes who applies a new revision, if that is known.
func sign(r *Record, user string) {
	if user != "" {
		annotate(r, appliedAnnotation, strconv.Itoa(r.Version)+" "+user)
	}
}

// AppliedBy returns who applied a revision, or "" if Helm did or it is not known.
func AppliedBy(r *Record) string {
	revision, user, _ := strings.Cut(r.Chart.Metadata.Annotations[appliedAnnotation], " ")
	if revision != strconv.Itoa(r.Version) {
		return ""
	}
	return user
}
