package web_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"github.com/nod-approvals/nod/approvals"
)

var closeBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { closeBrowser() }()
	m.Run()
}

// browser starts the one Chromium that all tests share.
var browser = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("NOD_TEST_BROWSER"), "chromium"))
	if err != nil {
		return nil, fmt.Errorf("install Chromium, or name a browser in NOD_TEST_BROWSER: %w", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "hide-scrollbars"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	// Pages of one site then share a process, instead of each starting its own.
	options = append(options, chromedp.Flag("process-per-site", true),
		chromedp.Flag("disable-features", "site-per-process,Translate,BackForwardCache,ProactivelySwapBrowsingInstance,RenderDocument,SpareRendererForSitePerProcess"))
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	closeBrowser = func() { cancel(); free() }
	return ctx, chromedp.Do(ctx)
})

type screen struct {
	name          string
	width, height int64
}

var (
	phone   = screen{"phone", 320, 640}
	desktop = screen{"desktop", 1200, 800}
)

// onEachScreen runs a test at both sizes.
func onEachScreen(t *testing.T, test func(*testing.T, screen)) {
	t.Parallel()
	for _, size := range []screen{phone, desktop} {
		t.Run(size.name, func(t *testing.T) { t.Parallel(); test(t, size) })
	}
}

// A tab is a browser's window with storage of its own.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site *site
	size screen
}

// spare holds windows that tests have finished with, since opening one costs more than most tests do.
var spare = make(chan context.Context, 256)

func (s *site) newTab(t *testing.T, size screen) *tab {
	t.Helper()
	shared, err := browser()
	if err != nil {
		t.Fatal(err)
	}
	b := &tab{t: t, site: s, size: size}
	select {
	case b.ctx = <-spare:
	default:
		b.ctx, _ = chromedp.NewContext(shared, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true)) // it closes with the browser
	}
	t.Cleanup(func() {
		b.do(chromedp.Navigate("about:blank"))
		must(chromedp.Call(b.ctx, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: s.URL, StorageTypes: "local_storage"}))
		spare <- b.ctx
	})
	b.do(chromedp.EmulateViewport(size.width, size.height))
	b.prefer("light")
	return b
}

// prefer sets the colour scheme.
func (b *tab) prefer(scheme string) {
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
}

// signIn opens a page as a person who has signed in before.
func (s *site) signIn(t *testing.T, size screen, as approvals.Actor, path string) *tab {
	t.Helper()
	b := s.newTab(t, size)
	script := must(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: fmt.Sprintf("localStorage.nodKey = %q", must(s.service.SignIn(t.Context(), as))),
	}))
	b.open(path)
	must(chromedp.Call(b.ctx, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(script)))
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site.URL + path))
	b.until(`document.querySelector("main:not([hidden])")`)
}

func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	if err != nil {
		b.t.Fatal(err)
	}
	return v
}

// await returns the first value of an expression that is not zero, whichever page is loaded by then.
func await[T comparable](b *tab, expression string) T {
	b.t.Helper()
	var zero T
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		v, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
		if err == nil && v != zero {
			return v
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s (%v) on:\n%.3000s", expression, err, eval[string](b, "document.body.innerText"))
		}
	}
}

func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	await[bool](b, "Boolean("+fmt.Sprintf(format, args...)+")")
}

// sees waits until an element shows some texts.
func (b *tab) sees(selector string, texts ...string) {
	b.t.Helper()
	b.until(`(e => e.checkVisibility() && %s.every(text => e.innerText.includes(text)))(document.querySelector(%q))`, must(json.Marshal(texts)), selector)
}

type point struct{ X, Y float64 }

// control is an expression for the button, link or label with exactly this text.
func control(within, label string) string {
	return fmt.Sprintf(`[...document.querySelector(%q).querySelectorAll("button, a, summary, label")]
		.find(e => e.innerText.trim() == %q)`, within, label)
}

// tap clicks with the mouse, once the control is there, enabled and not covered.
func (b *tab) tap(within, label string) {
	b.t.Helper()
	at := await[point](b, `(e => {
		if (document.readyState != "complete" || e.disabled || e.form?.ariaBusy) return {}
		e.scrollIntoView({block: "center"})
		const box = e.getClientRects()[0], X = box.x + box.width/2, Y = box.y + box.height/2
		return e.contains(document.elementFromPoint(X, Y)) ? {X, Y} : {}
	})(`+control(within, label)+`)`)
	b.do(chromedp.MouseClickXY(at.X, at.Y))
}

// fill sets a field, as typing or picking would.
func (b *tab) fill(selector, value string) {
	b.t.Helper()
	b.until(`(e => (e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.querySelector(%q))`, value, selector)
}

// buttons returns the labels of the buttons in view within an element.
func (b *tab) buttons(within string) string {
	b.t.Helper()
	return eval[string](b, `[...document.querySelector(%q).querySelectorAll("button")]
		.filter(e => e.checkVisibility()).map(e => e.innerText).join(", ")`, within)
}

func (b *tab) expectButtons(within, want string) {
	b.t.Helper()
	if got := b.buttons(within); got != want {
		b.t.Fatalf("the buttons of %s are %q, want %q", within, got, want)
	}
}

// inspect checks what must hold on every page. If NOD_SCREENSHOTS names a folder, it saves a picture there.
func (b *tab) inspect(name string) {
	b.t.Helper()
	faults := eval[[]string](b, `[
		document.documentElement.scrollWidth > innerWidth && "it scrolls sideways",
		[...document.querySelectorAll("h1")].filter(e => e.checkVisibility()).length != 1 && "it needs one h1",
		...[...document.querySelectorAll("a, button, select, textarea, input:not([type=hidden])")]
			.filter(e => !(e.matches("a, button") && e.textContent.trim() || e.ariaLabel || e.labels?.length))
			.map(e => "no name: " + e.outerHTML),
		...[...document.querySelectorAll("[id]")].filter(e => document.getElementById(e.id) != e).map(e => "id twice: " + e.id),
		...performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin)).map(r => "loads " + r.name),
	].filter(Boolean)`)
	if len(faults) > 0 {
		b.t.Errorf("%s: %s", name, strings.Join(faults, "; "))
	}
	if folder := os.Getenv("NOD_SCREENSHOTS"); folder != "" {
		eval[chromedp.Void](b, "scrollTo(0, 0)")
		b.do(chromedp.EmulateViewport(b.size.width, min(eval[int64](b, "document.documentElement.scrollHeight"), 2000)))
		b.screenshot(filepath.Join(folder, name+"-"+b.size.name+".png"))
		b.do(chromedp.EmulateViewport(b.size.width, b.size.height))
	}
}

func (b *tab) screenshot(file string) {
	b.t.Helper()
	if err := os.WriteFile(file, must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

func cardOf(r approvals.Request) string { return "#card-" + r.ID }
