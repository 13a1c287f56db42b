package helm

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// A draw decides all that is otherwise left to chance and the clock. Renders with the
// same draw differ only where their inputs do. None is ever deployed.
type draw struct {
	seed int
	now  time.Time
	// hosts says that it decides the addresses of hosts too.
	hosts bool
}

// elsewhere is a time zone that no release was rendered in.
var elsewhere = time.FixedZone("ELSE", 5*3600+17*60)

// Redrawn returns the input with the nth other draw of chance, clock and revision number.
func (in Input) Redrawn(n int) Input {
	// It differs in every unit, from the year to the second, in elsewhere too.
	const shift = 9613*time.Hour + time.Minute + time.Second
	in.draw = &draw{seed: n, now: time.Now().Add(-time.Duration(n) * shift).In(elsewhere)}
	in.Revision++
	in.SkipSchema = true
	return in
}

// Keyless returns the input with stand-ins for the keys, certificates and password hashes that it would make.
func (in Input) Keyless() Input {
	in.keyless = true
	return in
}

// Pinned returns the input with a draw that is always the same.
// Stamps hold digests of such renders, so what a draw gives is part of their format.
func (in Input) Pinned() Input {
	in.draw = &draw{now: time.Date(2025, time.March, 4, 5, 6, 7, 0, elsewhere)}
	in.Revision = 1
	in.SkipSchema = true
	return in
}

// varyBuild gives .Capabilities.HelmVersion, which is also a matter of chance, other values.
func (d *draw) varyBuild(version *string, others ...*string) {
	if d == nil {
		return
	}
	major, _, _ := strings.Cut(*version, ".")
	*version = fmt.Sprintf("%s.999.%d", major, d.seed+1)
	for _, other := range others {
		*other = d.token("build")
	}
}

func (d *draw) digest(arguments ...any) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%d %#v", d.seed, arguments))
}

// random returns a source that depends on the draw and the arguments alone, so that one
// call more or less changes no other.
func (d *draw) random(arguments ...any) *rand.Rand {
	return rand.New(rand.NewChaCha8(d.digest(arguments...)))
}
