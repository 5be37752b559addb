package webtest

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Widths of the window, in pixels.
const (
	desktopWidth = 1360
	PhoneWidth   = 390
)

// Resize sets the window's width.
func (b *Browser) Resize(width int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 860))
}

// Look sets the theme ("light" or "dark") and the language ("en" or "zh"), as another tab of the console would.
// A change of language builds the page anew.
func (b *Browser) Look(theme, language string) {
	b.t.Helper()
	Await[bool](b, fmt.Sprintf(`Object.entries({'odograph.theme': %q, 'odograph.language': %q}).every(([key, newValue]) => {
		localStorage.setItem(key, newValue)
		return dispatchEvent(new StorageEvent('storage', {key, newValue, storageArea: localStorage}))
	})`, theme, language))
	Await[bool](b, find("calm"))
}

func shotsDir() string { return os.Getenv("TEST_SHOTS") }

// Shot saves a screenshot in the folder that TEST_SHOTS names. Without that it does nothing.
func (b *Browser) Shot(name string) {
	b.t.Helper()
	if shotsDir() == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	require.NoError(b.t, err)
	require.NoError(b.t, os.MkdirAll(shotsDir(), 0o750))
	require.NoError(b.t, os.WriteFile(filepath.Join(shotsDir(), name+".png"), picture, 0o600))
}

// Shots is Shot as the page stands, at a phone's width, and dark in Chinese. It closes open dialogs.
func (b *Browser) Shots(name string) {
	b.t.Helper()
	if shotsDir() == "" {
		return
	}
	b.Shot(name + ".light")
	b.Resize(PhoneWidth)
	b.Shot(name + ".phone")
	b.Resize(desktopWidth)
	b.Look("dark", "zh")
	b.Shot(name + ".dark")
	b.Look("light", "en")
}
