//go:build unix

package console_test

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/numero/api"
	"example.com/numero/client"
)

// faultProxy terminates TLS in front of a node, under a path prefix, and can lose responses.
type faultProxy struct {
	url string
	// writesToDrop is how many more responses to writes are replaced with 502, after the node has applied them.
	writesToDrop atomic.Int64
	// truncatesCSV ends each CSV response after its first bytes.
	truncatesCSV atomic.Bool
	// warnsOfArchive adds the not_archived warning to each response to a write.
	warnsOfArchive atomic.Bool
	// seal, if set, is added to each cluster status.
	seal atomic.Pointer[api.Seal]
	// rejectsStatus makes the node reject each request for the cluster status.
	rejectsStatus atomic.Bool
}

func startFaultProxy(t *testing.T, nodeURL string) *faultProxy {
	const pathPrefix = "/numero"
	proxy := &faultProxy{}
	target := requireValue(url.Parse(nodeURL))(t)
	reverseProxy := &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(target)
		if proxy.rejectsStatus.Load() && request.In.URL.Path == "/v1/cluster" {
			request.Out.URL.RawQuery = "unknown_parameter"
		}
	}}
	reverseProxy.ModifyResponse = proxy.injectFault
	reverseProxy.FlushInterval = -1
	reverseProxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewUnstartedServer(http.StripPrefix(pathPrefix, reverseProxy))
	server.Config.ErrorLog = reverseProxy.ErrorLog
	server.StartTLS()
	t.Cleanup(server.Close)
	proxy.url = server.URL + pathPrefix
	return proxy
}

func (p *faultProxy) injectFault(response *http.Response) error {
	request := response.Request
	isWrite := request.Method != http.MethodGet && !strings.HasSuffix(request.URL.Path, "/preview")
	if isWrite && p.writesToDrop.Add(-1) >= 0 {
		return errors.New("dropped the response")
	}
	if isWrite && p.warnsOfArchive.Load() {
		response.Header.Set("Numero-Warning", "not_archived: injected")
	}
	if p.truncatesCSV.Load() && strings.HasPrefix(response.Header.Get("Content-Type"), "text/csv") {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(io.LimitReader(response.Body, 100), iotest.ErrReader(io.ErrUnexpectedEOF)), response.Body}
	}
	if seal := p.seal.Load(); seal != nil && request.URL.Path == "/v1/cluster" {
		return addSeal(response, seal)
	}
	return nil
}

func addSeal(response *http.Response, seal *api.Seal) error {
	defer response.Body.Close()
	var status api.Cluster
	if err := json.UnmarshalRead(response.Body, &status); err != nil {
		return err
	}
	status.Sealed, status.Seal = true, seal
	body, err := json.Marshal(status)
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.Header.Del("Content-Length")
	return err
}

func testLostResponsesBehindTLSProxy(t *testing.T, env *environment) {
	proxy := startFaultProxy(t, env.cluster.Nodes[0].URL())
	tab := env.openTabAt(proxy.url).signIn(env.cluster.Token)
	tab.openPage("new")
	tab.typeInto("format", "L-{seq:3}")
	proxy.writesToDrop.Store(1)
	tab.typeInto("key", "lost\r")
	tab.waitForToast("Sequence created")
	tab.waitForText("pre", proxy.url+"/v1/sequences/lost/reserve")
	assertEqual(t, "revision", env.getSequence("lost").Revision, 1)

	// Every automatic retry is lost too, so the user submits the dialog again.
	tab.click("Counters")
	tab.click("Claim a number")
	proxy.writesToDrop.Store(4)
	tab.typeInto("number", "L-007\r")
	tab.waitForText(".form-error", "does not answer")
	tab.click("Claim")
	tab.waitForToast("Number claimed")

	tab.openPage("lookup?number=L-007")
	tab.click("Void")
	proxy.writesToDrop.Store(1)
	tab.typeInto("reason", "misprint\r")
	tab.waitForToast("Number voided")

	tab.click("Tokens")
	tab.click("New token")
	proxy.writesToDrop.Store(1)
	tab.typeInto("name", "lost-response\r")
	secret := tab.readText(".secret")
	tab.click("Done")
	tokens := requireValue(client.Collect(env.client.Tokens(t.Context(), client.Search("lost-response"))))(t)
	assertEqual(t, "token count", len(tokens), 1)
	assertEqual(t, "id of the shown secret", env.identifyToken(secret).ID, tokens[0].ID)

	tab.openPage("sequences/lost/ledger")
	proxy.warnsOfArchive.Store(true)
	tab.click("Disable")
	tab.waitForText("h2", "Disable lost?")
	tab.click("Disable")
	tab.waitForToast("no backup has it yet")
	tab.waitForText(".subtitle", "disabled")

	downloadDirectory := tab.prepareDownloadDirectory()
	proxy.truncatesCSV.Store(true)
	tab.click("Download CSV")
	tab.waitForToast("The download is incomplete")
	assertEqual(t, "saved file count", len(requireValue(os.ReadDir(downloadDirectory))(t)), 0)
}

func testPlainHTTPHostName(t *testing.T, env *environment) {
	tab := env.openTabAt(strings.Replace(env.cluster.Nodes[0].URL(), "127.0.0.1", insecureHost, 1)).signIn(env.createToken("ann", api.RoleAdmin))
	tab.waitForScript[bool]("insecure context", `() => !isSecureContext`)
	tab.click("Tokens")
	tab.click("New token")
	tab.typeInto("name", "copied\r")
	secret := tab.readText(".secret")
	tab.click("Copy")
	tab.waitForText("button", "Copied")
	tab.click("Done")
	tab.typeInto("q", "")
	paste := input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}}
	requireValue(chromedp.Call(tab.ctx, input.DispatchKeyEvent, paste))(t)
	tab.waitForText("[name=q]", secret)
}
