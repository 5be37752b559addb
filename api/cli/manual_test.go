package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

const repository = "../.."

var (
	// example matches a line of a code block that runs a client, its continuations, and the reply in the comments below it.
	example     = regexp.MustCompile(`(?m)^ *((?:\w+=\$\()?(?:curl|mosquitto_pub|odograph login) (?:.*\\\n)*.*)\n((?: *# +[{"].*\n)*)`)
	commentMark = regexp.MustCompile(`(?m)^ *#`)
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// shell keeps variables from one example to the next, makes a refusal a failure, and sends the
// clients to the test's server whichever one an example names.
const shell = `set -aeuo pipefail
curl() { command curl -q --silent --show-error --fail-with-body --noproxy '*' --connect-to "::$TEST_HTTP" "$@"; }
mosquitto_pub() { command mosquitto_pub "$@" -h "$TEST_HOST" -p "$TEST_PORT"; }
odograph() { "$TEST_BINARY" "$@"; }
. ./variables
%s
export -p > variables`

// manualPages returns the text of each page, by its path.
func manualPages(t *testing.T) (paths []string, text map[string]string) {
	text = map[string]string{}
	for _, pattern := range []string{"docs/devices.md", "docs/*.md", "*.md", "web/*.md"} { // the first registers the others' vehicle
		names, err := filepath.Glob(filepath.Join(repository, pattern))
		require.NoError(t, err)
		for _, name := range names {
			if _, seen := text[name]; !seen {
				content, err := os.ReadFile(name)
				require.NoError(t, err)
				paths, text[name] = append(paths, name), string(content)
			}
		}
	}
	return paths, text
}

func TestTheManualsExamplesWork(t *testing.T) {
	for _, program := range []string{"bash", "curl", "jq", "mosquitto_pub"} {
		apitest.Need(t, program)
	}
	s, dir := apitest.Start(t), t.TempDir()
	var permissions []string
	for _, permission := range s.Admin.Get("/auth/me").List("permissions") {
		permissions = append(permissions, permission.(string))
	}
	host, port, _ := net.SplitHostPort(s.MQTT)
	binary, err := os.Executable()
	require.NoError(t, err)
	vars := append(s.Settings.ProductVars(), "TEST_BINARY="+binary,
		"PATH="+os.Getenv("PATH"), "HOME="+dir, "TEST_HTTP="+s.Settings["http.listen"], "TEST_HOST="+host, "TEST_PORT="+port,
		"URL="+s.URL, "TOKEN="+s.Admin.NewToken(permissions...), "PASSWORD="+apitest.AdminPassword,
	)
	for name, content := range map[string]string{"variables": "", "manual.pdf": "%PDF-1.4", "vehicles.csv": "vin,plate\nVAN-11,C 11\nVAN-12,C 12\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	paths, text := manualPages(t)
	ran := 0
	for _, page := range paths {
		for _, found := range example.FindAllStringSubmatch(text[page], -1) {
			var complaint bytes.Buffer
			command := exec.CommandContext(t.Context(), "bash", "-c", fmt.Sprintf(shell, found[1]))
			command.Dir, command.Env, command.Stderr = dir, vars, &complaint
			reply, err := command.Output()
			require.NoError(t, err, "%s: %s\n%s%s", page, found[1], &complaint, reply)
			if found[2] != "" {
				assertShown(t, commentMark.ReplaceAllString(found[2], ""), reply, page+": "+found[1])
			}
			s.Drain()
			ran++
		}
	}
	assert.GreaterOrEqual(t, ran, 15, "the examples were not found")
}

// assertShown compares a reply with the manual's, which may leave out fields and write "…" for a value.
func assertShown(t *testing.T, shown string, reply []byte, where string) {
	var want, got any
	require.NoError(t, json.Unmarshal([]byte(shown), &want), where)
	require.NoError(t, json.Unmarshal(reply, &got), where)
	assert.Equal(t, want, cutTo(want, got), "%s\n%s", where, reply)
}

func cutTo(shown, got any) any {
	fields, isObject := got.(map[string]any)
	items, isArray := got.([]any)
	switch shown := shown.(type) {
	case map[string]any:
		for name := range fields {
			if part, ok := shown[name]; ok {
				fields[name] = cutTo(part, fields[name])
			} else {
				delete(fields, name)
			}
		}
	case []any:
		for i := range min(len(shown), len(items)) {
			items[i] = cutTo(shown[i], items[i])
		}
	case string:
		if shown == "…" && !isObject && !isArray {
			return shown
		}
	}
	return got
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	paths, text := manualPages(t)
	readme, listed := filepath.Join(repository, "README.md"), []string{}
	for _, page := range paths {
		for _, found := range link.FindAllStringSubmatch(text[page], -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, page) && found[2] != "" {
				assert.Contains(t, anchors(text[target]), found[2], "%s links to %s", page, target)
			}
			if page == readme {
				listed = append(listed, target)
			}
		}
	}
	for _, page := range paths {
		assert.True(t, filepath.Base(filepath.Dir(page)) != "docs" || slices.Contains(listed, page), "the README does not list %s", page)
	}
}

func anchors(page string) (names []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}
