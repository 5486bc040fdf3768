//go:build unix

package console_test

import (
	"context"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/numero/internal/testcluster"
)

var (
	screenshotDirectory = flag.String("screenshots", "", "save a picture of every page in this `directory`")
	waitTimeout         = flag.Duration("wait-timeout", testcluster.Timeout, "fail when a condition in the browser stays false for this `duration`")
)

// insecureHost resolves to loopback in the test's browser. Unlike 127.0.0.1, it is not a secure context.
const insecureHost = "numero.test"

func startChromium(t testing.TB) context.Context {
	t.Helper()
	// chromedp turns the sandbox off for root alone, who cannot start Chromium with it.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testcluster.RequireProgram(t, "chromium")),
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.Env("TZ=UTC"), chromedp.Flag("accept-lang", "en-US"),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		// Without animations no element moves between locating and clicking it.
		chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"),
		chromedp.Flag("host-resolver-rules", "MAP "+insecureHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.IgnoreCertErrors) // the TLS proxy's certificate is self-signed
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	chromium, stopBrowser := chromedp.NewContext(allocator)
	t.Cleanup(stopBrowser)
	requireNoError(t, chromedp.Do(chromium))
	return chromium
}

// browserTab drives the console with mouse and keyboard events, and selects only
// visible elements. Its test fails on any script error or policy violation.
type browserTab struct {
	t   testing.TB
	ctx context.Context
	// tenant is that of the pages that openPage opens.
	tenant string
}

func newBrowserTab(chromium context.Context, t testing.TB, baseURL, tenant string) *browserTab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(chromium)
	messages := chromedp.Console(ctx)
	var logReader sync.WaitGroup
	logReader.Go(func() {
		for message, err := range messages {
			// Chromium logs every failed request, and the tests cause some.
			isFailedRequest := message.Source == "network" && (strings.Contains(message.URL, "/v1/") || strings.HasSuffix(message.URL, "/livez"))
			if err == nil && message.Type != "debug" && message.Type != "info" && !isFailedRequest {
				t.Errorf("the browser logged: %s (%s:%d)", message, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		logReader.Wait()
	})
	tab := &browserTab{t: t, ctx: ctx, tenant: tenant}
	tab.runActions(chromedp.Navigate(baseURL + "/#/@" + tenant))
	return tab
}

func (tab *browserTab) runActions(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, testcluster.Timeout)
	defer cancel()
	requireNoError(tab.t, chromedp.Do(ctx, actions...))
}

// waitForScript calls a JavaScript function until it returns neither false nor
// undefined. The function may call findVisible(selector), which returns the
// matching elements that are visible and not inert, busy or under a dialog.
func (tab *browserTab) waitForScript[T any](description, function string, arguments ...any) (result T) {
	tab.t.Helper()
	encodedArguments := requireValue(json.Marshal(arguments))(tab.t)
	script := `(async () => {
		const findVisible = (selector) => [...([...document.querySelectorAll("dialog[open]")].at(-1) ?? document).querySelectorAll(selector)]
			.filter((element) => element.checkVisibility() && !element.closest("[inert], [aria-busy=true]"));
		return JSON.stringify(await (` + function + `)(...` + string(encodedArguments) + `) ?? false);
	})()`
	ctx, cancel := context.WithTimeout(tab.ctx, *waitTimeout)
	defer cancel()
	err := testcluster.WaitUntil(ctx, func() error {
		encodedResult, err := chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
		if err != nil || encodedResult == "false" {
			return errors.Join(errors.New("the condition is false"), err)
		}
		return json.Unmarshal([]byte(encodedResult), &result)
	})
	if err != nil {
		pageText, _ := chromedp.Run(tab.ctx, chromedp.Evaluate[string]("location.hash + ' ' + document.body.innerText.replace(/\\s*\\n\\s*/g, ' | ').slice(0, 3000)"))
		tab.t.Fatalf("%s %s: %v\npage text: %s", description, encodedArguments, err, pageText)
	}
	return result
}

// waitForText waits until an element that matches selector contains each of texts.
func (tab *browserTab) waitForText(selector string, texts ...string) {
	tab.t.Helper()
	tab.waitForScript[bool]("wait for text", `(selector, texts) => findVisible(selector).some((element) =>
		texts.every((text) => (element.matches("input") ? element.value : element.innerText).includes(text)))`, selector, texts)
}

// waitForCount waits until nothing is loading and expectedCount elements match selector.
func (tab *browserTab) waitForCount(selector string, expectedCount int) {
	tab.t.Helper()
	tab.waitForScript[bool]("wait for count", `(selector, count) => !document.querySelector("main[aria-busy=true], .listing[aria-busy=true], .stack[aria-busy=true]") &&
		findVisible(selector).length === count`, selector, expectedCount)
}

// waitForToast also dismisses every toast, so that a later wait sees only new ones.
func (tab *browserTab) waitForToast(text string) {
	tab.t.Helper()
	tab.waitForScript[bool]("wait for toast", `(text) => {
		const toasts = document.querySelector(".toasts");
		return toasts.innerText.includes(text) && !toasts.replaceChildren();
	}`, text)
}

func (tab *browserTab) readText(selector string) string {
	tab.t.Helper()
	return tab.waitForScript[string]("read text", `(selector) => findVisible(selector)[0]?.innerText`, selector)
}

// click clicks the button, link or checkbox label whose text is label, or else starts with it.
func (tab *browserTab) click(label string) {
	tab.t.Helper()
	point := tab.waitForScript[[2]float64]("click", `(label) => {
		const candidates = findVisible("button:enabled, a, summary, .check > label");
		const target = candidates.find((element) => element.innerText.trim() === label) ?? candidates.find((element) => element.innerText.startsWith(label));
		if (!target) return false;
		target.scrollIntoView({ block: "center" });
		const box = target.getClientRects()[0], point = [box.x + box.width / 2, box.y + box.height / 2];
		return target.contains(document.elementFromPoint(...point)) && point;
	}`, label)
	tab.runActions(chromedp.MouseClickXY(point[0], point[1]))
}

// typeInto replaces the value of the named control. A final carriage return presses Enter.
func (tab *browserTab) typeInto(name, text string) {
	tab.t.Helper()
	tab.waitForScript[bool]("focus", `(name) => {
		const [control] = findVisible("[name='" + name + "']");
		control?.focus();
		control?.select();
		return control === document.activeElement;
	}`, name)
	value, pressesEnter := strings.CutSuffix(text, "\r")
	requireValue(chromedp.Call(tab.ctx, input.InsertText, input.InsertTextParams{Text: value}))(tab.t)
	if pressesEnter {
		tab.pressKeys("\r")
	}
}

// pressKeys presses a key for each character. A final carriage return is Enter.
func (tab *browserTab) pressKeys(keys string) {
	tab.t.Helper()
	characters, pressesEnter := strings.CutSuffix(keys, "\r")
	tab.runActions(chromedp.KeyEvent(characters))
	if pressesEnter {
		// chromedp.KeyEvent would send the character even after preventDefault, unlike a keyboard.
		enter := input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: '\r'}
		requireValue(chromedp.Call(tab.ctx, input.DispatchKeyEvent, enter))(tab.t)
	}
}

// setValue sets a select or a date input, which take no typed text.
func (tab *browserTab) setValue(name, value string) {
	tab.t.Helper()
	tab.waitForScript[bool]("set value", `(name, value) => {
		const [control] = findVisible("[name='" + name + "']");
		if (control) control.value = value;
		return control?.value === value && ["input", "change"].every((type) => control.dispatchEvent(new Event(type, { bubbles: true })));
	}`, name, value)
}

// openPage navigates to a path and query of the tab's tenant, and waits until the page has loaded.
func (tab *browserTab) openPage(path string) {
	tab.t.Helper()
	tab.waitForText(".shell main")
	tab.waitForScript[bool]("open", `(hash) => location.hash === hash || new Promise((resolve) => {
		addEventListener("hashchange", () => resolve(true), { once: true });
		location.hash = hash;
	})`, "#/@"+tab.tenant+"/"+path)
	tab.waitForText("main h1")
}

func (tab *browserTab) goBack() {
	tab.t.Helper()
	tab.waitForScript[bool]("go back", `() => new Promise((resolve) => {
		addEventListener("hashchange", () => resolve(true), { once: true });
		history.back();
	})`)
}

func (tab *browserTab) signIn(token string) *browserTab {
	tab.t.Helper()
	tab.typeInto("token", token+"\r")
	tab.waitForText(".shell main h1")
	return tab
}

// setLanguage reloads the page. Tabs share the preference, so it is reset when the test ends.
func (tab *browserTab) setLanguage(code string) {
	tab.t.Helper()
	tab.setValue("language", code)
	tab.waitForText("html[lang=" + code + "] main h1")
	tab.t.Cleanup(func() { tab.waitForScript[bool]("reset preferences", `() => !localStorage.clear()`) })
}

// prepareDownloadDirectory returns the empty directory that receives the browser's downloads from now on.
func (tab *browserTab) prepareDownloadDirectory() string {
	tab.t.Helper()
	directory := tab.t.TempDir()
	parameters := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: directory}
	requireValue(chromedp.CallBrowser(tab.ctx, browser.SetDownloadBehavior, parameters))(tab.t)
	return directory
}

// downloadFile clicks a button and returns the path of the one file that it saves.
func (tab *browserTab) downloadFile(label, namePattern string) (path string) {
	tab.t.Helper()
	directory := tab.prepareDownloadDirectory()
	tab.click(label)
	err := testcluster.WaitUntil(tab.ctx, func() error {
		files, _ := filepath.Glob(filepath.Join(directory, "*"))
		if len(files) == 1 && requireValue(filepath.Match(namePattern, filepath.Base(files[0])))(tab.t) && requireValue(os.Stat(files[0]))(tab.t).Size() > 0 {
			path = files[0]
			return nil
		}
		return fmt.Errorf("expected %s, actual %q", namePattern, files)
	})
	if err != nil {
		tab.t.Fatal(err)
	}
	return path
}

func (tab *browserTab) saveScreenshot(name string) {
	if *screenshotDirectory == "" {
		return
	}
	picture := requireValue(chromedp.Run(tab.ctx, chromedp.FullScreenshot(100)))(tab.t)
	if err := os.WriteFile(filepath.Join(*screenshotDirectory, name+".png"), picture, 0o600); err != nil {
		tab.t.Fatal(err)
	}
}

// requireValue is used as requireValue(call())(t). It ends the test if the call fails.
func requireValue[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		requireNoError(t, err)
		return value
	}
}

func assertEqual[T comparable](t testing.TB, description string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s = %v, expected %v", description, actual, expected)
	}
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
