// Package userfile reads text, JSON and .env files as people and their editors
// save them, and reports a fault by file and line. Such files hold secrets, so
// no error quotes a value. It knows nothing of what the files mean.
package userfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxSize       = 4 << 20
	byteOrderMark = "\uFEFF"
	notText       = "this line is not UTF-8 or UTF-16 text; save the file as UTF-8"
)

var (
	errTooLarge  = errors.New("the file is larger than 4 MiB; check that it is the right one, or shorten it")
	errFolder    = errors.New("this is a folder; name a text file")
	errIrregular = errors.New("this is a pipe, socket or device; name a regular text file")
	errCutUTF16  = errors.New("the file ends in the middle of a UTF-16 character; save it again as UTF-8")
)

// ReadText returns a regular file of up to 4 MiB, decoded as by [DecodeText].
// The error for a missing file matches [fs.ErrNotExist].
func ReadText(path string) ([]byte, error) {
	raw, err := readRegular(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, err := transcode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if line := firstBadLine(text); line > 0 {
		return nil, faultAt(path, line, notText)
	}
	return text, nil
}

// DecodeText turns UTF-8 or UTF-16, with or without a byte order mark, into
// UTF-8 whose lines end in LF. It refuses other encodings rather than guess.
func DecodeText(raw []byte) ([]byte, error) {
	text, err := transcode(raw)
	if err != nil {
		return nil, err
	}
	if line := firstBadLine(text); line > 0 {
		return nil, fmt.Errorf("line %d: %s", line, notText)
	}
	return text, nil
}

// readRegular reads at most one byte past the limit. Its errors omit the path.
func readRegular(path string) ([]byte, error) {
	// Merely opening a device can have effects, so look first.
	if err := checkRegular(os.Stat(path)); err != nil {
		return nil, err
	}
	// O_NONBLOCK and the second look cover a swap for a FIFO in between.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	if err := checkRegular(file.Stat()); err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	return raw, cause(err)
}

func checkRegular(info fs.FileInfo, err error) error {
	switch {
	case errors.Is(err, syscall.ENOTDIR): // a file stands where a parent folder would
		return fs.ErrNotExist
	case err != nil:
		return cause(err)
	case info.IsDir():
		return errFolder
	case !info.Mode().IsRegular():
		return errIrregular
	}
	return nil
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// transcode undoes UTF-16, byte order marks and foreign line ends. It leaves
// invalid bytes for firstBadLine to find.
func transcode(raw []byte) ([]byte, error) {
	if len(raw) > maxSize {
		return nil, errTooLarge
	}
	if order := utf16Order(raw); order != nil {
		if len(raw)%2 != 0 {
			return nil, errCutUTF16
		}
		units := make([]uint16, len(raw)/2)
		for i := range units {
			units[i] = order.Uint16(raw[2*i:])
		}
		raw = []byte(string(utf16.Decode(units)))
	}
	raw = bytes.TrimLeft(raw, byteOrderMark)
	raw = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(raw, []byte("\r"), []byte("\n")), nil
}

// utf16Order is nil unless raw is UTF-16. Without a mark, the zero half of a
// first ASCII character tells.
func utf16Order(raw []byte) binary.ByteOrder {
	switch {
	case len(raw) < 2:
		return nil
	case raw[0] == 0xFF && raw[1] == 0xFE, raw[0] != 0 && raw[1] == 0:
		return binary.LittleEndian
	case raw[0] == 0xFE && raw[1] == 0xFF, raw[0] == 0 && raw[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// firstBadLine is 0 when all of text is UTF-8 without NUL bytes.
func firstBadLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return number
		}
	}
	return 0
}

func faultAt(name string, line int, what string) error {
	return fmt.Errorf("%s:%d: %s", name, line, what)
}
