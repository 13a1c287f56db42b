package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// An Edit is the content of one of the user's files, as it was read and as it is to be.
type Edit struct {
	Path     string
	Old, New []byte
}

// Rewrite makes all of the edits, and then calls check. If a file cannot be written, has changed since it was
// read, or check fails, all are as they were. Modes and links stay, and owners where the system allows.
func Rewrite(edits []Edit, check func() error) (err error) {
	for _, edit := range edits {
		if err := edit.checkWritable(); err != nil {
			return err
		}
	}
	var done []Edit
	defer func() {
		if err == nil {
			return
		}
		for _, edit := range done {
			if current, _ := os.ReadFile(edit.Path); bytes.Equal(current, edit.Old) {
				continue
			}
			if failed := Replace(edit.Path, edit.Old); failed != nil {
				err = errors.Join(err, fmt.Errorf("%s could not be restored: %w", edit.Path, failed))
			}
		}
	}()
	for _, edit := range edits {
		done = append(done, edit) // A write in place can fail halfway.
		if err := Replace(edit.Path, edit.New); err != nil {
			return fmt.Errorf("cannot write %s: %w", edit.Path, err)
		}
	}
	return check()
}

// checkWritable asks the file itself, since a rename would replace one that is read-only.
func (e Edit) checkWritable() error {
	file, err := os.OpenFile(e.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	current, err := os.ReadFile(e.Path)
	if err == nil && !bytes.Equal(current, e.Old) {
		err = fmt.Errorf("%s has changed since it was read; try again", e.Path)
	}
	return errors.Join(err, file.Close())
}

// Replace gives an existing file new content. Its mode and its links stay.
func Replace(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if hasOtherNames(info) { // A rename would part it from them.
		return overwrite(path, content, info.Mode())
	}
	if err := Write(path, content, info.Mode()); err != nil {
		return err
	}
	keepOwner(path, info)
	return nil
}

// overwrite cuts the file only afterwards, so that a full disk cannot leave it empty.
func overwrite(path string, content []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil {
		err = errors.Join(file.Truncate(int64(len(content))), file.Sync())
	}
	return errors.Join(err, file.Close())
}
