package manifest

import (
	"errors"
	"reflect"
	"slices"
)

// Settings.NamesOnly and Settings.Isolate let a manifest be read in part, when some variables have no value.

// identityKeys say which releases a manifest has, and how to reach and remove them.
var identityKeys = []string{
	"defaults", "name", "namespace", "context", "enabled", "state", "needs", "labels",
	"impersonateServiceAccount", "keepResources", "keepHistory", "noHooks",
}

// mayLack reports whether the command can do without a key of what target points to.
func (d *decoder) mayLack(target any, key string) bool {
	switch target.(type) {
	case *Release:
		return (d.settings.NamesOnly || d.settings.Isolate) && !slices.Contains(identityKeys, key)
	case *Manifest, *Defaults:
		return d.settings.NamesOnly && !slices.Contains(identityKeys, key)
	default:
		return false
	}
}

// doWithout goes on without a field that mayLack allows to.
func (d *decoder) doWithout(target any, field reflect.Value, cause error) {
	if field.Kind() == reflect.Slice {
		field.SetZero() // Its items are incomplete.
	}
	if commands, is := field.Addr().Interface().(*[]Command); is { // A removal must not go on without them.
		*commands = []Command{{When: occasions, fault: cause}}
	}
	if r, isRelease := target.(*Release); isRelease && d.settings.Isolate {
		d.blame(r, cause)
	}
}

// blame records a fault that concerns only one release.
func (d *decoder) blame(r *Release, fault error) {
	if d.settings.Isolate {
		r.fault = errors.Join(r.fault, fault)
	} else {
		d.add(fault)
	}
}

// attempt runs decode. If that meets a variable with no value, its faults are
// taken back and that cause is returned.
func (d *decoder) attempt(decode func()) (cause error) {
	faults, unresolved := len(d.faults), len(d.unresolved)
	if decode(); len(d.unresolved) > unresolved {
		cause = d.unresolved[unresolved]
		d.faults, d.unresolved = d.faults[:faults], d.unresolved[:unresolved]
	}
	return cause
}

// attemptIf is attempt if the command can do without what decode reads, and otherwise just decodes.
func (d *decoder) attemptIf(optional bool, decode func()) (cause error) {
	if optional {
		return d.attempt(decode)
	}
	decode()
	return nil
}

// quietly runs decode, and takes its faults back. It will meet them again.
func (d *decoder) quietly(decode func()) {
	faults, unresolved := len(d.faults), len(d.unresolved)
	decode()
	d.faults, d.unresolved = d.faults[:faults], d.unresolved[:unresolved]
}
