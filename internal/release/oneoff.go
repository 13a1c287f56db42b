package release

import (
	"strings"
)

// A OneOff is what a command line says of a release, beyond the options that a manifest has too.
type OneOff struct {
	// Install allows a release that is not there yet.
	Install bool
	// ListedIn is a manifest at hand that lists the release.
	ListedIn string
	// EditOf is the revision whose values the user has edited, if any. To apply them over a
	// later one would undo what that changed.
	EditOf int
}

// Advise words advice about the keys of a manifest for someone who has flags instead.
func (o *OneOff) Advise(advice string) string {
	if o == nil {
		return advice
	}
	return asFlags.Replace(advice)
}

var asFlags = strings.NewReplacer(flagWording...)

// flagWording has pairs of a phrase and what takes its place.
var flagWording = []string{
	"set createNamespace: true", "add --create-namespace",
	"set takeOwnership: true", "add --take-ownership",
	"set dependencyUpdate: true", "add --dependency-update",
	"set skipSchemaValidation: true", "add --skip-schema-validation",
	"set noHooks: true", "add --no-hooks",
	"postRenderer ", "--post-renderer ",
	"set onImmutable: recreate", "add --on-immutable recreate",
	"Set crds: update to apply them, or crds: skip", "Add --crds update to apply them, or --skip-crds",
	"give the release the option helm: 4", "add --helm 4",
	"need devel: true", "need --devel",
	"list it under repositories, or run", "give its address with --repo, or run",
	"the manifest asks for", "--version asks for",
	"Add spec.replicas to ignoreFields to leave it alone.", "Set the replicas in the values to keep them.",
	" or add them to ignoreFields", "",
}
