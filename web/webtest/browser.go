// Package webtest drives the console in Chromium, as a user would: by the texts and labels that they see.
//
// A test fails when a page logs an error, breaks its Content-Security-Policy or asks another host for anything.
// Every step waits for what it needs. Without Chromium on PATH a test is skipped, with that reason.
package webtest

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

//go:embed finder.js
var finder string

// patience is how long a step waits. It is generous, for a busy machine under the race detector.
const patience = 60 * time.Second

// Browser is one user's browser, with its own cookies.
type Browser struct {
	t         testing.TB
	ctx       context.Context //nolint:containedctx // chromedp knows a browser only by its context
	origin    string
	downloads string

	mu      sync.Mutex
	faults  []string
	allowed []string
}

// Open starts a browser for the console at origin, in English and the light theme. It ends with the test.
func Open(t testing.TB, origin string) *Browser {
	t.Helper()
	// A browser that is killed leaves its scratch files behind. The path of t.TempDir is too long for its socket.
	scratch, err := os.MkdirTemp("", "chromium") //nolint:usetesting // see above
	require.NoError(t, err)
	t.Cleanup(func() {
		// Its child processes may still be writing for a moment.
		assert.Eventually(t, func() bool { return os.RemoveAll(scratch) == nil }, patience, pollEvery)
	})
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(apitest.Need(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.Env("TMPDIR=" + scratch),
		chromedp.UserDataDir(filepath.Join(scratch, "profile")),
		chromedp.Flag("accept-lang", "en-GB"),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("force-prefers-reduced-motion", true),
		// Whatever a page asks for, nothing leaves the machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
	})
	b := &Browser{t: t, origin: origin, downloads: t.TempDir()}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	b.ctx = ctx
	var watching sync.WaitGroup
	t.Cleanup(func() {
		if t.Failed() {
			b.Shot("failed")
		}
		cancel()
		stop()
		watching.Wait()
		assert.Empty(t, b.unexpectedFaults(), "the page logged errors or asked another host")
	})

	require.NoError(t, chromedp.Listen(ctx, b.checkHost))
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) {
				b.fault(message.Text + " at " + message.URL)
			}
		}
	})
	_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: finder})
	require.NoError(t, err)
	_, err = chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads,
	})
	require.NoError(t, err)
	b.Resize(desktopWidth)
	return b
}

// SignedIn is Open for a server's administrator. It shows no page yet, and spares the test the sign-in form.
func SignedIn(t testing.TB, s *apitest.Server) *Browser {
	t.Helper()
	b := Open(t, s.URL)
	b.do(chromedp.Navigate(s.URL + "/robots.txt"))
	Await[bool](b, find("signIn", "admin", apitest.AdminPassword))
	return b
}

// Allow names errors that the test provokes, by a part of their text. Chromium logs every refused request,
// so a test of a refusal says Allow("status of 409"). A test's own tile server is allowed by its origin.
func (b *Browser) Allow(texts ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.allowed = append(b.allowed, texts...)
}

func (b *Browser) checkHost(event any) {
	sent, ok := event.(*network.EventRequestWillBeSent)
	if ok && strings.HasPrefix(sent.Request.URL, "http") && !strings.HasPrefix(sent.Request.URL, b.origin+"/") {
		b.fault(fmt.Sprintf("request to another host: %s", sent.Request.URL))
	}
}

func (b *Browser) fault(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.faults = append(b.faults, text)
}

func (b *Browser) unexpectedFaults() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(b.faults, func(fault string) bool {
		return slices.ContainsFunc(b.allowed, func(text string) bool { return strings.Contains(fault, text) })
	})
}

func (b *Browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}
