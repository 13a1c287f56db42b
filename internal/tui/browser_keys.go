package tui

// The keys of the browser follow k9s, and lazygit where k9s has none.
var (
	keyRollBack  = bind("r", "plan a revert; in History, to the revision under the cursor", "r")
	keyEditLive  = bind("e", "edit the values in $EDITOR, and plan that upgrade", "e")
	keyRepair    = bind("R", "plan repairing the drift", "R")
	keyTest      = bind("t", "plan running the chart's tests", "t")
	keyUninstall = bind("x ctrl+d", "plan uninstalling the release", "x", "ctrl+d", "delete")
	keyManifest  = bind("p", "plan the manifest", "p")

	keyValues     = bind("v", "show the values", "v", "y")
	keyDrift      = bind("d", "show the drift", "d")
	keyHistory    = bind("H", "show the history", "H")
	keyMark       = bind("space", "in History, mark a revision; a second shows their diff", " ")
	keyOpen       = bind("enter", "in History, show what the revision changed", "enter")
	keyFind       = bind("/", "filter the list, or search the details", "/")
	keyNextMatch  = bind("n N", "go to the next or previous release in trouble, or match", "n", "N")
	keyEverywhere = bind("0", "show all namespaces, or one again", "0")
	keyNamespace  = bind(":", "go to a namespace", ":")
	keyPage       = bind("pgup pgdn", "move a page", "pgup", "pgdown", "ctrl+b", "ctrl+f")
)

// browserKeys are the browser's bindings besides its actions, in the order of its help.
var browserKeys = []binding{
	keyEnter, keyLeave, keyNextTab, keyPreviousTab, keyValues, keyComputed, keyDrift, keyHistory, keyMark, keyOpen,
	keyFind, keyNextMatch, keyEverywhere, keyNamespace, keyUp, keyDown, keyPage, keyTop, keyBottom, keyHelp, keyQuit,
}
