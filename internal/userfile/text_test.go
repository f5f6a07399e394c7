package userfile

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func asUTF16(order binary.AppendByteOrder, text string) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

func TestEveryEncodingAndLineEndReadsTheSame(t *testing.T) {
	const want = "a=café\n\n日本 🙂\n"
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		for _, mark := range []string{"", byteOrderMark} {
			text := mark + strings.ReplaceAll(want, "\n", lineEnd)
			for _, raw := range []string{text, asUTF16(binary.LittleEndian, text), asUTF16(binary.BigEndian, text)} {
				if got, err := ReadText(save(t, raw)); err != nil || string(got) != want {
					t.Errorf("ReadText(%q) = %q, %v", raw, got, err)
				}
				if got, err := DecodeText([]byte(raw)); err != nil || string(got) != want {
					t.Errorf("DecodeText(%q) = %q, %v", raw, got, err)
				}
			}
		}
	}
}

func TestWhatIsNotATextFileIsRefused(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		fifo:                                    "regular text file",
		os.DevNull:                              "regular text file",
		t.TempDir():                             "folder",
		save(t, strings.Repeat("x", maxSize+1)): "4 MiB",
		save(t, "ok\ncaf\xe9\n"):                ":2: this line is not UTF-8",
		save(t, "ok\n\nb\x00"):                  ":3: this line is not UTF-8",
		save(t, "\xff\xfea\x00b"):               "middle of a UTF-16 character",
	} {
		if _, err := ReadText(path); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestMissingFileIsRecognisable(t *testing.T) {
	for _, path := range []string{filepath.Join(t.TempDir(), "none"), filepath.Join(save(t, ""), "below")} {
		_, textErr := ReadText(path)
		_, envErr := ReadEnv(path)
		for _, err := range []error{textErr, envErr, ReadJSON(path, new(int))} {
			if !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: got %v", path, err)
			}
		}
	}
}
