package egress

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These tests only judge addresses. Nothing connects to any of them.
func TestGuardRefusesLinkLocalAndMetadataAddresses(t *testing.T) {
	for _, address := range []string{
		"169.254.169.254", "169.254.0.1", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "fe80::1", "fe80::1%eth0",
		"fd00:ec2::254", "fd00:ec2::254%eth0", "100.100.100.200", "0.0.0.0", "::", "224.0.0.1", "ff02::1", "255.255.255.255",
	} {
		destination := netip.AddrPortFrom(netip.MustParseAddr(address), 80)
		assert.ErrorIs(t, guard("tcp", destination.String(), nil), ErrForbidden, address)
	}
	for _, address := range []string{"127.0.0.1", "::1", "10.1.2.3", "192.168.1.1", "192.0.2.7", "2001:db8::1", "fd12::1", "64:ff9b::c000:207"} {
		destination := netip.AddrPortFrom(netip.MustParseAddr(address), 443)
		assert.NoError(t, guard("tcp", destination.String(), nil), address)
	}
}
