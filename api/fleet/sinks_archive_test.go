package fleet_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/service/blob"
)

var archiveOn = apitest.Settings{"archive.enabled": "true"}

func folderOf(t *testing.T, s *apitest.Server) (dir string, folder *blob.Store) {
	if dir = s.Settings["files.dir"]; dir == "" {
		dir = filepath.Join(s.Settings["data.dir"], "files")
	}
	folder, err := blob.OpenFolder(dir)
	require.NoError(t, err)
	t.Cleanup(folder.Close)
	return dir, folder
}

// readArchive returns the payloads in the order of the files' names, and those names. Every file must be whole.
func readArchive(t *testing.T, from *blob.Store) (payloads, files []string) {
	list := func(key string) []string {
		names, err := from.List(t.Context(), "archive/v1"+key)
		require.NoError(t, err)
		return names
	}
	for _, day := range list("") {
		for _, name := range list("/" + day) {
			content, err := from.Open(t.Context(), "archive/v1/"+day+"/"+name)
			if errors.Is(err, fs.ErrNotExist) { // it was joined meanwhile
				return readArchive(t, from)
			}
			require.NoError(t, err)
			text, err := gzip.NewReader(content)
			require.NoError(t, err)
			for lines := json.NewDecoder(text); ; {
				var line struct {
					Payload       string
					PayloadBase64 []byte
				}
				if err := lines.Decode(&line); err != nil {
					require.EqualError(t, err, "EOF")
					break
				}
				payloads = append(payloads, line.Payload+string(line.PayloadBase64))
			}
			require.NoError(t, content.Close())
			files = append(files, day+"/"+name)
		}
	}
	return payloads, files
}

// awaitArchived moves the server's clock on, so that no piece has to grow old.
func awaitArchived(t *testing.T, s *apitest.Server, from *blob.Store, count int) (payloads []string) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint(count, " payloads are archived"), func() bool {
		s.Advance(time.Second)
		payloads, _ = readArchive(t, from)
		return len(payloads) >= count
	})
	return payloads
}

// beginAnHour keeps the clock from ending an hour, and joining its pieces, before the test does.
func beginAnHour(s *apitest.Server) {
	s.Advance(time.Until(time.Now().Truncate(time.Hour).Add(time.Hour)))
}

// awaitHours ends the hour, and waits until no piece is left.
func awaitHours(t *testing.T, s *apitest.Server, from *blob.Store) (payloads, files []string) {
	t.Helper()
	s.Advance(61 * time.Minute)
	apitest.Eventually(t, "the pieces are joined", func() bool {
		pieces, err := from.List(t.Context(), "archive/v1/open")
		return err == nil && len(pieces) == 0
	})
	return readArchive(t, from)
}

func TestArchiveKeepsPayloadsAsReceivedInHourlyFiles(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, archiveOn)
	dir, folder := folderOf(t, s)
	s.NewVehicle("VAN-1")
	beginAnHour(s)
	hour := s.Now().UTC().Format("2006-01-02/15")
	// The last is the most that one payload can put into a journal batch.
	report := `{"soc":255,"a":"` + strings.Repeat("<", 240) + `"}`
	sent := []string{"{ \"soc\" :\r\n 50.0 }", `{broken`, "", "\xff\x00\xfe", `[{"a":"<é>"},7]`, "[" + strings.Repeat(report+",", 999) + report + "]"}
	s.Connect("VAN-1").Report(sent...)
	awaitArchived(t, s, folder, len(sent))
	sent = append(sent, `{"by": "rest"}`)
	s.SignIn("admin", apitest.AdminPassword).WithHeader("Content-Type", "application/json").Post("/vehicles/VAN-1/telemetry", `{"by": "rest"}`)
	assert.Equal(t, sent, awaitArchived(t, s, folder, len(sent)))

	payloads, files := awaitHours(t, s, folder)
	assert.Equal(t, sent, payloads)
	require.Len(t, files, 1)
	assert.Regexp(t, "^"+hour+`-[0-9a-f]{16}\.jsonl\.gz$`, files[0])
	text, err := exec.Command(apitest.Need(t, "gzip"), "-dc", filepath.Join(dir, "archive/v1", files[0])).Output()
	require.NoError(t, err)
	assert.Equal(t, len(sent), strings.Count(string(text), "\n"))
	assert.Regexp(t, `\n{"id":"\d+\.\d+","vin":"VAN-1","receivedAt":"[-\d]{10}T[:.\d]{12}Z","payload":"{broken"}\n`, string(text))
}

func TestArchiveDeletesOnlyWholeDaysPastItsRetention(t *testing.T) {
	t.Parallel()
	settings := apitest.Settings{"archive.retention": "2d", "files.dir": t.TempDir()}
	_, folder := folderOf(t, &apitest.Server{Settings: settings})
	noon := time.Now().UTC().Truncate(24 * time.Hour).Add(36 * time.Hour)
	dayOf := func(back int) string { return noon.AddDate(0, 0, -back).Format(time.DateOnly) }
	for _, name := range []string{dayOf(400), dayOf(3), dayOf(2), "notes"} {
		require.NoError(t, folder.Put(t.Context(), "archive/v1/"+name+"/file", strings.NewReader("kept")))
	}
	s := apitest.Start(t, archiveOn, settings)
	s.Advance(noon.Sub(s.Now()))
	var left []string
	apitest.Eventually(t, "the old days are gone", func() bool {
		var err error
		left, err = folder.List(t.Context(), "archive/v1")
		return err == nil && len(left) <= 2
	})
	assert.Equal(t, []string{dayOf(2), "notes"}, left)
}

func TestArchiveHoldsNothingFromWhileItWasOff(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	_, folder := folderOf(t, s)
	s.NewVehicle("VAN-1")
	s.Connect("VAN-1").Report(`{"n":1}`)
	maps.Copy(s.Settings, archiveOn)
	s.Restart()
	s.Connect("VAN-1").Report(`{"n":2}`)
	assert.Equal(t, []string{`{"n":2}`}, awaitArchived(t, s, folder, 1))
}

// breakArchive puts a file where the archive's folder belongs.
func breakArchive(t *testing.T, dir string) (mend func()) {
	blocker := filepath.Join(dir, "archive")
	require.NoError(t, os.WriteFile(blocker, nil, 0o600))
	return func() { require.NoError(t, os.Remove(blocker)) }
}

func TestArchiveLagsVisiblyAndCatchesUp(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, archiveOn, apitest.Settings{"files.dir": t.TempDir()})
	dir, folder := folderOf(t, s)
	mend := breakArchive(t, dir)
	s.NewVehicle("VAN-1")
	sent := numberedReports(0, 100)
	s.Connect("VAN-1").Report(sent...)
	awaitHealth(t, s, "sink_lagging", true)
	assert.Contains(t, consumerNamed(s, "archive").Failure, "archive")
	mend()
	awaitHealth(t, s, "sink_lagging", false)
	assert.Equal(t, sent, awaitArchived(t, s, folder, len(sent)))
}

func TestAFileStoreThatCannotBeUsedStopsTheStart(t *testing.T) {
	t.Parallel()
	file, silent := filepath.Join(t.TempDir(), "file"), apitest.FreeAddress(t)
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for named, settings := range map[string]apitest.Settings{
		"files.dir: the folder cannot be used": {"files.dir": file},
		"s3.url must look like":                {"s3.url": "http://key:hidden@" + silent + "/fleet"},
		"s3.url must name a bucket":            {"s3.url": "http://" + silent},
		"s3.access_key and s3.secret_key":      {"s3.url": "http://" + silent + "/fleet", "s3.secret_key": "hidden"},
		"s3.url: the bucket cannot be used":    {"s3.url": "http://" + silent + "/fleet", "s3.access_key": "key", "s3.secret_key": "hidden"},
	} {
		refusal := refusalToStart(t, settings)
		assert.Contains(t, refusal, named)
		assert.NotContains(t, refusal, "hidden")
	}
}

func TestArchiveAndUploadsShareABucket(t *testing.T) {
	t.Parallel()
	server := apitest.StartS3(t)
	for named, change := range map[string]apitest.Settings{
		"s3.secret_key":  {"s3.secret_key": "hidden"},
		"does not exist": {"s3.url": strings.Replace(server.Config.URL, "/fleet", "/other", 1), "s3.access_key": server.Config.AccessKey},
	} {
		settings := server.Settings()
		maps.Copy(settings, change)
		refusal := refusalToStart(t, settings)
		assert.Contains(t, refusal, named)
		assert.NotRegexp(t, "hidden|"+server.Config.SecretKey+"|"+server.Config.AccessKey, refusal)
	}
	bucket, err := blob.OpenS3(server.Config)
	require.NoError(t, err)
	defer bucket.Close()
	s := apitest.Start(t, archiveOn, server.Settings())
	file := s.Admin.Post("/files?name=a.txt", "uploaded")
	assert.Equal(t, "uploaded", string(s.Admin.Get(file.Path("/files")+"/content").Body))
	s.Admin.Delete(file.Path("/files"))

	s.NewVehicle("VAN-1")
	beginAnHour(s)
	sent := numberedReports(0, 20)
	for some := range slices.Chunk(sent, 10) {
		before, _ := readArchive(t, bucket)
		s.Connect("VAN-1").Report(some...)
		awaitArchived(t, s, bucket, len(before)+len(some))
	}
	payloads, _ := awaitHours(t, s, bucket)
	assert.Equal(t, sent, payloads)
	assert.NoDirExists(t, filepath.Join(s.Settings["data.dir"], "files"))

	server.Kill()
	s.Restart()
	s.Connect("VAN-1").Report(`{"n":20}`)
	awaitHealth(t, s, "sink_lagging", true)
	s.SignIn("admin", apitest.AdminPassword).Do(http.MethodPost, "/files?name=b.txt", "more").Refused(503, "storage_unreachable")
}

func TestArchiveLosesNothingWhenJoiningWasCutShort(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, archiveOn, apitest.Embedded())
	dir, folder := folderOf(t, s)
	s.NewVehicle("VAN-1")
	beginAnHour(s)
	sent := numberedReports(0, 2)
	for i, payload := range sent {
		s.Connect("VAN-1").Report(payload)
		awaitArchived(t, s, folder, i+1)
	}
	_, pieces := readArchive(t, folder)
	require.Len(t, pieces, 2)
	last := filepath.Join(dir, "archive/v1", pieces[1])
	content, err := os.ReadFile(last)
	require.NoError(t, err)
	awaitHours(t, s, folder)

	// As if the node had died after deleting only the first piece.
	s.Stop()
	require.NoError(t, os.WriteFile(last, content, 0o600))
	s.Restart()
	payloads, _ := awaitHours(t, s, folder)
	assert.ElementsMatch(t, append(sent, sent[1]), payloads)
}
