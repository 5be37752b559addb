package webtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

const pollEvery = 40 * time.Millisecond

// Await returns the first truthy value of a JavaScript expression, also across a page load.
func Await[T any](b *Browser, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	var lastErr error
	for tick := time.Tick(pollEvery); ctx.Err() == nil; <-tick {
		value, err := chromedp.Run(ctx, chromedp.Evaluate[*T]("("+expression+") || null"))
		if err == nil && value != nil {
			return *value
		}
		if ctx.Err() == nil {
			lastErr = err
		}
	}
	b.t.Fatalf("waited in vain for %s (last error: %v); the page shows:\n%s", expression, lastErr, b.Text())
	panic("unreachable")
}

// find is the expression that calls a function of finder.js.
func find(function string, arguments ...string) string {
	list, _ := json.Marshal(append([]string{}, arguments...))
	return fmt.Sprintf("finder.%s(...%s)", function, list)
}

// Text is all that the page shows.
func (b *Browser) Text() string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
	require.NoError(b.t, err)
	return text
}

// Go loads a path of the console, and waits until nothing on it is loading.
func (b *Browser) Go(path string) {
	b.t.Helper()
	// A script that is cut off while it loads would count as an error of the page that is left.
	Await[bool](b, "!window.finder || "+find("idle"))
	b.do(chromedp.Navigate(b.origin + path))
	Await[bool](b, find("calm"))
}

// Visit is Go for a browser that is signed in, by the console's own navigation: other tabs stay open.
func (b *Browser) Visit(path string) {
	b.t.Helper()
	Await[bool](b, find("visit", path))
	Await[bool](b, find("calm"))
}

// SignIn fills in the sign-in page of a server that asks for no captcha.
func (b *Browser) SignIn(username, password string) {
	b.t.Helper()
	b.Go("/sign-in")
	b.Fill("User name", username)
	b.Fill("Password", password)
	b.Click("Sign in")
	b.WaitFor(".page")
}

// WaitText waits until the page shows a text.
func (b *Browser) WaitText(text string) {
	b.t.Helper()
	Await[bool](b, find("shows", text))
}

// WaitGone waits until the page does not show a text.
func (b *Browser) WaitGone(text string) {
	b.t.Helper()
	Await[bool](b, find("hides", text))
}

// Box is an element's place in the window, in pixels.
type Box struct{ X, Y, Width, Height float64 }

// WaitFor waits until an element that matches a CSS selector is visible.
func (b *Browser) WaitFor(selector string) Box {
	b.t.Helper()
	return Await[Box](b, find("box", selector))
}

// still is WaitFor for an element that must also have stopped moving, on a page that has stopped loading.
func (b *Browser) still(selector string) Box {
	b.t.Helper()
	return Await[Box](b, find("still", selector))
}

func (b *Browser) click(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		at := Await[Box](b, "finder.aim("+expression+")")
		b.do(chromedp.MouseClickXY(at.X, at.Y))
		if Await[string](b, find("outcome")) == "hit" {
			return
		}
	}
	b.t.Fatalf("%s moved away from every click", expression)
}

// Click clicks what has exactly this text or accessible name. Controls, and what is in front, come first.
func (b *Browser) Click(text string) {
	b.t.Helper()
	b.click(find("text", text))
}

// ClickInRow is Click within the table row that contains rowText.
func (b *Browser) ClickInRow(rowText, text string) {
	b.t.Helper()
	b.click(find("inRow", rowText, text))
}

// ClickOn clicks the element that matches a CSS selector.
func (b *Browser) ClickOn(selector string) {
	b.t.Helper()
	b.click(find("css", selector))
}

// ClickAt clicks within an element such as a map; x and y are fractions of its width and height.
func (b *Browser) ClickAt(selector string, x, y float64) {
	b.t.Helper()
	box := b.still(selector)
	b.do(chromedp.MouseClickXY(box.X+x*box.Width, box.Y+y*box.Height))
}

// Drag drags across an element at half its height; from and to are fractions of its width.
func (b *Browser) Drag(selector string, from, to float64) {
	b.t.Helper()
	box := b.still(selector)
	y := box.Y + box.Height/2
	b.do(chromedp.DragAndDropXY(box.X+from*box.Width, y, box.X+to*box.Width, y))
}

// Fill replaces the text of the input that has this label or placeholder.
func (b *Browser) Fill(label, text string) {
	b.t.Helper()
	Await[Box](b, find("control", label))
	Await[bool](b, find("focus", label))
	b.Press(kb.Delete)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
}

// Toggle flips the switch, or opens the select, that has this label.
func (b *Browser) Toggle(label string) {
	b.t.Helper()
	b.click(find("control", label))
}

// Choose picks options of the select, or department picker, that has this label.
func (b *Browser) Choose(label string, options ...string) {
	b.t.Helper()
	b.click(find("control", label))
	for _, option := range options {
		b.click(find("option", option))
	}
	// Leaving closes a multiple choice. Escape would also close the dialog around a single one.
	b.Press(kb.Tab)
	Await[bool](b, "!"+find("box", ".el-select-dropdown"))
}

// Press types keys, such as kb.Enter, into whatever has the focus.
func (b *Browser) Press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Upload gives a file to the page's last file input.
func (b *Browser) Upload(name string, content []byte) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	require.NoError(b.t, os.WriteFile(path, content, 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.JSPath(`[...document.querySelectorAll('input[type=file]')].at(-1)`), []string{path}))
}

// Downloaded waits for a download whose name matches a pattern such as "*.csv", and takes its content.
func (b *Browser) Downloaded(pattern string) []byte {
	b.t.Helper()
	var paths []string
	require.Eventually(b.t, func() bool {
		paths, _ = filepath.Glob(filepath.Join(b.downloads, pattern))
		partial, _ := filepath.Glob(filepath.Join(b.downloads, "*.crdownload"))
		return len(paths) > 0 && len(partial) == 0
	}, patience, pollEvery, "no download named %s", pattern)
	content, err := os.ReadFile(paths[0])
	require.NoError(b.t, err)
	require.NoError(b.t, os.Remove(paths[0]))
	return content
}
