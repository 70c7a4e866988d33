// Package egress guards the connections that carry messages out of Footfall.
package egress

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
)

// ErrForbidden refuses an address.
var ErrForbidden = errors.New("link-local and cloud metadata addresses are refused")

var (
	// metadataHosts serve clouds' credentials from outside the link-local ranges.
	metadataHosts = []string{"fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16", "192.0.0.192"}
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
)

// Dial connects to any address but a forbidden one.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{Control: guard}).DialContext(ctx, network, address)
}

// CheckHost refuses a forbidden IP address. A name is judged when it is dialled.
func CheckHost(host string) error {
	if ip, err := netip.ParseAddr(host); err == nil && !allowed(ip) {
		return ErrForbidden
	}
	return nil
}

// guard sees the address that a name has resolved to, so a name cannot lead past it.
func guard(_, address string, _ syscall.RawConn) error {
	if destination, err := netip.ParseAddrPort(address); err != nil || !allowed(destination.Addr()) {
		return ErrForbidden
	}
	return nil
}

// allowed admits private and loopback addresses, where a company's own chat server lives.
func allowed(ip netip.Addr) bool {
	if ip = ip.WithZone("").Unmap(); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return (ip.IsGlobalUnicast() || ip.IsLoopback()) && !slices.Contains(metadataHosts, ip.String())
}
