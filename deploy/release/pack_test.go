package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func packed(t *testing.T, system string) file {
	papers, err := readPapers(os.DirFS("../.."))
	require.NoError(t, err)
	archive, err := target{system, "amd64"}.pack("1.2.3", append(papers, file{"odograph", 0o755, []byte("program")}))
	require.NoError(t, err)
	return archive
}

func TestATarHoldsAProgramThatRunsAndItsPapers(t *testing.T) {
	archive := packed(t, "linux")
	assert.Equal(t, "odograph-1.2.3-linux-amd64.tar.gz", archive.name)
	unzipped, err := gzip.NewReader(bytes.NewReader(archive.content))
	require.NoError(t, err)
	modes := map[string]int64{}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err == io.EOF {
			break
		}
		require.NoError(t, err)
		modes[header.Name] = header.Mode
	}
	for name, mode := range map[string]int64{"odograph": 0o755, "LICENSE": 0o644, "config.yaml": 0o644, "docs/devices.md": 0o644} {
		assert.Equal(t, mode, modes["odograph-1.2.3-linux-amd64/"+name], name)
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	archive := packed(t, "windows")
	assert.Equal(t, "odograph-1.2.3-windows-amd64.zip", archive.name)
	files, err := zip.NewReader(bytes.NewReader(archive.content), int64(len(archive.content)))
	require.NoError(t, err)
	program, err := fs.ReadFile(files, "odograph-1.2.3-windows-amd64/odograph")
	require.NoError(t, err)
	assert.Equal(t, "program", string(program))
}
