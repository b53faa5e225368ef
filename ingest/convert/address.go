package convert

import (
	"bytes"
	"encoding/hex"
	"net/netip"

	"example.com/schedulerd/ingest/records"
)

func parseUUID(c *converter, text []byte, _ *records.Cell) ([]byte, Reason) {
	c.digits = c.digits[:0]
	for _, b := range bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("{")), []byte("}")) {
		if b != '-' {
			c.digits = append(c.digits, b)
		}
	}
	var id [16]byte
	if len(c.digits) != 2*len(id) {
		return nil, Malformed
	}
	if _, err := hex.Decode(id[:], c.digits); err != nil {
		return nil, Malformed
	}
	out := hex.AppendEncode(c.out[:0], id[:4])
	for _, group := range [][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		out = hex.AppendEncode(append(out, '-'), group)
	}
	return c.keep(out)
}

func parseAddress(c *converter, text []byte, _ *records.Cell) ([]byte, Reason) {
	address, err := netip.ParseAddr(string(text))
	if err != nil || address.Zone() != "" || c.Type == Inet4 && !address.Is4() {
		return nil, Malformed
	}
	if c.Type == Inet6 {
		address = netip.AddrFrom16(address.As16())
	}
	return c.keep(address.AppendTo(c.out[:0]))
}
