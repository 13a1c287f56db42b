package release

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
