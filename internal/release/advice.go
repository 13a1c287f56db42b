package release

// A Setting is an option as advice names it: by its key in a manifest, or by its flag.
type Setting struct{ key, flag string }

// The settings that advice names.
var (
	SetCreateNamespace  = Setting{"createNamespace: true", "--create-namespace"}
	SetTakeOwnership    = Setting{"takeOwnership: true", "--take-ownership"}
	SetDependencyUpdate = Setting{"dependencyUpdate: true", "--dependency-update"}
	SetSkipSchema       = Setting{"skipSchemaValidation: true", "--skip-schema-validation"}
	SetNoHooks          = Setting{"noHooks: true", "--no-hooks"}
	SetRecreate         = Setting{"onImmutable: recreate", "--on-immutable recreate"}
	SetUpdateCRDs       = Setting{"crds: update", "--crds update"}
	SetSkipCRDs         = Setting{"crds: skip", "--skip-crds"}
	SetHelm4            = Setting{"helm: 4", "--helm 4"}
	SetDevel            = Setting{"devel: true", "--devel"}
	SetVersion          = Setting{"the manifest", "--version"}
	SetPostRenderer     = Setting{"postRenderer", "--post-renderer"}
	SetRepository       = Setting{"its address under repositories", "its address with --repo"}
)

// HasKeys reports whether the release's options are a manifest's, as they are for an edit of a listed one.
func (o *OneOff) HasKeys() bool { return o == nil || o.EditOf != 0 && o.ListedIn != "" }

// Spell returns a setting as the user would write it.
func (o *OneOff) Spell(s Setting) string {
	if o.HasKeys() {
		return s.key
	}
	return s.flag
}

// HowTo returns the words that tell the user to make a setting.
func (o *OneOff) HowTo(s Setting) string {
	switch {
	case o.HasKeys():
		return "set " + s.key
	case o.EditOf != 0: // An edit takes no flags.
		return "use the upgrade command and add " + s.flag
	default:
		return "add " + s.flag
	}
}
