package doctor

import (
	"context"
	"errors"
	"net"
	"strings"
	"syscall"

	"footfall/mail"
	"footfall/server"
)

func (v *Visit) checkAddresses(ctx context.Context) {
	settings := v.Settings
	err := tryListening(settings.Listen)
	if errors.Is(err, syscall.EADDRINUSE) && server.Probe(ctx, settings.Listen) == nil {
		v.ok("listen", "a server is ready on "+settings.Listen)
	} else {
		v.check("listen", err, settings.Listen+" is free",
			"Stop what holds the address, or choose another, like 127.0.0.1:8081, with --listen.")
		if settings.MetricsListen != "" {
			v.check("metrics_listen", tryListening(settings.MetricsListen), settings.MetricsListen+" is free",
				"Choose another address.")
		}
	}
	if settings.PublicURL != "" {
		v.check("public_url", server.CheckPublicURL(settings.PublicURL), settings.PublicURL,
			"Give the address that people type.")
	}
	v.checkMail(ctx)
	host, _, _ := net.SplitHostPort(settings.Listen)
	switch proxied := strings.HasPrefix(settings.PublicURL, "https://"); {
	case proxied && len(settings.TrustedProxies) == 0:
		v.warn("proxy", "every visitor will seem to come from the proxy's address",
			"Name the proxy's network in trusted_proxies.")
	case !proxied && host != "localhost" && !net.ParseIP(host).IsLoopback():
		v.warn("proxy", "passwords can cross the network without TLS",
			"Put a proxy with HTTPS in front, and set public_url.")
	}
}

func (v *Visit) checkMail(ctx context.Context) {
	err := mail.Check(v.Settings)
	if err == nil && !v.Settings.Mail.IsSet() {
		return
	} else if err == nil {
		err = mail.Probe(ctx, v.Settings.Mail)
	}
	v.check("mail", err, v.Settings.Mail.Host+" lets Footfall in", "Mend the settings under [mail].")
}

func tryListening(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
