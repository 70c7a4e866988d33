package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

const readyTimeout = 3 * time.Second

func answerOK(c *Call) error {
	c.String(http.StatusOK, "ok\n")
	return nil
}

func pingDatabase(c *Call) error {
	ctx, cancel := context.WithTimeout(c.Ctx(), readyTimeout)
	defer cancel()
	_, err := c.Store.Projects(ctx)
	return err
}

func answerIfReady(c *Call) error {
	if err := pingDatabase(c); err != nil {
		logFailure(c, err)
		c.String(http.StatusServiceUnavailable, "the database is not answering\n")
		return nil
	}
	return answerOK(c)
}

// Probe asks the server that listens on an address of this machine whether it is ready.
func Probe(ctx context.Context, listen string) error {
	if host, port, err := net.SplitHostPort(listen); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		listen = net.JoinHostPort("127.0.0.1", port)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+listen+"/readyz", nil)
	if err != nil {
		return err
	}
	direct := http.Client{Timeout: 2 * readyTimeout, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := direct.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL, response.Status)
	}
	return nil
}
