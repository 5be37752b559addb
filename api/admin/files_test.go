package admin_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/job"
)

func storedBlobs(t *testing.T, s *apitest.Server) (paths []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(filepath.Join(s.Settings["data.dir"], "files")), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestUploadIsStoredUnderTheServersNameAndOnlyEverSaved(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"files.max_size": "1KB"})
	const page = "<svg><script>document.title='ran'</script></svg>"
	for sent, kept := range map[string]string{"../../x.html": "x.html", `C:\报告\图.svg`: "图.svg", "a\r\nb\u202e.txt": "ab.txt"} {
		file := s.Admin.WithHeader("Content-Type", "text/html").Post("/files?name="+url.QueryEscape(sent), page)
		require.Equal(t, kept, file.Text("name"))
		content := s.Admin.Get(file.Path("/files") + "/content")
		require.Equal(t, page, string(content.Body))
		require.Equal(t, "application/octet-stream", content.Header.Get("Content-Type"))
		require.Contains(t, content.Header.Get("Content-Disposition"), "attachment")
		require.Contains(t, content.Header.Get("Content-Security-Policy"), "sandbox")
		require.Regexp(t, `^\w\w/\w{26}/content$`, strings.Join(storedBlobs(t, s), " "))
		s.Admin.Delete(file.Path("/files"))
	}
	s.Admin.Do(http.MethodPost, "/files?name=..", "x").Refused(422, "bad_file_name")
	s.Admin.Do(http.MethodPost, "/files?name=big", make([]byte, 1001)).Refused(413, "file_too_large")
	s.Admin.Do(http.MethodPost, "/files?name=big", io.MultiReader(bytes.NewReader(make([]byte, 1001)))).Refused(413, "file_too_large")
	require.Empty(t, storedBlobs(t, s))

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", "note.txt")
	require.NoError(t, err)
	fmt.Fprint(part, "hello")
	require.NoError(t, form.Close())
	require.EqualValues(t, 5, s.Admin.WithHeader("Content-Type", form.FormDataContentType()).Post("/files", &body).Int("size"))
}

func TestFilesStayWithinTheScope(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	u := s.ScopedUser("file:list", "file:add", "file:del")
	hidden := s.Admin.Post("/files?name=payroll", "x").Path("/files")
	u.Post("/files?name=own", "")
	require.Equal(t, []any{"own"}, u.Get("/files").List("items.*.name"))
	u.Do(http.MethodGet, hidden+"/content", nil).Refused(404, "file_not_found")
	u.Do(http.MethodDelete, hidden, nil).Refused(404, "file_not_found")
	require.Equal(t, 422, u.Do(http.MethodPost, "/files?name=x&deptId=1", "x").Status)
	upload := s.Admin.Post("/uploads", apitest.Object{"name": "x", "size": 1}).Path("/uploads")
	u.Do(http.MethodPut, upload+"/chunks/0", "x").Refused(404, "upload_not_found")

	s.Admin.Delete(u.Path())
	require.Contains(t, s.Admin.Do(http.MethodDelete, fmt.Sprint("/depts/", u.DeptID), nil).Refused(409, "dept_in_use").Text("detail"), "files (1)")
}

func TestFileThatIsDeletedWhileItsStoreFailsIsCleanedUpLater(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.Admin.Patch(builtInJob(s, "files.clean"), apitest.Object{"enabled": false})
	file := s.Admin.Post("/files?name=payroll", "x").Path("/files")
	shelf := filepath.Join(s.Settings["data.dir"], "files", storedBlobs(t, s)[0][:2])
	require.NoError(t, os.Rename(shelf, shelf+".away"))
	require.NoError(t, os.Symlink(shelf, shelf)) // a loop, which not even root gets through

	s.Admin.Delete(file)
	s.Admin.Do(http.MethodGet, file, nil).Refused(404, "file_not_found")
	require.Equal(t, job.Failed, runJobNow(t, s, builtInJob(s, "files.clean")).Status)

	require.NoError(t, os.Remove(shelf))
	require.NoError(t, os.Rename(shelf+".away", shelf))
	require.Equal(t, job.Succeeded, runJobNow(t, s, builtInJob(s, "files.clean")).Status)
	require.Empty(t, storedBlobs(t, s))
}

func TestChunkedUploadResumesAfterARestartAndMergesOnce(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"auth.idle_timeout": "100h", "auth.max_lifetime": "100h"})
	const chunk = 64 << 10
	content := bytes.Repeat([]byte("0123456789a"), 15_000)
	described := apitest.Object{"name": "firmware.bin", "size": len(content), "chunkSize": chunk, "sha256": fmt.Sprintf("%x", sha256.Sum256(content))}
	path := s.Admin.Post("/uploads", described).Path("/uploads")
	put := func(number int, data []byte) apitest.Reply {
		return s.Admin.Do(http.MethodPut, fmt.Sprint(path, "/chunks/", number), data)
	}
	put(2, content[2*chunk:]).OK()
	put(0, content[:100]).Refused(422, "bad_chunk_size")
	put(3, content[:chunk]).Refused(422, "bad_chunk_number")
	s.Admin.Do(http.MethodPost, path+"/complete", nil).Refused(409, "upload_incomplete")

	s.Restart()
	require.Equal(t, []any{0.0, 1.0}, s.Admin.Post("/uploads", described).List("missing"))
	put(0, content[:chunk]).OK()
	put(1, content[:chunk]).OK()
	s.Admin.Do(http.MethodPost, path+"/complete", nil).Refused(422, "checksum_mismatch")
	for number := range 3 {
		put(number, content[number*chunk:min(len(content), (number+1)*chunk)]).OK()
	}
	var merges sync.WaitGroup
	for range 5 {
		merges.Go(func() { _, _ = s.Admin.Try(http.MethodPost, path+"/complete", nil) })
	}
	merges.Wait()
	listed := s.Admin.Get("/files")
	require.EqualValues(t, 1, listed.Int("total"))
	require.Equal(t, content, s.Admin.Get("/files/%d/content", listed.Int("items.0.id")).Body)

	path = s.Admin.Post("/uploads", described).Path("/uploads")
	put(0, content[:chunk]).OK()
	require.Len(t, storedBlobs(t, s), 2)
	s.Admin.Patch(builtInJob(s, "files.clean"), apitest.Object{"enabled": false})
	s.Advance(25 * time.Hour)
	runJobNow(t, s, builtInJob(s, "files.clean"))
	require.Len(t, storedBlobs(t, s), 1, "the abandoned upload is gone, and the file is not")
	s.Admin.Patch("/settings", apitest.Object{"fileDays": 1})
	runJobNow(t, s, builtInJob(s, "files.clean"))
	require.Empty(t, storedBlobs(t, s))
}
