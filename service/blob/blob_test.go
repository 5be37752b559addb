package blob_test

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/service/blob"
)

func keepsItsPromises(t *testing.T, s *blob.Store) {
	defer s.Close()
	ctx := t.Context()
	read := func(key string) []byte {
		content, err := s.Open(ctx, key)
		require.NoError(t, err)
		defer content.Close()
		all, err := io.ReadAll(content)
		require.NoError(t, err)
		return all
	}
	require.NoError(t, s.Check(ctx))
	large := bytes.Repeat([]byte("0123456789"), 1_700_000) // more than one part of an S3 upload
	for _, content := range [][]byte{{}, []byte("small"), large} {
		require.NoError(t, s.Put(ctx, "a/b/1", bytes.NewReader(content)))
		cutOff := io.MultiReader(bytes.NewReader(content), strings.NewReader("more"), iotest.ErrReader(io.ErrUnexpectedEOF))
		require.ErrorIs(t, s.Put(ctx, "a/b/1", cutOff), io.ErrUnexpectedEOF)
		require.True(t, bytes.Equal(content, read("a/b/1")), "%d bytes", len(content))
	}
	for _, key := range []string{"a/b/2", "a/bb"} {
		require.NoError(t, s.Put(ctx, key, strings.NewReader(key)))
	}
	names, err := s.List(ctx, "a/b")
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "2"}, names)

	for range 2 {
		require.NoError(t, s.Delete(ctx, "a/b"))
	}
	_, err = s.Open(ctx, "a/b/2")
	require.ErrorIs(t, err, fs.ErrNotExist)
	names, err = s.List(ctx, "a/b")
	require.NoError(t, err)
	assert.Empty(t, names)
	assert.Equal(t, "a/bb", string(read("a/bb")))
}

func TestAFolderStoresAllOrNothing(t *testing.T) {
	s, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	keepsItsPromises(t, s)
}

func TestABucketStoresAllOrNothing(t *testing.T) {
	s, err := blob.OpenS3(apitest.StartS3(t).Config)
	require.NoError(t, err)
	keepsItsPromises(t, s)
}

func TestDraftsThatACrashLeftAreRemoved(t *testing.T) {
	dir := t.TempDir()
	s, err := blob.OpenFolder(dir)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.Check(t.Context()))
	old, growing := filepath.Join(dir, ".drafts", "old"), filepath.Join(dir, ".drafts", "growing")
	for _, draft := range []string{old, growing} {
		require.NoError(t, os.WriteFile(draft, nil, 0o600))
	}
	require.NoError(t, os.Chtimes(old, time.Time{}, time.Now().Add(-24*time.Hour)))
	require.NoError(t, s.Check(t.Context()))
	assert.NoFileExists(t, old)
	assert.FileExists(t, growing)
}
