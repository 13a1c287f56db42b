// Package proptest holds what the packages with property tests share.
package proptest

import (
	"flag"
	"log"
)

// Seed makes rapid's tests repeatable, when TestMain calls it before m.Run.
// -rapid.seed=0 explores afresh.
func Seed() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
}
