package tui

import "fmt"

// clampIndex keeps a cursor within a list. In an empty one it is 0.
func clampIndex(index, length int) int { return max(min(index, length-1), 0) }

// cursorAfter returns where a key moves the cursor of a list that shows page rows at a time.
func cursorAfter(pressed keyPress, cursor, length, page int) int {
	switch {
	case pressed.is(keyUp):
		cursor--
	case pressed.is(keyDown):
		cursor++
	case pressed.is(keyPageUp):
		cursor -= page
	case pressed.is(keyPageDown):
		cursor += page
	case pressed.is(keyTop):
		cursor = 0
	case pressed.is(keyBottom):
		cursor = length
	}
	return clampIndex(cursor, length)
}

// scrolled returns the first row of a list to show. It moves as little as keeps the cursor in view and the page full.
func scrolled(top, cursor, length, page int) int {
	return max(min(top, cursor, length-page), cursor-page+1, 0)
}

// listPosition labels the border of a list that does not fit.
func listPosition(cursor, length, page int) string {
	if length <= page {
		return ""
	}
	return fmt.Sprintf(" %d of %d ", cursor+1, length)
}
